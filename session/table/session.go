// Package table is one session with one peer: its channel, the transport that carries its messages,
// its proposals and its hands.
//
// A [Session] is a pure state machine, with no clock, socket or goroutine. Its owner gives it any
// number of inputs, and then:
//
//	calls Advance, and carries out TakeEffects
//	stores TakeRecords
//	sends TakeOutbox, or TakeDefenses if the records could not be stored
package table

import (
	"fmt"
	"io"
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/session/api"
	"hotpotato/session/transport"
)

// Config is what a session may use.
type Config struct {
	Catalog games.Catalog
	// Rules are those of Catalog, unless a Cheat has altered them.
	Rules   referee.Catalog
	Entropy io.Reader
	// NewEpoch distinguishes this run of a transport from every other.
	NewEpoch func() transport.Epoch
	Contacts Contacts
	// Cheat may be nil. It is shown no channel on a real network.
	Cheat Cheat
	// GuardOnly declines every new hand.
	GuardOnly bool
}

// A Cheat stands between a dishonest player's channel and the world.
type Cheat interface {
	// Catalog returns the rules that it plays by.
	Catalog(honest referee.Catalog) referee.Catalog
	// Tamper rewrites an output before it is stored, and Frames then returns any more to send.
	Tamper(*engine.Channel, *engine.Output)
	Frames() [][]byte
}

// A Session lasts until the chain has made its results final. Its exported fields are for reading.
type Session struct {
	Setup
	Intent Intent
	Hands  Hands
	Status engine.Status
	Chain  ChainState
	// Tower is set by the session's owner.
	Tower TowerStatus
	// ProgressAt is when play last moved on.
	ProgressAt time.Time

	config    Config
	channel   *engine.Channel // nil once the session is archived, as is transport
	transport *transport.Link
	hasKeys   bool // the transport has the channel's frame keys
	liveness  peerLiveness
	lossLimit chia.Mojos

	localBackup      localBackup
	peerBackup       peerBackup
	deferredChoiceID string // of the close offer that the player has put off

	// Until both are false, no state is signed. Only the chain can say that the channel was spent while
	// we were away, and only the peer that our records are an old copy.
	awaitingChain, awaitingPeer bool

	phaseChangedAt   time.Time
	coverageSoughtAt time.Time
	// settledSequence is that of the peer's latest signature when a game last ended in this run.
	settledSequence uint64
	paymentAskedAt  time.Time // when this run last asked the wallet, or heard its answer

	// These two are from the channel's last Output.
	watch          chia.Watch
	pendingPayment *engine.PaymentRequest

	needsReconcile bool // an input since Advance has changed what to propose, and was not for the channel
	changed        changedRecords
	effects        Effects
	outbox         Outbox
}

// changedRecords keeps the records that seldom change from being encoded at every move.
type changedRecords struct {
	setup, hands, peerBackup bool
	channel                  map[string][]byte
}

func newSession(config Config, now time.Time) *Session {
	return &Session{
		config: config, ProgressAt: now, phaseChangedAt: now,
		liveness: peerLiveness{lastReceivedAt: now, lastRepeatAt: now},
	}
}

// Funding says how a new session is paid for. [engine.Config] describes the fields.
type Funding struct {
	Reserve, MinFee chia.Mojos
	WalletSends     bool
}

// New starts a session to which the player has consented. Its keys derive from seed, which is secret.
// firstHand may be nil. The peer must prove the key of setup.Peer.Fingerprint, unless that is empty.
func New(config Config, setup Setup, seed [32]byte, funding Funding, firstHand *api.HandTerms, now time.Time) (*Session, error) {
	channel, err := engine.New(engine.Config{
		Network: setup.Network, Side: setup.Side, Terms: setup.Terms.ToEngine(setup.Side), PayoutPuzzleHash: setup.Payout,
		FeeReserve: funding.Reserve, MinFee: funding.MinFee, MinTimeoutBlocks: setup.MinTimeout, WalletSends: funding.WalletSends,
	}, seed, config.Rules, config.Entropy)
	if err != nil {
		return nil, err
	}
	setup.ExpectedFingerprint, setup.Peer.Fingerprint = setup.Peer.Fingerprint, ""
	s := newSession(config, now)
	s.Setup, s.Intent.NextHand, s.Hands.WeGoFirst = setup, firstHand, setup.Side == engine.Initiator
	s.channel, s.transport, s.Status = channel, transport.New(config.NewEpoch()), channel.Status()
	s.changed = changedRecords{setup: true, hands: true}
	s.liveness.startRepeat(s.transport, now)
	return s, nil
}

