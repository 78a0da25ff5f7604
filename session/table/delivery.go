package table

import (
	"errors"
	"slices"
	"time"

	"hotpotato/engine"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/transport"
)

// Deliver offers a frame to the session, and reports whether it was its peer's latest. A frame does
// not name its session: it belongs to the transport that can open it.
func (s *Session) Deliver(senderID string, frame []byte, now time.Time) (fresh bool) {
	if !s.usesTransport() {
		return false
	}
	if hasKeys := s.installKeys(); senderID != s.Peer.ID && (!hasKeys || transport.IsHello(frame)) {
		return false
	}
	fresh, err := s.transport.Receive(frame)
	if fresh {
		s.noteFreshFrame(senderID, now)
	}
	if errors.Is(err, transport.ErrStateRollback) && !s.channel.Status().PossibleDataLoss {
		s.channel.MarkPossibleDataLoss()
		s.effects.notify(notices.Notice{Kind: notices.PossibleDataLoss})
	}
	for message, ok := s.transport.Next(); ok; message, ok = s.transport.Next() {
		if !s.IsRestored() {
			s.receiveMessage(message)
		}
		s.installKeys()
	}
	if fresh && s.transport.HasRestarted() {
		s.HandleReconnection(now)
	}
	if datagram, ok := s.transport.TakeDatagram(); ok && s.hasControlStream() && s.Peer.Fingerprint != "" {
		s.receiveDatagram(datagram, now)
	}
	return fresh
}

// usesTransport is false after a failed opening, whose hello would be taken for the start of the
// next session, and in a revived session, which has no counters.
func (s *Session) usesTransport() bool {
	return !s.IsArchived() && !s.Revived && s.Status.Phase != engine.Failed
}

// installKeys gives the transport its keys as soon as the channel has them, and reports whether it has.
func (s *Session) installKeys() bool {
	if s.hasKeys {
		return true
	}
	sendKey, receiveKey, ok := s.channel.FrameKeys()
	if s.hasKeys = ok; ok {
		if err := s.transport.SetKeys(sendKey, receiveKey); err != nil {
			s.Abort(err.Error())
		}
	}
	return ok
}

func (s *Session) noteFreshFrame(senderID string, now time.Time) {
	if senderID != s.Peer.ID {
		s.effects.logf("the peer is now %s", senderID)
		s.editSetup().Peer.ID, s.liveness.undelivered = senderID, true
		s.effects.PeerConfirmed = s.InHistory
	}
	if s.liveness.undelivered {
		s.Retransmit(now)
	}
	s.needsReconcile = s.needsReconcile || s.awaitingPeer
	s.awaitingPeer = false
	s.liveness.noteFrame(now)
}

// HandleDeliveryFailure takes the hub's word that it could not reach the peer.
func (s *Session) HandleDeliveryFailure() { s.liveness.undelivered = true }

// Retransmit repeats whatever the peer may have missed, or else sends a keepalive.
func (s *Session) Retransmit(now time.Time) {
	if s.usesTransport() && (!s.Status.Resolved || s.transport.UnackedCount() > 0) {
		s.liveness.startRepeat(s.transport, now)
		s.repeatDatagrams(now)
	}
}

// Tick runs the session's timers.
func (s *Session) Tick(now time.Time) {
	if s.liveness.isRepeatDue(now, s.usesTransport() && (s.transport.UnackedCount() > 0 || s.awaitsCloseOffer())) {
		s.Retransmit(now)
	}
	s.updateBackup(now)
	s.queueBackupReturn(now)
	if s.Status.CoinMissing && !s.IsArchived() {
		s.Chain.requestRecheck(&s.effects, now)
	}
	s.seekCoverage(now)
}

// DiscountPause keeps the time between pausedAt and now, in which the process was not running, from
// counting as the peer's silence.
func (s *Session) DiscountPause(pausedAt, now time.Time) {
	keepAge := func(t time.Time) time.Time { return now.Add(-max(0, pausedAt.Sub(t))) }
	s.ProgressAt, s.liveness.lastReceivedAt = keepAge(s.ProgressAt), keepAge(s.liveness.lastReceivedAt)
}

// PeerLiveness returns what is known of the peer's connection.
func (s *Session) PeerLiveness(now time.Time) api.Liveness {
	switch {
	case s.Status.Resolved || s.IsOnChain():
		return api.PeerDead
	case s.liveness.isDegraded(now):
		return api.PeerDegraded
	case s.liveness.everReceived:
		return api.PeerConnected
	}
	return api.PeerUnknown
}

// TakeOutbox returns what is to be sent. Call it only once the session's records are stored.
func (s *Session) TakeOutbox() Outbox {
	if s.IsArchived() {
		return Outbox{}
	}
	s.channel.MarkStored()
	outbox, repeating := s.outbox, s.liveness.repeating
	s.outbox, s.liveness.repeating = Outbox{}, false
	if frames := s.appendBackupReturn(s.transport.Flush()); len(frames) > 0 && s.usesTransport() {
		hasKeys := s.installKeys()
		outbox.Frames = append(outbox.Frames, frames...)
		outbox.RepeatInvitation, outbox.Protocol = repeating && !hasKeys && s.Side == engine.Initiator, s.channel.Protocol()
		outbox.SeekPeer = repeating && hasKeys && s.liveness.undelivered
	}
	return outbox
}

// TakeDefenses returns the pushes that need not wait for the records to be stored, and keeps the rest.
func (s *Session) TakeDefenses() (defenses []engine.Push) {
	s.outbox.Pushes = slices.DeleteFunc(s.outbox.Pushes, func(push engine.Push) bool {
		if push.RevealsNothing {
			defenses = append(defenses, push)
		}
		return push.RevealsNothing
	})
	return defenses
}
