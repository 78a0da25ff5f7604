package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

func TestAChannelOpensAlthoughTheNodeEstimates0(t *testing.T) {
	t.Parallel()
	for wallet, paymentCost := range map[enginetest.WalletMode]uint64{enginetest.Unpushed: 12e6, enginetest.Sends: 60e6} {
		table := newMainnetTable(t, withWallets(wallet))
		require.Zero(t, observeChain(t, table, chia.Watch{}).FeeRate)
		table.Open()
		require.Equal(t, chia.Mojos(paymentCost*65/10), table.A.Request.Fee)
	}
}

func TestAFundingThatMissesABlockIsRaised(t *testing.T) {
	t.Parallel()
	table := newMainnetTable(t)
	table.Deliver()
	first := getLastPush(t, table.A, engine.PurposeFunding)
	table.Chain.SetCongestion(30)
	table.Open()
	require.Greater(t, getLastPush(t, table.A, engine.PurposeFunding).Fee, first.Fee)
	table.Chain.SetCongestion(0)
	require.NoError(t, table.A.Close())
	table.A.Step()
	requirePayout(t, table, table.A, xch)
}

func TestALostFundingIsPushedAgainWithNoReserve(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{
		Wallets: [2]enginetest.WalletMode{enginetest.Sends, enginetest.Sends}, Configure: func(config *engine.Config) { config.FeeReserve = 0 },
	})
	table.A.DropsPushes, table.B.DropsPushes = true, true
	waitForPhase(table, table.A, engine.TransactionPending)
	table.Farm(1)
	table.A.DropsPushes = false
	table.Farm(2)
	require.Equal(t, engine.Active, table.A.Status().Phase)
}

func TestAPeerContributionThatUnderpaysIsRejected(t *testing.T) {
	t.Parallel()
	table := newMainnetTable(t, withReserve(engine.Initiator, 2e7)) // a half pays at most half of the reserve
	table.Finish()
	require.ErrorContains(t, table.B.Violation, "pays a fee of 10000000 mojos, and its share is")
	require.Zero(t, table.B.Profit())
}

func TestAOneBlockReorgOfTheFundingVoidsNoHand(t *testing.T) {
	t.Parallel()
	table := newMainnetTable(t)
	table.Deliver()
	table.Farm(1)
	terms := referee.Terms{Game: "steps", Stake: xch, Timeout: 192}
	for range engine.ConfirmationDepth {
		_, err := table.A.Propose(terms)
		require.ErrorIs(t, err, engine.ErrNotActive)
		skipBlocks(table, 1)
	}
	require.Equal(t, engine.Active, table.A.Status().Phase)

	table = newMainnetTable(t)
	table.Deliver()
	table.Farm(1)
	table.B.Stopped = true
	table.Chain.Reorg(1, 0)
	table.B.SpendWalletCoin()
	table.Finish()
	require.Equal(t, engine.Failed, table.A.Status().Phase)
	require.Zero(t, table.A.Profit())
}

func TestADeepReorgWithADoubleSpendCancelsTheChannel(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	a := table.A
	id := startHand(t, table, referee.Terms{Game: "steps", Stake: xch})
	table.B.Stopped = true
	table.Chain.Reorg(engine.ConfirmationDepth+1, 0)
	table.B.SpendWalletCoin()
	skipBlocks(table, 15)
	require.False(t, a.Status().Resolved, "the evidence is not final yet")
	table.RunUntil(func() bool { return a.Status().Finalized })
	require.Equal(t, engine.Failed, a.Status().Phase)
	require.Equal(t, referee.Cancelled, a.EndedGames[id].Result.Ending)
	require.Zero(t, a.Profit())
}

// The initiator pays both buy-ins itself, so that the receiver's stake coin is never spent.
func TestAChannelFundedWithoutOurContributionCanBeForceClosed(t *testing.T) {
	t.Parallel()
	table := newMainnetTable(t, withWallets(enginetest.Sends), withReserve(engine.Initiator, 2*xch))
	a, b := table.A, table.B
	a.DropsPushes, b.DropsPushes = true, true
	waitForPhase(table, a, engine.TransactionPending)
	d := getDisclosure(t, a)
	records, err := table.Chain.CoinsByPuzzleHash(t.Context(), []chia.Hash{a.Request.PuzzleHash})
	require.NoError(t, err)
	launcher := puzzles.Launcher{Set: d.Puzzle.Set, Parent: records[0].ID(), Channel: d.Puzzle.Output()}
	stakeSpend := puzzles.Keyed{Key: d.Keys.Spend.Public()}.Spend(records[0].Coin, launcher.Create())
	submitBundle(t, table, joinBundles(t, signSpend(t, a, stakeSpend), signSpend(t, a, launcher.Launch())))
	a.Stopped, b.DropsPushes = true, false
	table.Farm(3)
	require.False(t, b.Status().CoinMissing)

	forceCloseChannel(b)
	table.RunUntil(func() bool { return b.Status().FundsReturned })
	require.Greater(t, b.Profit(), int64(xch-b.FeeSchedule().MinPrice(10*b.FeeSchedule().Costs().Exit())))
}
