package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sort"

	"hotpotato/engine/chia"
)

// block is a stored block. A default block is empty, is on its parent's branch,
// and is a transaction block if the rules allow. Default blocks are implied by
// the height, and are not stored.
type block struct {
	Height  uint32           `json:"height"`
	Branch  uint32           `json:"branch,omitzero"`
	NoTx    bool             `json:"no_tx,omitzero"`
	Created []output         `json:"created,omitempty"`
	Spends  []chia.CoinSpend `json:"spends,omitempty"`
}

// The worst-case memory that a ledger's maps use for each coin and each spend.
const (
	bytesPerCoin  = 1100
	bytesPerSpend = 600
)

// estimateBytes returns the approximate memory that a ledger needs for b.
func (b *block) estimateBytes() uint64 {
	size := len(b.Created) * bytesPerCoin
	for _, spend := range b.Spends {
		size += bytesPerSpend + len(spend.Puzzle) + len(spend.Solution)
	}
	return uint64(size)
}

// output is a new coin and the hint, if any, that its parent gave.
type output struct {
	Coin chia.Coin  `json:"coin"`
	Hint *chia.Hash `json:"hint,omitzero"`
}

// ledgerUpdate is any change to the chain: drop the blocks above keepHeight,
// add block if it is not nil, and extend to height with default blocks.
type ledgerUpdate struct {
	keepHeight uint32
	block      *block
	height     uint32
	branch     uint32
}

// ledger is the confirmed chain. Height 0 is an empty transaction block.
type ledger struct {
	genesis     chia.Hash
	rules       Rules
	genesisTime uint64 // the timestamp of height 0
	height      uint32
	branch      uint32 // counts reorgs, so that no block hash is ever used twice
	blocks      []*block
	bytes       uint64 // the sum of the blocks' estimateBytes

	coins    map[chia.Hash]chia.CoinRecord
	spends   map[chia.Hash]chia.CoinSpend
	byParent coinIndex
	byPuzzle coinIndex
	byHint   coinIndex
}

// coinIndex lists coin IDs by key, oldest first.
type coinIndex map[chia.Hash][]chia.Hash

func (x coinIndex) add(key, id chia.Hash) { x[key] = append(x[key], id) }

func (x coinIndex) dropNewest(key chia.Hash) {
	if x[key] = x[key][:len(x[key])-1]; len(x[key]) == 0 {
		delete(x, key)
	}
}

func newLedger(genesis chia.Hash, genesisTime uint64, rules Rules) *ledger {
	return &ledger{
		genesis: genesis, genesisTime: genesisTime, rules: rules,
		coins: map[chia.Hash]chia.CoinRecord{}, spends: map[chia.Hash]chia.CoinSpend{},
		byParent: coinIndex{}, byPuzzle: coinIndex{}, byHint: coinIndex{},
	}
}

func (l *ledger) apply(update ledgerUpdate) {
	for len(l.blocks) > 0 && l.blocks[len(l.blocks)-1].Height > update.keepHeight {
		l.undoNewest()
	}
	if update.block != nil {
		l.add(update.block)
	}
	l.height, l.branch = update.height, update.branch
}

func (l *ledger) add(b *block) {
	l.blocks = append(l.blocks, b)
	l.bytes += b.estimateBytes()
	for _, out := range b.Created {
		id := out.Coin.ID()
		l.coins[id] = chia.CoinRecord{Coin: out.Coin, Confirmed: b.Height, Timestamp: l.timestamp(b.Height)}
		l.byParent.add(out.Coin.Parent, id)
		l.byPuzzle.add(out.Coin.PuzzleHash, id)
		if out.Hint != nil {
			l.byHint.add(*out.Hint, id)
		}
	}
	for _, spend := range b.Spends {
		id := spend.Coin.ID()
		l.setSpent(id, b.Height)
		l.spends[id] = spend
	}
}

func (l *ledger) undoNewest() {
	b := l.blocks[len(l.blocks)-1]
	l.blocks = l.blocks[:len(l.blocks)-1]
	l.bytes -= b.estimateBytes()
	for _, spend := range b.Spends {
		id := spend.Coin.ID()
		l.setSpent(id, 0)
		delete(l.spends, id)
	}
	for _, out := range b.Created {
		delete(l.coins, out.Coin.ID())
		l.byParent.dropNewest(out.Coin.Parent)
		l.byPuzzle.dropNewest(out.Coin.PuzzleHash)
		if out.Hint != nil {
			l.byHint.dropNewest(*out.Hint)
		}
	}
}

func (l *ledger) setSpent(id chia.Hash, height uint32) {
	record := l.coins[id]
	record.Spent = height
	l.coins[id] = record
}

// blocksUpTo returns the stored blocks at or below height.
func (l *ledger) blocksUpTo(height uint32) []*block {
	return l.blocks[:sort.Search(len(l.blocks), func(i int) bool { return l.blocks[i].Height > height })]
}

func (l *ledger) branchAt(height uint32) uint32 {
	if blocks := l.blocksUpTo(height); len(blocks) > 0 {
		return blocks[len(blocks)-1].Branch
	}
	return 0
}

// txHeight is the newest transaction block at or below a height.
func (l *ledger) txHeight(height uint32) uint32 {
	height = l.rules.floorTxHeight(height)
	for _, b := range slices.Backward(l.blocksUpTo(height)) {
		if b.Height > height {
			continue
		}
		if b.Height < height || !b.NoTx {
			break
		}
		height = l.rules.floorTxHeight(height - 1)
	}
	return height
}

// hasShallowSpend reports whether some spend has fewer blocks above it than clients await.
func (l *ledger) hasShallowSpend() bool {
	for _, b := range slices.Backward(l.blocks) {
		if l.height-b.Height >= l.rules.confirmationDepth() {
			break
		}
		if len(b.Spends) > 0 {
			return true
		}
	}
	return false
}

func (l *ledger) hash(height uint32) chia.Hash {
	return deriveHash(l.genesis, uint64(l.branchAt(height))<<32|uint64(height))
}

// timestamp is chain time, which runs at Chia's 18.75 s a block whatever the wall clock does.
func (l *ledger) timestamp(height uint32) uint64 { return l.genesisTime + uint64(height)*75/4 }

// coinsByID returns the coins that exist among ids.
func (l *ledger) coinsByID(ids []chia.Hash) []chia.CoinRecord {
	var records []chia.CoinRecord
	for _, id := range distinct(ids) {
		if record, ok := l.coins[id]; ok {
			records = append(records, record)
		}
	}
	return records
}

// findCoins returns the coins that x lists under any of keys.
func (l *ledger) findCoins(x coinIndex, keys []chia.Hash) []chia.CoinRecord {
	var records []chia.CoinRecord
	for _, key := range distinct(keys) {
		for _, id := range x[key] {
			records = append(records, l.coins[id])
		}
	}
	return records
}

// countConfirmedBelow returns how many of ids, which are oldest first, were
// confirmed below height.
func (l *ledger) countConfirmedBelow(ids []chia.Hash, height uint32) int {
	return sort.Search(len(ids), func(i int) bool { return l.coins[ids[i]].Confirmed >= height })
}

func distinct(hashes []chia.Hash) []chia.Hash {
	sorted := slices.Clone(hashes)
	slices.SortFunc(sorted, func(a, b chia.Hash) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(sorted)
}

// deriveHash returns a hash that is unique to base and n.
func deriveHash(base chia.Hash, n uint64) chia.Hash {
	return sha256.Sum256(binary.BigEndian.AppendUint64(base[:], n))
}
