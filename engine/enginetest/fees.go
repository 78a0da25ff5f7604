package enginetest

import (
	"slices"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
)

const (
	outsideCoinCount             = 8
	outsideCoinAmount chia.Mojos = 1e13
)

// outsideKey belongs to neither player.
var (
	outsideKey        = chia.NewSecretKey([32]byte{'x'})
	outsidePuzzle     = puzzles.Keyed{Key: outsideKey.Public()}
	outsidePuzzleHash = outsidePuzzle.Hash()
)

func (t *Table) mintOutsideCoins() {
	for range outsideCoinCount {
		t.outsideCoins = append(t.outsideCoins, t.requestFaucet(outsidePuzzleHash, outsideCoinAmount))
	}
}

// JoinOutsideCoin joins bundle to the spend of a coin that is neither player's, and that adds a fee of
// rate mojos for each unit of the whole cost. Only a bundle that spends that coin can replace it.
func (t *Table) JoinOutsideCoin(bundle chia.SpendBundle, rate float64) chia.SpendBundle {
	cost, err := chia.Cost(bundle.Spends...)
	require.NoError(t.t, err)
	return t.joinOutsideFee(bundle, chia.Mojos(rate*float64(cost+fees.KeyedSpendCost)))
}

func (t *Table) joinOutsideFee(bundle chia.SpendBundle, fee chia.Mojos) chia.SpendBundle {
	require.NotEmpty(t.t, t.outsideCoins, "a table has %d outside coins", outsideCoinCount)
	coin := t.outsideCoins[0]
	t.outsideCoins = t.outsideCoins[1:]
	spend := outsidePuzzle.Spend(coin, chia.CreateCoin(coin.PuzzleHash, coin.Amount-fee))
	joined, err := chia.Join(bundle, spend.Sign(t.Chain.Net(), outsideKey))
	require.NoError(t.t, err)
	return joined
}

// Pin replaces bundle in the mempool with one that also spends an outside coin, at just above the
// same rate. It reports whether the mempool took that.
func (t *Table) Pin(bundle chia.SpendBundle) bool {
	cost, fee, err := chia.CostAndFee(chia.MaxBundleCost, bundle.Spends...)
	require.NoError(t.t, err)
	added := max(fees.MinIncrease, chia.Mojos(float64(fee)/float64(cost)*fees.KeyedSpendCost))
	return t.Chain.Submit(t.joinOutsideFee(bundle, added)).Status == chain.Accepted
}

// findCostBound returns what package fees assumes of a push with one fee spend, or 0 if it has no bound.
func (p *Player) findCostBound(purpose engine.Purpose) (bound uint64) {
	switch costs := p.FeeSchedule().Costs(); purpose {
	case engine.PurposeClose:
		return costs.Close
	case engine.PurposeUnroll:
		return costs.Unroll
	case engine.PurposePreempt, engine.PurposeFinish, engine.PurposeAgree:
		return costs.Finish
	case engine.PurposeMove, engine.PurposeAccept, engine.PurposeTimeout:
		return costs.Move
	case engine.PurposeSlash:
		for _, game := range p.Games() {
			bound = max(bound, costs.Slash(p.table.Version.SelectGames(p.catalog)[game.Hand.Terms.Game]))
		}
	}
	return bound
}

// checkFee checks that, under mainnet rules, a bundle pays the lowest rate with its margin, and that
// its cost is within the bound from which reserves are sized.
func (p *Player) checkFee(push engine.Push) {
	if !p.Config.Network.HasMainnetRules() {
		return
	}
	t := p.table.t
	cost, fee, err := chia.CostAndFee(chia.MaxBundleCost, push.Bundle.Spends...)
	require.NoError(t, err)
	minRate := fees.MinRate * fees.CostMargin
	if push.Purpose == engine.PurposeRival {
		minRate = fees.MinRate // its cost is the node's figure
	}
	require.GreaterOrEqual(t, float64(fee)+1, minRate*float64(cost), "%s's %s of cost %d", p.Name, push.Purpose, cost)

	// The bounds on an unroll and what follows it are for one hand at a time.
	const maxGameCount = 2
	bound := p.findCostBound(push.Purpose)
	if bound == 0 || slices.ContainsFunc(slices.Concat(p.States, p.peer.States), func(state puzzles.SignedState) bool { return len(state.Outputs) > 2+maxGameCount }) {
		return
	}
	spends := slices.DeleteFunc(slices.Clone(push.Bundle.Spends), func(spend chia.CoinSpend) bool { return spend.Coin.PuzzleHash == p.Request.PuzzleHash })
	spendCost, err := chia.Cost(spends...)
	require.NoError(t, err)
	spendCost += fees.KeyedSpendCost
	if len(spends) > 1 || push.Purpose == engine.PurposeUnroll && p.table.Version != protocol.V1 {
		spendCost += maxGameCount * fees.SplitCoinCost
	}
	require.LessOrEqual(t, spendCost, bound, "the cost of %s's %s", p.Name, push.Purpose)
}
