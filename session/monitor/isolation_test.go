package monitor

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
)

// Watches overlap and change while the chain grows and reorganises. One watch's Payouts are often
// in another's Families.
func TestSnapshotsEqualThoseOfALoneObserver(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			f := newFixture(t, sim.New(chia.Hash{1}))
			defer f.monitor.Close()
			coins := []chia.Coin{f.Faucet(chaintest.OpenPuzzleHash, 1e9), f.Faucet(chaintest.OpenPuzzleHash, 2e9)}
			f.Farm(1)
			firstHeight := f.Tip().Height
			subscribers, watches := make([]*subscriber, 4), make([]chia.Watch, 4)
			setWatch := func(i int) {
				ids := rapid.SliceOfN(rapid.SampledFrom(chaintest.IDs(coins...)), 0, 3)
				hashes := rapid.SliceOfN(rapid.SampledFrom([]chia.Hash{chaintest.OpenPuzzleHash, {9}}), 0, 2)
				watch := chia.Watch{
					Coins: ids.Draw(t, "coins"), Families: ids.Draw(t, "families"), Spends: ids.Draw(t, "spends"),
					Mempool: ids.Draw(t, "mempool"), PuzzleHashes: hashes.Draw(t, "hashes"), Payouts: hashes.Draw(t, "payouts"),
				}
				watches[i] = watch
				subscribers[i].SetWatch(watch)
			}
			for i := range subscribers {
				subscribers[i] = f.subscribe()
				setWatch(i)
			}
			t.Repeat(map[string]func(*rapid.T){
				"watch": func(t *rapid.T) { setWatch(rapid.IntRange(0, 3).Draw(t, "index")) },
				"spend": func(t *rapid.T) {
					coin := rapid.SampledFrom(coins).Draw(t, "coin")
					side := chaintest.Child(coin, chia.Hash{9}, 1)
					bundle, child := chaintest.SpendToChild(coin, rapid.SampledFrom([]chia.Mojos{1, 2}).Draw(t, "fee"), chaintest.CreateCoinCondition(side))
					if f.Submit(bundle).Status == chain.Accepted {
						coins = append(coins, child)
					}
					f.Farm(1)
				},
				"reorg": func(t *rapid.T) {
					if depth := rapid.Uint32Range(1, 3).Draw(t, "depth"); f.Tip().Height >= firstHeight+depth {
						f.Revert(depth)
						f.Farm(1)
					}
				},
				"": func(t *rapid.T) {
					advanceTime(retryPeriod)
					for i, s := range subscribers {
						expected, _, err := chain.NewObserver(f.Chain, f.Net()).Observe(context.Background(), watches[i])
						require.NoError(t, err)
						require.Equal(t, expected, s.lastSnapshot())
					}
				},
			})
		})
	})
}

func TestAFaultyLookupAffectsOnlyItsSubscription(t *testing.T) {
	for name, test := range map[string]struct {
		method   string
		fault    func(context.Context) error
		maxDelay time.Duration // of the other subscriptions' first snapshot after the fault begins
	}{
		"puzzle hash hangs": {"CoinsByPuzzleHash", hang, 3*slowLookupThreshold + time.Second},
		"puzzle hash fails": {"CoinsByPuzzleHash", fail, 0},
		"children hang":     {"CoinsByParent", hang, 3*slowLookupThreshold + time.Second},
		"children fail":     {"CoinsByParent", fail, 0},
		"spend hangs":       {"Spend", hang, maxBatchDelay},
		"spend fails":       {"Spend", fail, 0},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, func(t *testing.T, f *fixture) {
				subscribers := f.subscribeMany(100)
				faulty, others := subscribers[0], subscribers[1:]
				f.spy.setHook(onKey(test.method, faulty.coin.ID(), test.fault))
				for _, s := range subscribers {
					f.submitSpend(s.coin)
				}
				f.Farm(1)
				advanceTime(test.maxDelay)
				f.requireCurrent(others...)
				require.Len(t, faulty.events().snapshots, 1)

				advanceTime(time.Minute)
				f.spy.takeCounts()
				f.farmBlock()
				f.requireCurrent(others...)
				require.Equal(t, 7, f.spy.takeCallCount(), "later blocks cost the usual calls, with no delay")
			})
		})
	}
}

