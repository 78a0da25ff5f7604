package fees

import (
	"bytes"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

// maxOrdinaryRivalSize is the cost, as a multiple of our own bundle's, above which a rival is taken
// to be padded in order to drain the reserve.
const maxOrdinaryRivalSize = 2

// A Sponsorship pays for a rival: a bundle in the mempool that spends the served coin together with
// coins that are not ours, and so can be replaced only by a bundle that includes it.
type Sponsorship struct {
	// Rival is the bundle as the mempool has it.
	Rival chia.SpendBundle
	// Removed are our own earlier fee spends in Rival. The caller removes them and their signatures.
	Removed []puzzles.Spend
	// Payment is then joined to it.
	Payment
}

// A rival is a mempool item, with our own fee spends told apart from the rest.
type rival struct {
	chia.MempoolItem
	feeSpends   []feeSpend
	otherSpends []chia.CoinSpend
	// includesRequest says that otherSpends has every spend of the request.
	includesRequest bool
}

// inspectMempool sets inMempool and rival.
func (b *bidder) inspectMempool() {
	for _, item := range b.market.Mempool[b.CoinID] {
		found := b.splitItem(item)
		hasOurFee := len(found.feeSpends) > 0
		switch {
		case found.includesRequest && len(found.otherSpends) == len(b.Spends):
			b.inMempool = true
		case found.includesRequest && b.Unsigned && !hasOurFee:
			// Both bundles can confirm.
		case b.Exclusive && !found.includesRequest:
			// Its outcome is worse than waiting.
		case item.Cost > chia.MaxBundleCost-KeyedSpendCost:
			// No node would accept it with a fee spend added.
		case b.rival == nil || hasOurFee: // a replacement must include the bundle that has our coins
			b.rival, b.inMempool = &found, b.inMempool || hasOurFee
		}
	}
}

// splitItem takes as ours only one fee spend of each coin, within what the bid has offered, since a
// source can show any bundle.
func (b *bidder) splitItem(item chia.MempoolItem) rival {
	found := rival{MempoolItem: item}
	offered, unseen := max(b.bid.Fee, b.bid.RivalFee), slices.Clone(b.bid.Coins)
	for _, spend := range item.Bundle.Spends {
		if i := slices.Index(unseen, spend.Coin); i >= 0 {
			unseen = slices.Delete(unseen, i, i+1)
			if parsed, ok := parseFeeSpend(spend, b.reserve.Puzzle, b.Request); ok && parsed.fee <= offered {
				found.feeSpends, offered = append(found.feeSpends, parsed), offered-parsed.fee
				continue
			}
		}
		found.otherSpends = append(found.otherSpends, spend)
	}
	found.includesRequest = !slices.ContainsFunc(b.Spends, func(spend chia.CoinSpend) bool { return !containsSpend(found.otherSpends, spend) })
	return found
}

func containsSpend(spends []chia.CoinSpend, spend chia.CoinSpend) bool {
	return slices.ContainsFunc(spends, func(other chia.CoinSpend) bool {
		return other.Coin == spend.Coin && bytes.Equal(other.Solution, spend.Solution)
	})
}

// computeOtherFee returns what the rival pays without our fee spends.
func (r *rival) computeOtherFee() chia.Mojos {
	fee := r.Fee
	for _, spend := range r.feeSpends {
		fee = subtract(fee, spend.fee)
	}
	return fee
}

// computeRivalRate returns the rate that our own bundle would pay.
func (b *bidder) computeRivalRate() float64 {
	return max(b.rate, b.computeOwnRate(maxFee))
}

// isRivalUnderpaid takes the rival's cost with no margin, since the node has computed it.
func (b *bidder) isRivalUnderpaid() bool {
	return b.rival != nil && float64(b.rival.Fee) < b.computeRivalRate()*float64(b.rival.Cost)
}

// listRivalCoins returns the bid's coins that can pay for the rival.
func (b *bidder) listRivalCoins() []chia.Coin {
	return slices.DeleteFunc(slices.Clone(b.bid.Coins), func(coin chia.Coin) bool {
		return b.rival != nil && slices.ContainsFunc(b.rival.otherSpends, func(spend chia.CoinSpend) bool { return spend.Coin == coin })
	})
}

// computeAddedCost returns the cost that sponsoring adds to the rival: new fee spends, a split, and the
// longer numbers in the fee spends that it replaces.
func (b *bidder) computeAddedCost() uint64 {
	const maxGrowthCost = 10 * chia.CostPerByte
	coinCount, replacedCount := uint64(max(len(b.listRivalCoins()), 1)), uint64(len(b.rival.feeSpends))
	splitCost := b.computeSplitCost()
	if replacedCount > 0 {
		splitCost = subtract(splitCost, SplitCoinCost*uint64(b.rival.feeSpends[0].changeCount-1))
	}
	return KeyedSpendCost*subtract(coinCount, replacedCount) + maxGrowthCost*replacedCount + splitCost
}

// priceRival returns our part of a fee that replaces the rival and brings it to rate.
func (b *bidder) priceRival(rate float64) chia.Mojos {
	rate = max(rate, float64(b.rival.Fee)/float64(max(b.rival.Cost, 1)))
	total := max(toMojos(rate*float64(b.rival.Cost))+priceAt(rate, b.computeAddedCost()), b.rival.Fee+MinIncrease)
	return subtract(total, b.rival.computeOtherFee())
}

// computeWithheldAmount returns the part of the reserve that the rival may not use while we can wait.
// The opponent chooses a rival's cost, and could otherwise leave nothing for the answer to it.
func (b *bidder) computeWithheldAmount() chia.Mojos {
	if b.rival.Cost <= maxOrdinaryRivalSize*b.cost() {
		return 0
	}
	return b.market.InitialPrice(RateHeadroom * b.computeRemainingCost())
}

// computeDesiredRivalFee returns what we would add to the rival if the bid's coins sufficed, or 0
// if waiting costs less.
func (b *bidder) computeDesiredRivalFee() chia.Mojos {
	if !b.isRivalUnderpaid() {
		return 0
	}
	limit := min(b.computeWaitingLimit(b.rival.Cost+b.computeAddedCost()), subtract(b.sumReserve(), b.computeWithheldAmount()))
	limit = max(limit, b.computeUrgentLimit())
	if limit < b.priceRival(b.market.minRate) {
		return 0
	}
	return min(b.priceRival(b.computeRivalRate()), limit)
}

// sponsorRival returns nil unless there is a rival that is worth paying for, and can be.
func (b *bidder) sponsorRival() *Sponsorship {
	coins := b.listRivalCoins()
	fee := min(b.computeDesiredRivalFee(), Sum(coins))
	if fee == 0 || fee < b.priceRival(b.market.minRate) {
		return nil
	}
	b.bid.RivalFee = max(b.bid.RivalFee, fee)
	sponsorship := &Sponsorship{Rival: b.rival.Bundle, Payment: b.buildPayment(fee, coins, b.rival.includesRequest)}
	for _, spend := range b.rival.feeSpends {
		sponsorship.Removed = append(sponsorship.Removed, spend.build(b.reserve.Puzzle))
	}
	return sponsorship
}
