package chain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hotpotato/engine/chia"
)

const (
	// maxRecentPeaks is how many past peaks are kept to find where a reorg
	// forked. After a deeper one, everything is read again.
	maxRecentPeaks     = 32
	maxObserveAttempts = 4
)

var errReorged = fmt.Errorf("the chain reorganised during each of %d reads", maxObserveAttempts)

// Observer reads the coins of a chia.Watch into snapshots. A spend cannot
// change until a reorg undoes it, so each is fetched once, and a new block
// costs a few calls however long the watched history is. It is not safe for
// concurrent use.
type Observer struct {
	source  Source
	network chia.Network

	recentPeaks []Peak                     // the peaks observed, oldest first, all on one branch
	spendCache  map[chia.Hash]*cachedSpend // the spends on that branch, by coin ID
	last        *observation
}

// cachedSpend is what is known of a spent coin.
type cachedSpend struct {
	record   chia.CoinRecord
	children []chia.Hash
	solution chia.Program
}

type observation struct {
	peak     Peak
	snapshot chia.Snapshot
}

// NewObserver observes the given network through source.
func NewObserver(source Source, network chia.Network) *Observer {
	return &Observer{source: source, network: network.InferGenesis(), spendCache: map[chia.Hash]*cachedSpend{}}
}

// Reset drops everything cached, so that the next Observe reads every watched coin again.
func (o *Observer) Reset() {
	o.recentPeaks, o.last = nil, nil
	clear(o.spendCache)
}

// Observe returns the watched coins exactly as they stood at one peak, and
// that peak, to pass to [WaitForBlock]. The snapshot is read-only: it is
// returned again for as long as peak and watch stay the same.
//
// It fails with [ErrNotSynced] or [ErrWrongNetwork] rather than show a view in
// which coins would wrongly seem absent. The peak is then still the source's.
func (o *Observer) Observe(ctx context.Context, watch chia.Watch) (chia.Snapshot, Peak, error) {
	for attempt := 1; ; attempt++ {
		peak, err := o.source.Peak(ctx)
		if err != nil {
			return chia.Snapshot{}, Peak{}, err
		}
		snapshot, err := o.observeAt(ctx, peak, watch)
		if !errors.Is(err, errReorged) || attempt == maxObserveAttempts {
			return snapshot, peak, err
		}
	}
}

func (o *Observer) observeAt(ctx context.Context, peak Peak, watch chia.Watch) (chia.Snapshot, error) {
	if !peak.Synced {
		return chia.Snapshot{}, fmt.Errorf("%w: it is at height %d", ErrNotSynced, peak.Height)
	}
	if o.last != nil && o.last.peak == peak && o.last.snapshot.Watch.Equal(watch) {
		return o.last.snapshot, nil
	}
	if err := o.advanceTo(ctx, peak); err != nil {
		return chia.Snapshot{}, err
	}
	snapshot, readErr := buildSnapshot(ctx, o.source, o.spendCache, peak, cloneWatch(watch))
	if errors.Is(readErr, errTooMuchData) {
		clear(o.spendCache)
	}

	// New blocks on top of peak are harmless, since buildSnapshot ignores them. A
	// reorg invalidates the snapshot, and is the likely cause if a call failed.
	now, err := o.source.Peak(ctx)
	if err != nil {
		return chia.Snapshot{}, err
	}
	switch isAncestor, err := o.isAncestor(ctx, peak, now); {
	case err != nil:
		return chia.Snapshot{}, err
	case !isAncestor:
		return chia.Snapshot{}, errReorged
	case readErr != nil:
		return chia.Snapshot{}, readErr
	}

	maps.DeleteFunc(o.spendCache, func(id chia.Hash, _ *cachedSpend) bool {
		_, watched := snapshot.Coins[id]
		return !watched
	})
	snapshot.FeeRate = o.feeRate(ctx)
	snapshot.Mempool = readMempool(ctx, o.source, watch.Mempool)
	o.last = &observation{peak: peak, snapshot: snapshot}
	return snapshot, nil
}

// feeRate falls back on the last rate: a failed estimate must not hide a spend that has a deadline.
func (o *Observer) feeRate(ctx context.Context) float64 {
	rate, err := o.source.FeeRate(ctx)
	if err != nil && o.last != nil {
		return o.last.snapshot.FeeRate
	}
	return rate
}

// advanceTo makes peak the last of recentPeaks, and drops the cached spends
// that a reorg may have undone.
func (o *Observer) advanceTo(ctx context.Context, peak Peak) error {
	for len(o.recentPeaks) > 0 {
		newest := len(o.recentPeaks) - 1
		isAncestor, err := o.isAncestor(ctx, o.recentPeaks[newest], peak)
		if err != nil {
			return err
		}
		if isAncestor {
			break
		}
		o.recentPeaks = o.recentPeaks[:newest]
		maps.DeleteFunc(o.spendCache, func(_ chia.Hash, s *cachedSpend) bool {
			return newest == 0 || s.record.Spent > o.recentPeaks[newest-1].Height
		})
	}
	if len(o.recentPeaks) == 0 {
		// With no block in common, this may be another chain altogether.
		if err := o.checkNetwork(ctx); err != nil {
			return err
		}
	}
	o.recentPeaks = slices.Compact(append(o.recentPeaks, peak))
	o.recentPeaks = o.recentPeaks[max(0, len(o.recentPeaks)-maxRecentPeaks):]
	return nil
}

// isAncestor reports whether old is the source's current peak or an ancestor of it.
func (o *Observer) isAncestor(ctx context.Context, old, current Peak) (bool, error) {
	if old.Height >= current.Height {
		return old.Hash == current.Hash, nil
	}
	hash, err := o.source.BlockHash(ctx, old.Height)
	return hash == old.Hash, err
}

func (o *Observer) checkNetwork(ctx context.Context) error {
	network, err := o.source.Network(ctx)
	if err != nil {
		return err
	}
	if network.Genesis == (chia.Hash{}) || network.Genesis != o.network.Genesis {
		return fmt.Errorf("%w: %s with genesis %s, not %s with genesis %s",
			ErrWrongNetwork, network.Name, network.Genesis, o.network.Name, o.network.Genesis)
	}
	return nil
}

func cloneWatch(w chia.Watch) chia.Watch {
	return chia.Watch{
		Coins:        slices.Clone(w.Coins),
		PuzzleHashes: slices.Clone(w.PuzzleHashes),
		Families:     slices.Clone(w.Families),
		Payouts:      slices.Clone(w.Payouts),
		Spends:       slices.Clone(w.Spends),
		Mempool:      slices.Clone(w.Mempool),
	}
}
