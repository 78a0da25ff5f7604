package monitor

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/internal/crash"
)

const (
	// slowLookupThreshold is how long a merged lookup may take before its keys are suspected.
	slowLookupThreshold = 2 * time.Second
	// splitFactor is the number of parts of a split batch. Three splits isolate one request of 512.
	splitFactor = 8
)

// A coinLookup is one of the three methods of [chain.Source] that find coins by a list of keys.
//
// One request's keys can make a merged call fail, take minutes or be truncated: anyone can flood a
// puzzle hash with dust. Such a batch is split until that request is alone.
type coinLookup struct {
	method      string
	find        func(context.Context, []chia.Hash) ([]chia.CoinRecord, error)
	keyOf       func(chia.CoinRecord) chia.Hash
	canTruncate bool // find may return only the chain.MaxCoinsPerPuzzleHash of all its keys together
}

// executeBatch replies to every request in batch.
func (l coinLookup) executeBatch(batch []*request) {
	if len(batch) > 1 {
		l.executeMerged(batch)
		return
	}
	records, err := l.find(batch[0].ctx, batch[0].hashes)
	batch[0].replies <- reply{value: records, err: err}
}

func (l coinLookup) executeMerged(batch []*request) {
	records, shouldSplit, err := l.findMerged(batch)
	switch {
	case shouldSplit:
		l.executeSplit(batch)
	case err != nil:
		replyToAll(batch, reply{err: err})
	default:
		l.distributeRecords(batch, records)
	}
}

func (l coinLookup) executeSplit(batch []*request) {
	var parts crash.Group
	defer parts.Wait()
	for part := range slices.Chunk(batch, (len(batch)+splitFactor-1)/splitFactor) {
		parts.Go(func() {
			if len(part) > 1 {
				l.executeMerged(part)
			} else {
				part[0].replies <- l.findAlone(part[0].ctx, part[0].hashes)
			}
		})
	}
}

// findAlone looks up one request's keys, and reports whether they would disrupt a batch.
func (l coinLookup) findAlone(ctx context.Context, keys []chia.Hash) reply {
	start := time.Now()
	records, err := l.find(ctx, keys)
	hasFailed := err != nil && ctx.Err() == nil
	return reply{value: records, err: err, isDisruptive: hasFailed || l.isTruncated(records) || time.Since(start) >= slowLookupThreshold}
}

// findMerged looks up the keys of all requests in one call. If that call fails or is slow, a probe
// tells whether the keys or the source are at fault. Splitting would only add load to a faulty source.
func (l coinLookup) findMerged(batch []*request) (records []chia.CoinRecord, shouldSplit bool, err error) {
	var calls crash.Group
	defer calls.Wait()
	ctx, cancel := newBatchContext(batch)
	defer cancel()

	results, probeResults := make(chan reply, 1), make(chan bool, 1)
	calls.Go(func() {
		records, err := l.find(ctx, mergeKeys(batch))
		results <- reply{value: records, err: err}
	})
	slow := time.After(slowLookupThreshold)
	for {
		select {
		case <-slow:
			calls.Go(func() { probeResults <- l.probeSource(ctx) })
		case isHealthy := <-probeResults:
			if isHealthy {
				return nil, true, nil
			}
		case result := <-results:
			if result.err != nil {
				return nil, ctx.Err() == nil && l.probeSource(ctx), result.err
			}
			records, _ = result.value.([]chia.CoinRecord)
			return records, l.isTruncated(records), nil
		}
	}
}

// probeSource reports whether the source answers a lookup of a random key, which matches no coin.
func (l coinLookup) probeSource(ctx context.Context) bool {
	var key chia.Hash
	rand.Read(key[:])
	_, err := l.find(ctx, []chia.Hash{key})
	return err == nil
}

func (l coinLookup) isTruncated(records []chia.CoinRecord) bool {
	return l.canTruncate && len(records) >= chain.MaxCoinsPerPuzzleHash
}

// distributeRecords gives each request the records that match its keys.
func (l coinLookup) distributeRecords(batch []*request, records []chia.CoinRecord) {
	recordsByKey := make(map[chia.Hash][]chia.CoinRecord)
	for _, record := range records {
		key := l.keyOf(record)
		recordsByKey[key] = append(recordsByKey[key], record)
	}
	for _, r := range batch {
		var matches []chia.CoinRecord
		for _, key := range r.hashes {
			matches = append(matches, recordsByKey[key]...)
		}
		r.replies <- reply{value: matches}
	}
}

// mergeKeys returns each key of the requests in batch once.
func mergeKeys(batch []*request) []chia.Hash {
	keys := make(map[chia.Hash]struct{}, len(batch))
	for _, r := range batch {
		for _, key := range r.hashes {
			keys[key] = struct{}{}
		}
	}
	return slices.Collect(maps.Keys(keys))
}
