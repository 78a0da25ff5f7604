package monitor

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/engine"
	"hotpotato/engine/chia"
)

// newPushes returns a spend of each coin. Fee is set to the coin's amount, to identify the result.
func newPushes(coins ...chia.Coin) (pushes []engine.Push) {
	for _, coin := range coins {
		bundle, _ := chaintest.SpendToChild(coin, 0)
		pushes = append(pushes, engine.Push{Bundle: bundle, Fee: coin.Amount})
	}
	return pushes
}

func TestASlowPushDelaysOnlyTheNextList(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		slow, fast := f.Faucet(chaintest.OpenPuzzleHash, 1), f.Faucet(chaintest.OpenPuzzleHash, 2)
		replaced, latest := f.Faucet(chaintest.OpenPuzzleHash, 3), f.Faucet(chaintest.OpenPuzzleHash, 4)
		f.Farm(1)
		f.spy.setHook(onKey("Push", slow.ID(), hang))
		s, accepted := f.subscribe(), chain.PushResult{Status: chain.Accepted}
		s.Push(newPushes(slow, fast))
		s.Push(newPushes(replaced))
		s.Push(newPushes(latest))
		synctest.Wait()
		require.Equal(t, []PushResult{{Fee: 2, Verdict: accepted}}, s.events().pushed)
		require.True(t, s.IsBusy())

		advanceTime(pushTimeout)
		require.Equal(t, []PushResult{{Fee: 1, Err: context.DeadlineExceeded}, {Fee: 4, Verdict: accepted}}, s.events().pushed[1:])
		require.False(t, s.IsBusy())
		require.Equal(t, 1, s.events().idleCount)
	})
}

func TestOneSubscriptionCannotTakeEveryPushSlot(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		subscribers := f.subscribeMany(2)
		greedy, other := subscribers[0], subscribers[1]
		f.spy.setHook(onKey("Push", greedy.coin.ID(), hang))
		greedy.Push(slices.Repeat(newPushes(greedy.coin), 2*maxPushesPerSource))
		synctest.Wait()
		other.Push(newPushes(other.coin))
		synctest.Wait()
		require.Len(t, other.events().pushed, 1)

		f.spy.setHook(nil)
		f.monitor.Restart()
		synctest.Wait()
		require.False(t, greedy.IsBusy())
		require.Empty(t, greedy.events().pushed, "abandoned pushes have no result")
	})
}

func TestConcurrentPushesAreBounded(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		subscribers := f.subscribeMany(3 * maxPushesPerSource)
		f.spy.setHook(func(ctx context.Context, _ string, _ []chia.Hash) error {
			sleep(ctx, pushTimeout-time.Second)
			return ctx.Err()
		})
		for _, s := range subscribers {
			s.Push(newPushes(s.coin))
		}
		synctest.Wait()
		require.Equal(t, maxPushesPerSource, f.spy.takeCallCount())

		advanceTime(3 * pushTimeout)
		for _, s := range subscribers {
			require.Equal(t, chain.Accepted, s.events().pushed[0].Verdict.Status, "time in the queue does not count towards pushTimeout")
		}
	})
}
