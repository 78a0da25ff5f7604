package tower

import (
	"maps"
	"slices"
	"sync"

	"hotpotato/engine/chia"
)

// An index is the part of the records that is kept in memory: enough to refuse a forged request and to
// check a block without reading the disk. It is safe for concurrent use.
type index struct {
	mutex   sync.Mutex
	entries map[recordID]indexEntry
	// recordCounts is 2 for a coin whose players have both registered.
	recordCounts map[chia.Hash]uint8
	// tracked has the coins that are looked up at each block: those that are new, spent or missing.
	tracked map[chia.Hash]trackedCoin
}

type indexEntry struct {
	auth  authenticator
	nonce nonce
}

type trackedCoin struct {
	// startHeight is the peak at which the coin was first tracked, or last seen spent.
	startHeight uint32
	isMissing   bool
}

func newIndex() *index {
	return &index{entries: map[recordID]indexEntry{}, recordCounts: map[chia.Hash]uint8{}, tracked: map[chia.Hash]trackedCoin{}}
}

// add returns the record's first nonce. checkCapacity is given the record count with the new one, and
// may refuse it.
func (x *index) add(record storedRecord, checkCapacity func(recordCount int) error) (nonce, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if _, exists := x.entries[record.id]; exists {
		return nonce{}, ErrRegistered
	}
	if err := checkCapacity(len(x.entries) + 1); err != nil {
		return nonce{}, err
	}
	entry := indexEntry{auth: record.parameters.TowerSecret, nonce: newNonce()}
	x.entries[record.id] = entry
	x.recordCounts[record.coinID]++
	return entry.nonce, nil
}

// removeRecord undoes add.
func (x *index) removeRecord(record storedRecord) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	delete(x.entries, record.id)
	if x.recordCounts[record.coinID]--; x.recordCounts[record.coinID] == 0 {
		delete(x.recordCounts, record.coinID)
		delete(x.tracked, record.coinID)
	}
}

func (x *index) hasRecord(id recordID) bool {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	_, exists := x.entries[id]
	return exists
}

func (x *index) countRecords() int {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	return len(x.entries)
}

// authenticate uses up r's nonce, and returns the entry with the next one. It also returns the entry
// with errStaleNonce.
func (x *index) authenticate(op operation, r request) (indexEntry, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	entry, exists := x.entries[r.id]
	if !exists || !entry.auth.verifyRequest(op, r) {
		return indexEntry{}, ErrUnknownChannel
	}
	if r.nonce != entry.nonce {
		return entry, errStaleNonce
	}
	entry.nonce = newNonce()
	x.entries[r.id] = entry
	return entry, nil
}

func (x *index) listCoinIDs() []chia.Hash {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	return slices.Collect(maps.Keys(x.recordCounts))
}

// track marks those of coinIDs that are channels.
func (x *index) track(mark trackedCoin, coinIDs ...chia.Hash) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for _, coinID := range coinIDs {
		if x.recordCounts[coinID] > 0 {
			x.tracked[coinID] = mark
		}
	}
}

// markUnspent stops tracking a coin that has been tracked since before maxStartHeight.
func (x *index) markUnspent(coinID chia.Hash, maxStartHeight uint32) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if mark, isTracked := x.tracked[coinID]; isTracked && mark.startHeight >= maxStartHeight {
		x.tracked[coinID] = trackedCoin{startHeight: mark.startHeight}
	} else {
		delete(x.tracked, coinID)
	}
}

func (x *index) listTrackedIDs() []chia.Hash {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	return slices.Collect(maps.Keys(x.tracked))
}

func (x *index) isMissing(coinID chia.Hash) bool {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	return x.tracked[coinID].isMissing
}
