package table

import (
	"hotpotato/engine"
	"hotpotato/engine/chia"
)

// Exposure is what a session stands to lose if the program stops.
type Exposure struct {
	// NeedsGuard says that the program must run again. The other fields are zero without it.
	NeedsGuard bool
	// SafeToLeave says that there is no deadline for that. Otherwise MaxOfflineBlocks is the deadline.
	SafeToLeave      bool
	MaxOfflineBlocks uint32
	// Locked is our money in the channel and its games, the fee reserve aside. Reversible is what has
	// been paid to us and a reorg could take back.
	Locked, Reversible chia.Mojos
	// CoveredAmount is the part of Locked that a watchtower guards. Covered says that it guards the whole
	// session, so that the player may stay away for MaxCoveredBlocks.
	CoveredAmount chia.Mojos
	Covered       bool
}

// ComputeExposure describes the session as of the last Advance.
func (s *Session) ComputeExposure() Exposure {
	if s.Status.FundsReturned && !s.IsPayoutReversible() {
		return Exposure{}
	}
	status := &s.Status
	exposure := Exposure{NeedsGuard: true, SafeToLeave: status.SafeToLeave, MaxOfflineBlocks: s.computeMaxOfflineBlocks()}
	switch {
	case status.Resolved:
	case status.Phase == engine.ResolvedUnrolled || status.Phase == engine.ResolvedStale:
		exposure.Locked = status.LocalInPlay // the unroll has paid the free balance
	default:
		exposure.Locked = status.LocalBalance + status.LocalInPlay
	}
	if s.Tower.IsAcknowledged && s.NeedsTower() {
		coverage := s.ComputeCoverage()
		exposure.Covered, exposure.CoveredAmount = coverage.Covered, exposure.Locked-min(exposure.Locked, coverage.AtRisk)
	}
	if s.awaitsFinality() {
		exposure.Reversible = status.Payout
	}
	return exposure
}

// IsPayoutReversible reports whether the session is over, and a reorg could still take its payout back
// and so let the peer publish an old state.
func (s *Session) IsPayoutReversible() bool { return s.Status.Resolved && s.awaitsFinality() }

func (s *Session) awaitsFinality() bool {
	return !s.Status.Finalized && s.Status.Phase != engine.Failed && s.Network.HasMainnetRules()
}

// canLoseMoney reports whether being unable to read the chain could cost us anything.
func (s *Session) canLoseMoney() bool {
	exposure := s.ComputeExposure()
	return exposure.NeedsGuard && !exposure.SafeToLeave && (exposure.Locked > 0 || exposure.Reversible > 0 || s.Status.InPlay > 0)
}

func (s *Session) computeMaxOfflineBlocks() uint32 {
	blocks := s.Terms.UnrollTimeout
	if hand := s.Hands.Current; hand.IsLive() {
		blocks = min(blocks, hand.Terms().Timeout) // a preempt starts its clock at once
	}
	wait := s.Status.Wait
	isOurs := wait.What == engine.AwaitOurMove || wait.What == engine.AwaitDepth || wait.What == engine.AwaitPreempt
	if isOurs && wait.Until != 0 && s.Chain.Height != 0 {
		blocks = min(blocks, wait.Until-min(wait.Until, s.Chain.Height))
	}
	return blocks
}
