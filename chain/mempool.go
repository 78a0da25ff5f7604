package chain

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"hotpotato/engine/chia"
)

const (
	// mempoolTimeout is the longest that all of a snapshot's mempool lookups together may delay it.
	mempoolTimeout = 2 * time.Second
	// maxMempoolLookups is the number of lookups in flight at once.
	maxMempoolLookups = 4
)

// readMempool returns the mempool items that spend each of coinIDs. A coin whose lookup fails or
// exceeds mempoolTimeout has no entry.
func readMempool(ctx context.Context, source Source, coinIDs []chia.Hash) map[chia.Hash][]chia.MempoolItem {
	if len(coinIDs) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, mempoolTimeout)
	defer cancel()

	var mutex sync.Mutex
	itemsByCoin := make(map[chia.Hash][]chia.MempoolItem, len(coinIDs))
	var lookups errgroup.Group
	lookups.SetLimit(maxMempoolLookups)
	for _, coinID := range coinIDs {
		lookups.Go(func() error {
			items, err := source.MempoolItems(ctx, coinID)
			if err == nil {
				mutex.Lock()
				defer mutex.Unlock()
				itemsByCoin[coinID] = items
			}
			return err
		})
	}
	_ = lookups.Wait() // the missing entries report the failures
	return itemsByCoin
}
