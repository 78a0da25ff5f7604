package wallet

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"hotpotato/engine/chia"
)

// maxSpentRecords is the number of spent coins that are remembered, for reorgs and for the list of transfers.
const maxSpentRecords = 2000

// Coins is a keyed wallet's coins at one time, without dust. It is immutable.
type Coins struct {
	// records has every unspent coin and the latest spent ones, by ID.
	records map[chia.Hash]chia.CoinRecord
	unspent []unspentCoin // in the order of compareCoins
	balance chia.Mojos
	// lastHeight is the greatest height at which one of records was created or spent. Spends at or
	// below prunedHeight may be missing from records.
	lastHeight, prunedHeight uint32
}

// An unspentCoin is a coin with its ID, which is computed once.
type unspentCoin struct {
	chia.Coin
	id chia.Hash
}

// compareCoins is a total order on the coins of one puzzle hash, largest first.
func compareCoins(a, b unspentCoin) int {
	return cmp.Or(cmp.Compare(b.Amount, a.Amount), slices.Compare(a.Parent[:], b.Parent[:]))
}

// newCoins takes ownership of records.
func newCoins(records map[chia.Hash]chia.CoinRecord, prunedHeight uint32) *Coins {
	c := &Coins{records: records, prunedHeight: prunedHeight}
	var spentIDs []chia.Hash
	for id, record := range records {
		c.lastHeight = max(c.lastHeight, record.Confirmed, record.Spent)
		if record.Spent != 0 {
			spentIDs = append(spentIDs, id)
			continue
		}
		c.unspent = append(c.unspent, unspentCoin{Coin: record.Coin, id: id})
		c.balance += min(record.Amount, math.MaxUint64-c.balance)
	}
	slices.SortFunc(c.unspent, compareCoins)
	if excessCount := len(spentIDs) - maxSpentRecords; excessCount > 0 {
		slices.SortFunc(spentIDs, func(a, b chia.Hash) int { return cmp.Compare(records[a].Spent, records[b].Spent) })
		c.prunedHeight = max(prunedHeight, records[spentIDs[excessCount-1]].Spent)
		for _, id := range spentIDs[:excessCount] {
			delete(records, id)
		}
	}
	return c
}

// Balance is the sum of the unspent coins, saturating at the maximum amount.
func (c *Coins) Balance() chia.Mojos { return c.balance }

// IsUnspent reports whether the wallet has an unspent coin with this ID.
func (c *Coins) IsUnspent(id chia.Hash) bool {
	record, ok := c.records[id]
	return ok && record.Spent == 0
}

// applyChanges returns c with updated records put in and removedIDs taken out. If that changes nothing
// it returns c itself, in a time that does not depend on the size of c.
func (c *Coins) applyChanges(updated map[chia.Hash]chia.CoinRecord, removedIDs []chia.Hash) *Coins {
	isChanged := len(removedIDs) > 0
	for id, record := range updated {
		isChanged = isChanged || c.records[id] != record
	}
	if !isChanged {
		return c
	}
	records := maps.Clone(c.records)
	maps.Copy(records, updated)
	for _, id := range removedIDs {
		delete(records, id)
	}
	return newCoins(records, c.prunedHeight)
}

// listIDsAbove returns the coins that were created or spent above height.
func (c *Coins) listIDsAbove(height uint32) (ids []chia.Hash) {
	if c.lastHeight <= height {
		return nil
	}
	for id, record := range c.records {
		if max(record.Confirmed, record.Spent) > height {
			ids = append(ids, id)
		}
	}
	return ids
}

// indexRecords returns records by coin ID. Of two for one coin, it keeps the later.
func indexRecords(records []chia.CoinRecord) map[chia.Hash]chia.CoinRecord {
	byID := make(map[chia.Hash]chia.CoinRecord, len(records))
	for _, record := range records {
		byID[record.ID()] = record
	}
	return byID
}

func listCoinIDs(coins []chia.Coin) []chia.Hash {
	ids := make([]chia.Hash, len(coins))
	for index, coin := range coins {
		ids[index] = coin.ID()
	}
	return ids
}
