package table

import (
	"time"

	"hotpotato/engine"
	"hotpotato/engine/puzzles"
	"hotpotato/session/notices"
)

const (
	// coverageIdleDelay is how long a table is idle before the potato is passed for a tower's sake, so
	// that continuous play costs no extra update.
	coverageIdleDelay = time.Second
	// coverageRetryPeriod is how often that is asked for again while the table stays idle.
	coverageRetryPeriod = 30 * time.Second

	// MaxCoveredBlocks is how long a covered player may stay away. It is 80 of the 90 days for which a
	// broken latch holds, since blocks can come early and the preempt must confirm.
	MaxCoveredBlocks = puzzles.LatchExpiry * 8 / 9
)

// TowerStatus is what the session's watchtowers have acknowledged. It is not stored.
type TowerStatus struct {
	// IsAcknowledged says that a working tower holds the peer's signature on Sequence.
	IsAcknowledged bool
	Sequence       uint64
	// Err is otherwise why none does, if one has answered.
	Err error
}

// A TowerRevision changes when the towers are due a new update: at each hand and each backup, and
// between hands at each signature of the peer.
type TowerRevision struct {
	handCount  int
	sequence   uint64
	backupTime time.Time
}

// IsChannelOpen reports whether the channel coin is funded, and nobody is known to be unrolling it.
func (s *Session) IsChannelOpen() bool { return !s.IsArchived() && (s.IsActive() || s.IsClosing()) }

// NeedsTower reports whether the channel is open, and of a version that a tower can guard.
func (s *Session) NeedsTower() bool { return s.IsChannelOpen() && s.HasLatch() }

// ComputeTowerRevision is valid while NeedsTower.
func (s *Session) ComputeTowerRevision() TowerRevision {
	revision := TowerRevision{handCount: s.Hands.CountStarted(), backupTime: s.localBackup.sealedAt}
	if !s.Hands.Current.IsLive() {
		state, _ := s.channel.PeerSignedState()
		revision.sequence = state.Sequence
	}
	return revision
}

// BuildTowerUpdate returns what a tower is to be given, once the session's records are stored. It is
// valid while NeedsTower.
func (s *Session) BuildTowerUpdate() (engine.TowerRegistration, puzzles.SignedState) {
	registration, _ := s.channel.TowerRegistration()
	state, _ := s.channel.PeerSignedState()
	return registration, state
}

// ComputeCoverage returns what staying offline could cost. Only a tower's acknowledgement of the last
// hand's result covers a session, even if no earlier state would pay the player less.
// It is valid while NeedsTower.
func (s *Session) ComputeCoverage() engine.Coverage {
	coverage := s.channel.ComputeCoverage(s.Tower.Sequence)
	coverage.Covered = coverage.Covered && s.Tower.IsAcknowledged && s.Tower.Sequence >= s.settledSequence
	return coverage
}

// seekCoverage has the potato passed if the table is idle, and a working tower could then cover it.
func (s *Session) seekCoverage(now time.Time) {
	isDue := s.coverageSoughtAt.Before(s.ProgressAt) || now.Sub(s.coverageSoughtAt) >= coverageRetryPeriod
	if s.Tower.IsAcknowledged && isDue && now.Sub(s.ProgressAt) >= coverageIdleDelay && s.NeedsTower() && s.IsBetweenHands() && s.ComputeCoverage().NeedsPass {
		s.coverageSoughtAt = now
		s.channel.SeekCoverage()
	}
}

// reportAbsence explains an unroll by the peer that ran its course, or that a tower stopped, before the
// session could answer it.
func (s *Session) reportAbsence(previous engine.Status) {
	isStopped := func(status engine.Status) bool { return status.LatchBroken && status.Wait.What == engine.AwaitPreempt }
	wasUnseen := !previous.PeerUnrolled && s.Status.PeerUnrolled
	switch {
	case isStopped(s.Status) && !isStopped(previous):
		s.effects.notify(notices.Notice{Kind: notices.StoppedByTower})
	case wasUnseen && s.Status.Phase == engine.ResolvedUnrolled:
		s.effects.notify(notices.Notice{Kind: notices.UnrolledWhileAway})
	}
}
