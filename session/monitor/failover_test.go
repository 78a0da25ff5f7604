package monitor

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chaintest"
	"hotpotato/chain/failover"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
)

// recheckPeriod is how often a session calls Recheck while a coin is missing.
const recheckPeriod = 10 * time.Second

func (s *subscriber) isUsingBackup() bool { return s.events().health[1].InUse }

func TestEverySubscriptionIsToldOfAFailover(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		f.useFailover()
		subscribers := f.subscribeMany(3)
		f.spy.setHook(func(ctx context.Context, _ string, _ []chia.Hash) error { return hang(ctx) })
		f.Farm(1)
		advanceTime(time.Second)
		subscribers[0].SetWatch(chia.Watch{Coins: chaintest.IDs(subscribers[0].coin)}) // while the poll hangs
		advanceTime(12 * time.Second)
		f.requireCurrent(subscribers...)

		late := f.subscribe()
		synctest.Wait()
		for _, s := range append(subscribers, late) {
			require.True(t, s.isUsingBackup())
		}
	})
}

func TestAMemberOnAnotherNetworkIsNotUsed(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		f.useFailover()
		f.spy.chain = sim.New(chia.Hash{2})
		s := f.subscribeMany(1)[0]
		f.requireCurrent(s)
		require.Contains(t, s.events().health[0].Problem, "another network")
	})
}

func TestManyRechecksSwitchTheMemberOnce(t *testing.T) {
	for _, count := range []int{2, 3, 500} {
		runWithFixture(t, func(t *testing.T, f *fixture) {
			backup := f.useFailover()
			f.spy.omitsCoins = true
			subscribers := f.subscribeMany(count)
			for _, s := range subscribers {
				require.Empty(t, s.lastSnapshot().Coins)
				s.Recheck()
				advanceTime(3 * time.Millisecond)
			}
			advanceTime(recheckInterval)
			f.requireCurrent(subscribers...)
			require.True(t, subscribers[0].isUsingBackup())
			callCounts, _ := backup.takeCounts()
			require.LessOrEqual(t, callCounts["CoinsByID"], 2)
			require.False(t, subscribers[1].IsBusy())
		})
	}
}

func TestRechecksOfACoinThatNoMemberShows(t *testing.T) {
	countSwitches := func(subscriberCount int) (switchCount int) {
		runWithFixture(t, func(_ *testing.T, f *fixture) {
			f.useFailover()
			s := f.subscribeMany(subscriberCount)[0]
			for range 60 {
				wasUsingBackup := s.isUsingBackup()
				s.Recheck()
				advanceTime(recheckPeriod)
				if s.isUsingBackup() != wasUsingBackup {
					switchCount++
				}
			}
		})
		return switchCount
	}
	require.Equal(t, 60, countSwitches(1), "a lone subscription keeps rotating")
	require.Equal(t, 6, countSwitches(2), "one that shares the source backs off")
}

// One subscription's read is in progress when the source moves to a member that is a block behind.
// That member catches up after a lookup of coins, so that it would confirm the peak of a stale read.
func TestASwitchToALaggingMemberHidesNoSpend(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		lagging := sim.New(chia.Hash{1})
		lagging.Faucet(chaintest.OpenPuzzleHash, 1e9)
		lagging.Farm(1)
		backup := f.useFailover()
		backup.chain = lagging
		s := f.subscribeMany(1)[0]
		require.Equal(t, f.Tip(), lagging.Tip())
		source := f.source.(*failover.Source)

		f.spy.setHook(onKey("CoinsByPuzzleHash", s.coin.ID(), func(ctx context.Context) error {
			source.Distrust(errInjected)
			_, err := source.Peak(ctx)
			backup.setHook(func(_ context.Context, method string, _ []chia.Hash) error {
				if method == "CoinsByID" { // this call is still served by lagging
					backup.update(func() { backup.chain = f.Chain })
				}
				return nil
			})
			return err
		}))
		child := f.submitSpend(s.coin)
		f.Farm(1)
		advanceTime(time.Second)
		require.True(t, s.isUsingBackup())
		backup.update(func() { backup.chain = f.Chain })
		advanceTime(5 * time.Second)
		f.requireCurrent(s)
		require.Contains(t, s.lastSnapshot().Coins, child.ID())
	})
}

func TestASpendThatNoMemberServesFailsOnlyItsSubscription(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		backup := f.useFailover()
		subscribers := f.subscribeMany(20)
		faulty, others := subscribers[0], subscribers[1:]
		f.spy.setHook(onKey("Spend", faulty.coin.ID(), fail))
		backup.setHook(onKey("Spend", faulty.coin.ID(), fail))
		f.submitSpend(faulty.coin)
		for range 5 {
			f.Farm(1)
			advanceTime(20 * time.Second)
			f.requireCurrent(others...)
		}
		require.ErrorIs(t, faulty.events().errors[0], errInjected)
	})
}
