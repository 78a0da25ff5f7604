package monitor

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
)

func TestCallsPerBlockDoNotGrowWithSubscriptions(t *testing.T) {
	for _, count := range []int{1, 500} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			runWithFixture(t, func(t *testing.T, f *fixture) {
				subscribers, start := f.subscribeMany(count), time.Now()
				for range 3 {
					f.farmBlock()
					callCounts, _ := f.spy.takeCounts()
					require.Equal(t, map[string]int{"AwaitBlock": 1, "Peak": 2, "BlockHash": 1, "CoinsByPuzzleHash": 1, "CoinsByID": 1, "FeeRate": 1}, callCounts)
					f.requireCurrent(subscribers...)
				}
				require.Zero(t, time.Since(start), "no snapshot waits for a timer")
			})
		})
	}
}

// The source is polled and has a varying latency above maxBatchDelay. Watches are of two shapes, and
// are set at different times.
func TestCallsPerBlockOnARemoteNode(t *testing.T) {
	const blockCount = 5
	countCalls := func(subscriberCount int) (callCount int) {
		runWithFixture(t, func(_ *testing.T, f *fixture) {
			f.source = struct{ chain.Source }{f.spy} // hides AwaitBlock
			subscribers := f.subscribeMany(subscriberCount)
			f.spy.setHook(func(ctx context.Context, _ string, _ []chia.Hash) error {
				sleep(ctx, 50*time.Millisecond+rand.N(300*time.Millisecond))
				return ctx.Err()
			})
			for _, s := range subscribers[:subscriberCount/2] {
				s.SetWatch(chia.Watch{Families: chaintest.IDs(s.coin)})
				advanceTime(20 * time.Millisecond)
			}
			advanceTime(20 * time.Second)
			f.spy.takeCounts()
			for range blockCount {
				f.Farm(1)
				advanceTime(20 * time.Second)
				f.requireCurrent(subscribers...)
			}
			callCount = f.spy.takeCallCount()
		})
		return callCount
	}
	lone, shared := countCalls(1), countCalls(500)
	t.Logf("calls per block: %d for 1 subscription, %d for 500", lone/blockCount, shared/blockCount)
	require.LessOrEqual(t, shared, 2*lone)
}

func TestANewWatchIsReadAlone(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		subscribers := f.subscribeMany(50)
		watch := chia.Watch{Coins: chaintest.IDs(subscribers[0].coin)}
		for range 2 {
			subscribers[0].SetWatch(watch)
			synctest.Wait()
		}
		callCounts, keyCount := f.spy.takeCounts()
		require.Equal(t, map[string]int{"Peak": 2, "CoinsByID": 1, "FeeRate": 1}, callCounts)
		require.Equal(t, 1, keyCount)
		require.Equal(t, watch, subscribers[0].lastSnapshot().Watch)
		require.Len(t, subscribers[0].events().snapshots, 2)
		for _, s := range subscribers[1:] {
			require.Len(t, s.events().snapshots, 1)
		}
	})
}

func TestAWatchIsBusyUntilItsFirstSnapshot(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		s := f.subscribe()
		require.False(t, s.IsBusy())
		f.spy.setHook(onKey("CoinsByID", chia.Hash{7}, hang))
		s.SetWatch(chia.Watch{Coins: []chia.Hash{{7}}})
		synctest.Wait()
		require.True(t, s.IsBusy())

		s.SetWatch(chia.Watch{})
		synctest.Wait()
		f.farmBlock()
		require.False(t, s.IsBusy())
		require.Equal(t, 1, s.events().idleCount)
		require.Len(t, s.events().snapshots, 2)
		require.Empty(t, s.events().errors, "a cancelled read is not an error")
	})
}

