package table

import (
	"slices"
	"time"

	"hotpotato/engine"
	"hotpotato/engine/referee"
	"hotpotato/session/api"
	"hotpotato/session/notices"
)

// Advance lets the inputs so far run their course. Proposals are reconciled before the flush, so that
// a settlement and the next proposal travel in one update.
func (s *Session) Advance(now time.Time) {
	if s.IsArchived() || !s.needsReconcile && !s.channel.NeedsFlush() {
		return
	}
	s.updatePause()
	s.applyReady(now)
	s.updateBackup(now) // the next hand may start in this update
	for {
		s.reconcileProposals(now)
		if s.applyReady(now) {
			continue
		}
		s.channel.Flush()
		if !s.applyReady(now) && !s.channel.NeedsFlush() {
			break
		}
	}
	s.needsReconcile = false
	s.updateBackup(now)
	if s.Status.Finalized && !s.isPaymentImminent(now) {
		s.archive()
	}
}

func (s *Session) reconcileProposals(now time.Time) {
	negotiator := s.newNegotiator()
	if !s.IsBetweenHands() || s.config.GuardOnly && !s.Intent.Leaving {
		if s.acceptsHands() {
			negotiator.cancelProposalsExcept(nil)
		}
		return
	}
	switch limits := s.ComputeLimits(); {
	case negotiator.closeIfDue(limits):
		s.ProgressAt = now
	case s.canSeeChain():
		negotiator.reconcile(limits)
	case s.HasChainProblem():
		// Their proposal waits. Ours is withdrawn after a failed read, and made again after a good one.
		_, remote := negotiator.findOpenProposals()
		negotiator.cancelProposalsExcept(remote)
	}
}

// FinishGameSearch takes back the search of Effects, once it has been given the session's history.
func (s *Session) FinishGameSearch(search *engine.GameSearch) {
	if !s.IsArchived() {
		s.channel.FinishGameSearch(search)
	}
}

func (s *Session) applyOutput(output *engine.Output, now time.Time) {
	if cheat := s.config.Cheat; cheat != nil && !s.Network.IsRealMoney() {
		cheat.Tamper(s.channel, output)
		s.outbox.Frames = append(s.outbox.Frames, cheat.Frames()...)
	}
	s.changed.channel, s.watch, s.pendingPayment = output.Records, output.Watch, output.Payment
	for _, message := range output.Messages {
		if err := s.sendMessage(message); err != nil {
			s.Abort(err.Error())
		}
	}
	for _, problem := range output.Errors {
		s.effects.logf("%v", problem)
	}
	if output.TopUp != nil {
		s.effects.TopUps, s.paymentAskedAt = append(s.effects.TopUps, *output.TopUp), now
	}
	if output.Search != nil {
		s.effects.Search = output.Search
	}
	// The channel lists all that it wants pushed at each block, so an older list is of no more use.
	if len(output.Pushes) > 0 {
		s.outbox.Pushes = output.Pushes
	}
}

// applyReady takes in the channel's next Ready, and reports whether that had any events.
func (s *Session) applyReady(now time.Time) bool {
	ready, previous := s.channel.TakeReady(), s.Status
	s.Status = ready.Status
	if ready.Output != nil {
		s.applyOutput(ready.Output, now)
	}
	for _, event := range ready.Events {
		s.applyEngineEvent(event, now)
	}
	if previous.Phase != s.Status.Phase {
		s.enterPhase(now)
	}
	s.reportAbsence(previous)
	if previous.CoinMissing != s.Status.CoinMissing {
		s.Chain.reportMissingCoin(&s.effects, s.Status.CoinMissing, now)
	}
	if previous.ReserveLow && !s.Status.ReserveLow {
		s.effects.retract(api.TopicReserveLow)
	}
	if (previous.Resolved || s.Status.Resolved) && previous != s.Status {
		if s.Status.FundsReturned && s.Status.Phase == engine.ResolvedUnrolled {
			s.effects.retract(api.TopicChannel) // the receipt keeps the cause
		}
		s.effects.HistoryChanged = s.effects.HistoryChanged || s.InHistory
	}
	return len(ready.Events) > 0
}

func (s *Session) applyEngineEvent(event engine.Event, now time.Time) {
	switch e := event.(type) {
	case engine.ProposalEnded:
		s.newNegotiator().applyProposalEnd(e, s.IsBetweenHands())
	case engine.GameStarted:
		s.Hands.addGame(e.Game)
		s.changed.hands, s.ProgressAt = true, now
		s.effects.retract(api.TopicHandDeclined)
	case engine.GameChanged:
		s.Hands.updateGame(e.Game)
		s.ProgressAt = now
	case engine.GameEnded:
		s.applyGameEnd(e)
		state, _ := s.channel.PeerSignedState()
		s.settledSequence = state.Sequence
		s.ProgressAt = now
	}
}

var badEndings = []referee.Ending{referee.TimedOut, referee.MoveFailed, referee.OpponentSlashedUs, referee.OpponentCheated}

func (s *Session) applyGameEnd(e engine.GameEnded) {
	hand, finished := s.Hands.updateGame(e.Game), FinishedGame{Game: e.Game}
	if hand != nil {
		finished.HandNumber = hand.Number
	}
	s.addToHistory()
	s.effects.FinishedGames, s.changed.hands = append(s.effects.FinishedGames, finished), true
	if ending := e.Game.Result.Ending; slices.Contains(badEndings, ending) {
		s.effects.notify(notices.Notice{Kind: notices.GameEndedBadly, Ending: ending})
	}
	if hand != nil && hand == s.Hands.Current && !hand.IsLive() && !e.Revised {
		s.newNegotiator().applyHandEnd(hand)
	}
}

func (s *Session) addToHistory() {
	if !s.InHistory {
		s.editSetup().InHistory, s.effects.HistoryChanged = true, true
	}
}

func (s *Session) enterPhase(now time.Time) {
	s.phaseChangedAt, s.ProgressAt = now, now
	s.effects.logf("%s", s.Status.Phase)
	s.effects.retract(api.TopicHandDeclined)
	switch s.Status.Phase {
	case engine.Active:
		s.effects.PeerConfirmed = true
		s.addToHistory()
	case engine.Failed:
		if !s.MayHavePaid { // then only this program could send a payment, and it never will
			s.channel.HandlePaymentFailure("", true)
		}
		s.effects.CancelInvitation = true
		if s.Hands.CountStarted() > 0 && !s.Revived {
			s.effects.notify(notices.Notice{Kind: notices.FundingUndone})
		} else if !s.EndRequested {
			s.effects.notify(notices.Notice{Kind: notices.NotOpened})
		}
	case engine.GoingOnChain, engine.Unrolling:
		if !s.EndRequested {
			s.effects.notify(notices.Notice{Kind: notices.OnChain})
		}
	case engine.ResolvedStale:
		s.effects.notify(notices.Notice{Kind: notices.StaleState})
	}
}

// archive moves the session's keys to Effects.
func (s *Session) archive() {
	s.effects.Archived = &Archived{Setup: s.Setup, Hands: s.Hands.compact(s.Status.Phase), Channel: s.channel.Archive()}
	s.effects.logf("finished, and its keys archived")
	s.channel, s.transport, s.Intent, s.outbox = nil, nil, Intent{}, Outbox{}
	s.editSetup().Final = new(s.Status)
}
