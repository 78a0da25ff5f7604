package engine_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/spacepoker"
)

func TestAForgottenHandInAStaleStateIsClaimed(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	a := table.A
	startHand(t, table, referee.Terms{Game: spacepoker.Name, Stake: xch, Unit: xch / 10})
	stale := getDisclosure(t, table.B).PeerSignedState
	table.PlayUntilIdle(games.Fixed, newRandom())
	winStake(t, table, xch/10)
	require.NotContains(t, a.Records(), "game/0", "the hand is forgotten")

	landState(t, table, stale)
	table.ObserveChain()
	require.Equal(t, engine.ResolvedStale, a.Status().Phase)
	require.False(t, a.Status().Resolved)
	a.Restart()
	table.RunUntil(func() bool { return a.Status().FundsReturned })
	require.Zero(t, table.Chain.Balance(stale.Outputs[len(stale.Outputs)-1].PuzzleHash))
	require.GreaterOrEqual(t, a.Status().Payout, xch)
}

// B has signed a fold, and unrolls without A's answer to it. A is too late to preempt.
func TestAnUnrollThatIsOneStateBehindIsNotStale(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	a, b := table.A, table.B
	id := startHand(t, table, referee.Terms{Game: "steps", Stake: xch / 10})
	takeAction(t, table, a, id, "step")
	require.NoError(t, b.ApplyGameAction(id, referee.Action{Name: "fold"}))
	b.Step()
	require.True(t, a.ReceiveNext())
	require.Equal(t, getDisclosure(t, b).PeerSignedState.Sequence+1, getDisclosure(t, a).PeerSignedState.Sequence)

	a.Stopped = true
	forceCloseChannel(b)
	waitForPhase(table, b, engine.ResolvedUnrolled)
	a.Stopped = false
	requirePayout(t, table, a, xch+xch/10)
	require.Equal(t, engine.ResolvedUnrolled, a.Status().Phase)
	require.Zero(t, a.Status().Loss)
}

func TestItIsSafeToLeaveOnlyAfterOurOwnDeepUnrollWithNoGame(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	table.B.DropsPushes = true // its agree would end the channel
	forceCloseChannel(table.A)
	table.Farm(1)
	skipBlocks(table, engine.FinalityDepth-1)
	require.False(t, table.A.Status().SafeToLeave)
	skipBlocks(table, 1)
	require.True(t, table.A.Status().SafeToLeave)
	require.False(t, table.B.Status().SafeToLeave, "the unroll is the peer's")

	// The game is only in the state that B has signed after the one that it publishes.
	table = openMainnetTable(t)
	id, err := table.A.Propose(referee.Terms{Game: "steps", Stake: xch / 10, Timeout: 192})
	require.NoError(t, err)
	table.A.Step()
	table.Deliver()
	table.A.Stopped = true
	require.NoError(t, table.B.Accept(id))
	table.B.Step()
	forceCloseChannel(table.B)
	skipBlocks(table, 3+engine.FinalityDepth)
	require.Equal(t, engine.Unrolling, table.B.Status().Phase)
	require.False(t, table.B.Status().SafeToLeave)
}

func TestOnlyADefenseOrAStoredMoveRevealsNothing(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	a, b := table.A, table.B
	id := startHand(t, table, referee.Terms{Game: "steps-second", Stake: xch / 10})
	a.Stopped = true
	takeAction(t, table, b, id, "step")
	forceCloseChannel(b)
	a.Stopped = false
	require.True(t, a.ReceiveNext())
	waitUntilAwaiting(table, a, engine.AwaitOurMove)
	require.False(t, getLastPush(t, b, engine.PurposeUnroll).RevealsNothing)
	require.True(t, getLastPush(t, a, engine.PurposePreempt).RevealsNothing)

	b.Stopped = true
	skipBlocks(table, engine.ConfirmationDepth)
	require.NoError(t, a.ApplyGameAction(id, referee.Action{Name: "step"}))
	for _, isStored := range []bool{false, false, true} {
		if isStored {
			a.MarkStored()
		}
		a.Observe(observeChain(t, table, a.Watch()))
		pushes := a.FlushOutput().Pushes
		require.Len(t, pushes, 1)
		require.Equal(t, isStored, pushes[0].RevealsNothing)
	}
	table.Finish()
	require.True(t, getLastPush(t, a, engine.PurposeTimeout).RevealsNothing)
}

func TestAnUnexpectedPhaseChangeIsReportedAndThePreemptIsStillPushed(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{})
	table.Open()
	a, b := table.A, table.B
	firstState := getDisclosure(t, b).PeerSignedState
	playLosingHand(t, table, b, a)
	b.Stopped = true
	b.PublishState(firstState)
	table.Chain.Farm(1)

	a.SetPhase(engine.Handshaking)
	a.Observe(observeChain(t, table, a.Watch()))
	output := a.FlushOutput()
	require.EqualError(t, errors.Join(output.Errors...), "unexpected phase change from handshaking to unrolling (by a snapshot: true)")
	require.Equal(t, engine.Unrolling, a.Status().Phase)
	require.Len(t, output.Pushes, 1)
	require.Equal(t, engine.PurposePreempt, output.Pushes[0].Purpose)
	submitBundle(t, table, output.Pushes[0].Bundle)
	table.Finish()
	require.EqualValues(t, 100, a.Profit())
}
