package cheat_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
)

// expectedPhases is where each cheat that is not a bad move leaves the channel.
var expectedPhases = map[string]engine.Phase{
	"stale-unroll": engine.ResolvedUnrolled, "state-zero": engine.ResolvedUnrolled, "bad-signature": engine.ResolvedUnrolled,
	"false-ack": engine.ResolvedUnrolled, "vanish": engine.ResolvedUnrolled, "stall-close": engine.ResolvedUnrolled, "vanish-funding": engine.Failed,
	"lone-payment": engine.Failed, "drain-reserve": engine.ResolvedUnrolled, "pin": engine.ResolvedUnrolled,
}

func TestTheHonestPlayerIsPaidWhateverTheCheat(t *testing.T) {
	for _, rules := range []sim.Rules{sim.FreeRules, sim.MainnetRules} {
		t.Run(rules.String(), func(t *testing.T) { testEveryCheat(t, rules) })
	}
}

func testEveryCheat(t *testing.T, rules sim.Rules) {
	for _, game := range catalog.Standard() {
		for _, kind := range cheat.Kinds(game.Info().Name) {
			t.Run(game.Info().Name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				role, err := cheat.New(kind, 20)
				require.NoError(t, err)
				honest := playAgainst(t, rules, role, game)

				require.True(t, role.Cheated())
				honest.CheckPaidByTheRules()
				require.Zero(t, honest.TopUpCount, "the default reserve suffices")
				if end, ok := expectedPhases[kind]; ok {
					require.Equal(t, end, honest.Status().Phase)
					return
				}
				require.ErrorContains(t, honest.Violation, "breaks the rules", "the move is refused off chain")
				require.True(t, slices.ContainsFunc(slices.Collect(maps.Values(honest.EndedGames)), func(game engine.Game) bool {
					return game.Result.Ending == referee.SlashedOpponent
				}), "and slashed on chain")
			})
		}
	}
}

func playAgainst(t *testing.T, rules sim.Rules, role *cheat.Role, game games.Game) *enginetest.Player {
	terms, stake := engine.Terms{Stakes: [2]chia.Mojos{1e5, 1e5}, ChannelTimeout: 5, UnrollTimeout: 5}, chia.Mojos(100)
	if rules == sim.MainnetRules {
		terms, stake = engine.Terms{Stakes: [2]chia.Mojos{1e12, 1e12}, ChannelTimeout: 15, UnrollTimeout: 30}, 1e10
	}
	table := enginetest.New(t, enginetest.Options{
		Terms: terms, Rules: rules,
		Catalogs: [2]referee.Catalog{catalog.Standard().Rules(), role.Catalog(catalog.Standard().Rules())},
	})
	honest, random := table.A, rand.New(rand.NewPCG(7, 7))
	table.B.SetCheatRole(role)
	table.RunUntil(func() bool { return honest.Status().Phase == engine.Active || honest.Status().Resolved })
	for hand := 0; hand < 20 && !role.Cheated(); hand++ {
		table.PlayHand(game, stake, games.Random, random)
	}
	_ = honest.Close() // it may be leaving already
	honest.Step()
	table.PlayUntilIdle(games.Random, random)
	table.Farm(1)
	honest.ForceClose() // the peer timeout, if nothing else has happened
	honest.Step()
	table.RunUntil(func() bool {
		table.PlayUntilIdle(games.Random, random)
		return honest.Status().Resolved
	})
	table.Finish()
	return honest
}

func TestACheaterIsHonestOnARealNetwork(t *testing.T) {
	role, err := cheat.New(" Vanish-Funding ", 0)
	require.NoError(t, err)
	table := enginetest.New(t, enginetest.Options{Configure: func(c *engine.Config) { c.Network.Name = "real" }, Rules: sim.MainnetRules})
	table.B.SetCheatRole(role)
	table.Open()
	require.False(t, role.Cheated())
}

func TestAnUnknownCheatListsTheKinds(t *testing.T) {
	_, err := cheat.New("marked-cards", 0)
	require.ErrorContains(t, err, "stale-unroll")
}
