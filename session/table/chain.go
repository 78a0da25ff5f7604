package table

import (
	"time"

	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// ChainGoneCause is the cause on the receipt of a discarded session.
const ChainGoneCause = "The practice chain that this session was played on is gone: its server now has a new one."

// Watch returns what HandleSnapshot needs of the chain, as of the last Advance.
func (s *Session) Watch() chia.Watch { return s.watch }

// HandleSnapshot takes the chain as it is now. A snapshot for any but the present Watch is ignored.
func (s *Session) HandleSnapshot(snapshot chia.Snapshot, blockTime time.Duration, now time.Time) {
	if s.Advance(now); s.IsArchived() || !snapshot.Watch.Equal(s.Watch()) {
		return
	}
	s.Chain.recordSnapshot(&s.effects, snapshot.Height, blockTime)
	s.channel.Observe(snapshot)
	s.awaitingChain = s.awaitingChain && s.channel.Status().CoinMissing
}

// HandleChainError takes the reason why the chain cannot be read.
func (s *Session) HandleChainError(err error, now time.Time) {
	if s.Chain.recordError(&s.effects, err, s.canLoseMoney() && !s.IsCancellable(), now) {
		s.needsReconcile = true
	}
}

// HandleChainGone allows the session to be discarded, or archives it if all its money had returned.
func (s *Session) HandleChainGone() {
	if s.Chain.Gone || s.IsArchived() {
		return
	}
	s.Chain.Gone = true
	s.effects.logf("its practice chain is gone")
	s.effects.retract(api.TopicUnguarded)
	if s.Status.FundsReturned {
		s.archive()
	}
}

// HandleSourceChange forgets what the previous chain source said of itself.
func (s *Session) HandleSourceChange() {
	s.Chain.Problem, s.Chain.Gone, s.Chain.observed, s.needsReconcile = "", false, false, true
}

// HandleWake stops the signing of states until the chain has been read again.
func (s *Session) HandleWake() {
	if !s.IsArchived() {
		s.awaitingChain, s.Chain.observed = true, false
		s.updatePause()
	}
}