func TestAnOutageIsRetriedOnceForAllSubscriptions(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		subscribers := f.subscribeMany(50)
		f.spy.setHook(func(context.Context, string, []chia.Hash) error { return errInjected })
		f.farmBlock()
		advanceTime(5 * retryPeriod)
		require.Equal(t, 6, f.spy.takeCallCount())

		f.spy.setHook(nil)
		advanceTime(retryPeriod)
		for _, s := range subscribers {
			require.Len(t, s.events().errors, 6)
			require.ErrorIs(t, s.events().errors[0], errInjected)
			require.Equal(t, f.Tip().Height, s.lastSnapshot().Height)
		}
	})
}

func TestAStallIsAnErrorOnlyUnderMainnetRules(t *testing.T) {
	for _, c := range []func() *sim.Chain{
		func() *sim.Chain { return sim.New(chia.Hash{1}) },
		func() *sim.Chain { return sim.NewWithRules(chia.Hash{1}, sim.MainnetRules) },
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, c())
			defer f.monitor.Close()
			s := f.subscribeMany(2)[0]
			advanceTime(stallTimeout - time.Second)
			require.Empty(t, s.events().errors)
			advanceTime(time.Second)
			if f.Net().HasMainnetRules() {
				require.ErrorContains(t, s.events().errors[0], "stuck at height")
			} else {
				require.Empty(t, s.events().errors)
			}
			f.Farm(1)
			advanceTime(retryPeriod)
			require.Equal(t, f.Tip().Height, s.lastSnapshot().Height)
		})
	}
}

func TestAReplacedPracticeChainIsReported(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		subscribers := f.subscribeMany(2)
		f.spy.update(func() { f.spy.chain = sim.New(chia.Hash{2}) })
		f.farmBlock()
		for _, s := range subscribers {
			require.Equal(t, []error{ErrChainReplaced}, s.events().errors)
		}
	})
}

func TestRestartAbandonsHungCalls(t *testing.T) {
	for _, method := range []string{"AwaitBlock", "Peak", "CoinsByID"} {
		runWithFixture(t, func(_ *testing.T, f *fixture) {
			subscribers := f.subscribeMany(20)
			f.spy.setHook(func(ctx context.Context, called string, _ []chia.Hash) error {
				if called == method {
					return hang(ctx)
				}
				return nil
			})
			f.farmBlock()
			f.spy.setHook(nil)
			f.monitor.Restart()
			synctest.Wait()
			f.requireCurrent(subscribers...)
			f.farmBlock()
			f.requireCurrent(subscribers...)
		})
	}
}

func TestAClosedSubscriptionReceivesNothing(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		subscribers := f.subscribeMany(2)
		closed, before := subscribers[0], subscribers[0].events()
		closed.Close()
		closed.SetWatch(chia.Watch{})
		closed.Recheck()
		closed.Push(newPushes(closed.coin))
		f.farmBlock()
		require.Equal(t, before, closed.events())
		require.False(t, closed.IsBusy())
		f.requireCurrent(subscribers[1])

		subscribers[1].Close()
		f.spy.takeCounts()
		f.source = f.Chain
		s := f.subscribeMany(1)[0]
		f.farmBlock()
		f.requireCurrent(s)
		require.Zero(t, f.spy.takeCallCount(), "the first source was released with its last subscription")

		f.monitor.Close()
		require.Zero(t, f.subscribeMany(1)[0].events())
	})
}

func TestABlockedCallbackDelaysOnlyItsSubscription(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		other, unblock, callCount := f.subscribeMany(1)[0], make(chan struct{}), 0
		blocked := f.monitor.Subscribe(Config{SourceKey: "node", Network: f.Net(), OnSnapshot: func(chia.Snapshot, chain.Peak) {
			callCount++
			<-unblock
		}})
		blocked.SetWatch(chia.Watch{})
		synctest.Wait()
		blocked.SetWatch(chia.Watch{Coins: []chia.Hash{{7}}})
		synctest.Wait()
		f.farmBlock()
		f.requireCurrent(other)

		blocked.Close()
		close(unblock)
		synctest.Wait()
		require.Equal(t, 1, callCount, "the queued snapshot is dropped")
	})
}
