package engine_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/referee"
)

// These tests give a player under mainnet rules a faulty chain source.

func TestAnUnrollIsRaisedAlthoughTheNodeEstimates0(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	table.B.Stopped = true
	table.A.Source.Estimate = new(0.0)
	table.Chain.SetCongestion(30)
	forceCloseChannel(table.A)
	table.Farm(10)
	require.Equal(t, engine.Unrolling, table.A.Status().Phase)
	require.Less(t, getLastPush(t, table.A, engine.PurposeUnroll).Fee, chia.Mojos(40*table.A.FeeSchedule().Costs().Unroll))
}

func TestAFalseEstimateDoesNotEmptyTheReserve(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t, withReserve(engine.Initiator, xch))
	table.B.Stopped = true
	table.A.Source.Estimate = new(1e9)
	table.Farm(1)
	forceCloseChannel(table.A)
	requirePayout(t, table, table.A, xch)
	require.Less(t, table.A.Status().Fees, xch/50)
}

func TestAnEmptySourceResolvesNothing(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	a := table.A
	winStake(t, table, xch/10)
	for range 4 {
		a.Observe(chia.Snapshot{Watch: a.Watch(), Height: table.Chain.Tip().Height, TxHeight: table.Chain.Tip().TxHeight})
		status := a.Status()
		require.True(t, status.CoinMissing)
		require.Equal(t, engine.Active, status.Phase)
		require.False(t, status.Resolved || status.FundsReturned || status.Finalized)
		require.ErrorIs(t, a.CheckHand(referee.Terms{Game: "steps", Stake: xch / 10}), engine.ErrChainNotObserved)
		table.Chain.Farm(engine.FinalityDepth + 1)
	}
	table.ObserveChain()
	require.False(t, a.Status().CoinMissing)
	require.NoError(t, a.Close())
	a.Step()
	requirePayout(t, table, a, xch+xch/10)
}

func TestAnInventedRivalCausesNoTopUp(t *testing.T) {
	t.Parallel()
	for name, falsify := range map[string]func(*chia.MempoolItem){
		"impossible cost": func(item *chia.MempoolItem) { item.Cost = math.MaxUint64 / 2 },
		"repeated fee spend": func(item *chia.MempoolItem) {
			item.Bundle.Spends = append(item.Bundle.Spends, slices.Repeat(item.Bundle.Spends[1:2], 3)...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			table := openMainnetTable(t)
			a := table.A
			table.B.Stopped, a.DropsPushes = true, true
			forceCloseChannel(a)
			item := chia.MempoolItem{Bundle: table.JoinOutsideCoin(getLastPush(t, a, engine.PurposeUnroll).Bundle, 0), Cost: 4e7}
			table.Farm(8) // the bid rises to several times the fee in the item
			falsify(&item)
			snapshot := observeChain(t, table, a.Watch())
			snapshot.Mempool = map[chia.Hash][]chia.MempoolItem{a.Status().ChannelCoin: {item}}
			a.Observe(snapshot)
			require.Nil(t, a.FlushOutput().TopUp)
		})
	}
}

func TestAnEmptyCoinRecordIsNotTheChannel(t *testing.T) {
	t.Parallel()
	table := newMainnetTable(t)
	snapshot := observeChain(t, table, table.A.Watch())
	snapshot.Coins[chia.Coin{}.ID()] = chia.CoinRecord{}
	table.A.Observe(snapshot)
	require.Equal(t, engine.Handshaking, table.A.Status().Phase)
}

func TestInventedCoinsOfAnyAmountCauseNoPanic(t *testing.T) {
	t.Parallel()
	table := newMainnetTable(t)
	table.A.Wallet = enginetest.Prompts
	table.Deliver()
	forceCloseChannel(table.A)
	snapshot := observeChain(t, table, table.A.Watch())
	for i := range byte(2) {
		coin := chia.Coin{Parent: chia.Hash{i}, PuzzleHash: table.A.Request.PuzzleHash, Amount: 1 << 63}
		snapshot.Coins[coin.ID()] = chia.CoinRecord{Coin: coin}
	}
	require.NotPanics(t, func() { table.A.Observe(snapshot) })
}
