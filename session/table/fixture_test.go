package table_test

import (
	"cmp"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/calpoker"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/table"
	"hotpotato/session/transport"
)

const (
	walletBalance chia.Mojos = 1_000_000
	aliceBuyIn    chia.Mojos = 1000
	bobBuyIn      chia.Mojos = 600
	feeReserve    chia.Mojos = 50
	unrollTimeout            = 12
	maxRoundCount            = 100
)

var pokerTerms = api.HandTerms{Game: calpoker.Name, Stake: 100, Timeout: 8}

// A fixture connects two sessions to each other and to a simulated chain. Alice is the initiator.
type fixture struct {
	t             *testing.T
	now           time.Time
	chain         *sim.Chain
	alice, bob    *endpoint
	scale         chia.Mojos
	unrollTimeout uint32
}

// An endpoint is a session with its wallet and the outputs that it has produced.
type endpoint struct {
	*table.Session
	config table.Config
	wallet *wallet.Practice
	// records accumulates TakeRecords.
	records table.Records
	// notices omits retractions.
	notices       []notices.Notice
	finishedGames []table.FinishedGame
	// topUps are never answered.
	topUps   []engine.PaymentRequest
	archived *table.Archived
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	return newScaledFixture(t, sim.FreeRules, 1, unrollTimeout)
}

// newScaledFixture multiplies the wallets' balances, the buy-ins and the fee reserves by scale.
func newScaledFixture(t *testing.T, rules sim.Rules, scale chia.Mojos, unrollTimeout uint32) *fixture {
	t.Helper()
	f := &fixture{
		t: t, now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), chain: sim.NewWithRules(chia.Hash{1}, rules),
		scale: scale, unrollTimeout: unrollTimeout,
	}
	f.alice = f.newEndpoint(engine.Initiator, "bob", aliceBuyIn, bobBuyIn)
	f.bob = f.newEndpoint(engine.Receiver, "alice", bobBuyIn, aliceBuyIn)
	for f.chain.Balance(f.alice.Payout) == 0 { // not every block carries transactions
		f.chain.Farm(1)
	}
	return f
}

func newActiveFixture(t *testing.T) *fixture {
	t.Helper()
	f := newFixture(t)
	f.farmUntil(func() bool { return f.alice.IsActive() && f.bob.IsActive() })
	return f
}

func (f *fixture) newEndpoint(side engine.Side, peerID string, localBuyIn, remoteBuyIn chia.Mojos) *endpoint {
	seed := [32]byte{byte(side) + 1}
	e := &endpoint{wallet: wallet.NewPractice(seed, f.chain), config: table.Config{
		Catalog: catalog.Standard(), Rules: catalog.Standard().Rules(), Entropy: rand.NewChaCha8(seed), Contacts: &contactList{seed: seed},
		NewEpoch: func() transport.Epoch { return transport.Epoch{Clock: uint64(f.now.UnixNano())} },
	}}
	payout, err := e.wallet.Address(f.t.Context())
	require.NoError(f.t, err)
	f.chain.Faucet(payout, f.scale*walletBalance)
	e.Session, err = table.New(e.config, table.Setup{
		ID: "with-" + peerID, Peer: api.Person{ID: peerID}, Side: side, Network: f.chain.Net(), Payout: payout,
		Terms: api.SessionTerms{MyBuyIn: f.scale * localBuyIn, TheirBuyIn: f.scale * remoteBuyIn, ChannelTimeout: 15, UnrollTimeout: f.unrollTimeout},
	}, seed, table.Funding{Reserve: f.scale * feeReserve}, nil, f.now)
	require.NoError(f.t, err)
	return e
}

// flush advances e, pays its buy-in, stores its records, submits its pushes and returns its frames.
func (f *fixture) flush(e *endpoint) [][]byte {
	e.Advance(f.now)
	if request := e.PendingPayment(); request != nil {
		e.MarkPaymentRequested(false, f.now)
		payment, err := e.wallet.Pay(f.t.Context(), chain.PaymentRequest(*request))
		require.NoError(f.t, err)
		e.HandlePayment(engine.Payment(payment), f.now)
		e.Advance(f.now)
	}
	effects := e.TakeEffects()
	e.finishedGames = append(e.finishedGames, effects.FinishedGames...)
	e.topUps, e.archived = append(e.topUps, effects.TopUps...), cmp.Or(effects.Archived, e.archived)
	for _, notice := range effects.Notices {
		if notice.Kind != notices.Retracted {
			e.notices = append(e.notices, notice)
		}
	}
	f.storeRecords(e)
	outbox := e.TakeOutbox()
	for _, push := range outbox.Pushes {
		f.chain.Submit(push.Bundle)
	}
	return outbox.Frames
}

