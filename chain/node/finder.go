package node

import (
	"context"
	"errors"
	"fmt"

	"github.com/cenkalti/backoff/v5"

	"hotpotato/chain"
	"hotpotato/chain/retry"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

const (
	// maxFoundRecords and maxScanPages bound the memory and the calls that a faulty node can cause.
	maxFoundRecords = 1_000_000
	maxScanPages    = 200_000
	// maxPageAttempts lets a long scan outlast a rate limit, where starting again would meet it again.
	maxPageAttempts = 6
)

var _ chain.CoinFinder = (*Client)(nil)

// FindCoins implements [chain.CoinFinder]. It holds one reply in memory at a time.
func (c *Client) FindCoins(ctx context.Context, filter chain.CoinFilter) (chain.FoundCoins, error) {
	scan := &coinScan{client: c, filter: filter}
	_, err := scan.readRange(ctx, filter.StartHeight, nil)
	if isReplyTooLarge(ctx, err) {
		scan.found = chain.FoundCoins{}
		err = c.forEachHeightRange(ctx, filter.StartHeight, func(start, end uint32) (int, error) { return scan.readRange(ctx, start, &end) })
	}
	return scan.found, err
}

// A coinScan is one call of FindCoins.
type coinScan struct {
	client    *Client
	filter    chain.CoinFilter
	found     chain.FoundCoins
	pageCount int
}

// readRange scans the coins created from height start up to end, which is nil for no limit.
func (s *coinScan) readRange(ctx context.Context, start uint32, end *uint32) (recordCount int, err error) {
	query := rpc.CoinQuery{PuzzleHashes: []chia.Hash{s.filter.PuzzleHash}, IncludeSpent: s.filter.IncludeSpent, StartHeight: start, EndHeight: end}
	err = forEachPage(rpc.GetCoinsByPuzzles, query, func(query rpc.CoinQuery) (rpc.CoinsReply, error) {
		if s.pageCount == maxScanPages || len(s.found.Records) > maxFoundRecords {
			return rpc.CoinsReply{}, fmt.Errorf("node %s: no end after %d pages and %d records", rpc.GetCoinsByPuzzles, s.pageCount, len(s.found.Records))
		}
		page, err := s.fetchPage(ctx, query)
		if err != nil {
			return page, err
		}
		s.pageCount++
		recordCount += len(page.Records)
		for _, record := range page.Records {
			s.found.Add(s.filter, record.CoinRecord)
		}
		return page, nil
	})
	return recordCount, err
}

// fetchPage retries an outage, except on the first page, where failing loses no progress.
func (s *coinScan) fetchPage(ctx context.Context, query rpc.CoinQuery) (rpc.CoinsReply, error) {
	fetch := func() (rpc.CoinsReply, error) { return rpc.Call(ctx, s.client.rpc, rpc.GetCoinsByPuzzles, query) }
	if s.pageCount == 0 {
		return fetch()
	}
	return backoff.Retry(ctx, func() (rpc.CoinsReply, error) {
		page, err := fetch()
		if _, isOutage := errors.AsType[*rpc.UnreachableError](err); err != nil && (!isOutage || isReplyTooLarge(ctx, err)) {
			err = backoff.Permanent(err)
		}
		return page, err
	}, backoff.WithBackOff(retry.NewNodePolicy()), backoff.WithMaxTries(maxPageAttempts))
}
