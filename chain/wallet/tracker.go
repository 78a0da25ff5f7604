package wallet

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
)

const (
	// maxRescannedCoins is the coin count, dust included, up to which one full lookup is cheaper than
	// the several calls of an incremental update.
	maxRescannedCoins = 16
	// maxCheckpoints is the number of earlier peaks from which an update can continue after a reorg.
	maxCheckpoints = 64
)

var errHistoryOmitted = errors.New("the chain source shows none of the wallet's coins, although some are final")

// A coinTracker follows the coins of one puzzle hash, so that the work for a block does not grow with
// the coins that the wallet has had, or with dust. It is safe for concurrent use.
//
// No lookup lists the coins spent since a height. An update therefore checks the inputs that were
// signed here, and checks every coin at any sign of another signer.
type coinTracker struct {
	source chain.Source

	mutex  sync.Mutex
	filter chain.CoinFilter // of a full scan
	coins  *Coins
	// checkpoints are the peaks before the latest reads, oldest first. With none, the next read is a full scan.
	checkpoints []chain.Peak
	// scannedHeight is the height up to which every created coin has been seen. Only a coin record
	// advances it, since a lookup may trail the peak that the same source reports, as behind a load balancer.
	scannedHeight    uint32
	expiryBySignedID map[chia.Hash]uint32
}

func newCoinTracker(source chain.Source) *coinTracker {
	return &coinTracker{source: source, coins: &Coins{}, expiryBySignedID: map[chia.Hash]uint32{}}
}

// reset makes the next read a full scan with filter.
func (t *coinTracker) reset(filter chain.CoinFilter) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.filter, t.coins, t.checkpoints = filter, &Coins{}, nil
}

// read returns the coins as of peak or later. While they do not change, neither does the pointer.
func (t *coinTracker) read(ctx context.Context) (_ *Coins, peak chain.Peak, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if peak, err = t.source.Peak(ctx); err != nil {
		return nil, peak, err
	}
	if count := len(t.checkpoints); count > 0 && t.checkpoints[count-1] == peak && t.coins.lastHeight <= peak.Height {
		return t.coins, peak, nil
	}
	if err = t.dropOrphanedCheckpoints(ctx, peak); err != nil {
		return nil, peak, err
	}
	if len(t.checkpoints) == 0 {
		err = t.scanAll(ctx, peak)
	} else {
		err = t.scanChanges(ctx, peak)
	}
	if err != nil {
		return nil, peak, err
	}
	maps.DeleteFunc(t.expiryBySignedID, func(_ chia.Hash, expiry uint32) bool { return expiry <= peak.TxHeight })
	return t.coins, peak, nil
}

// dropOrphanedCheckpoints leaves as the last checkpoint one that is on the chain of peak.
func (t *coinTracker) dropOrphanedCheckpoints(ctx context.Context, peak chain.Peak) error {
	for index, checkpoint := range slices.Backward(t.checkpoints) {
		if checkpoint.Height <= peak.Height && checkpoint.Height >= t.coins.prunedHeight {
			if hash, err := t.source.BlockHash(ctx, checkpoint.Height); err != nil || hash == checkpoint.Hash {
				return err
			}
		}
		t.checkpoints = t.checkpoints[:index]
	}
	return nil
}

func (t *coinTracker) scanAll(ctx context.Context, peak chain.Peak) error {
	found, err := chain.FindCoins(ctx, t.source, t.filter)
	if err != nil {
		return err
	}
	if t.filter.IncludeSpent && found.ScannedCount == 0 && t.hasFinalCoin(peak) {
		if distruster, ok := t.source.(chain.Distruster); ok {
			distruster.Distrust(errHistoryOmitted)
		}
		return errHistoryOmitted
	}
	if records := indexRecords(found.Records); t.coins.records == nil || !maps.Equal(records, t.coins.records) {
		t.coins = newCoins(records, 0)
	}
	if found.ScannedCount > maxRescannedCoins {
		t.addCheckpoint(peak, found.LastHeight)
	}
	return nil
}

// hasFinalCoin reports whether the creation of a known coin is too deep for a reorg at peak.
func (t *coinTracker) hasFinalCoin(peak chain.Peak) bool {
	for _, record := range t.coins.records {
		if record.Confirmed+engine.FinalityDepth <= peak.Height {
			return true
		}
	}
	return false
}

