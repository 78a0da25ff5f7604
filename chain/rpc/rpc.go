// Package rpc describes, and calls, the part of Chia's RPC that we use: a full
// node's, a wallet's, and what simulators add.
//
// A call is a POST of a JSON object to /<name>. The answer is HTTP 200 with an
// object that holds "success" beside either the reply's fields or a [Failure].
package rpc

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"

	"hotpotato/engine/chia"
)

// MaxRequestBytes is the largest request that a node reads.
const MaxRequestBytes = 1 << 20

// Method is the name of a call, tied to the types of its request and reply.
type Method[Request, Reply any] string

// A full node's calls.
const (
	GetNetworkInfo       Method[Empty, NetworkInfo]         = "get_network_info"
	GetAggSigData        Method[Empty, AggSigData]          = "get_aggsig_additional_data"
	GetConstants         Method[Empty, Constants]           = "get_constants"
	GetBlockchainState   Method[Empty, StateReply]          = "get_blockchain_state"
	GetBlockByHeight     Method[BlockQuery, BlockReply]     = "get_block_record_by_height"
	GetBlockCoins        Method[BlockHashQuery, BlockCoins] = "get_additions_and_removals"
	GetCoinsByNames      Method[CoinQuery, CoinsReply]      = "get_coin_records_by_names"
	GetCoinsByParents    Method[CoinQuery, CoinsReply]      = "get_coin_records_by_parent_ids"
	GetCoinsByPuzzle     Method[CoinQuery, CoinsReply]      = "get_coin_records_by_puzzle_hash"
	GetCoinsByPuzzles    Method[CoinQuery, CoinsReply]      = "get_coin_records_by_puzzle_hashes"
	GetCoinsByHint       Method[CoinQuery, CoinsReply]      = "get_coin_records_by_hint"
	GetPuzzleAndSolution Method[SpendQuery, SpendReply]     = "get_puzzle_and_solution"
	GetMempoolItems      Method[MempoolQuery, MempoolItems] = "get_mempool_items_by_coin_name"
	GetFeeEstimate       Method[FeeQuery, FeeEstimate]      = "get_fee_estimate"
	PushTx               Method[PushRequest, PushReply]     = "push_tx"
)

// Empty is a request or reply with no fields.
type Empty struct{}

// Failure is the answer to a call that did not succeed.
type Failure struct {
	Message    string        `json:"error"`     // may be empty
	Traceback  *string       `json:"traceback"` // may be null
	Structured FailureDetail `json:"structuredError"`
}

// TooManyCoins is the code with which our simulator rejects a lookup. One with
// a narrower height range may succeed.
const TooManyCoins = "TOO_MANY_COINS"

// TransactionFailed is the code of a push that the mempool refused.
const TransactionFailed = "TRANSACTION_FAILED"

// FailureDetail is the machine-readable part of a Failure.
type FailureDetail struct {
	Code    string      `json:"code"`
	Message string      `json:"message"`
	Data    FailureData `json:"data"`
}

// FailureData holds the particulars of some failures.
type FailureData struct {
	Cause  string   `json:"error,omitempty"` // why push_tx refused
	Bundle BareHash `json:"spend_name,omitzero"`
	Height *uint32  `json:"height,omitempty"`
}

// Error returns the service's message, truncated and with only printable
// characters.
func (f *Failure) Error() string {
	message := fmt.Sprintf("%.300s", cmp.Or(f.Message, f.Structured.Message, f.Structured.Code, "no reason was given"))
	return strings.Join(strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
}

// BareHash is a hash in a field that a node writes without "0x".
type BareHash struct{ chia.Hash }

// MarshalText writes plain hex.
func (h BareHash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h.Hash[:]), nil }

// NetworkInfo names a network.
type NetworkInfo struct {
	Name    string   `json:"network_name"`
	Prefix  string   `json:"network_prefix"`
	Genesis BareHash `json:"genesis_challenge,omitzero"` // Coinset omits it
}

// AggSigData is what a network appends to signed messages.
type AggSigData struct {
	Data BareHash `json:"additional_data"`
}

// Constants are a network's consensus constants, by Chia's names.
type Constants struct {
	Constants map[string]any `json:"constants"`
}

// StateReply wraps State.
type StateReply struct {
	State State `json:"blockchain_state"`
}

