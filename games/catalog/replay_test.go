package catalog_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/games/gametest"
)

func TestAFinishedHandReplaysAndVerifiesUnlessAltered(t *testing.T) {
	for _, game := range catalog.Standard() {
		t.Run(game.Info().Name, func(t *testing.T) {
			for seed := range uint64(20) {
				for _, hand := range gametest.Play(t, game, game.DefaultTerms(1000), games.Random, games.Fixed, seed).Plays {
					tables := games.Replay(game, hand)
					require.Equal(t, games.BuildTable(game, hand), tables[len(tables)-1])
					require.Greater(t, len(tables), 1)
					for _, table := range tables[:len(tables)-1] {
						require.Nil(t, table.Outcome)
						require.Empty(t, table.Actions)
					}

					play := hand[0]
					require.NoError(t, games.Verify(game, play))
					overpaid := *play.Result
					overpaid.Share++
					require.ErrorContains(t, games.Verify(game, games.PlayerGame{Hand: play.Hand, Result: &overpaid}), "payout")
					play.Hand.Moves = slices.Clone(play.Hand.Moves)
					play.Hand.Moves[0].Data = make([]byte, 32) // another commitment
					require.ErrorContains(t, games.Verify(game, play), "breaks the rules")
				}
			}
		})
	}
}