// storeRecords keeps a deep copy of the changed records, since they alias the session.
func (f *fixture) storeRecords(e *endpoint) {
	encoded, err := cbor.Marshal(e.TakeRecords())
	require.NoError(f.t, err)
	var changed table.Records
	require.NoError(f.t, cbor.Unmarshal(encoded, &changed))
	if changed.Setup != nil {
		e.records.Setup = changed.Setup
	}
	if changed.Hands != nil {
		e.records.Hands = changed.Hands
	}
	if changed.Channel != nil {
		e.records.Intent, e.records.Channel = changed.Intent, changed.Channel
	}
	if changed.Transport != nil {
		e.records.Transport = changed.Transport
	}
}

// restart replaces the session of e with one restored from its stored records.
func (f *fixture) restart(e *endpoint) {
	f.now = f.now.Add(time.Second)
	restored, err := table.Restore(e.config, e.records, f.now)
	require.NoError(f.t, err)
	e.Session = restored
}

// transferFrames delivers the frames of sender to receiver, and returns their count.
func (f *fixture) transferFrames(sender, receiver *endpoint) int {
	frames := f.flush(sender)
	for _, frame := range frames {
		receiver.Deliver(receiver.Peer.ID, frame, f.now)
	}
	return len(frames)
}

// exchangeFrames runs until neither session has a frame to send.
func (f *fixture) exchangeFrames() {
	for range maxRoundCount {
		if f.transferFrames(f.alice, f.bob)+f.transferFrames(f.bob, f.alice) == 0 {
			return
		}
	}
	f.t.Fatalf("the sessions still send frames after %d rounds", maxRoundCount)
}

func (f *fixture) observeChain(e *endpoint) {
	if e.Advance(f.now); e.IsArchived() {
		return
	}
	snapshot, _, err := chain.NewObserver(f.chain, f.chain.Net()).Observe(f.t.Context(), e.Watch())
	require.NoError(f.t, err)
	e.HandleSnapshot(snapshot, time.Second, f.now)
}

// farmUntil alternates snapshots, frames and blocks until isDone returns true.
func (f *fixture) farmUntil(isDone func() bool) {
	f.t.Helper()
	for range maxRoundCount {
		for range 2 { // a snapshot can extend the watch
			f.observeChain(f.alice)
			f.observeChain(f.bob)
			f.exchangeFrames()
		}
		if isDone() {
			return
		}
		f.chain.Farm(1)
	}
	f.t.Fatalf("the condition is false after %d blocks: alice %+v, bob %+v", maxRoundCount, f.alice.Status, f.bob.Status)
}

func (f *fixture) proposeHand(e *endpoint, terms api.HandTerms) {
	f.t.Helper()
	require.NoError(f.t, e.Propose(api.Propose{State: e.FormatBetweenState(), Terms: terms}, f.now))
	f.exchangeFrames()
}

func (f *fixture) startHand() {
	f.t.Helper()
	f.proposeHand(f.alice, pokerTerms)
	f.proposeHand(f.bob, pokerTerms)
	require.True(f.t, f.alice.Hands.Current.IsLive())
}

func (e *endpoint) choosePlay() api.Play {
	hand := e.Hands.Current
	action := calpoker.Game{}.ChooseBotAction(games.Fixed, e.BuildTable(hand), rand.New(rand.NewPCG(1, 2)))
	return api.Play{State: e.FormatHandState(hand), Action: action}
}

// finishHand plays the single decision that California Poker asks of each player.
func (f *fixture) finishHand() {
	f.t.Helper()
	for _, e := range []*endpoint{f.alice, f.bob} {
		require.NoError(f.t, e.Play(e.choosePlay(), f.now))
	}
	f.exchangeFrames()
}

func (f *fixture) pressButton(e *endpoint, button api.ButtonID) {
	f.t.Helper()
	require.NoError(f.t, e.CheckPress(api.Press{Button: button}, f.now))
	e.Press(button, f.now)
}

func requireStale(t *testing.T, err error, cause string) {
	t.Helper()
	require.Equal(t, &api.ActionError{Cause: cause, Stale: true}, err)
}