// State is a node's peak, progress and mempool.
type State struct {
	Peak *Block `json:"peak"` // null until the node has a block
	Sync struct {
		Synced  bool `json:"synced"`
		Syncing bool `json:"sync_mode"`
	} `json:"sync"`
	BlockMaxCost   uint64 `json:"block_max_cost"`
	MempoolSize    int    `json:"mempool_size"`
	MempoolCost    uint64 `json:"mempool_cost"`
	MempoolMaxCost uint64 `json:"mempool_max_total_cost"`
	MempoolMinFees struct {
		Rate float64 `json:"cost_5000000"` // mojos per cost to beat
	} `json:"mempool_min_fees"`
	BlockSeconds uint32 `json:"average_block_time"`
}

// Block is a block record.
type Block struct {
	Hash         chia.Hash `json:"header_hash"`
	PrevHash     chia.Hash `json:"prev_hash"`
	Height       uint32    `json:"height"`
	PrevTxHeight uint32    `json:"prev_transaction_block_height"`
	Timestamp    *uint64   `json:"timestamp"` // null unless a transaction block
}

// BlockQuery asks for the block at a height.
type BlockQuery struct {
	Height uint32 `json:"height"`
}

// BlockReply wraps Block.
type BlockReply struct {
	Block Block `json:"block_record"`
}

// BlockHashQuery asks about a block of the main chain.
type BlockHashQuery struct {
	Hash *chia.Hash `json:"header_hash"`
}

// BlockCoins are the coins that a block created and spent.
type BlockCoins struct {
	Additions []CoinRecord `json:"additions"`
	Removals  []CoinRecord `json:"removals"`
}

// CoinQuery asks for coin records. Each lookup needs the one key it is named after.
type CoinQuery struct {
	Names        []chia.Hash `json:"names,omitzero"`
	Parents      []chia.Hash `json:"parent_ids,omitzero"`
	PuzzleHash   *chia.Hash  `json:"puzzle_hash,omitzero"`
	PuzzleHashes []chia.Hash `json:"puzzle_hashes,omitzero"`
	Hint         *chia.Hash  `json:"hint,omitzero"`
	IncludeSpent bool        `json:"include_spent_coins"`
	StartHeight  uint32      `json:"start_height,omitzero"` // confirmed at or above
	EndHeight    *uint32     `json:"end_height,omitzero"`   // confirmed below
	Cursor       string      `json:"cursor,omitzero"`       // the previous page's NextCursor
}

// CoinsReply is what a lookup found or, if Truncated, one page of it. Only Coinset paginates.
type CoinsReply struct {
	Records    []CoinRecord `json:"coin_records"`
	Truncated  bool         `json:"truncated,omitzero"`
	NextCursor string       `json:"next_cursor,omitzero"`
}

// CoinRecord is a coin's record as a node writes it.
type CoinRecord struct {
	chia.CoinRecord
	IsSpent bool `json:"spent"`
}

// SpendQuery asks how a coin was spent, at exactly that height.
type SpendQuery struct {
	CoinID *chia.Hash `json:"coin_id"`
	Height uint32     `json:"height"`
}

// SpendReply is a coin's spend.
type SpendReply struct {
	Spend chia.CoinSpend `json:"coin_solution"`
}

// MempoolQuery asks for the pool's bundles that spend a coin.
type MempoolQuery struct {
	CoinID *chia.Hash `json:"coin_name"`
}

// MempoolItems is what a MempoolQuery found.
type MempoolItems struct {
	Items []MempoolItem `json:"mempool_items"`
}

// MempoolItem is a bundle waiting for a block.
type MempoolItem struct {
	Bundle    chia.SpendBundle `json:"spend_bundle"`
	Name      chia.Hash        `json:"spend_bundle_name"`
	Cost      uint64           `json:"cost"`
	Fee       chia.Mojos       `json:"fee"`
	Additions []chia.Coin      `json:"additions"`
	Removals  []chia.Coin      `json:"removals"`
}

// FeeQuery asks what a cost, or a bundle, must pay to confirm within each number of seconds.
type FeeQuery struct {
	TargetTimes []uint64          `json:"target_times"`
	Cost        *uint64           `json:"cost,omitzero"`
	Bundle      *chia.SpendBundle `json:"spend_bundle,omitzero"`
}

// FeeEstimate holds whole fees in mojos, by ascending time.
type FeeEstimate struct {
	Estimates   []float64 `json:"estimates"`
	TargetTimes []uint64  `json:"target_times"`
	CurrentRate float64   `json:"current_fee_rate"`
	Synced      bool      `json:"full_node_synced"`
	PeakHeight  uint32    `json:"peak_height"`
}

// PushRequest offers a bundle to the mempool.
type PushRequest struct {
	Bundle *chia.SpendBundle `json:"spend_bundle"`
}

// PushReply is "SUCCESS" or "PENDING". A refusal is a Failure.
type PushReply struct {
	Status string `json:"status"`
}
