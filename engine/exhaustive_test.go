package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
)

func TestEveryEarlierStateIsPreempted(t *testing.T) {
	t.Parallel()
	for side := range 2 {
		for old := 0; ; old++ {
			table := enginetest.New(t, enginetest.Options{})
			table.Open()
			cheater, victim := table.Players()[side], table.Players()[1-side]
			var states []puzzles.SignedState
			cheater.Tamper = func(channel *engine.Channel, _ *engine.Output) {
				if d, _ := channel.Introspect(); len(states) == 0 || states[len(states)-1].Sequence != d.PeerSignedState.Sequence {
					states = append(states, d.PeerSignedState)
				}
			}
			cheater.Step()
			playLosingHand(t, table, cheater, victim)
			if old == len(states)-1 {
				require.Greater(t, old, 2)
				break
			}

			cheater.Stopped = true
			cheater.PublishState(states[old])
			table.Farm(1)
			require.Equal(t, engine.AwaitPreempt, victim.Status().Wait.What, "state %d", states[old].Sequence)
			table.Finish()
			require.EqualValues(t, 100, victim.Profit())
		}
	}
}

// playLosingHand plays all four moves of Steps, and one more update so that both hold the result.
func playLosingHand(t *testing.T, table *enginetest.Table, loser, winner *enginetest.Player) {
	do := func(p *enginetest.Player, err error) {
		require.NoError(t, err)
		p.Step()
		table.Deliver()
	}
	id, err := loser.Propose(stepsTerms)
	do(loser, err)
	do(winner, winner.Accept(id))
	for turn, action := range []string{"step", "step", "step", "win"} {
		p := []*enginetest.Player{loser, winner}[turn%2]
		do(p, p.ApplyGameAction(id, referee.Action{Name: action}))
	}
}

// A session is opened and closed one message or block at a time, and at each step in turn one
// player falls silent or quits.
func TestAllFundsReturnAfterAnInterruptionAtAnyStep(t *testing.T) {
	t.Parallel()
	for _, wallet := range []enginetest.WalletMode{enginetest.Unpushed, enginetest.Sends} {
		for side := range 2 {
			for _, silent := range []bool{true, false} {
				t.Run(fmt.Sprintf("wallet %d, side %d, silent %v", wallet, side, silent), func(t *testing.T) {
					t.Parallel()
					steps := 0
					for interruptSession(t, wallet, side, silent, steps) {
						steps++
					}
					require.Greater(t, steps, 10)
				})
			}
		}
	}
}

// interruptSession reports false if the session ended before so many steps.
func interruptSession(t *testing.T, wallet enginetest.WalletMode, side int, silent bool, steps int) bool {
	table := enginetest.New(t, enginetest.Options{})
	table.A.Wallet, table.B.Wallet = wallet, wallet
	table.ObserveChain()
	for range steps {
		switch status := table.B.Status(); {
		case status.FundsReturned:
			return false
		case table.A.ReceiveNext() || table.B.ReceiveNext():
		case status.Phase == engine.Active:
			require.NoError(t, table.B.Close())
			table.B.Step()
		default:
			table.Farm(1)
		}
	}

	one, other := table.Players()[side], table.Players()[1-side]
	if silent {
		one.Stopped = true
		table.Deliver()
		table.Farm(2)
		if phase := other.Status().Phase; phase == engine.Active || phase == engine.ShuttingDown {
			other.ForceClose()
			other.Step()
		}
		table.RunUntil(func() bool { return other.Status().Resolved || other.Status().Phase == engine.Active })
		other.ForceClose()
		other.Step()
		table.Finish()
		one.Stopped = false
	} else {
		one.ForceClose()
		one.Step()
	}
	table.ObserveChain()
	table.Finish()
	table.Farm(1) // a payment or a funding may have been in the pool
	table.Finish()
	require.Zero(t, one.Profit(), "after %d steps", steps)
	require.Zero(t, other.Profit(), "after %d steps", steps)
	return true
}

func TestRecordSizeDoesNotGrowWithHandCount(t *testing.T) {
	t.Parallel()
	for _, game := range catalog.Standard() {
		table := enginetest.New(t, enginetest.Options{
			Terms:    engine.Terms{Stakes: [2]chia.Mojos{1e6, 1e6}, ChannelTimeout: 15, UnrollTimeout: 15},
			Catalogs: [2]referee.Catalog{catalog.Standard().Rules(), catalog.Standard().Rules()},
		})
		table.Open()
		random := rand.New(rand.NewPCG(1, 2))
		var sizes []int
		for range 40 {
			table.PlayHand(game, 100, games.Fixed, random)
			size := 0
			for _, record := range table.A.Records() {
				size += len(record)
			}
			sizes = append(sizes, size)
		}
		require.Less(t, slices.Max(sizes), 6000, game.Info().Name)
		require.Less(t, slices.Max(sizes[30:]), slices.Max(sizes[:10])+32, "only counters grow")
	}
}
