package puzzles_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/puzzles/puzzlestest"
	"hotpotato/engine/statekey"
)

func TestATowerBreaksTheLatchFromPublicParameters(t *testing.T) {
	alice, bob, channel := puzzlestest.Alice, puzzlestest.Bob, puzzlestest.Channel
	channel.Set = puzzles.V2
	simulator := sim.New(chia.Hash{1})
	// confirm reports whether the spends were included in the next block.
	confirm := func(key chia.SecretKey, spends ...puzzles.Spend) bool {
		var parts []chia.SpendBundle
		for _, spend := range spends {
			parts = append(parts, spend.Sign(simulator.Net(), key))
		}
		bundle, err := chia.Join(parts...)
		require.NoError(t, err)
		simulator.Submit(bundle)
		simulator.Farm(1)
		_, err = simulator.Spend(t.Context(), spends[0].Coin.ID(), simulator.Tip().Height)
		return err == nil
	}
	channelCoin := simulator.Faucet(channel.Output().PuzzleHash, channel.Amount)
	simulator.Farm(1)
	stale, latest := puzzles.Unroll{Channel: channel, State: puzzlestest.State(0)}, alice.SignState(channel.ID, puzzlestest.State(50))
	require.True(t, confirm(alice.SpendSecret, channel.Unroll(channelCoin, 0, bob.SignState(channel.ID, stale.State))))

	public := channel
	public.Players[0].Payout, public.Players[1].Payout = chia.Hash{}, chia.Hash{}
	require.Equal(t, channelCoin.PuzzleHash, public.Output().PuzzleHash)
	require.NoError(t, latest.Proof().Verify(public.ID, public.Players[0].StateKey))
	unrollSpend, err := simulator.Spend(t.Context(), channelCoin.ID(), simulator.Tip().Height)
	require.NoError(t, err)
	latch, found, err := public.FindLatch(unrollSpend.Solution)
	require.NoError(t, err)
	require.True(t, found)
	require.True(t, confirm(bob.TowerSecret, latch.Break(latch.Output().ChildOf(channelCoin), latest.Proof())))

	simulator.Farm(10 * channel.Timeout)
	unrollCoin := stale.Output().ChildOf(channelCoin)
	require.False(t, confirm(alice.SpendSecret, stale.Finish(unrollCoin), latch.Release(unrollCoin)))
	require.True(t, confirm(bob.SpendSecret, stale.Preempt(unrollCoin, latest)))
	require.EqualValues(t, 650, simulator.Balance(bob.Payout))
}

func TestFindLatchFindsNoneInAClose(t *testing.T) {
	channel := puzzlestest.Channel
	channel.Set = puzzles.V2
	_, found, err := channel.FindLatch(channel.Close(chia.Coin{}, nil).Solution.Bytes())
	require.NoError(t, err)
	require.False(t, found)
	_, _, err = channel.FindLatch([]byte{0xff})
	require.ErrorContains(t, err, "reading a solution")
}

func TestCanBreakNeedsTwoLaterStates(t *testing.T) {
	for sequence, expected := range map[uint64]bool{0: false, 5: false, 6: false, 7: true, math.MaxUint64: true} {
		require.Equal(t, expected, puzzles.Latch{Sequence: 5}.CanBreak(sequence), sequence)
	}
	require.False(t, puzzles.Latch{Sequence: math.MaxUint64}.CanBreak(1))
}

func TestVerifyRefusesAForgedProof(t *testing.T) {
	alice, id := puzzlestest.Alice, puzzlestest.Channel.ID
	genuine := alice.SignState(id, puzzlestest.State(9)).Proof()
	later, otherOutputs := genuine, genuine
	later.Sequence++
	otherOutputs.OutputsHash[0]++
	require.NoError(t, genuine.Verify(id, alice.StateKey))
	require.EqualError(t, later.Verify(id, alice.StateKey), "invalid signature on state 10")
	require.Error(t, otherOutputs.Verify(id, alice.StateKey))
	require.Error(t, genuine.Verify(chia.Hash{0xc2}, alice.StateKey))
	require.Error(t, genuine.Verify(id, puzzlestest.Bob.StateKey))
	require.ErrorContains(t, genuine.Verify(id, statekey.Public{}), "invalid state key")
}
