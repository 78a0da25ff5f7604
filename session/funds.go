package session

import (
	"cmp"
	"context"
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/games"
	"hotpotato/session/api"
)

// quoteFees prices a new session on the wallet's network.
func (s *services) quoteFees() api.FeeQuote {
	settings, wallet, maxHandCost := s.profile.Settings, s.wallet.Status(), s.options.Catalog.MaxHandCost()
	schedule := wallet.Schedule
	quote := api.FeeQuote{
		Schedule:   schedule,
		MinReserve: max(settings.Reserve, schedule.DefaultReserve(0, maxHandCost)),
		PaymentFee: engine.PriceWalletPayment(schedule, wallet.SendsPayments, settings.Fee),
	}
	if schedule.AllowsFreeSpends() {
		return quote
	}
	var minStakes []chia.Mojos
	for _, game := range s.options.Catalog {
		terms := games.MinTerms(game, schedule)
		quote.MinHands, minStakes = append(quote.MinHands, api.NewHandTerms(terms)), append(minStakes, terms.Stake)
	}
	quote.MinBuyIn = max(schedule.MinBuyIn(), slices.Min(minStakes))
	quote.SessionFees = fees.RoundUp(quote.PaymentFee + schedule.Price(schedule.Costs().Funding+schedule.Costs().Close+schedule.Costs().Sweep))
	quote.DisputeFees = fees.RoundUp(schedule.Price(schedule.Costs().Exit() + maxHandCost))
	return quote
}

// refreshBalanceFor asks the wallet again if the last balance would have action refused. It runs
// outside the loop.
func (p *Player) refreshBalanceFor(ctx context.Context, action api.Action) error {
	switch action.(type) {
	case api.SendChallenge, api.AnswerChallenge, api.Rematch:
	default:
		return nil
	}
	refresh, err := callOnLoop(ctx, p.loop, func(reply func(func(context.Context) error)) {
		if p.lobby.lacksFundsFor(action) {
			reply(p.wallet.RefreshBalance())
		} else {
			reply(nil)
		}
	})
	if refresh == nil {
		return err
	}
	if err = refresh(ctx); err == nil || ctx.Err() != nil || p.loop.ctx.Err() != nil {
		return cmp.Or(context.Cause(p.loop.ctx), ctx.Err())
	}
	return api.RefuseField("my_buy_in", "the wallet has not shown that it can cover the buy-in, and its balance could not be read: %v", err)
}

// lacksFundsFor reports whether action would start a session that the last balance does not cover.
func (l *lobby) lacksFundsFor(action api.Action) bool {
	conditions := l.getConditions()
	isShort := func(terms api.SessionTerms) bool {
		return conditions.FreeTableCount > 0 && conditions.CheckFunds(terms.MyBuyIn) != nil
	}
	switch a := action.(type) {
	case api.SendChallenge:
		return isShort(a.Terms)
	case api.Rematch:
		return isShort(api.SessionTerms{MyBuyIn: a.BuyIn})
	case api.AnswerChallenge:
		return a.Accept && slices.ContainsFunc(l.matchmaker.ListChallenges(), func(c api.Challenge) bool { return c.ID == a.ID && isShort(c.Terms) })
	}
	return false
}
