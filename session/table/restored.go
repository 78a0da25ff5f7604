package table

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/channelbackup"
	"hotpotato/session/notices"
	"hotpotato/session/transport"
)

// RestoreBackup starts a session from a backup that the peer or a tower has kept. The session can only
// be defended and closed. It reads the chain through wallet.
func RestoreBackup(config Config, backup channelbackup.Backup, seedIndex uint32, wallet api.WalletChoice, now time.Time) (*Session, error) {
	channel, err := engine.RestoreBackup(backup.Channel, config.Rules, config.Entropy)
	if err != nil {
		return nil, fmt.Errorf("restoring session %s: %w", backup.SessionID, err)
	}
	s, own := newSession(config, now), channel.Config()
	s.Setup = Setup{
		ID: backup.SessionID, Started: backup.Started, Peer: backup.Peer, Side: own.Side, Network: own.Network, Payout: own.PayoutPuzzleHash,
		MinTimeout: own.MinTimeoutBlocks, Wallet: wallet, SeedIndex: &seedIndex, FromBackup: true,
		Terms: api.SessionTerms{
			MyBuyIn: own.Terms.Stakes[own.Side], TheirBuyIn: own.Terms.Stakes[own.Side.Other()],
			ChannelTimeout: own.Terms.ChannelTimeout, UnrollTimeout: own.Terms.UnrollTimeout,
		},
	}
	s.channel, s.transport, s.Status = channel, transport.New(config.NewEpoch()), channel.Status()
	s.Hands.ArchivedCount, s.changed = backup.HandCount, changedRecords{setup: true, hands: true}
	s.addToHistory()
	s.effects.PeerConfirmed = true
	s.effects.notify(notices.Notice{Kind: notices.SessionRestored})
	s.installKeys()
	s.requestCloseOffer()
	return s, nil
}

// Recovery reports false unless the session came from RestoreBackup, and is not archived.
func (s *Session) Recovery() (engine.Recovery, bool) {
	if s.IsArchived() {
		return engine.Recovery{}, false
	}
	return s.channel.Recovery()
}

// IsRestored reports whether the session came from RestoreBackup. Its transport then has no counters, and
// carries only datagrams.
func (s *Session) IsRestored() bool {
	_, isRestored := s.Recovery()
	return isRestored
}

// AdoptCopies gives a restored session a sealed backup and a sealed state, either of which may be empty.
// It keeps whichever has the highest sequence number. Any other session is left as it is.
func (s *Session) AdoptCopies(sealedBackup, sealedState []byte) {
	if !s.IsRestored() {
		return
	}
	if backup, err := s.getBackupKey().OpenBackup(sealedBackup); err == nil && s.isAdopted(s.channel.AdoptBackup(backup.Channel)) {
		s.Hands.ArchivedCount, s.changed.hands = backup.HandCount, true
	}
	if state, err := s.getBackupKey().OpenState(sealedState); err == nil {
		s.isAdopted(s.channel.AdoptState(state))
	}
}

func (s *Session) isAdopted(err error) bool {
	if err == nil {
		s.effects.logf("restored state %d", s.channel.Status().UpdateCount)
	} else if !errors.Is(err, engine.ErrNotNewer) {
		s.effects.logf("refused a backup: %v", err)
	}
	return err == nil
}

// EndTowerWait says that AdoptCopies has been given all that the player's towers hold.
func (s *Session) EndTowerWait() {
	if !s.IsArchived() {
		s.channel.EndTowerWait()
	}
}

func (s *Session) awaitsCloseOffer() bool {
	recovery, _ := s.Recovery()
	return s.channel.NeedsCloseOffer() && recovery.OfferedBalance == nil
}

func (s *Session) requestCloseOffer() {
	if s.channel.NeedsCloseOffer() {
		s.transport.SendDatagram(transport.Datagram{Type: transport.DatagramCloseRequest, Number: s.Status.UpdateCount})
	}
}

func (s *Session) answerCloseRequest(peerSequence uint64, now time.Time) {
	if s.Advance(now); s.IsArchived() {
		return
	}
	if offer, ok := s.channel.OfferClose(peerSequence); ok {
		s.transport.SendDatagram(transport.Datagram{Type: transport.DatagramCloseOffer, Number: uint64(offer.Balance), Body: offer.Signature[:]})
	}
}

func (s *Session) receiveCloseSignature(datagram transport.Datagram) error {
	if len(datagram.Body) != len(chia.Signature{}) {
		return fmt.Errorf("the signature has %d bytes, expected %d", len(datagram.Body), len(chia.Signature{}))
	}
	signature := chia.Signature(datagram.Body)
	if datagram.Type == transport.DatagramCloseAcceptance {
		return s.channel.ReceiveCloseAcceptance(signature)
	}
	return s.channel.ReceiveCloseOffer(engine.CloseOffer{Balance: chia.Mojos(datagram.Number), Signature: signature})
}

// FindCloseOffer returns the peer's offer to close a restored session, or nil. Its choice id names the
// amounts, so an answer cannot apply to others than were shown.
func (s *Session) FindCloseOffer() *api.CloseOffer {
	recovery, _ := s.Recovery()
	if recovery.OfferedBalance == nil || !s.canSeeChain() {
		return nil
	}
	return &api.CloseOffer{
		ChoiceID:       s.ID + "/close/" + strconv.FormatUint(uint64(*recovery.OfferedBalance), 10) + "/" + strconv.FormatUint(s.Status.UpdateCount, 10),
		OfferedBalance: *recovery.OfferedBalance, BackupBalance: recovery.BackupBalance, AwaitsTower: recovery.AwaitsTower,
	}
}

// FindUnansweredCloseOffer is FindCloseOffer, but nil while the player has put off their answer.
func (s *Session) FindUnansweredCloseOffer() *api.CloseOffer {
	if offer := s.FindCloseOffer(); offer != nil && offer.ChoiceID != s.deferredChoiceID {
		return offer
	}
	return nil
}

// AnswerCloseOffer signs the close that choiceID names, or else puts the question off until Cash out.
func (s *Session) AnswerCloseOffer(choiceID string, accept bool, now time.Time) error {
	s.Advance(now)
	offer := s.FindCloseOffer()
	switch {
	case offer == nil || offer.ChoiceID != choiceID:
		return api.RefuseStale("that question is no longer open")
	case !accept:
		s.deferredChoiceID = choiceID
		return nil
	}
	signature, err := s.channel.AcceptCloseOffer(offer.OfferedBalance)
	if err == nil {
		s.transport.SendDatagram(transport.Datagram{Type: transport.DatagramCloseAcceptance, Number: uint64(offer.OfferedBalance), Body: signature[:]})
	}
	return err
}