func TestLookupsOfAFaultySourceAreNotSplit(t *testing.T) {
	for name, fault := range map[string]func(context.Context) error{
		"failing": fail,
		"slow":    func(ctx context.Context) error { sleep(ctx, 2*slowLookupThreshold); return ctx.Err() },
	} {
		runWithFixture(t, func(t *testing.T, f *fixture) {
			f.subscribeMany(100)
			f.spy.setHook(func(ctx context.Context, method string, _ []chia.Hash) error {
				if method == "CoinsByID" {
					return fault(ctx)
				}
				return nil
			})
			f.Farm(1)
			advanceTime(5 * retryPeriod)
			callCounts, _ := f.spy.takeCounts()
			require.LessOrEqual(t, callCounts["CoinsByID"], 12, "%s: one lookup and one probe for each of 6 attempts", name)
		})
	}
}

// floodedSource has chain.MaxCoinsPerPuzzleHash coins at one puzzle hash, which displace all others in a
// reply, and more spent children of one coin than an observer keeps.
type floodedSource struct {
	*spySource
	puzzleHash, parent chia.Hash
}

func (s floodedSource) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	records, err := s.spySource.CoinsByPuzzleHash(ctx, hashes)
	if slices.Contains(hashes, s.puzzleHash) {
		records = nil
		for i := range chain.MaxCoinsPerPuzzleHash {
			records = append(records, chia.CoinRecord{PuzzleHash: s.puzzleHash, Amount: chia.Mojos(i), Confirmed: 1})
		}
	}
	return records, err
}

func (s floodedSource) CoinsByParent(ctx context.Context, parents []chia.Hash) ([]chia.CoinRecord, error) {
	records, err := s.spySource.CoinsByParent(ctx, parents)
	if slices.Contains(parents, s.parent) {
		for i := range 100_001 {
			records = append(records, chia.CoinRecord{Parent: s.parent, Amount: chia.Mojos(i), Confirmed: 1, Spent: 1})
		}
	}
	return records, err
}

func TestDustDoesNotDisplaceTheCoinsOfOthers(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		f.source = floodedSource{spySource: f.spy, puzzleHash: chia.Hash{7}}
		flooded, others := f.subscribe(), f.subscribeMany(20)
		flooded.SetWatch(chia.Watch{PuzzleHashes: []chia.Hash{{7}}})
		synctest.Wait()
		payment := f.Faucet(others[0].coin.ID(), 5)
		f.farmBlock()
		f.requireCurrent(others...)
		require.Contains(t, others[0].lastSnapshot().Coins, payment.ID())
		require.Len(t, flooded.lastSnapshot().Coins, chain.MaxCoinsPerPuzzleHash)

		f.spy.takeCounts()
		f.farmBlock()
		callCounts, _ := f.spy.takeCounts()
		require.Equal(t, 2, callCounts["CoinsByPuzzleHash"], "the flooded puzzle hash stays out of the batch")
	})
}

func TestAnOversizedFamilyFailsOnlyItsSubscription(t *testing.T) {
	runWithFixture(t, func(t *testing.T, f *fixture) {
		root := f.Faucet(chaintest.OpenPuzzleHash, 5)
		f.source = floodedSource{spySource: f.spy, parent: root.ID()}
		oversized, others := f.subscribe(), f.subscribeMany(5)
		oversized.SetWatch(chia.Watch{Families: chaintest.IDs(root)})
		synctest.Wait()
		f.submitSpend(root)
		child := f.submitSpend(others[0].coin)
		f.farmBlock()
		f.requireCurrent(others...)
		require.Contains(t, others[0].lastSnapshot().Coins, child.ID())
		require.Len(t, oversized.events().errors, 1)
	})
}
