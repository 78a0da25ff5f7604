package sim

import (
	"context"
	"fmt"
	"math"
	"slices"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

const maxTargetTimes = 100

func (n *Node) getNetworkInfo(context.Context, rpc.Empty) (rpc.NetworkInfo, error) {
	network := n.core.network
	return rpc.NetworkInfo{Name: network.Name, Prefix: network.Prefix, Genesis: rpc.BareHash{Hash: network.Genesis}}, nil
}

func (n *Node) getAggSigData(context.Context, rpc.Empty) (rpc.AggSigData, error) {
	return rpc.AggSigData{Data: rpc.BareHash{Hash: n.core.network.AggSigData}}, nil
}

// getConstants returns the constants that apply to a chain with no proofs of
// space or time.
func (n *Node) getConstants(context.Context, rpc.Empty) (rpc.Constants, error) {
	return rpc.Constants{Constants: map[string]any{
		"GENESIS_CHALLENGE":          n.core.network.Genesis,
		"AGG_SIG_ME_ADDITIONAL_DATA": n.core.network.AggSigData,
		"COST_PER_BYTE":              chia.CostPerByte,
		"MAX_BLOCK_COST_CLVM":        uint64(chia.MaxBlockCost),
		"MAX_COIN_AMOUNT":            uint64(math.MaxUint64),
		"MEMPOOL_BLOCK_BUFFER":       poolMaxCost / chia.MaxBlockCost,
	}}, nil
}

func (n *Node) getBlockchainState(context.Context, rpc.Empty) (rpc.StateReply, error) {
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	state := rpc.State{
		Peak:           new(c.ledger.blockRecord(c.ledger.height)),
		BlockMaxCost:   chia.MaxBlockCost,
		MempoolSize:    len(c.pool.items),
		MempoolCost:    c.pool.cost,
		MempoolMaxCost: poolMaxCost,
		BlockSeconds:   uint32(math.Ceil(c.blockTime.Seconds())),
	}
	if c.pool.congestionRate > 0 {
		state.MempoolCost = poolMaxCost
	}
	state.Sync.Synced = true
	state.MempoolMinFees.Rate, _ = c.pool.minFeeRate(minFeeQuoteCost)
	return rpc.StateReply{State: state}, nil
}

func (n *Node) getBlockByHeight(_ context.Context, query rpc.BlockQuery) (rpc.BlockReply, error) {
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	if query.Height > c.ledger.height {
		return rpc.BlockReply{}, newHeightFailure("BLOCK_HEIGHT_NOT_FOUND", "there is no block at that height", query.Height)
	}
	return rpc.BlockReply{Block: c.ledger.blockRecord(query.Height)}, nil
}

func (l *ledger) blockRecord(height uint32) rpc.Block {
	b := rpc.Block{Hash: l.hash(height), PrevHash: l.genesis, Height: height}
	if height > 0 {
		b.PrevHash, b.PrevTxHeight = l.hash(height-1), l.txHeight(height-1)
	}
	if l.txHeight(height) == height {
		b.Timestamp = new(l.timestamp(height))
	}
	return b
}

func newHeightFailure(code, message string, height uint32) error {
	f := newFailure(code, message)
	f.Structured.Data.Height = &height
	return f
}

func (n *Node) getCoinsByNames(ctx context.Context, query rpc.CoinQuery) (rpc.CoinsReply, error) {
	if query.Names == nil {
		return rpc.CoinsReply{}, newMissingFieldFailure("names")
	}
	records, err := n.core.CoinsByID(ctx, query.Names)
	if err != nil {
		return rpc.CoinsReply{}, err
	}
	return n.filterCoins(query, records)
}

func (n *Node) getCoinsByParents(_ context.Context, query rpc.CoinQuery) (rpc.CoinsReply, error) {
	return n.queryIndex(n.core.ledger.byParent, "parent_ids", query.Parents, query)
}

func (n *Node) getCoinsByPuzzles(_ context.Context, query rpc.CoinQuery) (rpc.CoinsReply, error) {
	return n.queryIndex(n.core.ledger.byPuzzle, "puzzle_hashes", query.PuzzleHashes, query)
}

func (n *Node) getCoinsByPuzzle(_ context.Context, query rpc.CoinQuery) (rpc.CoinsReply, error) {
	return n.queryIndex(n.core.ledger.byPuzzle, "puzzle_hash", optionalToSlice(query.PuzzleHash), query)
}

func (n *Node) getCoinsByHint(_ context.Context, query rpc.CoinQuery) (rpc.CoinsReply, error) {
	return n.queryIndex(n.core.ledger.byHint, "hint", optionalToSlice(query.Hint), query)
}

func optionalToSlice(key *chia.Hash) []chia.Hash {
	if key == nil {
		return nil
	}
	return []chia.Hash{*key}
}

func (n *Node) queryIndex(x coinIndex, field string, keys []chia.Hash, query rpc.CoinQuery) (rpc.CoinsReply, error) {
	if keys == nil {
		return rpc.CoinsReply{}, newMissingFieldFailure(field)
	}
	records, err := n.lookUpCoins(x, keys, query)
	if err != nil {
		return rpc.CoinsReply{}, err
	}
	return n.filterCoins(query, records)
}

func (n *Node) filterCoins(query rpc.CoinQuery, records []chia.CoinRecord) (rpc.CoinsReply, error) {
	selected := []rpc.CoinRecord{}
	for _, record := range records {
		spent := record.Spent != 0
		inRange := record.Confirmed >= query.StartHeight && (query.EndHeight == nil || record.Confirmed < *query.EndHeight)
		if inRange && (query.IncludeSpent || !spent) {
			selected = append(selected, rpc.CoinRecord{CoinRecord: record, IsSpent: spent})
		}
	}
	return n.options.Shape.paginate(selected, query.Cursor)
}

func (n *Node) getPuzzleAndSolution(ctx context.Context, query rpc.SpendQuery) (rpc.SpendReply, error) {
	if query.CoinID == nil {
		return rpc.SpendReply{}, newMissingFieldFailure("coin_id")
	}
	spend, err := n.core.Spend(ctx, *query.CoinID, query.Height)
	if err != nil {
		return rpc.SpendReply{}, newHeightFailure("INVALID_HEIGHT_FOR_COIN", err.Error(), query.Height)
	}
	return rpc.SpendReply{Spend: spend}, nil
}

func (n *Node) getMempoolItems(_ context.Context, query rpc.MempoolQuery) (rpc.MempoolItems, error) {
	if query.CoinID == nil {
		return rpc.MempoolItems{}, newMissingFieldFailure("coin_name")
	}
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := rpc.MempoolItems{Items: []rpc.MempoolItem{}}
	for _, it := range c.pool.byCoin[*query.CoinID] {
		listed := rpc.MempoolItem{Bundle: it.bundle, Name: it.id, Cost: it.Cost, Fee: it.Fee, Additions: []chia.Coin{}}
		for _, spend := range it.Spends {
			listed.Removals = append(listed.Removals, spend.Coin)
			for _, addition := range spend.Additions {
				listed.Additions = append(listed.Additions, addition.Coin)
			}
		}
		reply.Items = append(reply.Items, listed)
	}
	return reply, nil
}

// getFeeEstimate returns the next block's fee for every target time.
func (n *Node) getFeeEstimate(ctx context.Context, query rpc.FeeQuery) (rpc.FeeEstimate, error) {
	var cost uint64
	var err error
	switch {
	case query.TargetTimes == nil:
		err = newMissingFieldFailure("target_times")
	case len(query.TargetTimes) > maxTargetTimes:
		err = fmt.Errorf("target_times has %d entries, limit is %d", len(query.TargetTimes), maxTargetTimes)
	case query.Cost != nil:
		cost = *query.Cost
	case query.Bundle != nil:
		cost, err = chia.CostWithin(n.options.Limits.MaxRunCost, query.Bundle.Spends...)
	default:
		err = newMissingFieldFailure("cost")
	}
	if err != nil {
		return rpc.FeeEstimate{}, err
	}
	rate, err := n.FeeRate(ctx)
	return rpc.FeeEstimate{
		Estimates:   slices.Repeat([]float64{rate * float64(cost)}, len(query.TargetTimes)),
		TargetTimes: slices.Sorted(slices.Values(query.TargetTimes)),
		CurrentRate: rate,
		Synced:      true,
		PeakHeight:  n.core.Tip().Height,
	}, err
}

func (n *Node) pushTx(_ context.Context, push rpc.PushRequest) (rpc.PushReply, error) {
	if push.Bundle == nil {
		return rpc.PushReply{}, newMissingFieldFailure("spend_bundle")
	}
	if len(push.Bundle.Spends) == 0 {
		return rpc.PushReply{}, newFailure("UNKNOWN", "the bundle has no coin_spends")
	}
	if err := n.checkBundleLimits(*push.Bundle); err != nil {
		return rpc.PushReply{}, err
	}
	result := n.core.Submit(*push.Bundle)
	if result.Status == chain.Refused {
		id := push.Bundle.ID()
		f := newFailure(rpc.TransactionFailed, fmt.Sprintf("Failed to include transaction %x, error %s", id[:], result.Cause))
		f.Structured.Data = rpc.FailureData{Cause: string(result.Cause), Bundle: rpc.BareHash{Hash: id}}
		return rpc.PushReply{}, f
	}
	return rpc.PushReply{Status: string(result.Status)}, nil
}
