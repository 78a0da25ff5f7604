package enginetest

import (
	"context"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

// A FaultySource passes calls to an honest source, and falsifies the answers as its fields say.
type FaultySource struct {
	chain.Source
	// Hide, if set, selects the coins that lookups omit.
	Hide func(chia.CoinRecord) bool
	// Estimate, if set, replaces the fee estimate.
	Estimate *float64
	// HidesMempool makes the mempool seem empty.
	HidesMempool bool
}

// CoinsByID implements [chain.Source].
func (s *FaultySource) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return s.filter(s.Source.CoinsByID(ctx, ids))
}

// CoinsByParent implements [chain.Source].
func (s *FaultySource) CoinsByParent(ctx context.Context, parents []chia.Hash) ([]chia.CoinRecord, error) {
	return s.filter(s.Source.CoinsByParent(ctx, parents))
}

// CoinsByPuzzleHash implements [chain.Source].
func (s *FaultySource) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	return s.filter(s.Source.CoinsByPuzzleHash(ctx, hashes))
}

func (s *FaultySource) filter(records []chia.CoinRecord, err error) ([]chia.CoinRecord, error) {
	if s.Hide != nil {
		records = slices.DeleteFunc(records, s.Hide)
	}
	return records, err
}

// FeeRate implements [chain.Source].
func (s *FaultySource) FeeRate(ctx context.Context) (float64, error) {
	if s.Estimate != nil {
		return *s.Estimate, nil
	}
	return s.Source.FeeRate(ctx)
}

// MempoolItems implements [chain.Source].
func (s *FaultySource) MempoolItems(ctx context.Context, coinID chia.Hash) ([]chia.MempoolItem, error) {
	if s.HidesMempool {
		return nil, nil
	}
	return s.Source.MempoolItems(ctx, coinID)
}
