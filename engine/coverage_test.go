package engine_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
)

// winHand has the opponent of winner propose a hand of Steps, and fold it.
func winHand(t *testing.T, table *enginetest.Table, winner engine.Side, stake chia.Mojos) {
	p, loser := table.Players()[winner], table.Players()[winner.Other()]
	id, err := loser.Propose(referee.Terms{Game: "steps", Stake: stake, Timeout: p.Config.Terms.UnrollTimeout})
	require.NoError(t, err)
	loser.Step()
	table.Deliver()
	require.NoError(t, p.Accept(id))
	p.Step()
	table.Deliver()
	takeAction(t, table, loser, id, "fold")
	table.Deliver()
}

// openCoveredTable leaves side covered, after it has lost a hand and then won a larger one.
func openCoveredTable(t *testing.T, side engine.Side, hasPotato bool, mode enginetest.TowerMode) *enginetest.Table {
	options := enginetest.Options{
		Rules: sim.MainnetRules, Terms: engine.Terms{Stakes: [2]chia.Mojos{xch, xch}, ChannelTimeout: 15, UnrollTimeout: 30},
		Wallets: [2]enginetest.WalletMode{enginetest.Mints, enginetest.Mints},
	}
	options.Towers[side] = mode
	table := enginetest.New(t, options)
	table.Open()
	winHand(t, table, side.Other(), xch/10)
	winHand(t, table, side, xch/2)
	p, opponent := table.Players()[side], table.Players()[side.Other()]
	p.GetCovered()
	if !hasPotato {
		_, err := opponent.Propose(referee.Terms{Game: "steps", Stake: xch / 10, Timeout: 30})
		require.NoError(t, err)
		opponent.Step()
		require.True(t, p.ReceiveNext(), "the request for the potato")
		require.True(t, opponent.ReceiveNext(), "the potato")
		p.Inbox = nil
	}
	require.Equal(t, hasPotato, p.Status().HasPotato)
	return table
}

func TestASleepingPlayerIsPaidInFullWhicheverStateIsPublished(t *testing.T) {
	t.Parallel()
	for _, side := range []engine.Side{engine.Initiator, engine.Receiver} {
		for _, hasPotato := range []bool{false, true} {
			t.Run(fmt.Sprintf("side %d, potato %t", side, hasPotato), func(t *testing.T) {
				t.Parallel()
				breakCount := 0
				for index, stateCount := 0, 1; index < stateCount; index++ {
					table := openCoveredTable(t, side, hasPotato, enginetest.HonestTower)
					p, states := table.Players()[side], table.Players()[side.Other()].States
					require.Zero(t, states[0].Sequence)
					require.True(t, p.Coverage().Covered)
					p.Sleep(states[index])
					requirePayout(t, table, p, xch-xch/10+xch/2)
					stateCount, breakCount = len(states), breakCount+p.Tower.BreakCount
				}
				require.GreaterOrEqual(t, breakCount, 4)
			})
		}
	}
}

func TestAnOnlinePlayerIsPaidInFullWhateverTheTowerDoes(t *testing.T) {
	t.Parallel()
	for _, mode := range []enginetest.TowerMode{enginetest.NoTower, enginetest.LyingTower, enginetest.ColludingTower, enginetest.PinningTower} {
		for _, isStale := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, stale %t", mode, isStale), func(t *testing.T) {
				table := openCoveredTable(t, engine.Initiator, true, mode)
				table.B.Stopped = true
				state := table.B.States[len(table.B.States)-1]
				if isStale {
					state = table.B.States[0]
				}
				table.B.PublishState(state)
				requirePayout(t, table, table.A, xch-xch/10+xch/2)
			})
		}
	}
}

func TestTheAmountAtRiskIsNeverUnderstated(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	table := enginetest.New(t, enginetest.Options{Towers: [2]enginetest.TowerMode{enginetest.HonestTower, enginetest.HonestTower}})
	table.Open()
	for range 60 {
		winHand(t, table, engine.Side(random.IntN(5)/4), chia.Mojos(1+random.IntN(9)))
		for _, p := range table.Players() {
			if p.CheckCoverage(); random.IntN(10) == 0 {
				p.UpdateTower()
			}
		}
	}
	updateCount := table.A.Status().UpdateCount
	for _, p := range table.Players() {
		p.SeekCoverage()
		p.Step()
	}
	table.Deliver()
	require.LessOrEqual(t, table.A.Status().UpdateCount, updateCount+3, "both players can seek coverage at once")
	for _, p := range table.Players() {
		p.UpdateTower()
		require.Equal(t, engine.Coverage{Covered: true}, p.Coverage())
	}
}

func TestNothingCoversAChannelOfV1OrWithPossibleDataLoss(t *testing.T) {
	t.Parallel()
	for _, version := range protocol.Versions {
		table := enginetest.New(t, enginetest.Options{Version: version})
		table.Open()
		_, hasRegistration := table.A.TowerRegistration()
		require.Equal(t, version != protocol.V1, hasRegistration)
		if hasRegistration {
			require.False(t, table.A.ComputeCoverage(1).Covered, "a tower acknowledges a state that we lack")
			table.A.MarkPossibleDataLoss()
		}
		require.Equal(t, engine.Coverage{AtRisk: 1000}, table.A.ComputeCoverage(0))
	}
}
