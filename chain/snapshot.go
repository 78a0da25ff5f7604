package chain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hotpotato/engine/chia"
)

// Limits on the data cached from a source. A session has hundreds of spends, of
// a few kB each.
const (
	maxSpends        = 100_000
	maxSolutionBytes = 64 << 20
)

var errTooMuchData = errors.New("chain source returned too much data")

// snapshotBuilder builds one snapshot. It ignores whatever happened above the
// snapshot's height.
type snapshotBuilder struct {
	source     Source
	spendCache map[chia.Hash]*cachedSpend // the Observer's cache, which it reads and extends
	snapshot   chia.Snapshot
}

func buildSnapshot(ctx context.Context, source Source, spendCache map[chia.Hash]*cachedSpend, peak Peak, watch chia.Watch) (chia.Snapshot, error) {
	b := snapshotBuilder{source: source, spendCache: spendCache, snapshot: chia.Snapshot{
		Watch:     watch,
		Height:    peak.Height,
		TxHeight:  peak.TxHeight,
		Coins:     map[chia.Hash]chia.CoinRecord{},
		Solutions: map[chia.Hash]chia.Program{},
	}}
	coinIDs, err := b.fetchCoins(ctx, source.CoinsByPuzzleHash, watch.PuzzleHashes)
	if err != nil {
		return chia.Snapshot{}, err
	}
	if _, err := b.fetchChildren(ctx, coinIDs); err != nil {
		return chia.Snapshot{}, err
	}
	if err := b.loadCoins(ctx, slices.Concat(watch.Coins, watch.Spends, b.children(coinIDs), b.descendants(watch.Families))); err != nil {
		return chia.Snapshot{}, err
	}
	if err := b.loadFamilies(ctx, watch.Families); err != nil {
		return chia.Snapshot{}, err
	}
	followed := slices.DeleteFunc(b.descendants(watch.Families), func(id chia.Hash) bool { return b.nonPayoutSpend(id) == nil })
	if err := b.loadSolutions(ctx, slices.Concat(followed, watch.Spends)); err != nil {
		return chia.Snapshot{}, err
	}
	return b.snapshot, nil
}

// loadFamilies loads all descendants of roots, whose cached descendants are
// already loaded. Only generations that have not been seen before cost a call.
func (b *snapshotBuilder) loadFamilies(ctx context.Context, roots []chia.Hash) error {
	for newest := roots; len(newest) > 0; {
		var err error
		if newest, err = b.fetchChildren(ctx, b.descendants(newest)); err != nil {
			return err
		}
		if err := b.loadCoins(ctx, b.descendants(newest)); err != nil {
			return err
		}
	}
	return nil
}

// loadSolutions puts the solution of each spent coin among ids in the snapshot.
func (b *snapshotBuilder) loadSolutions(ctx context.Context, ids []chia.Hash) error {
	size := 0
	for _, id := range ids {
		s := b.spendCache[id]
		if s == nil {
			continue
		}
		if s.solution == nil {
			spend, err := b.source.Spend(ctx, id, s.record.Spent)
			if err != nil {
				return err
			}
			s.solution = spend.Solution
		}
		if size += len(s.solution); size > maxSolutionBytes {
			return fmt.Errorf("%w: %d bytes of solutions, limit is %d", errTooMuchData, size, maxSolutionBytes)
		}
		b.snapshot.Solutions[id] = s.solution
	}
	return nil
}

// nonPayoutSpend returns the spend of coin id, or nil if it is unspent or a
// payout.
func (b *snapshotBuilder) nonPayoutSpend(id chia.Hash) *cachedSpend {
	if s := b.spendCache[id]; s != nil && !slices.Contains(b.snapshot.Watch.Payouts, s.record.PuzzleHash) {
		return s
	}
	return nil
}

// children returns the cached children of ids.
func (b *snapshotBuilder) children(ids []chia.Hash) []chia.Hash {
	var children []chia.Hash
	for _, id := range ids {
		if s := b.nonPayoutSpend(id); s != nil {
			children = append(children, s.children...)
		}
	}
	return children
}

// descendants returns ids and all their cached descendants.
func (b *snapshotBuilder) descendants(ids []chia.Hash) []chia.Hash {
	var all []chia.Hash
	for ; len(ids) > 0; ids = b.children(ids) {
		all = append(all, ids...)
	}
	return all
}

// fetchChildren fetches and returns the children of those of ids that are spent
// and have none cached. An empty result is not cached, since a node that is a
// block behind also gives it.
func (b *snapshotBuilder) fetchChildren(ctx context.Context, ids []chia.Hash) ([]chia.Hash, error) {
	parents := map[chia.Hash]*cachedSpend{}
	for _, id := range ids {
		if s := b.nonPayoutSpend(id); s != nil && len(s.children) == 0 {
			parents[id] = s
		}
	}
	children, err := b.fetchCoins(ctx, b.source.CoinsByParent, slices.Collect(maps.Keys(parents)))
	if err != nil {
		return nil, err
	}
	for _, id := range children {
		if s := parents[b.snapshot.Coins[id].Parent]; s != nil {
			s.children = append(s.children, id)
		}
	}
	return children, nil
}

// loadCoins adds ids to the snapshot, fetching only those that are not cached
// as spent.
func (b *snapshotBuilder) loadCoins(ctx context.Context, ids []chia.Hash) error {
	var uncached []chia.Hash
	for _, id := range ids {
		if s := b.spendCache[id]; s != nil {
			b.snapshot.Coins[id] = s.record
		} else if _, loaded := b.snapshot.Coins[id]; !loaded {
			uncached = append(uncached, id)
		}
	}
	_, err := b.fetchCoins(ctx, b.source.CoinsByID, uncached)
	return err
}

type coinLookup func(context.Context, []chia.Hash) ([]chia.CoinRecord, error)

// fetchCoins adds the result of find for keys to the snapshot, and returns each
// coin's ID once.
func (b *snapshotBuilder) fetchCoins(ctx context.Context, find coinLookup, keys []chia.Hash) ([]chia.Hash, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	records, err := find(ctx, keys)
	if err != nil {
		return nil, err
	}
	found := make(map[chia.Hash]bool, len(records))
	for _, record := range records {
		if record.Confirmed > b.snapshot.Height {
			continue
		}
		if record.Spent > b.snapshot.Height {
			record.Spent = 0
		}
		id := record.ID()
		if record.Spent != 0 && b.spendCache[id] == nil {
			b.spendCache[id] = &cachedSpend{record: record}
		}
		b.snapshot.Coins[id] = record
		found[id] = true
	}
	if len(b.spendCache) > maxSpends {
		return nil, fmt.Errorf("%w: %d spends, limit is %d", errTooMuchData, len(b.spendCache), maxSpends)
	}
	return slices.Collect(maps.Keys(found)), nil
}
