package sim

import (
	"context"
	"fmt"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

var _ interface {
	chain.Source
	chain.BlockNotifier
} = (*Chain)(nil)

// Network implements [chain.Source].
func (c *Chain) Network(context.Context) (chia.Network, error) { return c.network, nil }

// Peak implements [chain.Source].
func (c *Chain) Peak(context.Context) (chain.Peak, error) { return c.Tip(), nil }

// Tip is the chain's peak.
func (c *Chain) Tip() chain.Peak {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.ledger
	return chain.Peak{Hash: l.hash(l.height), Height: l.height, TxHeight: l.txHeight(l.height), Synced: true, BlockTime: c.blockTime}
}

// BlockHash implements [chain.Source].
func (c *Chain) BlockHash(_ context.Context, height uint32) (chia.Hash, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if height > c.ledger.height {
		return chia.Hash{}, fmt.Errorf("there is no block at height %d", height)
	}
	return c.ledger.hash(height), nil
}

// AwaitBlock implements [chain.BlockNotifier].
func (c *Chain) AwaitBlock(ctx context.Context, last chia.Hash) error {
	for {
		c.mu.Lock()
		peak, newPeak := c.ledger.hash(c.ledger.height), c.newPeak
		c.mu.Unlock()
		if peak != last {
			return nil
		}
		select {
		case <-newPeak:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// CoinsByID implements [chain.Source].
func (c *Chain) CoinsByID(_ context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ledger.coinsByID(ids), nil
}

// CoinsByParent implements [chain.Source].
func (c *Chain) CoinsByParent(_ context.Context, parents []chia.Hash) ([]chia.CoinRecord, error) {
	return c.findCoins(c.ledger.byParent, parents), nil
}

// CoinsByPuzzleHash implements [chain.Source].
func (c *Chain) CoinsByPuzzleHash(_ context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	return c.findCoins(c.ledger.byPuzzle, hashes), nil
}

func (c *Chain) findCoins(x coinIndex, keys []chia.Hash) []chia.CoinRecord {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ledger.findCoins(x, keys)
}

// Balance is the sum of the unspent coins at a puzzle hash.
func (c *Chain) Balance(puzzleHash chia.Hash) chia.Mojos {
	return chain.SumUnspent(c.findCoins(c.ledger.byPuzzle, []chia.Hash{puzzleHash}))
}

// Spend implements [chain.Source].
func (c *Chain) Spend(_ context.Context, id chia.Hash, height uint32) (chia.CoinSpend, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	spend, ok := c.ledger.spends[id]
	if !ok || c.ledger.coins[id].Spent != height {
		return chia.CoinSpend{}, fmt.Errorf("coin %s was not spent at height %d", id, height)
	}
	return spend, nil
}

// MempoolItems implements [chain.Source].
func (c *Chain) MempoolItems(_ context.Context, coinID chia.Hash) ([]chia.MempoolItem, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var items []chia.MempoolItem
	for _, it := range c.pool.byCoin[coinID] {
		items = append(items, chia.MempoolItem{Bundle: it.bundle, Fee: it.Fee, Cost: it.Cost})
	}
	return items, nil
}

// Push implements [chain.Source].
func (c *Chain) Push(_ context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	return c.Submit(bundle), nil
}

// FeeRate implements [chain.Source].
func (c *Chain) FeeRate(context.Context) (float64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pool.estimateFeeRate(), nil
}
