package consensus_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/chia/consensus/consensustest"
	"hotpotato/engine/clvm"
)

func validateExample(bundle chia.SpendBundle) error {
	effects, err := consensus.Validate(bundle, chia.Simulator)
	if err != nil {
		return err
	}
	return effects.CheckLocks(consensustest.Records(bundle), consensustest.Height, consensustest.Time)
}

func TestExamples(t *testing.T) {
	for _, example := range consensustest.Examples() {
		t.Run(example.Name, func(t *testing.T) { require.ErrorIs(t, validateExample(example.Bundle), example.Expected) })
	}
}

func TestEffectsDescribeTheBundle(t *testing.T) {
	coin, payee, hint := consensustest.Coin, chia.Hash{7}, chia.Hash{8}
	bundle := consensustest.Bundle(
		chia.Condition(chia.OpCreateCoin, payee.Node(), clvm.Int(900), clvm.List(hint.Node())),
		chia.Condition(chia.OpAssertHeightRelative, clvm.Int(5)),
		chia.AssertBeforeHeight(200),
	)
	effects, err := consensus.Validate(bundle, chia.Simulator)
	require.NoError(t, err)
	require.Equal(t, chia.Mojos(100), effects.Fee)
	require.Equal(t, consensus.Window{Before: 200}, effects.Absolute.Height)
	spend := effects.Spends[0]
	require.Equal(t, consensus.Window{From: 5, Before: consensus.Never}, spend.Relative.Height)
	require.Equal(t, []consensus.Addition{{Coin: chia.Coin{Parent: coin.ID(), PuzzleHash: payee, Amount: 900}, Hint: hint[:]}}, spend.Additions)
	require.False(t, spend.Dedup, "it pays a fee")
	require.ErrorIs(t, effects.CheckLocks(nil, consensustest.Height, consensustest.Time), consensus.ErrUnknownCoin)
}

func TestFeeMustFitAnAmount(t *testing.T) {
	bundle := consensustest.Bundle()
	rich := bundle.Spends[0]
	rich.Coin.Amount = math.MaxUint64
	bundle.Spends = append(bundle.Spends, rich)
	require.ErrorIs(t, validateExample(bundle), consensus.ErrFeeTooLarge)
}

func FuzzConditions(f *testing.F) {
	for _, example := range consensustest.Examples() {
		if solution := example.Bundle.Spends[0].Solution; len(solution) < 500 {
			f.Add([]byte(solution))
		}
	}
	f.Fuzz(func(t *testing.T, solution []byte) {
		bundle := consensustest.Bundle()
		bundle.Spends[0].Solution = solution
		if err := validateExample(bundle); err != nil {
			require.ErrorAs(t, err, new(consensus.Error))
		}
	})
}
