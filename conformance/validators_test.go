//go:build conformance

package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/games/gametest"
)

// A validator that Chia ran differently, or refused to run, could not be relied on in a slash.
func TestValidatorsRunTheSameInChia(t *testing.T) {
	o := startOracle(t)
	for _, game := range gametest.ListVersions(catalog.Standard()) {
		for seed := range uint64(100) {
			for _, turn := range gametest.Play(t, game, game.DefaultTerms(1000), games.Random, games.Random, seed).Turns {
				_, hand, err := turn.Before.VerifyRemoteMove(game, turn.Waiter, turn.Move)
				require.NoError(t, err)
				for _, evidence := range append(game.ListEvidence(hand), clvm.Atom([]byte{byte(seed * 41)})) {
					for _, share := range []*clvm.Node{clvm.Uint(uint64(turn.Move.Share)), clvm.Nil} {
						arguments := clvm.List(turn.Before.State, clvm.Atom(turn.Move.Data), share, evidence)
						require.NoError(t, o.requireSameRun(t, game.Validator(), arguments, referee.MaxValidatorCost))
					}
				}
			}
		}
	}
}
