package gametest

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// checkOnChain takes a sample to the simulator as signed bundles: at each turn the honest move, a
// plainly illegal move, and one that needs evidence where there is one.
func checkOnChain(t *testing.T, game games.Game) {
	for _, turn := range sampleTurns(t, game, 15) {
		require.Zero(t, moveAndSlash(t, turn, turn.Move, clvm.Nil))
		tried := map[bool]bool{}
		for _, move := range mutateMove(turn) {
			_, _, err := turn.Before.VerifyRemoteMove(game, turn.Waiter, move)
			if illegalMove, ok := errors.AsType[*referee.IllegalMoveError](err); ok && !tried[illegalMove.Evidence.IsNil()] {
				tried[illegalMove.Evidence.IsNil()] = true
				require.Equal(t, turn.Before.Coin.Amount, moveAndSlash(t, turn, move, illegalMove.Evidence))
			}
		}
		require.NotEmpty(t, tried, "no variation of the move is a foul")
	}
}

// moveAndSlash returns what the waiter is paid for slashing a move.
func moveAndSlash(t *testing.T, turn Turn, move referee.Move, evidence *clvm.Node) chia.Mojos {
	simulator := sim.New(chia.Hash{1})
	before, claim := turn.Before.Coin, claimFor(t, turn, move)
	coin := simulator.Faucet(before.Output().PuzzleHash, before.Amount)
	simulator.Farm(1)
	verdict := simulator.Submit(before.Move(coin, claim).Sign(simulator.Net(), seatKeys[turn.Mover.Seat]))
	require.NotEqual(t, chain.Refused, verdict.Status, verdict.Cause)
	simulator.Farm(1)
	after := before.Next(claim)
	require.Equal(t, after.Amount, simulator.Balance(after.Output().PuzzleHash))
	slash := after.Slash(after.Output().ChildOf(coin), turn.Before.State, evidence)
	simulator.Submit(slash.Sign(simulator.Net(), seatKeys[turn.Waiter.Seat]))
	simulator.Farm(1)
	return simulator.Balance(seats[turn.Waiter.Seat].Payout)
}
