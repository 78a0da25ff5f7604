package puzzles

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
)

func TestHashCreateCoinsEqualsTheHashOfTheTree(t *testing.T) {
	var outputs []Output
	for i, amount := range []chia.Mojos{0, 1, 127, 128, 256, 1e12, math.MaxUint64} {
		require.Equal(t, buildCreateCoins(outputs).Hash(), hashCreateCoins(outputs))
		outputs = append(outputs, Output{PuzzleHash: chia.Hash{byte(i)}, Amount: amount})
	}
	require.Equal(t, buildCreateCoins(outputs).Hash(), hashCreateCoins(outputs))
}
