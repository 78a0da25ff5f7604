package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

// The bounds of one paginated lookup.
const (
	maxCursorPages  = 1000
	maxPagedRecords = 200_000 // about as many as rpc.MaxReplyBytes allows in one reply
	maxCursorBytes  = 4 << 10
	lookupTimeout   = time.Minute
)

// errIncomplete is a lookup that the node truncated and that cannot be continued within the bounds.
var errIncomplete = errors.New("incomplete answer")

// fetchAllPages returns every record that matches query once, or an error: a partial result would
// make coins seem absent.
func (c *Client) fetchAllPages(ctx context.Context, method rpc.Method[rpc.CoinQuery, rpc.CoinsReply], query rpc.CoinQuery) ([]chia.CoinRecord, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var records []chia.CoinRecord
	indexByCoin, pageCount := map[chia.Coin]int{}, 0
	err := forEachPage(method, query, func(query rpc.CoinQuery) (rpc.CoinsReply, error) {
		if pageCount == maxCursorPages || len(records) > maxPagedRecords {
			return rpc.CoinsReply{}, fmt.Errorf("node %s: %w: still truncated after %d pages and %d records", method, errIncomplete, pageCount, len(records))
		}
		pageCount++
		page, err := rpc.Call(ctx, c.rpc, method, query)
		for _, record := range page.Records {
			if index, repeated := indexByCoin[record.Coin]; repeated {
				records[index] = record.CoinRecord // pages can overlap when a block arrives between them
				continue
			}
			indexByCoin[record.Coin] = len(records)
			records = append(records, record.CoinRecord)
		}
		return page, err
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// forEachPage calls fetchPage with query, and again with each next_cursor until a reply is not
// truncated. fetchPage must bound the number of pages.
func forEachPage(method rpc.Method[rpc.CoinQuery, rpc.CoinsReply], query rpc.CoinQuery, fetchPage func(rpc.CoinQuery) (rpc.CoinsReply, error)) error {
	usedCursors := map[[sha256.Size]byte]bool{}
	for pageNumber := 1; ; pageNumber++ {
		page, err := fetchPage(query)
		cursor := page.NextCursor
		digest := sha256.Sum256([]byte(cursor))
		switch {
		case err != nil:
			return err
		case page.Records == nil: // must not pass for "there are no such coins"
			return fmt.Errorf("node %s: the reply has no coin_records", method)
		case !page.Truncated:
			return nil
		case cursor == "":
			return fmt.Errorf("node %s: %w: page %d is truncated and has no next_cursor", method, errIncomplete, pageNumber)
		case len(cursor) > maxCursorBytes:
			return fmt.Errorf("node %s: next_cursor has %d bytes, limit is %d", method, len(cursor), maxCursorBytes)
		case usedCursors[digest]:
			return fmt.Errorf("node %s: page %d repeats an earlier next_cursor", method, pageNumber)
		}
		query.Cursor, usedCursors[digest] = cursor, true
	}
}
