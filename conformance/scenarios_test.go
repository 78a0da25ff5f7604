//go:build conformance

package conformance

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/fees"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
)

const (
	scenarioBuyIn chia.Mojos = 1e12
	scenarioStake chia.Mojos = 1e10
)

// quietT discards a table's log, which has a line for each push.
type quietT struct{ *testing.T }

func (quietT) Logf(string, ...any) {}

// newMainnetTable returns a table under mainnet rules. Each player knows every
// game, unless options give it another catalog.
func newMainnetTable(t *testing.T, options enginetest.Options) *enginetest.Table {
	options.Rules = sim.MainnetRules
	options.Terms = engine.Terms{Stakes: [2]chia.Mojos{scenarioBuyIn, scenarioBuyIn}, ChannelTimeout: 15, UnrollTimeout: 60}
	for side, rules := range options.Catalogs {
		if rules == nil {
			options.Catalogs[side] = catalog.Standard().Rules()
		}
	}
	return enginetest.New(quietT{t}, options)
}

// newCheatTable is newMainnetTable with a B who cheats in this way.
func newCheatTable(t *testing.T, kind string) (*enginetest.Table, *cheat.Role) {
	const honestUpdateCount = 10
	role, err := cheat.New(kind, honestUpdateCount)
	require.NoError(t, err)
	table := newMainnetTable(t, enginetest.Options{Catalogs: [2]referee.Catalog{1: role.Catalog(catalog.Standard().Rules())}})
	table.B.SetCheatRole(role)
	return table, role
}

// playAgainstCheater plays until B has cheated, and then until the money has returned.
func playAgainstCheater(t *testing.T, table *enginetest.Table, role *cheat.Role, game games.Game) {
	const maxHandCount = 20
	honest, random := table.A, rand.New(rand.NewPCG(7, 7))
	table.RunUntil(func() bool { return honest.Status().Phase == engine.Active || honest.Status().Resolved })
	for hand := 0; hand < maxHandCount && !role.Cheated(); hand++ {
		table.PlayHand(game, scenarioStake, games.Random, random)
	}
	_ = honest.Close() // it may be leaving already
	honest.Step()
	table.PlayUntilIdle(games.Random, random)
	table.Farm(1)
	honest.ForceClose()
	honest.Step()
	finishOnChain(table, func() {})
	require.True(t, role.Cheated())
}

// startHandOnChain opens the channel, deals a hand and has A unroll it.
func startHandOnChain(t *testing.T, table *enginetest.Table, game games.Game) {
	table.Open()
	terms := game.DefaultTerms(scenarioStake)
	terms.Timeout = table.A.Config.Terms.UnrollTimeout
	id, err := table.A.Propose(terms)
	require.NoError(t, err)
	table.A.Step()
	table.Deliver()
	require.NoError(t, table.B.Accept(id))
	table.B.Step()
	table.Deliver()
	table.A.ForceClose()
	table.A.Step()
}

// playPinnedHand plays a hand on chain. A stranger pins A's unroll and A's first move, and fees rise
// each time, so that A must replace its own fee spend inside the stranger's bundle.
func playPinnedHand(t *testing.T, table *enginetest.Table, game games.Game) {
	startHandOnChain(t, table, game)
	unpinned := []engine.Purpose{engine.PurposeUnroll, engine.PurposeMove}
	finishOnChain(table, func() {
		last := table.A.Pushed[len(table.A.Pushed)-1]
		index := slices.Index(unpinned, last.Purpose)
		if index < 0 {
			return
		}
		unpinned = slices.Delete(unpinned, index, index+1)
		require.True(t, table.Pin(last.Bundle))
		table.Chain.SetCongestion(fees.RateHeadroom*fees.MinRate - 1)
		table.RunUntil(func() bool { return isSpent(t, table.Chain, last.Bundle.Spends[0].Coin) })
		table.Chain.SetCongestion(0)
		require.True(t, slices.ContainsFunc(table.A.Pushed, func(push engine.Push) bool {
			return push.Purpose == engine.PurposeRival && slices.ContainsFunc(push.Bundle.Spends, func(spend chia.CoinSpend) bool {
				return spend.Coin == last.Bundle.Spends[0].Coin
			})
		}), "A paid for the rival of its %s", last.Purpose)
	})
	require.Empty(t, unpinned)
}

// playCongestedHand plays a hand on chain, with the unroll at a rate that needs several reserve coins
// and a top-up.
func playCongestedHand(t *testing.T, table *enginetest.Table, game games.Game) {
	const rate = 200
	startHandOnChain(t, table, game)
	table.Chain.SetCongestion(rate)
	table.RunUntil(func() bool { return table.A.Status().Phase == engine.Unrolling })
	table.Chain.SetCongestion(0)
	finishOnChain(table, func() {})
}

// finishOnChain plays whatever is asked until the money has returned. It calls beforeBlock before each
// transaction block, until every result is known.
func finishOnChain(table *enginetest.Table, beforeBlock func()) {
	random := rand.New(rand.NewPCG(8, 8))
	table.RunUntil(func() bool {
		table.PlayUntilIdle(games.Fixed, random)
		beforeBlock()
		return table.A.Status().Resolved
	})
	table.Finish()
}

func isSpent(t *testing.T, simulator *sim.Chain, coin chia.Coin) bool {
	records, err := simulator.CoinsByID(t.Context(), []chia.Hash{coin.ID()})
	require.NoError(t, err)
	return len(records) == 1 && records[0].Spent != 0
}
