// Package chain is how a player sees the blockchain and puts money on it.
//
// A [Source] reads coins and pushes bundles, an [Observer] turns what the
// engine watches into snapshots, and a [Wallet] makes the one payment that
// funds a session. The sub-packages implement them: node talks to a full node,
// failover to the best of several, sim is a chain of our own, and wallet holds
// the wallets.
package chain

import (
	"context"
	"errors"
	"time"

	"hotpotato/chain/retry"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
)

// Source is a view of one chain. It is safe for concurrent use.
//
// The three coin lookups return spent and unspent coins alike, in no
// particular order, and leave out whatever the chain does not know. Where a
// puzzle hash has too many to read at once, only the [MaxCoinsPerPuzzleHash] are given.
type Source interface {
	Network(ctx context.Context) (chia.Network, error)
	Peak(ctx context.Context) (Peak, error)
	// BlockHash identifies the block at a height no greater than the peak's.
	BlockHash(ctx context.Context, height uint32) (chia.Hash, error)

	CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error)
	CoinsByParent(ctx context.Context, parents []chia.Hash) ([]chia.CoinRecord, error)
	CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error)
	// Spend returns the puzzle and solution that spent a coin at that height.
	Spend(ctx context.Context, id chia.Hash, height uint32) (chia.CoinSpend, error)

	// MempoolItems returns the bundles in the mempool that spend a coin. Pending bundles are not listed.
	MempoolItems(ctx context.Context, coinID chia.Hash) ([]chia.MempoolItem, error)
	// Push submits bundle to the mempool. A refusal is a result; an error means
	// that the outcome is unknown.
	Push(ctx context.Context, bundle chia.SpendBundle) (PushResult, error)
	// FeeRate is the mojos per unit of cost that should confirm a bundle soon.
	FeeRate(ctx context.Context) (float64, error)
}

// MaxCoinsPerPuzzleHash is how many coins are returned for a puzzle hash that is flooded
// with dust.
const MaxCoinsPerPuzzleHash = 10_000

// Peak is the newest block that a source knows.
type Peak struct {
	Hash     chia.Hash
	Height   uint32
	TxHeight uint32 // of the newest transaction block, which is what locks compare with
	Synced   bool   // false while the source is catching up with its network
	// BlockTime is the block interval that the source reports, or zero.
	BlockTime time.Duration
}

// MinFullPoolFeeRate is the least a full mempool takes, in mojos per cost.
const MinFullPoolFeeRate = fees.MinRate

// PushStatus is what a mempool did with a bundle.
type PushStatus string

// The statuses, with a full node's spelling.
const (
	Accepted PushStatus = "SUCCESS" // in the pool
	Pending  PushStatus = "PENDING" // delayed by a height lock or a conflict, and retried by the node
	Refused  PushStatus = "FAILED"
)

// RefusalCause is Chia's name for why a bundle was refused.
type RefusalCause string

// The causes that depend on the chain or the pool. Any other names a fault or
// a lock in the bundle itself.
const (
	DoubleSpend RefusalCause = "DOUBLE_SPEND"
	UnknownCoin RefusalCause = "UNKNOWN_UNSPENT"
	AlreadySeen RefusalCause = "ALREADY_INCLUDING_TRANSACTION" // once invalid, replaced, evicted or expired
	FeeTooLow   RefusalCause = "INVALID_FEE_LOW_FEE"
	FeeNearZero RefusalCause = "INVALID_FEE_TOO_CLOSE_TO_ZERO"
)

// PushResult is a mempool's answer to a push.
type PushResult struct {
	Status PushStatus
	Cause  RefusalCause // set when refused
}

// NewRefusal returns the result for a bundle refused for cause.
func NewRefusal(cause RefusalCause) PushResult { return PushResult{Status: Refused, Cause: cause} }

// BlockNotifier is a Source that reports a new block without being polled.
type BlockNotifier interface {
	// AwaitBlock returns once the peak's hash is no longer last.
	AwaitBlock(ctx context.Context, last chia.Hash) error
}

// BlockReader is a Source that lists the coins which a block spent, in one call however many coins
// the caller watches.
type BlockReader interface {
	// SpentCoinIDs fails unless blockHash is that of a block on the main chain.
	SpentCoinIDs(ctx context.Context, blockHash chia.Hash) ([]chia.Hash, error)
}

// Distruster is a Source that has several members to choose from.
type Distruster interface {
	// Distrust reports that the member in use has omitted a coin that was seen before. From the
	// next call of Peak, the source uses another healthy member if there is one.
	Distrust(cause error)
}

// WaitForBlock returns once the peak of source is no longer last. It uses an
// [BlockNotifier] if source is one, and otherwise polls with back-off. It sleeps
// before returning a source's error, so a retry loop never spins.
func WaitForBlock(ctx context.Context, source Source, last Peak) error {
	if announcer, ok := source.(BlockNotifier); ok && announcer.AwaitBlock(ctx, last.Hash) == nil {
		return nil
	}
	for policy := retry.NewBlockPollPolicy(); ; {
		if err := retry.Sleep(ctx, policy.NextBackOff()); err != nil {
			return err
		}
		if peak, err := source.Peak(ctx); err != nil || peak != last {
			return err
		}
	}
}

// Errors from a source that answers, but whose data must not be used.
var (
	ErrNotSynced    = errors.New("the chain source is still catching up")
	ErrWrongNetwork = errors.New("the chain source is on another network")
)
