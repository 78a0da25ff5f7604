package chain_test

import (
	"context"
	"errors"
	"maps"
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

var errOffline = errors.New("offline")

// spySource counts its calls, and runs a hook before each. It has no
// AwaitBlock.
type spySource struct {
	chain.Source
	calls   int
	before  func() error
	syncing bool
}

func interceptCall[T any](s *spySource, call func() (T, error)) (none T, err error) {
	if s.calls++; s.before != nil {
		if err := s.before(); err != nil {
			return none, err
		}
	}
	return call()
}

func (s *spySource) Peak(ctx context.Context) (chain.Peak, error) {
	peak, err := interceptCall(s, func() (chain.Peak, error) { return s.Source.Peak(ctx) })
	peak.Synced = !s.syncing
	return peak, err
}

func (s *spySource) BlockHash(ctx context.Context, height uint32) (chia.Hash, error) {
	return interceptCall(s, func() (chia.Hash, error) { return s.Source.BlockHash(ctx, height) })
}

func (s *spySource) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return interceptCall(s, func() ([]chia.CoinRecord, error) { return s.Source.CoinsByID(ctx, ids) })
}

func (s *spySource) CoinsByParent(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return interceptCall(s, func() ([]chia.CoinRecord, error) { return s.Source.CoinsByParent(ctx, ids) })
}

func (s *spySource) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	return interceptCall(s, func() ([]chia.CoinRecord, error) { return s.Source.CoinsByPuzzleHash(ctx, hashes) })
}

func (s *spySource) Spend(ctx context.Context, id chia.Hash, height uint32) (chia.CoinSpend, error) {
	return interceptCall(s, func() (chia.CoinSpend, error) { return s.Source.Spend(ctx, id, height) })
}

func (s *spySource) FeeRate(ctx context.Context) (float64, error) {
	return interceptCall(s, func() (float64, error) { return s.Source.FeeRate(ctx) })
}

type fixture struct {
	*sim.Chain
	t        require.TestingT
	spy      *spySource
	observer *chain.Observer
	root     chia.Coin
}

func newFixture(t require.TestingT) *fixture {
	c := sim.New(chia.Hash{1})
	f := &fixture{Chain: c, t: t, spy: &spySource{Source: c}, root: c.Faucet(chaintest.OpenPuzzleHash, 1e12)}
	f.observer = chain.NewObserver(f.spy, c.Net())
	c.Farm(1)
	return f
}

// spend confirms a spend of coin that creates a child with the same puzzle, and
// a side coin of one mojo at another.
func (f *fixture) spend(coin chia.Coin, fee chia.Mojos) (child, side chia.Coin) {
	side = chaintest.Child(coin, chia.Hash{9}, 1)
	bundle, child := chaintest.SpendToChild(coin, 1+fee, chaintest.CreateCoinCondition(side))
	f.Submit(bundle)
	f.Farm(1)
	return child, side
}

// observe returns a snapshot and how many calls it took.
func (f *fixture) observe(watch chia.Watch) (chia.Snapshot, int) {
	f.spy.calls = 0
	snapshot, _, err := f.observer.Observe(context.Background(), watch)
	require.NoError(f.t, err)
	return snapshot, f.spy.calls
}

func TestSnapshotContentsForEachWatch(t *testing.T) {
	f := newFixture(t)
	child, side := f.spend(f.root, 0)
	grandchild, lowerSide := f.spend(child, 0)
	ids, open := chaintest.IDs, []chia.Hash{chaintest.OpenPuzzleHash}
	everything := ids(f.root, child, side, grandchild, lowerSide)

	for name, test := range map[string]struct {
		watch         chia.Watch
		coins, solved []chia.Hash
	}{
		"nothing":          {},
		"coins":            {chia.Watch{Coins: append(ids(child), chia.Hash{5})}, ids(child), nil},
		"puzzle hash":      {chia.Watch{PuzzleHashes: open}, everything, nil},
		"family":           {chia.Watch{Families: ids(child)}, ids(child, grandchild, lowerSide), ids(child)},
		"nested families":  {chia.Watch{Families: ids(child, f.root)}, everything, ids(f.root, child)},
		"family and hash":  {chia.Watch{Families: ids(f.root), PuzzleHashes: open}, everything, ids(f.root, child)},
		"payout in family": {chia.Watch{Families: ids(f.root), Payouts: open}, ids(f.root), nil},
		"spends":           {chia.Watch{Spends: ids(f.root, grandchild)}, ids(f.root, grandchild), ids(f.root)},
		"payout by hash":   {chia.Watch{PuzzleHashes: open, Payouts: open}, ids(f.root, child, grandchild), nil},
	} {
		snapshot, _ := f.observe(test.watch)
		require.ElementsMatch(t, test.coins, slices.Collect(maps.Keys(snapshot.Coins)), name)
		require.ElementsMatch(t, test.solved, slices.Collect(maps.Keys(snapshot.Solutions)), name)
	}
}

