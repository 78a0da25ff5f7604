package sim

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"hotpotato/chain/rpc"
)

// Shape selects the variant of the full node RPC that a [Node] serves.
type Shape uint8

const (
	// ChiaShape is the RPC of Chia's full node, plus wait_for_block.
	ChiaShape Shape = iota
	// CoinsetShape is the RPC of the public Coinset service, at its least helpful: get_network_info
	// omits the genesis challenge, coin lookups are paginated, a failure has a null traceback and
	// no structured data, and there is no wait_for_block.
	CoinsetShape
)

// A page of coin records is small, so that every session paginates. It grows only to keep a large
// answer within about maxPageCount pages, since each takes a pass over all of its records.
const (
	minPageSize  = 2
	maxPageCount = 32
)

// String returns "chia" or "coinset".
func (s Shape) String() string {
	if s == CoinsetShape {
		return "coinset"
	}
	return "chia"
}

// MarshalText implements [encoding.TextMarshaler].
func (s Shape) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText accepts "chia" or "coinset", in any case.
func (s *Shape) UnmarshalText(text []byte) error {
	for _, shape := range []Shape{ChiaShape, CoinsetShape} {
		if strings.EqualFold(string(text), shape.String()) {
			*s = shape
			return nil
		}
	}
	return fmt.Errorf("unknown node shape %.40q: expected %s or %s", text, ChiaShape, CoinsetShape)
}

func (s Shape) hasMethod(method string) bool {
	return s != CoinsetShape || method != string(rpc.WaitForBlock)
}

// convertReply returns a reply or failure of [ChiaShape] as s serves it.
func (s Shape) convertReply(reply any) any {
	if s != CoinsetShape {
		return reply
	}
	switch reply := reply.(type) {
	case rpc.NetworkInfo:
		return rpc.NetworkInfo{Name: reply.Name, Prefix: reply.Prefix}
	case *rpc.Failure:
		return &rpc.Failure{Message: reply.Message, Structured: rpc.FailureDetail{Code: reply.Structured.Code, Message: reply.Structured.Message}}
	}
	return reply
}

// paginate returns the page of records that follows cursor. A cursor is the sort key of the last
// record served, so blocks farmed between two requests cause no gap and no duplicate.
func (s Shape) paginate(records []rpc.CoinRecord, cursor string) (rpc.CoinsReply, error) {
	if s != CoinsetShape {
		return rpc.CoinsReply{Records: records}, nil
	}
	lastKey, err := hex.DecodeString(cursor)
	if err != nil {
		return rpc.CoinsReply{}, newFailure("INVALID_CURSOR", fmt.Sprintf("cursor %.40q is not hexadecimal", cursor))
	}
	type entry struct {
		key    []byte
		record rpc.CoinRecord
	}
	var remaining []entry
	for _, record := range records {
		id := record.ID()
		if key := append(binary.BigEndian.AppendUint32(nil, record.Confirmed), id[:]...); bytes.Compare(key, lastKey) > 0 {
			remaining = append(remaining, entry{key, record})
		}
	}
	slices.SortFunc(remaining, func(a, b entry) int { return bytes.Compare(a.key, b.key) })

	page := rpc.CoinsReply{Records: []rpc.CoinRecord{}}
	if pageSize := max(minPageSize, len(records)/maxPageCount); len(remaining) > pageSize {
		remaining = remaining[:pageSize]
		page.Truncated, page.NextCursor = true, hex.EncodeToString(remaining[pageSize-1].key)
	}
	for _, e := range remaining {
		page.Records = append(page.Records, e.record)
	}
	return page, nil
}
