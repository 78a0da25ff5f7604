package fees

import (
	"slices"

	"hotpotato/engine/chia"
)

const (
	// maxChangeCount is enough for a coin for each live game, plus one.
	maxChangeCount = 17
	// minSplitAmount is the smallest coin that a split makes. It pays for a move at the lowest rate.
	minSplitAmount chia.Mojos = MinRate * CostMargin * 4 * KeyedSpendCost
)

// countMissingCoins returns the number of coins that the bid's split should add to the reserve.
func (b *bidder) countMissingCoins() int {
	if len(b.NewCoins) > 0 {
		return 0
	}
	return min(max(b.reserve.MinCoinCount-len(b.reserve.Coins), 0), maxChangeCount-1)
}

func (b *bidder) computeSplitCost() uint64 { return SplitCoinCost * uint64(b.countMissingCoins()) }

// countChangeCoins returns the number of coins that change is split into.
func (b *bidder) countChangeCoins(change chia.Mojos) int {
	return int(max(min(change/minSplitAmount, chia.Mojos(1+b.countMissingCoins())), 1))
}

// RequestSplit returns a request that only splits the reserve, if one is needed: when several games
// would have to share a coin, and none of requests can carry the split. Once it has a bid in
// previous it is kept, and takes on the earliest deadline of requests, which wait for its coin.
func RequestSplit(reserve Reserve, requests []Request, previous map[chia.Hash]Bid) (Request, bool) {
	index := slices.IndexFunc(reserve.Coins, func(coin chia.Coin) bool { return slices.Contains(previous[coin.ID()].Coins, coin) })
	if index < 0 {
		gameCount := reserve.MinCoinCount - 1
		if len(requests) > 0 || len(reserve.Coins) == 0 || len(reserve.Coins) >= gameCount || reserve.Coins[0].Amount < 3*minSplitAmount {
			return Request{}, false
		}
		index = 0
	}
	split := Request{CoinID: reserve.Coins[index].ID(), SplitsOnly: true}
	for _, request := range requests {
		if request.Deadline != 0 && (split.Deadline == 0 || request.Deadline < split.Deadline) {
			split.StartHeight, split.Deadline, split.ValueAtRisk = request.StartHeight, request.Deadline, request.ValueAtRisk
		}
	}
	split.MaxFee = reserve.Coins[index].Amount / 4 // the change is then enough for two coins
	return split, true
}
