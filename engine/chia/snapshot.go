package chia

import "slices"

// Watch says which coins a Snapshot should hold.
type Watch struct {
	Coins        []Hash // just these records
	PuzzleHashes []Hash // every coin at these, spent or not, and their children
	Families     []Hash // these coins and all their descendants, with the solution of each spent one
	Payouts      []Hash // puzzle hashes whose coins are recorded but never followed
	Spends       []Hash // these coins, with the solution of each spent one, but not their children
	Mempool      []Hash // coins whose mempool items are read at each new peak or watch
}

// Equal reports whether two watches ask for the same coins, in the same order.
func (w Watch) Equal(other Watch) bool {
	return slices.Equal(w.Coins, other.Coins) && slices.Equal(w.PuzzleHashes, other.PuzzleHashes) &&
		slices.Equal(w.Families, other.Families) && slices.Equal(w.Payouts, other.Payouts) &&
		slices.Equal(w.Spends, other.Spends) && slices.Equal(w.Mempool, other.Mempool)
}

// Snapshot is the watched part of the chain at one peak.
type Snapshot struct {
	Watch     Watch   // what was asked for: of any other coin, absence means nothing
	Height    uint32  // the peak
	TxHeight  uint32  // the latest transaction block, with which locks compare
	FeeRate   float64 // mojos per cost to get in soon: the larger of the node's estimate and a full pool's floor
	Coins     map[Hash]CoinRecord
	Solutions map[Hash]Program
	// Mempool holds the items that spend each coin of Watch.Mempool. A failed lookup leaves no entry.
	Mempool map[Hash][]MempoolItem
}

// MempoolItem is a bundle in a node's mempool. The node reports Fee and Cost, and nothing verifies them.
type MempoolItem struct {
	Bundle SpendBundle
	Fee    Mojos
	Cost   uint64
}
