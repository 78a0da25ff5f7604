package cheat

import (
	"maps"
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

// replacePush pushes spend in place of whatever the cheater's engine would do with its coin, and
// pays the fee for it.
func (r *Role) replacePush(d engine.Introspection, output *engine.Output, purpose engine.Purpose, spend puzzles.Spend) {
	withholdCoin(output, spend.Coin)
	request := fees.Request{CoinID: spend.Coin.ID(), Spends: []chia.CoinSpend{spend.CoinSpend()}, MaxFee: d.Config.FeeReserve}
	var err error
	if request.Cost, err = chia.Cost(request.Spends...); err != nil {
		output.Errors = append(output.Errors, err)
		return
	}
	market := fees.Market{Schedule: fees.NewSchedule(d.Config.Network, d.Chain.FeeRate), TxHeight: d.Chain.TxHeight}
	reserve := fees.Reserve{Puzzle: puzzles.Keyed{Set: d.Puzzle.Set, Key: d.Keys.Spend.Public()}, Coins: listSpareCoins(d, output)}
	allocation := fees.Allocate(market, reserve, []fees.Request{request}, r.bids)
	r.bids = allocation.Bids
	if own := allocation.Offers[0].Own; own != nil {
		addPush(d, output, engine.Push{Purpose: purpose, Fee: own.Fee}, append([]puzzles.Spend{spend}, own.Spends...))
	}
}

// addPush signs spends, and adds them to output as the bundle of push.
func addPush(d engine.Introspection, output *engine.Output, push engine.Push, spends []puzzles.Spend) {
	var parts []chia.SpendBundle
	for _, spend := range spends {
		parts = append(parts, spend.Sign(d.Config.Network, d.Keys.Spend))
	}
	var err error
	if push.Bundle, err = chia.Join(parts...); err != nil {
		output.Errors = append(output.Errors, err)
		return
	}
	output.Pushes = append(output.Pushes, push)
}

// listSpareCoins returns the reserve coins that no push in output uses, from the smallest: the engine
// takes the largest first.
func listSpareCoins(d engine.Introspection, output *engine.Output) []chia.Coin {
	coins, _ := dispute.ScanKeyCoins(dispute.NewChain(d.Chain), puzzles.Keyed{Set: d.Puzzle.Set, Key: d.Keys.Spend.Public()}.Hash()) // any that it shows will do
	slices.Reverse(coins.Unspent)
	return slices.DeleteFunc(coins.Unspent, func(coin chia.Coin) bool {
		return slices.ContainsFunc(output.Pushes, func(push engine.Push) bool { return spendsCoin(push, coin) })
	})
}

// withholdCoin drops the pushes that spend coin.
func withholdCoin(output *engine.Output, coin chia.Coin) {
	output.Pushes = slices.DeleteFunc(output.Pushes, func(push engine.Push) bool { return spendsCoin(push, coin) })
}

func spendsCoin(push engine.Push, coin chia.Coin) bool {
	return slices.ContainsFunc(push.Bundle.Spends, func(spend chia.CoinSpend) bool { return spend.Coin == coin })
}

// findUnspent returns the unspent coin with this puzzle hash, among those that the engine watches.
func findUnspent(d engine.Introspection, puzzleHash chia.Hash) (chia.Coin, bool) {
	for record := range maps.Values(d.Chain.Coins) {
		if record.PuzzleHash == puzzleHash && record.Spent == 0 {
			return record.Coin, true
		}
	}
	return chia.Coin{}, false
}
