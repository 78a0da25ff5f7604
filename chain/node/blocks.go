package node

import (
	"context"
	"fmt"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

var _ chain.BlockReader = (*Client)(nil)

// SpentCoinIDs implements [chain.BlockReader].
func (c *Client) SpentCoinIDs(ctx context.Context, blockHash chia.Hash) ([]chia.Hash, error) {
	reply, err := rpc.Call(ctx, c.rpc, rpc.GetBlockCoins, rpc.BlockHashQuery{Hash: &blockHash})
	if err != nil {
		return nil, err
	}
	if reply.Removals == nil {
		return nil, fmt.Errorf("node %s: the reply has no removals", rpc.GetBlockCoins)
	}
	ids := make([]chia.Hash, len(reply.Removals))
	for index, record := range reply.Removals {
		ids[index] = record.ID()
	}
	return ids, nil
}
