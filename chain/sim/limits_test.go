package sim

import (
	"net/http/httptest"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chaintest"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

func TestLimitsAreEnforced(t *testing.T) {
	n := startNode(t, Options{Limits: Limits{MaxBundleCost: 30 * chia.CostCreateCoin, MaxRunCost: 1e6, MaxLookupCoins: 20, MaxBytes: 40 * bytesPerCoin}})
	n.SetAutoFarming(false)
	server := httptest.NewServer(n)
	defer server.Close()
	client, ctx, target := node.New(server.URL, server.Client()), t.Context(), chia.Hash{1}
	coins := []chia.Coin{n.core.Faucet(chaintest.OpenPuzzleHash, testAmount), n.core.Faucet(chaintest.OpenPuzzleHash, testAmount), n.core.Faucet(chaintest.OpenPuzzleHash, testAmount)}
	require.NoError(t, n.Farm(1))
	confirm := func(bundle chia.SpendBundle) error {
		_, err := client.Push(ctx, bundle)
		require.NoError(t, n.Farm(1))
		return err
	}

	require.ErrorContains(t, confirm(chaintest.UnboundedCostBundle()), "running its puzzles 1000000")
	_, err := rpc.Call(ctx, rpc.NewClient("node", server.URL, server.Client()), rpc.GetFeeEstimate,
		rpc.FeeQuery{TargetTimes: []uint64{1}, Bundle: new(chaintest.UnboundedCostBundle())})
	require.ErrorContains(t, err, "costs too much")
	require.ErrorContains(t, confirm(chaintest.Split(coins[0], target, 30)), "at most 54000000")

	require.NoError(t, confirm(chaintest.Split(coins[0], target, 20)))
	found, err := client.CoinsByPuzzleHash(ctx, []chia.Hash{target, target})
	require.NoError(t, err)
	require.Len(t, found, 20)
	require.NoError(t, confirm(chaintest.Split(coins[1], target, 20)))
	_, err = client.CoinsByParent(ctx, chaintest.IDs(coins...))
	require.ErrorContains(t, err, "at most 20 coins")
	found, err = client.CoinsByPuzzleHash(ctx, []chia.Hash{target})
	require.NoError(t, err, "the client asks again for fewer blocks")
	require.Len(t, found, 40)

	require.ErrorContains(t, confirm(spendWithFee(coins[2], 0)), "full")
	require.ErrorIs(t, n.Faucet(ctx, grantTo(n, target)), errFull)
	require.NoError(t, n.Reorg(2, 1))
	require.NoError(t, confirm(spendWithFee(coins[2], 0)), "a reorg frees the memory of its blocks")
}

func TestSizeEstimateCoversHeapUse(t *testing.T) {
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	l, before := newLedger(chia.Hash{}, 0, FreeRules), heap()
	for height := range uint32(30) {
		b := &block{Height: height + 1}
		for i := range uint64(1000) {
			own := deriveHash(l.hash(height), i)
			coin := chia.Coin{Parent: own, PuzzleHash: own}
			b.Created = append(b.Created, output{Coin: coin, Hint: &own})
			b.Spends = append(b.Spends, chaintest.Spend(coin).Spends...)
		}
		l.apply(ledgerUpdate{keepHeight: height, block: b, height: b.Height})
	}
	used := heap() - before
	require.Less(t, used, l.bytes)
	require.Greater(t, 2*used, l.bytes)
}
