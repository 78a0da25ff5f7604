package chia_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

func TestNegateRemovesASignatureFromAnAggregate(t *testing.T) {
	kept, removed := alice.Sign([]byte("kept")), bob.Sign([]byte("removed"))
	both, err := chia.Aggregate(kept, removed)
	require.NoError(t, err)
	rest, err := chia.Aggregate(both, removed.Negate())
	require.NoError(t, err)
	require.Equal(t, kept, rest)

	empty, err := chia.Aggregate(kept, kept.Negate())
	require.NoError(t, err)
	require.Zero(t, empty)
	require.Zero(t, empty.Negate())
	require.Equal(t, chia.Signature{0xc0}, chia.Signature{0xc0}.Negate(), "infinity has no sign")
}

func TestCostAndFeeSubtractsOutputsFromInputs(t *testing.T) {
	// Each spends 1,000 mojos, and one may pay for the other's outputs.
	spends := []chia.CoinSpend{spendWith(chia.CreateCoin(chia.Hash{1}, 1500), chia.ReserveFee(7)), spendWith(chia.CreateCoin(chia.Hash{2}, 100))}
	cost, fee, err := chia.CostAndFee(chia.MaxBundleCost, spends...)
	require.NoError(t, err)
	require.Equal(t, chia.Mojos(400), fee)
	expectedCost, err := chia.Cost(spends...)
	require.NoError(t, err)
	require.Equal(t, expectedCost, cost)

	_, _, err = chia.CostAndFee(1, spends...)
	require.ErrorIs(t, err, clvm.ErrCostExceeded)
}

func TestCostAndFeeRefusesAFeeOutOfRange(t *testing.T) {
	huge := spendWith()
	huge.Coin.Amount = math.MaxUint64
	for name, spends := range map[string][]chia.CoinSpend{
		"negative":          {spendWith(chia.CreateCoin(chia.Hash{}, 1001))},
		"outputs that wrap": {spendWith(chia.CreateCoin(chia.Hash{}, math.MaxUint64), chia.CreateCoin(chia.Hash{}, 2))},
		"over 64 bits":      {huge, spendWith()},
	} {
		_, _, err := chia.CostAndFee(chia.MaxBundleCost, spends...)
		require.ErrorContains(t, err, "out of range", name)
	}
}

func FuzzParseCreateCoin(f *testing.F) {
	hash := chia.Hash{1}.Node()
	for _, condition := range []*clvm.Node{
		chia.CreateCoin(chia.Hash{1}, math.MaxUint64),
		chia.Condition(chia.OpCreateCoin, hash, clvm.Uint(5), clvm.List(hash)),
		chia.Condition(chia.OpCreateCoin, hash, clvm.Int(-1)),
		chia.Condition(chia.OpCreateCoin, clvm.Text("short"), clvm.Uint(5)),
		chia.Condition(chia.OpCreateCoin, hash),
		chia.Condition(chia.OpRemark, hash, clvm.Uint(5)),
	} {
		f.Add(condition.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		condition, err := clvm.ParsePlain(data)
		if err != nil {
			return
		}
		if puzzleHash, amount, ok := chia.ParseCreateCoin(condition); ok {
			items, _ := condition.Items()
			require.Equal(t, chia.CreateCoin(puzzleHash, amount).Bytes(), clvm.List(items[:3]...).Bytes())
		}
	})
}
