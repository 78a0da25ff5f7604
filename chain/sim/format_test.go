package sim

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/internal/formattest"
)

func TestStoredKeysAreExplicitAndUnchanged(t *testing.T) {
	require.NoError(t, formattest.CheckKeys[block](formattest.JSON, `
		sim.block.Height = "height"
		sim.block.Branch = "branch"
		sim.block.NoTx = "no_tx"
		sim.block.Created = "created"
		sim.block.Spends = "spends"
		sim.output.Coin = "coin"
		sim.output.Hint = "hint"
		chia.Coin.Parent = "parent_coin_info"
		chia.Coin.PuzzleHash = "puzzle_hash"
		chia.Coin.Amount = "amount"
		chia.CoinSpend.Coin = "coin"
		chia.CoinSpend.Puzzle = "puzzle_reveal"
		chia.CoinSpend.Solution = "solution"`))
}
