package engine

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/fees"
)

// A sweeper returns what is left under our key to the payout address, and accounts for the fees.
type sweeper struct {
	endpoint *endpoint
	opening  *openingState // only read
	closing  *closeState   // for its SweepBid and ScanKeyCoins
	funder   *funder
	out      *outputBuffer
}

// planSweep returns what is under our key to the payout address once it has no more use, and
// computes whether the funds are returned and the channel is finalized.
func (s *sweeper) planSweep(p *chainPlan) {
	status, coins := &p.status, p.listSpendableCoins()
	status.Fees = s.sumFees(p)
	if !status.Resolved {
		return
	}
	status.PaymentMayArrive = s.isSentPaymentOutstanding(p) || s.closing.TopUps.hasUnidentified()
	request := s.opening.Request
	switch sweepHeight := p.computeSweepHeight(); {
	case len(coins) > 0 && p.Height < sweepHeight:
		status.Wait = Wait{What: AwaitFinality, Until: sweepHeight}
	case len(coins) > 0:
		s.pushSweep(p, coins)
		status.Wait = Wait{What: AwaitSweep}
	case s.isPaymentInFlight(p):
		status.Wait = Wait{What: AwaitPayment}
		s.closing.ScanKeyCoins = true // after a reorg, it may come as another coin
	case s.isPaymentWithPeer(p) && p.TxHeight < request.Expiry:
		status.Wait = Wait{What: AwaitExpiry, Until: request.Expiry}
	default:
		status.FundsReturned = true
		status.Fees += s.sumOwnDust(p)
		status.Finalized = len(p.Watch.PuzzleHashes) > 0 && !p.fundingFailureUnproven &&
			p.Height >= max(p.computeFinalityHeight(), p.keyCoins.LastSpendHeight+FinalityDepth) &&
			(!s.isPaymentWithPeer(p) || p.TxHeight >= request.Expiry+FinalityDepth)
		s.closing.ScanKeyCoins = true
	}
}

// computeSweepHeight returns the height before which a reorg could reopen the channel, whose spends
// would then need fees again.
func (p *chainPlan) computeSweepHeight() uint32 {
	switch p.status.Stage {
	case dispute.StageUnfunded:
		return 0
	case dispute.StageClosed:
		return p.lastEventHeight + p.confirmationDepth
	}
	return p.computeFinalityHeight()
}

func (s *sweeper) pushSweep(p *chainPlan, coins []chia.Coin) {
	config := s.endpoint.config
	sweep := fees.PlanSweep(p.describeMarket(), fees.Reserve{Puzzle: s.endpoint.keys.keyed, Coins: coins}, config.PayoutPuzzleHash, config.MinFee, s.closing.SweepBid)
	s.closing.SweepBid, p.status.FeeUnderpaid = sweep.Bid, sweep.Underpaid
	s.out.addPush(Push{Purpose: PurposeSweep, Fee: sweep.Bid.Fee}, s.endpoint.signAll(sweep.Spends))
}

// sumFees adds up what left our key and went neither to a new coin nor into the channel, and the
// fees of the wallet's payments.
func (s *sweeper) sumFees(p *chainPlan) chia.Mojos {
	total := p.keyCoins.Outflow
	if p.status.Stage != dispute.StageUnfunded {
		total -= min(total, s.endpoint.config.stake())
	}
	if s.hasPaymentArrived(p) {
		total += s.opening.Request.Fee
	}
	for _, topUp := range s.closing.TopUps {
		if _, arrived := p.Coins[topUp.CoinID]; arrived {
			total += topUp.Request.Fee
		}
	}
	return total
}

// sumOwnDust adds up the change that is left under our key because sweeping it would cost more.
func (s *sweeper) sumOwnDust(p *chainPlan) (total chia.Mojos) {
	for _, coin := range p.keyCoins.Unspent {
		if p.Coins[coin.Parent].PuzzleHash == s.endpoint.keys.keyedHash {
			total += coin.Amount
		}
	}
	return total
}

func (s *sweeper) hasPaymentArrived(p *chainPlan) bool {
	return s.opening.Request != nil && slices.ContainsFunc(p.keyCoins.Deposits, s.opening.Request.matchesCoin)
}

// isSentPaymentOutstanding reports whether a wallet that sends by itself may still pay the buy-in. Its
// prompt can be approved at any time.
func (s *sweeper) isSentPaymentOutstanding(p *chainPlan) bool {
	payment := s.opening.Payment
	return s.opening.Request != nil && !s.opening.Refused && !s.hasPaymentArrived(p) && (payment == nil || payment.Bundle == nil)
}

// isPaymentInFlight reports whether the wallet says that it has sent money of which nothing shows
// yet. One that takes much longer than an opening is treated as a late payment.
func (s *sweeper) isPaymentInFlight(p *chainPlan) bool {
	payment := s.opening.Payment
	return payment != nil && payment.Bundle == nil && len(p.keyCoins.Deposits) == 0 && p.TxHeight < s.opening.Request.Expiry+FinalityDepth
}

// isPaymentWithPeer reports whether our contribution gave the peer a wallet payment that has not confirmed.
// They can push it, with the funding or alone, until it expires.
func (s *sweeper) isPaymentWithPeer(p *chainPlan) bool {
	contribution := s.funder.localContribution()
	if contribution == nil || contribution.Payment == nil {
		return false
	}
	_, confirmed := p.Coins[contribution.Coin.ID()]
	return !confirmed
}