func TestALongFamilyIsReadOnce(t *testing.T) {
	f := newFixture(t)
	watch, tip := chia.Watch{Families: chaintest.IDs(f.root)}, f.root
	for range 500 {
		tip, _ = f.spend(tip, 0)
	}
	first, _ := f.observe(watch)
	require.Len(t, first.Coins, 1001)
	require.Len(t, first.Solutions, 500)

	_, calls := f.observe(watch)
	require.Equal(t, 1, calls, "nothing changed")
	f.Farm(1)
	_, calls = f.observe(watch)
	require.Equal(t, 5, calls, "an idle block")
	f.spend(tip, 0)
	_, calls = f.observe(watch)
	require.Equal(t, 7, calls, "one more spend")
	f.Reorg(1, 1)
	undone, calls := f.observe(watch)
	require.Equal(t, 6, calls, "a shallow reorg")
	require.Equal(t, first.Coins, undone.Coins)
}

func TestAnotherSpendAtTheSameHeight(t *testing.T) {
	f := newFixture(t)
	watch := chia.Watch{Families: chaintest.IDs(f.root)}
	undone, _ := f.spend(f.root, 0)
	before, _ := f.observe(watch)
	f.Revert(1)
	child, _ := f.spend(f.root, 1)
	after, _ := f.observe(watch)

	require.Equal(t, before.Coins[f.root.ID()], after.Coins[f.root.ID()])
	require.NotEqual(t, before.Solutions, after.Solutions)
	require.Contains(t, after.Coins, child.ID())
	require.NotContains(t, after.Coins, undone.ID())
}

func TestUnsyncedReorgingOrWrongSourceIsAnError(t *testing.T) {
	f := newFixture(t)
	watch := chia.Watch{Coins: chaintest.IDs(f.root)}
	f.observe(watch)

	f.spy.syncing = true
	_, _, err := f.observer.Observe(t.Context(), watch)
	require.ErrorIs(t, err, chain.ErrNotSynced)

	f.spy.syncing, f.spy.before = false, func() error { f.Reorg(1, 0); return nil }
	_, _, err = f.observer.Observe(t.Context(), watch)
	require.ErrorContains(t, err, "reorganised during each of 4 reads")

	f.spy.Source, f.spy.before = sim.New(chia.Hash{2}), nil
	_, _, err = f.observer.Observe(t.Context(), watch)
	require.ErrorIs(t, err, chain.ErrWrongNetwork)
}

func TestAFailedEstimateHidesNoCoins(t *testing.T) {
	f := newFixture(t)
	watch := chia.Watch{Coins: chaintest.IDs(f.root)}
	f.SetCongestion(20)
	f.observe(watch)
	f.Farm(1)
	f.spy.Source = failingFeeSource{f.Chain}
	snapshot, _ := f.observe(watch)
	require.Contains(t, snapshot.Coins, f.root.ID())
	require.EqualValues(t, 21, snapshot.FeeRate)
}

type failingFeeSource struct{ chain.Source }

func (failingFeeSource) FeeRate(context.Context) (float64, error) { return 0, errOffline }

// Spends, reorgs and failures occur between any two calls. Each snapshot must
// equal what a new observer saw when the chain was static at that peak.
func TestSnapshotsAreConsistent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture(t)
		watch := chia.Watch{Families: chaintest.IDs(f.root)}
		if rapid.Bool().Draw(t, "by puzzle hash too") {
			watch.PuzzleHashes = []chia.Hash{chaintest.OpenPuzzleHash}
		}
		expected, tip := map[chia.Hash]chia.Snapshot{}, f.root
		record := func() {
			snapshot, peak, err := chain.NewObserver(f.Chain, f.Net()).Observe(t.Context(), watch)
			require.NoError(t, err)
			expected[peak.Hash] = snapshot
			for _, record := range snapshot.Coins {
				if record.Spent == 0 && record.PuzzleHash == chaintest.OpenPuzzleHash {
					tip = record.Coin
				}
			}
		}
		record()
		f.spy.before = func() error {
			switch event := rapid.IntRange(0, 20).Draw(t, "event"); {
			case event == 20:
				return errOffline
			case event >= 18 && f.Tip().Height > 2:
				f.Revert(rapid.Uint32Range(1, min(3, f.Tip().Height-1)).Draw(t, "depth"))
				record()
				fallthrough
			case event >= 13:
				f.spend(tip, rapid.SampledFrom([]chia.Mojos{0, 1}).Draw(t, "fee"))
				record()
			}
			return nil
		}
		for range 8 {
			if snapshot, peak, err := f.observer.Observe(t.Context(), watch); err == nil {
				require.Equal(t, expected[peak.Hash], snapshot)
			}
		}
	})
}

func TestWaitForBlockBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		start := time.Now()
		time.AfterFunc(time.Minute, func() { f.Farm(1) })
		require.NoError(t, chain.WaitForBlock(t.Context(), f.spy, f.Tip()))
		require.LessOrEqual(t, time.Since(start), time.Minute+4*time.Second)
		require.Equal(t, 20, f.spy.calls)

		start, f.spy.before = time.Now(), func() error { return errOffline }
		require.ErrorIs(t, chain.WaitForBlock(t.Context(), f.spy, f.Tip()), errOffline)
		require.Equal(t, 250*time.Millisecond, time.Since(start))
	})
}

// laggingIndexSource has not yet indexed the newest block's coins by parent.
type laggingIndexSource struct{ chain.Source }

func (laggingIndexSource) CoinsByParent(context.Context, []chia.Hash) ([]chia.CoinRecord, error) {
	return nil, nil
}

func TestEmptyChildrenResultIsNotCached(t *testing.T) {
	f := newFixture(t)
	watch := chia.Watch{Families: chaintest.IDs(f.root)}
	child, _ := f.spend(f.root, 0)
	f.spy.Source = laggingIndexSource{f.Chain}
	f.observe(watch)

	f.spy.Source = f.Chain
	f.Farm(1)
	snapshot, _ := f.observe(watch)
	require.Contains(t, snapshot.Coins, child.ID())
}

// unboundedSource gives every coin spent children, and every spend a solution,
// without end.
type unboundedSource struct {
	chain.Source
	childCount int
	solution   chia.Program
	calls      int
}

func (f *unboundedSource) CoinsByParent(_ context.Context, parents []chia.Hash) (children []chia.CoinRecord, _ error) {
	if f.calls++; f.calls > 200 {
		return nil, nil
	}
	for i := range f.childCount {
		children = append(children, chia.CoinRecord{Parent: parents[0], Amount: chia.Mojos(i), Confirmed: 1, Spent: 1})
	}
	return children, nil
}

func (f *unboundedSource) Spend(context.Context, chia.Hash, uint32) (chia.CoinSpend, error) {
	return chia.CoinSpend{Solution: f.solution}, nil
}

func TestASourceCannotFillOurMemory(t *testing.T) {
	for _, source := range []*unboundedSource{{childCount: 1000}, {childCount: 1, solution: make([]byte, 1<<20)}} {
		f := newFixture(t)
		f.spend(f.root, 0)
		source.Source = f.Chain
		_, _, err := chain.NewObserver(source, f.Net()).Observe(t.Context(), chia.Watch{Families: []chia.Hash{f.root.ID()}})
		require.ErrorContains(t, err, ", limit is")
	}
}

// faultyMempool fails the mempool lookup of one coin, and never answers that of another.
type faultyMempool struct {
	chain.Source
	failing, silent chia.Hash
}

func (m faultyMempool) MempoolItems(ctx context.Context, coinID chia.Hash) ([]chia.MempoolItem, error) {
	switch coinID {
	case m.failing:
		return nil, errOffline
	case m.silent:
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return m.Source.MempoolItems(ctx, coinID)
}

func TestAFailedMempoolLookupOmitsOnlyItsEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		source, unused := faultyMempool{Source: f.Chain, failing: chia.Hash{1}, silent: chia.Hash{2}}, chia.Hash{3}
		f.spy.Source = source
		bundle, _ := chaintest.SpendToChild(f.root, 7)
		f.Submit(bundle)

		start := time.Now()
		snapshot, _ := f.observe(chia.Watch{Mempool: []chia.Hash{source.silent, source.failing, f.root.ID(), unused}})
		require.Equal(t, 2*time.Second, time.Since(start))
		require.ElementsMatch(t, []chia.Hash{f.root.ID(), unused}, slices.Collect(maps.Keys(snapshot.Mempool)))
		require.Empty(t, snapshot.Mempool[unused])
		require.Equal(t, bundle, snapshot.Mempool[f.root.ID()][0].Bundle)
	})
}

func TestResetDropsTheCache(t *testing.T) {
	f := newFixture(t)
	f.spend(f.root, 0)
	watch := chia.Watch{Families: chaintest.IDs(f.root)}
	expected, firstCallCount := f.observe(watch)
	f.observer.Reset()
	snapshot, callCount := f.observe(watch)
	require.Equal(t, expected, snapshot)
	require.Equal(t, firstCallCount, callCount)
}

func TestAnObserverNeverAcceptsAZeroGenesis(t *testing.T) {
	unidentified := sim.New(chia.Hash{})
	_, _, err := chain.NewObserver(unidentified, unidentified.Net()).Observe(t.Context(), chia.Watch{})
	require.ErrorIs(t, err, chain.ErrWrongNetwork)
}

func TestANetworkSavedWithNoGenesisIsStillObserved(t *testing.T) {
	source := sim.New(chia.Hash{1})
	saved := source.Net()
	saved.Genesis = chia.Hash{}
	_, _, err := chain.NewObserver(source, saved).Observe(t.Context(), chia.Watch{})
	require.NoError(t, err)
}
