package fees

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

// maxSweepCoins bounds one sweep, since anyone can send coins to our key.
const maxSweepCoins = 16

// A Sweep returns reserve coins to a wallet, and pays its fee out of them.
type Sweep struct {
	Bid    Bid
	Spends []puzzles.Spend
	// Underpaid says that the fee is below the present price.
	Underpaid bool
}

// PlanSweep sweeps reserve, which must have a coin and no dust, to payout. previous is the Bid of
// the last plan, or zero. The fee is at least minFee, if the coins can pay that.
func PlanSweep(market Market, reserve Reserve, payout chia.Hash, minFee chia.Mojos, previous Bid) Sweep {
	bid := previous
	if len(bid.Coins) == 0 || len(intersect(bid.Coins, reserve.Coins)) < len(bid.Coins) {
		bid = Bid{FirstHeight: market.TxHeight, LastHeight: market.TxHeight}
	}
	rate := market.nextRate(rateOf(bid.Fee, costOfCoins(bid.Coins)), market.TxHeight > bid.LastHeight, false)
	for _, coin := range reserve.Coins {
		if len(bid.Coins) < maxSweepCoins && !slices.Contains(bid.Coins, coin) {
			bid.Coins = append(slices.Clip(bid.Coins), coin)
		}
	}
	cost := costOfCoins(bid.Coins)
	limit := max(Sum(bid.Coins)/2, market.MinPrice(cost))
	desired := max(priceAt(rate, cost), minFee)
	if bid.Fee == 0 {
		bid.Fee = min(desired, limit)
	} else {
		bid.Fee = max(replaceFee(bid.Fee, desired, limit), market.MinPrice(cost))
	}
	bid.LastHeight = market.TxHeight

	// Each coin pays itself out, so that no part of the bundle is worth taking alone.
	sweep := Sweep{Bid: bid, Underpaid: bid.Fee < market.Price(cost)}
	for i, fee := range splitFee(bid.Fee, bid.Coins) {
		coin := bid.Coins[i]
		sweep.Spends = append(sweep.Spends, reserve.Puzzle.Spend(coin, chia.CreateCoin(payout, coin.Amount-fee), heightRemark(market.TxHeight)))
	}
	return sweep
}

func costOfCoins(coins []chia.Coin) uint64 { return KeyedSpendCost * uint64(len(coins)) }
