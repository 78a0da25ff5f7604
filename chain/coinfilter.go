package chain

import (
	"context"

	"hotpotato/engine/chia"
)

// A CoinFilter selects coins of one puzzle hash.
type CoinFilter struct {
	PuzzleHash chia.Hash
	// StartHeight is the lowest height at which a coin was created.
	StartHeight  uint32
	IncludeSpent bool
	// MinAmount is applied by the client, since nodes have no such parameter.
	MinAmount chia.Mojos
}

// FoundCoins is the answer to a [CoinFilter].
type FoundCoins struct {
	// Records are in no particular order. If a coin is repeated, its later record is the newer.
	Records []chia.CoinRecord
	// ScannedCount and LastHeight also cover the coins below MinAmount. LastHeight is the greatest
	// height at which one was created, which the source has therefore reached.
	ScannedCount int
	LastHeight   uint32
}

// Add keeps record if it matches filter.
func (f *FoundCoins) Add(filter CoinFilter, record chia.CoinRecord) {
	if record.PuzzleHash != filter.PuzzleHash || record.Confirmed < filter.StartHeight || record.Spent != 0 && !filter.IncludeSpent {
		return
	}
	f.ScannedCount++
	f.LastHeight = max(f.LastHeight, record.Confirmed)
	if record.Amount >= filter.MinAmount {
		f.Records = append(f.Records, record)
	}
}

// A CoinFinder is a Source that can read part of a puzzle hash's coins. It returns every match,
// however many other coins there are: [MaxCoinsPerPuzzleHash] does not apply.
type CoinFinder interface {
	FindCoins(ctx context.Context, filter CoinFilter) (FoundCoins, error)
}

// FindCoins uses source as a [CoinFinder] if it is one, and otherwise filters a full lookup.
func FindCoins(ctx context.Context, source Source, filter CoinFilter) (found FoundCoins, err error) {
	if finder, ok := source.(CoinFinder); ok {
		return finder.FindCoins(ctx, filter)
	}
	records, err := source.CoinsByPuzzleHash(ctx, []chia.Hash{filter.PuzzleHash})
	for _, record := range records {
		found.Add(filter, record)
	}
	return found, err
}
