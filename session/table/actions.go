package table

import (
	"time"

	"hotpotato/engine"
	"hotpotato/session/api"
)

// Each action first calls Advance, so that it is judged by the state that it would change.

// Play acts in the live hand.
func (s *Session) Play(action api.Play, now time.Time) error {
	s.Advance(now)
	hand := s.Hands.Current
	switch {
	case s.Status.Resolved || !hand.IsLive():
		return api.RefuseStale("no hand is being played")
	case action.State != s.FormatHandState(hand):
		return api.RefuseStale("the hand has moved on")
	}
	game, err := s.config.Catalog.Find(hand.Terms().Game)
	if err != nil {
		return err
	}
	index := game.RouteAction(hand.listPlays(false), action.Action)
	return s.channel.ApplyGameAction(hand.Games[index].ID, action.Action)
}

// Propose offers a hand, or accepts the peer's offer of the same.
func (s *Session) Propose(action api.Propose, now time.Time) error {
	if err := s.checkBetweenState(action.State, now); err != nil {
		return err
	}
	terms, err := s.ComputeLimits().CheckHand(s.config.Catalog, action.Terms)
	if err != nil {
		return err
	}
	if !s.HasGame(terms.Game) {
		return api.RefuseField("game", "your opponent's program does not have the game %q", terms.Game)
	}
	s.effects.retract(api.TopicHandDeclined)
	s.setNextHand(&terms, now)
	return nil
}

// PlayAgain is Propose with the terms of the last hand.
func (s *Session) PlayAgain(action api.PlayAgain, now time.Time) error {
	if err := s.checkBetweenState(action.State, now); err != nil {
		return err
	}
	if s.Hands.Current == nil {
		return api.Refuse("no hand has been played yet")
	}
	return s.Propose(api.Propose{State: action.State, Terms: s.Hands.Current.Terms()}, now)
}

// Withdraw takes our proposal back.
func (s *Session) Withdraw(action api.Withdraw, now time.Time) error {
	if err := s.checkBetweenState(action.State, now); err != nil {
		return err
	}
	if s.Intent.NextHand == nil {
		return api.RefuseStale("you have no proposal open")
	}
	s.setNextHand(nil, now)
	return nil
}

// KeepDealing sets whether each next hand is proposed and accepted.
func (s *Session) KeepDealing(action api.KeepDealing, now time.Time) error {
	s.Advance(now)
	switch {
	case s.Status.Resolved:
		return api.RefuseStale("that session is over")
	case action.Hands < 0:
		return api.RefuseField("hands", "the number of hands cannot be negative")
	}
	s.Intent.KeepDealing, s.Intent.HandLimit, s.needsReconcile = action.On, action.Hands, true
	if action.On && s.IsBetweenHands() && s.Hands.Current != nil && s.Intent.NextHand == nil {
		s.setNextHand(new(s.Hands.Current.Terms()), now)
	}
	return nil
}

// AnswerProposal accepts or declines the peer's proposal with this id.
func (s *Session) AnswerProposal(id uint64, accept bool, now time.Time) error {
	s.Advance(now)
	proposal := s.FindRemoteProposal()
	switch {
	case proposal == nil || proposal.ID != id:
		return api.RefuseStale("that question is no longer open")
	case accept:
		return s.newNegotiator().acceptProposal(proposal, s.ComputeLimits())
	}
	s.newNegotiator().cancelProposal(id)
	return nil
}

// CheckPress refuses a press that the session's state does not allow.
func (s *Session) CheckPress(press api.Press, now time.Time) error {
	s.Advance(now)
	switch {
	case !s.Allows(press.Button, now):
		return api.RefuseStale("that button is not available now")
	case press.Automatic && s.Status.PossibleDataLoss && (press.Button == api.GoOnChain || press.Button == api.Abandon):
		return api.RefuseStale("the profile may be an old copy, so only a person can take this session on chain")
	case press.Automatic && press.Button == api.Agree:
		return api.RefuseStale("the profile may be an old copy, so only a person can agree to the published state")
	}
	return nil
}

// Press carries out a press that CheckPress has allowed, and that the player has confirmed if need be.
func (s *Session) Press(button api.ButtonID, now time.Time) {
	switch button {
	case api.CashOut, api.LeaveAfterHand, api.Stay:
		s.Intent.Leaving, s.needsReconcile, s.deferredChoiceID = button != api.Stay, true, ""
	case api.Cancel:
		s.editSetup().EndRequested = true
		s.Abort("You cancelled the session.")
	case api.GoOnChain:
		s.editSetup().EndRequested = true
		s.Abort("You took the session on chain.")
	case api.Agree:
		_ = s.channel.ConsentToUnroll() // CheckPress has seen that it is needed
	case api.Abandon:
		s.Abandon()
	case api.Discard:
		s.discard(now)
	}
}

// Abandon ends an unfinished session without the peer's help, at the player's wish.
func (s *Session) Abandon() {
	if !s.Status.Resolved {
		s.editSetup().EndRequested = true
		s.channel.ForceClose()
	}
}

// discard ends a session whose chain is gone. Its keys are archived, so a rescan recovers its money if
// that chain is ever served again.
func (s *Session) discard(now time.Time) {
	s.Abandon()
	s.applyReady(now)
	if !s.Status.Resolved {
		s.Status = engine.Status{Phase: engine.Failed, UpdateCount: s.Status.UpdateCount, Payout: s.Terms.MyBuyIn, Resolved: true}
		s.editSetup().Cause = ChainGoneCause
	}
	s.Status.FundsReturned = true
	s.effects.HistoryChanged = s.InHistory
	s.archive()
}

func (s *Session) checkBetweenState(state string, now time.Time) error {
	if s.Advance(now); !s.IsBetweenHands() || s.FormatBetweenState() != state {
		return api.RefuseStale("the session has moved on")
	}
	return nil
}

func (s *Session) setNextHand(terms *api.HandTerms, now time.Time) {
	s.Intent.NextHand = terms
	s.Intent.ChangeCount++
	s.needsReconcile, s.ProgressAt = true, now
}
