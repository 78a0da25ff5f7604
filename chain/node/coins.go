package node

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

const (
	// keysPerCall keeps a lookup within a node's 1 MiB for a request, at 69 bytes a key, and within the
	// 32,766 variables of its SQLite.
	keysPerCall = 10_000

	// A reply of targetPageSize coins is about 3 MB. maxPages of them hold days
	// of full blocks.
	targetPageSize = 10_000
	maxPages       = 5000
)

// CoinsByID implements [chain.Source].
func (c *Client) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return c.fetchCoins(ctx, rpc.GetCoinsByNames, ids, func(q *rpc.CoinQuery, keys []chia.Hash) { q.Names = keys })
}

// CoinsByParent implements [chain.Source].
func (c *Client) CoinsByParent(ctx context.Context, parents []chia.Hash) ([]chia.CoinRecord, error) {
	return c.fetchCoins(ctx, rpc.GetCoinsByParents, parents, func(q *rpc.CoinQuery, keys []chia.Hash) { q.Parents = keys })
}

// CoinsByPuzzleHash implements [chain.Source].
func (c *Client) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	records, err := c.fetchCoins(ctx, rpc.GetCoinsByPuzzles, hashes, func(q *rpc.CoinQuery, keys []chia.Hash) { q.PuzzleHashes = keys })
	if isReplyTooLarge(ctx, err) {
		return c.fetchLargestCoins(ctx, hashes)
	}
	return records, err
}

// isReplyTooLarge reports whether a lookup may have failed with err because of
// the size of its reply.
func isReplyTooLarge(ctx context.Context, err error) bool {
	if failure, ok := errors.AsType[*rpc.Failure](err); ok {
		return failure.Structured.Code == rpc.TooManyCoins
	}
	return errors.Is(err, rpc.ErrTooLarge) || errors.Is(err, errIncomplete) || errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
}

// fetchLargestCoins returns the largest coins at hashes, which anyone can flood with dust.
func (c *Client) fetchLargestCoins(ctx context.Context, hashes []chia.Hash) (largest []chia.CoinRecord, err error) {
	err = c.forEachHeightRange(ctx, 0, func(start, end uint32) (int, error) {
		page, err := c.fetchCoins(ctx, rpc.GetCoinsByPuzzles, hashes, func(q *rpc.CoinQuery, keys []chia.Hash) {
			q.PuzzleHashes, q.StartHeight, q.EndHeight = keys, start, &end
		})
		largest = append(largest, page...)
		slices.SortFunc(largest, func(a, b chia.CoinRecord) int {
			return cmp.Or(cmp.Compare(b.Amount, a.Amount), bytes.Compare(a.Parent[:], b.Parent[:]))
		})
		largest = largest[:min(len(largest), chain.MaxCoinsPerPuzzleHash)]
		return len(page), err
	})
	if err != nil {
		return nil, err
	}
	return largest, nil
}

// forEachHeightRange calls read on ranges [start, end) that cover the heights from the peak down to
// minHeight. A block creates only some thousands of coins, so a range is narrowed and read again if
// its reply is too large. Ranges widen while their recordCount is small.
func (c *Client) forEachHeightRange(ctx context.Context, minHeight uint32, read func(start, end uint32) (recordCount int, err error)) error {
	peak, err := c.Peak(ctx)
	if err != nil {
		return err
	}
	for end, width, rangeCount := peak.Height+1, uint32(1), 0; end > minHeight; rangeCount++ {
		if rangeCount == maxPages {
			return fmt.Errorf("node %s: the coins fill more than %d replies", rpc.GetCoinsByPuzzles, maxPages)
		}
		width = min(width, end-minHeight)
		switch recordCount, err := read(end-width, end); {
		case isReplyTooLarge(ctx, err) && width > 1:
			width = max(width/16, 1)
		case err != nil:
			return err
		case recordCount < targetPageSize:
			end, width = end-width, 2*width
		default:
			end -= width
		}
	}
	return nil
}

func (c *Client) fetchCoins(
	ctx context.Context, method rpc.Method[rpc.CoinQuery, rpc.CoinsReply], keys []chia.Hash, setKeys func(*rpc.CoinQuery, []chia.Hash),
) ([]chia.CoinRecord, error) {
	var records []chia.CoinRecord
	for batch := range slices.Chunk(keys, keysPerCall) {
		query := rpc.CoinQuery{IncludeSpent: true}
		setKeys(&query, batch)
		found, err := c.fetchAllPages(ctx, method, query)
		if err != nil {
			return nil, err
		}
		records = append(records, found...)
	}
	return records, nil
}
