package monitor

import (
	"context"
	"errors"
	"sync"
	"time"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

const (
	// maxUnbatchedLookups bounds the concurrent lookups on one source that serve a single subscription.
	// One that outlasts lookupSlotLease stops counting, so that hung lookups cannot block the others.
	maxUnbatchedLookups = 64
	lookupSlotLease     = time.Second
	// isolationPeriod is how long a subscription's coin lookups stay out of batches after a disruptive one.
	isolationPeriod = 5 * time.Minute
)

// errMemberSwitched rejects a lookup that may have been served by a member of a failover source that
// is behind the peak being read. Any subscription's call of Peak can cause such a switch.
var errMemberSwitched = errors.New("the chain source switched to another node during a read")

// batchedSource is one subscription's view of its feed's source. Only Spend, MempoolItems and Push
// are safe for concurrent use.
type batchedSource struct {
	feed          *feed
	caller        *caller
	switchCount   uint64 // feed.switchCount when the current read began
	isolatedUntil time.Time
}

var _ chain.Source = (*batchedSource)(nil)

func (s *batchedSource) Network(ctx context.Context) (chia.Network, error) {
	return callBatched(ctx, s.caller, batchKey{method: "Network"}, s.feed.source.Network)
}

func (s *batchedSource) Peak(ctx context.Context) (chain.Peak, error) {
	return callBatched(ctx, s.caller, batchKey{method: "Peak"}, s.feed.source.Peak)
}

func (s *batchedSource) FeeRate(ctx context.Context) (float64, error) {
	return callBatched(ctx, s.caller, batchKey{method: "FeeRate"}, s.feed.source.FeeRate)
}

func (s *batchedSource) BlockHash(ctx context.Context, height uint32) (chia.Hash, error) {
	return callBatched(ctx, s.caller, batchKey{method: "BlockHash", height: height}, func(ctx context.Context) (chia.Hash, error) {
		return s.feed.source.BlockHash(ctx, height)
	})
}

func (s *batchedSource) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return s.findCoins(ctx, ids, coinLookup{
		method: "CoinsByID",
		find:   s.feed.source.CoinsByID,
		keyOf:  func(record chia.CoinRecord) chia.Hash { return record.ID() },
	})
}

func (s *batchedSource) CoinsByParent(ctx context.Context, parents []chia.Hash) ([]chia.CoinRecord, error) {
	return s.findCoins(ctx, parents, coinLookup{
		method: "CoinsByParent",
		find:   s.feed.source.CoinsByParent,
		keyOf:  func(record chia.CoinRecord) chia.Hash { return record.Parent },
	})
}

func (s *batchedSource) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	return s.findCoins(ctx, hashes, coinLookup{
		method:      "CoinsByPuzzleHash",
		find:        s.feed.source.CoinsByPuzzleHash,
		keyOf:       func(record chia.CoinRecord) chia.Hash { return record.PuzzleHash },
		canTruncate: true,
	})
}

func (s *batchedSource) Spend(ctx context.Context, id chia.Hash, height uint32) (chia.CoinSpend, error) {
	return callUnbatched(ctx, s.feed.lookupSlots, func() (chia.CoinSpend, error) { return s.feed.source.Spend(ctx, id, height) })
}

func (s *batchedSource) MempoolItems(ctx context.Context, coinID chia.Hash) ([]chia.MempoolItem, error) {
	return callUnbatched(ctx, s.feed.lookupSlots, func() ([]chia.MempoolItem, error) { return s.feed.source.MempoolItems(ctx, coinID) })
}

func (s *batchedSource) Push(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	return s.feed.source.Push(ctx, bundle)
}

func (s *batchedSource) findCoins(ctx context.Context, keys []chia.Hash, lookup coinLookup) ([]chia.CoinRecord, error) {
	var result reply
	if time.Now().Before(s.isolatedUntil) {
		s.caller.leave()
		result = lookup.findAlone(ctx, keys)
	} else {
		result = s.caller.submit(&request{ctx: ctx, key: batchKey{method: lookup.method}, hashes: keys, execute: lookup.executeBatch})
	}
	if result.isDisruptive {
		s.isolatedUntil = time.Now().Add(isolationPeriod)
	}
	if result.err == nil && s.feed.switchCount.Load() != s.switchCount {
		return nil, errMemberSwitched
	}
	records, _ := result.value.([]chia.CoinRecord)
	return records, result.err
}

// callBatched makes one call for all the concurrent requests with the same key.
func callBatched[T any](ctx context.Context, c *caller, key batchKey, call func(context.Context) (T, error)) (T, error) {
	result := c.submit(&request{ctx: ctx, key: key, execute: func(batch []*request) {
		ctx, cancel := newBatchContext(batch)
		defer cancel()
		value, err := call(ctx)
		replyToAll(batch, reply{value: value, err: err})
	}})
	value, _ := result.value.(T)
	return value, result.err
}

// callUnbatched holds one of slots until call returns, or for lookupSlotLease at most.
func callUnbatched[T any](ctx context.Context, slots semaphore, call func() (T, error)) (T, error) {
	if err := slots.acquire(ctx); err != nil {
		var zero T
		return zero, err
	}
	release := sync.OnceFunc(slots.release)
	defer release()
	defer time.AfterFunc(lookupSlotLease, release).Stop()
	return call()
}
