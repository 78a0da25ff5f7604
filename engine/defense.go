package engine

import (
	"errors"
	"fmt"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/fees"
)

// A defender connects a funded channel to package dispute, which has no keys and stores nothing.
type defender struct {
	endpoint *endpoint
	offChain *offChainState // for its games
	closing  *closeState    // for its TopUps
	out      *outputBuffer

	// unknownGameCoins are on chain, match no game in offChain, and await a GameSearch.
	unknownGameCoins []chia.Coin
}

// planDispute asks package dispute what to do with the channel coin of this record, stores what it
// says of each game, and signs its spends.
func (d *defender) planDispute(p *chainPlan, record chia.CoinRecord) error {
	result, err := dispute.MakePlan(p.Chain, d.toDisputeChannel(p), record)
	for i, status := range result.Games {
		if status != nil {
			d.offChain.games[i].applyChainStatus(d.out, *status)
		}
	}
	for _, spend := range result.Spends {
		if !d.closing.isSpendDelayed(spend, p.TxHeight) {
			err = errors.Join(err, d.requestSpend(p, spend))
		}
	}
	p.defenseCost, p.idleGameCount, p.lastEventHeight = result.DefenseCost, result.IdleGameCount, result.LastSpendHeight

	if !d.endpoint.isV1() && result.LiveGameCount > 0 {
		p.minReserveCoinCount = result.LiveGameCount + 1
	}

	status := &p.status
	status.LatchBroken, status.NeedsConsent, status.PublishedBalance = result.LatchBroken, result.NeedsConsent, result.PublishedBalance
	status.Stage, status.Wait, status.Resolved = result.Stage, result.Wait, result.Resolved
	status.Payout, status.Unclaimed, status.PeerUnrolled = result.Payout, result.Unclaimed, result.PeerUnrolled
	if unroll := result.UnrollCoin; unroll != nil {
		status.UnrollID = new(unroll.ID())
		status.SafeToLeave = result.Stage == dispute.StageUnrolling && !result.PeerUnrolled && !result.LatchBroken &&
			p.Height >= unroll.Confirmed+FinalityDepth && d.hasOnlyBalances()
	}
	d.unknownGameCoins = slices.DeleteFunc(result.UnknownGameCoins, func(coin chia.Coin) bool {
		return slices.Contains(d.closing.SearchedCoins, coin.ID())
	})
	if status.Resolved && len(d.unknownGameCoins) > 0 {
		status.Resolved, status.Wait = false, Wait{What: AwaitConfirmation}
	}
	return err
}

// hasOnlyBalances reports whether no state that can still land has a game in it. Those are the one
// that we hold and the one that we signed after it, unless our records are an old copy.
func (d *defender) hasOnlyBalances() bool {
	return len(d.offChain.games) == 0 && !d.closing.PossibleDataLoss
}

// isPossiblyOld is true while the channel is paused, except that a restart does not take back an agree
// that has been pushed.
func (d *defender) isPossiblyOld(p *chainPlan) bool {
	var hasBid bool
	if id := d.closing.LastStatus.UnrollID; id != nil {
		_, hasBid = d.closing.Bids[*id]
	}
	return d.closing.PossibleDataLoss || p.isPaused && !hasBid
}

func (d *defender) toDisputeChannel(p *chainPlan) dispute.Channel {
	channel := dispute.Channel{
		Puzzle: d.endpoint.params.puzzle, Side: int(d.endpoint.config.Side), PeerSignedState: *d.offChain.PeerSignedState,
		Sequence: d.offChain.Sequence, PossiblyOld: d.isPossiblyOld(p), ConsentedCoinID: d.closing.ConsentedCoinID,
		MaxPayout: d.offChain.computeMaxPayout(d.endpoint.config.Side), Fees: p.schedule, ConfirmationDepth: p.confirmationDepth,
		// If top-ups counted, each would justify a higher fee, and so another top-up.
		Reserve: min(fees.Sum(p.keyCoins.Unspent), d.endpoint.config.FeeReserve),
	}
	switch {
	case d.closing.isCloseAgreed():
		channel.Exit, channel.CloseOutputs = dispute.ExitClose, d.offChain.buildState(d.endpoint.params).Outputs
	case d.closing.ForceCloseRequested || d.closing.ChannelCoinSpent && !d.closing.PossibleDataLoss:
		channel.Exit = dispute.ExitUnroll
	}
	for i := range d.offChain.games {
		channel.Games = append(channel.Games, d.offChain.games[i].toDisputeGame())
	}
	return channel
}

// requestSpend signs spend, and adds it to the plan's requests.
func (d *defender) requestSpend(p *chainPlan, spend dispute.Spend) error {
	request := spendRequest{purpose: spend.Purpose}
	request.Terms, request.CoinID, request.Unsigned = spend.Terms, spend.Coin.ID(), spend.Signed == nil
	switch spend.Purpose {
	case PurposeClose:
		signature, err := chia.Aggregate(*d.closing.CloseSignatures[Initiator], *d.closing.CloseSignatures[Receiver])
		if err != nil {
			return fmt.Errorf("joining the signatures on the close: %w", err)
		}
		request.parts, request.MinFee = []chia.SpendBundle{spend.WithSignature(signature)}, d.endpoint.config.MinFee
		if !d.endpoint.isV1() {
			request.ClosePayout = &d.endpoint.config.PayoutPuzzleHash
		}
		p.requests = append(p.requests, request)
		return nil
	case PurposeMove:
		g := &d.offChain.games[spend.GameIndex]
		request.revealsNothing = g.countDecisions() == g.storedDecisionCount
	default:
		request.revealsNothing = spend.Purpose != PurposeUnroll && spend.Purpose != PurposeAgree
	}
	request.parts = []chia.SpendBundle{d.endpoint.signSpend(spend.Spend)}
	if spend.Release != nil {
		request.parts = append(request.parts, d.endpoint.signSpend(*spend.Release))
	}
	p.requests = append(p.requests, request)
	return nil
}

// updateReserveStatus compares the reserve with what a dispute still needs. It allows raises only while
// there is headroom for a rise in fees, and asks for a top-up when there is less than required.
func (d *defender) updateReserveStatus(p *chainPlan, required chia.Mojos, isFunded bool) {
	balance := fees.Sum(p.listSpendableCoins())
	p.status.ReserveBalance = balance
	if p.schedule.AllowsFreeSpends() || !isFunded || !d.closing.isIrreversible() || p.status.Resolved {
		return
	}
	raisesDisabled := balance < p.schedule.Price(fees.RateHeadroom*(p.defenseCost+p.schedule.Costs().Move))
	for g := range d.offChain.unsettledGames {
		if g.raisesDisabled != raisesDisabled && g.isLive() {
			g.raisesDisabled = raisesDisabled
			d.out.emitEvent(GameChanged{g.export()})
		}
	}
	if p.status.ReserveLow = balance < required; p.status.ReserveLow {
		shortfall, margin := required-balance, required
		if request := d.closing.TopUps.addRequest(p, d.endpoint, shortfall+margin, d.offChain.computeMaxPayout(d.endpoint.config.Side)); request != nil {
			d.out.topUp = request
		}
	}
}