// Restore brings a session back from all of its records.
func Restore(config Config, records Records, now time.Time) (s *Session, err error) {
	s = newSession(config, now)
	s.Setup, s.Hands = *records.Setup, *records.Hands
	if s.Final != nil {
		s.Status = *s.Final
		return s, nil
	}
	s.Intent = *records.Intent
	if s.channel, err = engine.Restore(records.Channel, config.Rules, config.Entropy); err != nil {
		return nil, err
	}
	if s.Revived {
		s.transport = transport.New(config.NewEpoch())
	} else if s.transport, err = transport.Restore(records.Transport, config.NewEpoch()); err != nil {
		return nil, err
	}
	s.peerBackup.record = records.Transport[peerBackupRecord]
	s.awaitingChain, s.awaitingPeer, s.Status = true, true, s.channel.Status()
	s.updatePause()
	for _, game := range s.channel.Games() {
		s.Hands.updateGame(game)
	}
	return s, nil
}

// Revive restores an archived session, which returns its money through the chain source of wallet
// and is then archived again.
func Revive(config Config, archived Archived, wallet api.WalletChoice, now time.Time) (*Session, error) {
	setup := archived.Setup
	setup.Wallet, setup.Revived, setup.EndRequested = wallet, true, true
	s, err := Restore(config, Records{Setup: &setup, Hands: &archived.Hands, Intent: &Intent{}, Channel: archived.Channel.Records}, now)
	if err != nil {
		return nil, fmt.Errorf("restoring archived session %s: %w", setup.ID, err)
	}
	s.changed = changedRecords{setup: true, hands: true}
	return s, nil
}

// IsArchived reports whether the session has finished, and takes no more input.
func (s *Session) IsArchived() bool { return s.channel == nil }

// SetLossLimit sets the most that the session may lose under mainnet rules. 0 is no limit.
func (s *Session) SetLossLimit(limit chia.Mojos) {
	s.needsReconcile = s.needsReconcile || limit != s.lossLimit
	s.lossLimit = limit
}

// SetWallet records that the session's chain is now read through wallet.
func (s *Session) SetWallet(wallet api.WalletChoice) { s.editSetup().Wallet = wallet }

func (s *Session) editSetup() *Setup {
	s.changed.setup = true
	return &s.Setup
}

// Abort ends the session without the peer's help, and records cause for the receipt.
func (s *Session) Abort(cause string) {
	s.editSetup().Cause = cause
	s.channel.ForceClose()
}

func (s *Session) newNegotiator() negotiator {
	return negotiator{catalog: s.config.Catalog, network: s.Network, channel: s.channel, intent: &s.Intent, hands: &s.Hands, effects: &s.effects}
}

func (s *Session) updatePause() { s.channel.SetPaused(s.awaitingChain || s.awaitingPeer) }

// TakeEffects returns what has been asked for since it was last called.
func (s *Session) TakeEffects() Effects {
	effects := s.effects
	s.effects = Effects{}
	return effects
}

// TakeRecords returns the records that have changed since it was last called. They are valid until
// the next input.
func (s *Session) TakeRecords() (records Records) {
	if s.changed.setup {
		records.Setup = &s.Setup
	}
	if s.changed.hands {
		records.Hands = &s.Hands
	}
	if s.changed.channel != nil && !s.IsArchived() {
		records.Intent, records.Channel = &s.Intent, s.changed.channel
	}
	if !s.IsArchived() && (s.transport.MustSave() || s.changed.peerBackup) {
		records.Transport = map[string][]byte{}
		s.transport.Save(records.Transport)
		if s.peerBackup.record != nil {
			records.Transport[peerBackupRecord] = s.peerBackup.record
		}
	}
	s.changed = changedRecords{}
	return records
}
