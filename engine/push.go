package engine

import (
	"fmt"
	"maps"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
)

// A pusher adds fees from the reserve to a plan's requests, and puts them in the output.
type pusher struct {
	endpoint *endpoint
	closing  *closeState // for its Bids
	out      *outputBuffer
}

func (u *pusher) describeReserve(p *chainPlan) fees.Reserve {
	return fees.Reserve{
		Puzzle: u.endpoint.keys.keyed, Coins: p.listSpendableCoins(),
		DefenseCost: p.defenseCost, IdleGameCount: p.idleGameCount, MinCoinCount: p.minReserveCoinCount,
	}
}

// requestSplit splits the reserve by a spend of its own, if no other spend does.
func (u *pusher) requestSplit(p *chainPlan) {
	if p.minReserveCoinCount == 0 || p.schedule.AllowsFreeSpends() {
		return
	}
	requests := make([]fees.Request, len(p.requests))
	for i, request := range p.requests {
		requests[i] = request.Request
	}
	if split, ok := fees.RequestSplit(u.describeReserve(p), requests, u.closing.Bids); ok {
		p.requests = append(p.requests, spendRequest{Request: split, purpose: PurposeSplit, revealsNothing: true})
	}
}

// requestAbandonedBids keeps each bid whose spend is no longer needed, while a bundle in the mempool
// holds its coins. Nothing else can spend them, the sweep included, until that bundle is paid for.
func (u *pusher) requestAbandonedBids(p *chainPlan) {
	for _, coinID := range p.Watch.Mempool {
		coins := slices.DeleteFunc(slices.Clone(u.closing.Bids[coinID].Coins), func(coin chia.Coin) bool {
			return !slices.Contains(p.keyCoins.Unspent, coin)
		})
		holdsCoins := func(item chia.MempoolItem) bool {
			return slices.ContainsFunc(item.Bundle.Spends, func(spend chia.CoinSpend) bool { return slices.Contains(coins, spend.Coin) })
		}
		isRequested := slices.ContainsFunc(p.requests, func(request spendRequest) bool { return request.CoinID == coinID })
		if !isRequested && slices.ContainsFunc(p.Mempool[coinID], holdsCoins) {
			request := fees.Request{CoinID: coinID, Cost: p.schedule.Costs().Move - fees.KeyedSpendCost, MaxFee: fees.Sum(coins) / 2}
			p.requests = append(p.requests, spendRequest{Request: request, purpose: PurposeRival, revealsNothing: true})
		}
	}
}

// pushRequests bids for the plan's requests, and pushes them. It returns what the reserve should
// hold. If the plan is not complete, bids for spends that it lacks are kept.
func (u *pusher) pushRequests(p *chainPlan, complete bool) (requiredReserve chia.Mojos) {
	requests := make([]fees.Request, len(p.requests))
	for i, request := range p.requests {
		requests[i] = u.measureRequest(request)
	}
	allocation := fees.Allocate(p.describeMarket(), u.describeReserve(p), requests, u.closing.Bids)
	if complete || u.closing.Bids == nil {
		u.closing.Bids = allocation.Bids
	}
	maps.Copy(u.closing.Bids, allocation.Bids)
	p.status.FeeUnderpaid = allocation.Underpaid

	for i, offer := range allocation.Offers {
		request := p.requests[i]
		if own := offer.Own; own != nil {
			push := Push{Purpose: request.purpose, Fee: request.paidFee + own.Fee, RevealsNothing: request.revealsNothing}
			u.out.addPush(push, slices.Concat(request.parts, u.endpoint.signAll(own.Spends)))
		}
		if sponsorship := offer.Sponsorship; sponsorship != nil {
			u.pushRival(*sponsorship, request.revealsNothing)
		}
	}
	return allocation.RequiredReserve
}

// measureRequest fills in the spends, cost and included fee of request. A bundle that cannot be run
// is left to the node to judge, and no fee is added to it.
func (u *pusher) measureRequest(request spendRequest) fees.Request {
	measured := request.Request
	if len(request.parts) == 0 {
		return measured
	}
	for _, part := range request.parts {
		measured.Spends = append(measured.Spends, part.Spends...)
	}
	var err error
	if measured.Cost, measured.IncludedFee, err = chia.CostAndFee(2*maxPaymentRunCost, measured.Spends...); err != nil {
		u.out.reportProblem(fmt.Errorf("pricing our %s: %w", request.purpose, err))
		measured.MaxFee = 0
	}
	return measured
}

// pushRival replaces our fee spends in a rival bundle. BLS signatures are deterministic, so signing a
// spend again gives the term to take out of the aggregate.
func (u *pusher) pushRival(sponsorship fees.Sponsorship, revealsNothing bool) {
	parts := []chia.SpendBundle{{Spends: slices.Clone(sponsorship.Rival.Spends), Signature: sponsorship.Rival.Signature}}
	for _, removed := range sponsorship.Removed {
		parts[0].Spends = slices.DeleteFunc(parts[0].Spends, func(spend chia.CoinSpend) bool { return spend.Coin == removed.Coin })
		parts = append(parts, chia.SpendBundle{Signature: u.endpoint.signSpend(removed).Signature.Negate()})
	}
	push := Push{Purpose: PurposeRival, Fee: sponsorship.Fee, RevealsNothing: revealsNothing}
	u.out.addPush(push, append(parts, u.endpoint.signAll(sponsorship.Spends)...))
}
