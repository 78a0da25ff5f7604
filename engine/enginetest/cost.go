package enginetest

import (
	"context"
	"slices"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
)

// MeasureCleanSession returns the consensus cost of every bundle that a session of 1 XCH each confirms
// under mainnet rules: both wallets' payments, the funding, the close, and each fee spend and sweep.
func MeasureCleanSession(t T, version *protocol.Version) (totalCost uint64) {
	table := New(t, Options{Rules: sim.MainnetRules, Version: version})
	table.Open()
	require.NoError(t, table.A.Close())
	table.A.Step()
	table.Finish()
	counted := map[chia.Hash]bool{}
	for _, push := range slices.Concat(table.A.Pushed, table.B.Pushed) {
		if id := push.Bundle.Spends[0].Coin.ID(); !counted[id] && table.isConfirmed(push.Bundle) {
			cost, err := chia.Cost(push.Bundle.Spends...)
			require.NoError(t, err)
			totalCost, counted[id] = totalCost+cost, true
		}
	}
	return totalCost
}

// isConfirmed reports whether each spend of bundle is on chain with the same solution.
func (t *Table) isConfirmed(bundle chia.SpendBundle) bool {
	for _, spend := range bundle.Spends {
		records, err := t.Chain.CoinsByID(context.Background(), []chia.Hash{spend.Coin.ID()})
		require.NoError(t.t, err)
		if len(records) == 0 || records[0].Spent == 0 {
			return false
		}
		confirmed, err := t.Chain.Spend(context.Background(), spend.Coin.ID(), records[0].Spent)
		require.NoError(t.t, err)
		if !slices.Equal(confirmed.Solution, spend.Solution) {
			return false
		}
	}
	return true
}

// MeasureBlocksToLeave returns the number of blocks from one player's unroll to both payouts, under
// mainnet rules, when both are online and no message reaches either.
func MeasureBlocksToLeave(t T, version *protocol.Version) uint32 {
	table := New(t, Options{Rules: sim.MainnetRules, Version: version})
	table.Open()
	startHeight := table.Chain.Tip().Height
	table.A.ForceClose()
	table.A.Step()
	require.Empty(t, table.B.Inbox)
	table.RunUntil(func() bool { return table.A.Status().Phase == engine.ResolvedUnrolled })
	return table.Chain.Tip().Height - startHeight
}
