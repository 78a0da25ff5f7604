package puzzles_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/puzzles/puzzlestest"
)

func TestSpends(t *testing.T) {
	for _, c := range puzzlestest.Cases() {
		t.Run(c.FullName(), func(t *testing.T) {
			effects, err := consensus.Validate(c.Bundle(), puzzlestest.Network)
			if err == nil {
				records, height := c.Chain()
				err = effects.CheckLocks(records, height, 0)
			}
			require.True(t, c.Expects(err), "want %v, got %v", c.ExpectedErr, err)
			if err != nil {
				return
			}
			var made []puzzles.Output
			for _, addition := range effects.Spends[0].Additions {
				made = append(made, puzzles.Output{PuzzleHash: addition.Coin.PuzzleHash, Amount: addition.Coin.Amount})
			}
			require.Equal(t, c.ExpectedOutputs, made)
			require.Zero(t, effects.Fee)
			require.True(t, c.IsSigned() || effects.Spends[0].Dedup, "bundles must be able to share an unsigned spend")
		})
	}
}

// Alice publishes a stale state, and then cheats in the game that Bob's later one holds.
func TestADisputeFromStakesToPayouts(t *testing.T) {
	alice, bob, channel, game := puzzlestest.Alice, puzzlestest.Bob, puzzlestest.Channel, puzzlestest.NewGame
	simulator := sim.New(chia.Hash{1})
	sign := func(spend puzzles.Spend, by puzzlestest.Player) chia.SpendBundle {
		return spend.Sign(simulator.Net(), by.SpendSecret)
	}
	confirm := func(parts ...chia.SpendBundle) {
		bundle, err := chia.Join(parts...)
		require.NoError(t, err)
		verdict := simulator.Submit(bundle)
		simulator.Farm(1)
		spend, err := simulator.Spend(t.Context(), bundle.Spends[0].Coin.ID(), simulator.Tip().Height)
		require.NoError(t, err, "%+v", verdict)
		require.Equal(t, bundle.Spends[0], spend)
	}

	alices, bobs := puzzles.Keyed{Key: alice.SpendKey}, puzzles.Keyed{Key: bob.SpendKey}
	stakes := []chia.Coin{simulator.Faucet(alices.Hash(), 1000), simulator.Faucet(bobs.Hash(), 1000)}
	simulator.Farm(1)
	launcher := puzzles.Launcher{Parent: stakes[0].ID(), Channel: channel.Output()}
	confirm(sign(launcher.Launch(), alice),
		sign(alices.Spend(stakes[0], launcher.Create(), launcher.Assert()), alice),
		sign(bobs.Spend(stakes[1], launcher.Assert()), bob))

	stale := puzzles.Unroll{Channel: channel, State: puzzles.State{Outputs: []puzzles.Output{alice.PayoutOutput(1000), bob.PayoutOutput(1000)}}}
	confirm(sign(channel.Unroll(launcher.ChannelCoin(), 0, bob.SignState(channel.ID, stale.State)), alice))
	coin := stale.Output().ChildOf(launcher.ChannelCoin())
	confirm(sign(stale.Preempt(coin, alice.SignState(channel.ID, puzzlestest.State(50))), bob))

	coin = game.Output().ChildOf(coin)
	for turn, claim := range []puzzles.Claim{puzzlestest.Claim("a", 0, 7), puzzlestest.Claim("b", 0, 6), puzzlestest.Claim("bad", 0, 3)} {
		confirm(sign(game.Move(coin, claim), []puzzlestest.Player{alice, bob}[turn%2]))
		game = game.Next(claim)
		coin = game.Output().ChildOf(coin)
	}
	confirm(sign(game.Slash(coin, puzzlestest.NewFillState(6), clvm.Text("proof")), bob))

	require.EqualValues(t, 750, simulator.Balance(alice.Payout))
	require.EqualValues(t, 650+600, simulator.Balance(bob.Payout))
}

// Each spend is run alone, and reports what a node charges for it and its size.
func BenchmarkSpends(b *testing.B) {
	for _, c := range puzzlestest.ListValidCases() {
		b.Run(c.FullName(), func(b *testing.B) {
			spend := c.Spend.CoinSpend()
			var cost uint64
			var err error
			for b.Loop() {
				cost, err = chia.Cost(spend)
			}
			require.NoError(b, err)
			b.ReportMetric(float64(cost), "cost")
			b.ReportMetric(float64(len(spend.Puzzle)+len(spend.Solution)), "bytes")
		})
	}
}
