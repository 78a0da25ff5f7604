package table

import (
	"strconv"
	"strings"
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/session/api"
)

// How long the player waits before being offered a way out.
const (
	closeTimeout     = 10 * time.Second
	peerStallTimeout = time.Minute
	abandonTimeout   = 2 * time.Minute
)

// ParseSessionID returns the id of the session that a hand's state, a state between hands or a
// proposal's choice id belongs to.
func ParseSessionID(state string) string {
	id, _, _ := strings.Cut(state, "/")
	return id
}

// FormatHandState returns what a api.Play must name to act in hand as it stands.
func (s *Session) FormatHandState(hand *Hand) string {
	return s.ID + "/" + strconv.Itoa(hand.Number) + "/" + strconv.Itoa(s.BuildTable(hand).Step)
}

// FormatBetweenState returns what an action between hands must name.
func (s *Session) FormatBetweenState() string {
	return s.ID + "/" + strconv.Itoa(s.Hands.CountStarted()) + "/" + strconv.Itoa(s.Intent.ChangeCount)
}

// BuildTable returns the game's description of one of the session's hands.
func (s *Session) BuildTable(hand *Hand) games.Table {
	return hand.buildTable(s.config.Catalog, s.AreHandsVoid())
}

// AreHandsVoid reports whether the hands have no effect, because the channel is not on chain. A reorg
// can undo the funding after play, and another can bring it back.
func (s *Session) AreHandsVoid() bool { return s.Status.Phase == engine.Failed }

// CountValidHands counts the hands that were played to a result that stands.
func (s *Session) CountValidHands() int {
	if s.AreHandsVoid() {
		return 0
	}
	return s.Hands.countFinished()
}

// IsActive reports whether the channel is open, and played off chain.
func (s *Session) IsActive() bool { return s.Status.Phase == engine.Active }

// IsOnChain reports whether the channel is being, or has been, settled without a close.
func (s *Session) IsOnChain() bool {
	switch s.Status.Phase {
	case engine.GoingOnChain, engine.Unrolling, engine.ResolvedUnrolled, engine.ResolvedStale:
		return true
	}
	return false
}

// IsClosing reports whether a cooperative close has been asked for, and has not confirmed.
func (s *Session) IsClosing() bool {
	return s.Status.Phase == engine.ShuttingDown || s.Status.Phase == engine.ShutdownPending || s.IsActive() && s.Status.Closing
}

// IsCancellable reports whether our half of the funding has yet to be sent.
func (s *Session) IsCancellable() bool {
	return s.Status.Phase == engine.Handshaking || s.Status.Phase == engine.WaitingForWallet
}

func (s *Session) acceptsHands() bool {
	return s.IsActive() && !s.Status.Closing && !s.Status.PossibleDataLoss
}

// HasChainProblem reports whether the last read of the chain failed, or omitted one of our coins.
func (s *Session) HasChainProblem() bool { return s.Chain.Problem != "" || s.Status.CoinMissing }

func (s *Session) canSeeChain() bool { return s.Chain.observed && !s.HasChainProblem() }

// IsBetweenHands reports whether the next hand is open to proposals.
func (s *Session) IsBetweenHands() bool {
	return s.acceptsHands() && !s.Hands.Current.IsLive() && !s.channel.IsAccepting()
}

// FindRemoteProposal returns the peer's proposal, if one awaits the player's answer.
func (s *Session) FindRemoteProposal() *engine.Proposal {
	if !s.IsBetweenHands() || !s.canSeeChain() {
		return nil
	}
	_, remote := s.newNegotiator().findOpenProposals()
	return remote
}

// IsOutOfTurn reports whether the peer's proposal breaks the alternation of who goes first.
func (s *Session) IsOutOfTurn(proposal *engine.Proposal) bool {
	return s.newNegotiator().isOutOfTurn(proposal)
}

// ComputeLimits returns the limits on the next hand. The session must not be archived.
func (s *Session) ComputeLimits() Limits {
	limits := NewLimits(s.Network, s.Terms, s.MinTimeout, 0)
	limits.LocalBalance, limits.RemoteBalance, limits.Schedule = s.Status.LocalBalance, s.Status.RemoteBalance, s.channel.FeeSchedule()
	limits.applyLossLimit(s.ComputeLossLeft())
	return limits
}

// HasGame reports whether both players have the game with this name.
func (s *Session) HasGame(name string) bool { return s.channel.HasGame(name) }

// HasLatch reports whether a watchtower can stop a published state of the session.
func (s *Session) HasLatch() bool {
	_, ok := s.channel.TowerRegistration()
	return ok
}

// ComputeLossLeft returns how much more the session may lose, or nil if there is no limit.
func (s *Session) ComputeLossLeft() *chia.Mojos {
	return computeLossLeft(s.Network, s.lossLimit, s.Hands.ComputeProfit())
}

// AwaitsPeer reports whether nothing will happen until the peer does something.
func (s *Session) AwaitsPeer() bool {
	switch {
	case s.Status.Phase == engine.Handshaking || s.Status.Phase == engine.ShuttingDown:
		return true
	case !s.IsActive():
		return false
	case s.Status.PossibleDataLoss:
		return true
	case s.Hands.Current.IsLive():
		return !s.BuildTable(s.Hands.Current).ActionRequired
	}
	local, _ := s.newNegotiator().findOpenProposals()
	return local != nil || !s.IsBetweenHands()
}

// IsStalled reports whether the peer has taken long enough to offer the player a way out.
func (s *Session) IsStalled(now time.Time) bool {
	return now.Sub(s.ProgressAt) >= peerStallTimeout && s.AwaitsPeer()
}

// IsCloseOverdue reports whether a close has taken long enough to offer the player a way out.
func (s *Session) IsCloseOverdue(now time.Time) bool {
	return s.IsClosing() && now.Sub(s.ProgressAt) >= closeTimeout
}

// Allows reports whether button would work now. Some work before they are shown.
func (s *Session) Allows(button api.ButtonID, now time.Time) bool {
	switch button {
	case api.Discard:
		return s.Chain.Gone && !s.IsArchived()
	case api.Cancel:
		return s.IsCancellable()
	case api.CashOut, api.LeaveAfterHand:
		return s.acceptsHands() && !s.Intent.Leaving || s.deferredChoiceID != "" && s.FindCloseOffer() != nil
	case api.Stay:
		return s.acceptsHands() && s.Intent.Leaving && !s.IsBetweenHands()
	case api.GoOnChain:
		return s.IsActive() || s.IsClosing()
	case api.Agree:
		return s.Status.NeedsConsent
	case api.Abandon:
		return s.allowsAbandon(now)
	}
	return false
}

func (s *Session) allowsAbandon(now time.Time) bool {
	if s.IsClosing() {
		return s.Status.LocalBalance == 0
	}
	return !s.Status.Resolved && !s.IsCancellable() && !s.IsActive() && now.Sub(s.phaseChangedAt) >= abandonTimeout
}