// scanChanges applies the blocks since the last checkpoint, and undoes those that a reorg has replaced.
func (t *coinTracker) scanChanges(ctx context.Context, peak chain.Peak) error {
	baseHeight := t.checkpoints[len(t.checkpoints)-1].Height
	filter := t.filter
	filter.StartHeight, filter.IncludeSpent = min(t.scannedHeight, baseHeight)+1, true
	found, err := chain.FindCoins(ctx, t.source, filter)
	if err != nil {
		return err
	}
	updated, unsettledIDs := indexRecords(found.Records), t.coins.listIDsAbove(baseHeight)
	if err := t.fetchRecords(ctx, updated, slices.Concat(unsettledIDs, t.listWatchedIDs(found.Records))); err != nil {
		return err
	}
	if t.hasUnsignedSpend(updated) {
		ids := make([]chia.Hash, len(t.coins.unspent))
		for index, coin := range t.coins.unspent {
			ids[index] = coin.id
		}
		if err := t.fetchRecords(ctx, updated, ids); err != nil {
			return err
		}
	}
	// A coin that the source omits is forgotten only if a reorg can explain that.
	removedIDs := slices.DeleteFunc(unsettledIDs, func(id chia.Hash) bool {
		_, exists := updated[id]
		return exists || t.coins.records[id].Confirmed <= baseHeight
	})
	t.coins = t.coins.applyChanges(updated, removedIDs)
	t.addCheckpoint(peak, max(filter.StartHeight-1, found.LastHeight))
	return nil
}

func (t *coinTracker) addCheckpoint(peak chain.Peak, provenHeight uint32) {
	t.scannedHeight = provenHeight
	t.checkpoints = append(t.checkpoints[max(0, len(t.checkpoints)+1-maxCheckpoints):], peak)
}

// listWatchedIDs returns the unspent coins that are likely to have been spent, given the created ones.
func (t *coinTracker) listWatchedIDs(created []chia.CoinRecord) []chia.Hash {
	ids := slices.Collect(maps.Keys(t.expiryBySignedID))
	for _, record := range created {
		ids = append(ids, record.Parent)
	}
	if len(t.coins.unspent) > 0 {
		ids = append(ids, t.coins.unspent[0].id) // the first input of any payment that has no exclusions
	}
	return slices.DeleteFunc(ids, func(id chia.Hash) bool { return !t.coins.IsUnspent(id) })
}

// fetchRecords adds to records those of ids that it lacks.
func (t *coinTracker) fetchRecords(ctx context.Context, records map[chia.Hash]chia.CoinRecord, ids []chia.Hash) error {
	missing := map[chia.Hash]bool{}
	for _, id := range ids {
		if _, ok := records[id]; !ok {
			missing[id] = true
		}
	}
	if len(missing) == 0 {
		return nil
	}
	fetched, err := t.source.CoinsByID(ctx, slices.Collect(maps.Keys(missing)))
	for id, record := range indexRecords(fetched) {
		if missing[id] {
			records[id] = record
		}
	}
	return err
}

// hasUnsignedSpend reports whether updated shows the spend of a coin that was not signed for here.
func (t *coinTracker) hasUnsignedSpend(updated map[chia.Hash]chia.CoinRecord) bool {
	for id, record := range updated {
		if _, isSigned := t.expiryBySignedID[id]; record.Spent != 0 && !isSigned && t.coins.IsUnspent(id) {
			return true
		}
	}
	return false
}

// watchInputs has each update check inputs, which can be spent until the height expiry.
func (t *coinTracker) watchInputs(inputs []chia.Coin, expiry uint32) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, id := range listCoinIDs(inputs) {
		t.expiryBySignedID[id] = max(t.expiryBySignedID[id], expiry)
	}
}

// verifyUnspent reports false, and has the next read start afresh, if the updates have missed the
// spend of one of inputs. Call it after read.
func (t *coinTracker) verifyUnspent(ctx context.Context, inputs []chia.Coin) (bool, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	ids, coins := listCoinIDs(inputs), t.coins
	if len(t.checkpoints) > 0 {
		records, err := t.source.CoinsByID(ctx, ids)
		if err != nil {
			return false, err
		}
		coins = &Coins{records: indexRecords(records)}
	}
	if slices.ContainsFunc(ids, func(id chia.Hash) bool { return !coins.IsUnspent(id) }) {
		t.checkpoints = nil
		return false, nil
	}
	return true, nil
}
