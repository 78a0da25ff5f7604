package present

import (
	"cmp"
	"slices"

	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/session/api"
	"hotpotato/session/table"
)

// BuildTable reports false before the session's first hand.
func BuildTable(s *table.Session) (api.Table, bool) {
	current := s.Hands.Current
	if current == nil {
		return api.Table{}, false
	}
	shown := api.Table{Session: s.ID, Hand: buildHand(s, current), Recent: s.Hands.Recent}
	if s.Hands.Previous != nil {
		shown.Previous = new(buildHand(s, s.Hands.Previous))
	}
	switch {
	case s.AreHandsVoid():
		shown.Recent = nil
	case !current.IsLive():
		shown.Recent = append(slices.Clip(shown.Recent), current.Outcome())
	}
	return shown, true
}

func buildHand(s *table.Session, hand *table.Hand) api.Hand {
	shown := api.Hand{Number: hand.Number, Terms: hand.Terms(), State: s.FormatHandState(hand), Table: s.BuildTable(hand)}
	if hand.IsLive() {
		shown.Since, shown.OnChain, shown.Deadline = s.ProgressAt, s.IsOnChain(), buildMoveDeadline(s, hand)
	}
	return shown
}

// buildMoveDeadline returns our earliest deadline on chain or, if we have no move to make, the opponent's.
func buildMoveDeadline(s *table.Session, hand *table.Hand) *api.Deadline {
	var local, remote []uint32
	for _, game := range hand.Games {
		switch {
		case game.Result != nil || game.Deadline == 0:
		case game.Hand.IsOurTurn():
			local = append(local, game.Deadline)
		default:
			remote = append(remote, game.Deadline)
		}
	}
	if len(local) > 0 {
		deadline := buildDeadline(s, slices.Min(local))
		if deadline != nil {
			deadline.Urgent = deadline.Blocks <= hand.Terms().Timeout/3
		}
		return deadline
	}
	if len(remote) > 0 {
		return buildDeadline(s, slices.Min(remote))
	}
	return nil
}

// BuildBetweenHands reports false unless the session is between hands.
func (p Presenter) BuildBetweenHands(s *table.Session) (api.BetweenHands, bool) {
	if !s.IsBetweenHands() {
		return api.BetweenHands{}, false
	}
	limits := s.ComputeLimits()
	shown := api.BetweenHands{
		Session: s.ID, State: s.FormatBetweenState(), LocalProposal: s.Intent.NextHand,
		MinTimeout: limits.MinTimeout, MaxTimeout: limits.MaxTimeout,
	}
	if proposal := s.FindRemoteProposal(); proposal != nil {
		shown.RemoteProposal = new(api.NewHandTerms(proposal.Terms))
	}
	shown.PeerProposesFirst = s.Hands.Current == nil && s.Side == engine.Initiator && shown.LocalProposal == nil && shown.RemoteProposal == nil
	if last := s.Hands.Current; last != nil {
		shown.Game = last.Terms().Game
		if again, err := limits.CheckHand(p.Catalog, last.Terms()); err == nil {
			shown.RepeatTerms = &again
		}
	}
	for _, game := range p.Catalog {
		if !s.HasGame(game.Info().Name) {
			continue
		}
		shown.Game = cmp.Or(shown.Game, game.Info().Name)
		entry := api.HandForm{
			Terms:    api.SuggestHand(game, limits.Budget(), limits.Schedule),
			MinStake: games.MinTerms(game, limits.Schedule).Stake, MaxStake: limits.ComputeMaxStake(game),
		}
		entry.Terms.Timeout = limits.DefaultTimeout
		if shown.RepeatTerms != nil && shown.RepeatTerms.Game == entry.Terms.Game {
			entry.Terms = *shown.RepeatTerms
		}
		shown.Forms = append(shown.Forms, entry)
	}
	return shown, true
}
