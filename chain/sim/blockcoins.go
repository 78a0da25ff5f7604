package sim

import (
	"context"
	"fmt"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

// maxBlockSearchDepth bounds the search for a block by hash. Default blocks are not stored, so there
// is no index.
const maxBlockSearchDepth = 1024

var _ = []chain.BlockReader{(*Chain)(nil), (*Node)(nil)}

// findBlock returns the main chain's block with this hash.
func (l *ledger) findBlock(hash chia.Hash) (*block, error) {
	for depth := range min(l.height+1, maxBlockSearchDepth) {
		if height := l.height - depth; l.hash(height) == hash {
			if blocks := l.blocksUpTo(height); len(blocks) > 0 && blocks[len(blocks)-1].Height == height {
				return blocks[len(blocks)-1], nil
			}
			return &block{Height: height}, nil
		}
	}
	return nil, newFailure("BLOCK_NOT_FOUND", fmt.Sprintf("block %s is not among the newest %d", hash, maxBlockSearchDepth))
}

// SpentCoinIDs implements [chain.BlockReader], for the newest 1,024 blocks.
func (c *Chain) SpentCoinIDs(_ context.Context, blockHash chia.Hash) (ids []chia.Hash, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, err := c.ledger.findBlock(blockHash)
	if err != nil {
		return nil, err
	}
	for _, spend := range found.Spends {
		ids = append(ids, spend.Coin.ID())
	}
	return ids, nil
}

// SpentCoinIDs is [Chain.SpentCoinIDs].
func (n *Node) SpentCoinIDs(ctx context.Context, blockHash chia.Hash) ([]chia.Hash, error) {
	return n.core.SpentCoinIDs(ctx, blockHash)
}

func (n *Node) getBlockCoins(_ context.Context, query rpc.BlockHashQuery) (rpc.BlockCoins, error) {
	if query.Hash == nil {
		return rpc.BlockCoins{}, newFailure("NO_HEADER_HASH_IN_REQUEST", "header_hash is not in the request")
	}
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	found, err := c.ledger.findBlock(*query.Hash)
	if err != nil {
		return rpc.BlockCoins{}, err
	}
	describeCoin := func(coin chia.Coin) rpc.CoinRecord {
		record := c.ledger.coins[coin.ID()]
		return rpc.CoinRecord{CoinRecord: record, IsSpent: record.Spent != 0}
	}
	reply := rpc.BlockCoins{Additions: []rpc.CoinRecord{}, Removals: []rpc.CoinRecord{}}
	for _, created := range found.Created {
		reply.Additions = append(reply.Additions, describeCoin(created.Coin))
	}
	for _, spend := range found.Spends {
		reply.Removals = append(reply.Removals, describeCoin(spend.Coin))
	}
	return reply, nil
}
