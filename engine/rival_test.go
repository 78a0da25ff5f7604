package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/fees"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
)

func TestAnHonestLoserDoesNotBlockTheWinner(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	id := makeWinningMove(t, table, xch)
	forceCloseChannel(table.A)
	table.B.Stopped = false
	waitUntilAwaiting(table, table.A, engine.AwaitTheirMove)
	require.True(t, table.B.Status().Resolved)
	requirePayout(t, table, table.A, 2*xch)
	require.Equal(t, referee.OpponentTimedOut, table.A.EndedGames[id].Result.Ending)
	require.Empty(t, listPushes(table.B, engine.PurposeAccept), "a share of 0 is not claimed")
}

func TestAFreePinOfTheChannelIsPaidFor(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	table.B.Stopped = true
	submitBundle(t, table, table.JoinOutsideCoin(signUnroll(t, table.B, getDisclosure(t, table.B).PeerSignedState), 0))
	forceCloseChannel(table.A)
	table.Farm(1)
	require.Equal(t, engine.Unrolling, table.A.Status().Phase)
	require.True(t, table.A.Status().PeerUnrolled)
	requirePayout(t, table, table.A, xch)
	require.Less(t, table.A.Status().Fees, chia.Mojos(1e9))
}

// In V1 the winner must pay for the loser's accept. Later versions let it expire.
func TestAFreePinOfAWonPotDoesNotBlockTheWinner(t *testing.T) {
	t.Parallel()
	for _, version := range protocol.Versions {
		table := openMainnetTable(t, func(options *enginetest.Options) { options.Version = version })
		id := makeWinningMove(t, table, xch)
		forceCloseChannel(table.A)
		waitUntilAwaiting(table, table.A, engine.AwaitTheirMove)
		final := getDisclosure(t, table.A).Positions[id][enginetest.StepsMoves].Coin
		submitBundle(t, table, table.JoinOutsideCoin(signSpend(t, table.B, final.Accept(getGameCoin(t, table, table.A, 0))), 0))
		requirePayout(t, table, table.A, 2*xch)
		require.Equal(t, version == protocol.V1, len(listPushes(table.A, engine.PurposeRival)) > 0, version.Name)
	}
}

func TestAPinnedPreemptIsRaised(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	stale := winStake(t, table, xch)
	table.B.Stopped = true
	table.B.PublishState(stale)
	table.Farm(1)
	require.True(t, table.Pin(getLastPush(t, table.A, engine.PurposePreempt).Bundle))
	table.Chain.SetCongestion(20)
	table.Farm(3)
	require.Equal(t, engine.ResolvedUnrolled, table.A.Status().Phase)
	requirePayout(t, table, table.A, 2*xch)
}

// The opponent pads a free unroll to an old state, so that paying for it would leave nothing for the
// preempt.
func TestAPaddedPinDoesNotDrainTheReserve(t *testing.T) {
	t.Parallel()
	exits := map[string]func(*testing.T, *enginetest.Table){
		"unroll": func(_ *testing.T, table *enginetest.Table) { forceCloseChannel(table.A) },
		"close": func(t *testing.T, table *enginetest.Table) {
			require.NoError(t, table.A.Close())
			table.A.Step()
			table.Deliver()
			require.Equal(t, engine.ShutdownPending, table.A.Status().Phase)
		},
	}
	for name, exit := range exits {
		t.Run(name, func(t *testing.T) {
			table := openMainnetTable(t, withReserve(engine.Initiator, engine.DefaultReserve))
			stale := winStake(t, table, xch)
			// With the unroll and four fee spends, the lowest fee leaves each reserve coin as dust.
			padding := mintPadding(table, uint64(table.A.Status().ReserveBalance-5.9e8)/fees.MinRate)
			submitBundle(t, table, joinBundles(t, signUnroll(t, table.B, stale), padding))
			table.B.DropsPushes = true
			exit(t, table)
			table.B.Stopped = true
			table.Farm(2)
			require.Empty(t, listPushes(table.A, engine.PurposeRival))
			require.True(t, table.A.Status().ReserveLow)

			table.A.Wallet = enginetest.Unpushed
			requirePayout(t, table, table.A, 2*xch)
		})
	}
}

// One game's claim is pinned by a bundle that needs most of the reserve, and is then priced out.
func TestAStuckGameDoesNotBlockAnother(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t, withV1, withReserve(engine.Initiator, 5e10))
	a, b := table.A, table.B
	first := startHand(t, table, referee.Terms{Game: "steps", Stake: xch / 10, Unit: xch / 20})
	second := a.Games()[1].ID
	takeAction(t, table, a, first, "step")
	takeAction(t, table, a, second, "step")
	position := getDisclosure(t, b).Positions[first][1].Coin
	padding := mintPadding(table, 5e9)
	forceCloseChannel(a)
	waitUntilAwaiting(table, a, engine.AwaitTheirMove)
	submitBundle(t, table, joinBundles(t, signSpend(t, b, position.Accept(getGameCoin(t, table, a, 0))), padding))

	skipBlocks(table, 180)
	takeAction(t, table, b, second, "step")
	table.Farm(1)
	b.Stopped = true
	table.Chain.SetCongestion(8.5)
	table.Farm(10)
	require.NotEmpty(t, listPushes(a, engine.PurposeRival))

	takeAction(t, table, a, second, "step")
	coin := a.Games()[1].Coin
	table.Farm(1)
	require.Len(t, a.Games(), 2, "the first game is still stuck")
	require.NotEqual(t, coin, a.Games()[1].Coin, "the move in the second game has confirmed")
}
