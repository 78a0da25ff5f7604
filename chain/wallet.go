package chain

import (
	"context"
	"errors"
	"math"
	"time"

	"hotpotato/engine/chia"
)

// Wallet funds sessions and receives their payouts. Any call may block until a
// user approves it.
type Wallet interface {
	Network(ctx context.Context) (chia.Network, error)
	// Address is the puzzle hash that payouts go to.
	Address(ctx context.Context) (chia.Hash, error)
	// Balance is the confirmed money that Pay can draw on.
	Balance(ctx context.Context) (chia.Mojos, error)
	// Pay makes one payment. After an error that wraps [ErrNotPaid] no money
	// has moved or will; after any other, the payment may yet arrive.
	Pay(ctx context.Context, request PaymentRequest) (Payment, error)
	// SignsOnly reports whether Pay only signs, leaving the caller to push.
	// Only then is it safe to ask again for a payment whose answer was lost.
	SignsOnly() bool
}

// A BalancePoller is a Wallet that may prompt for its balance or leave the request unanswered, so
// its Balance must not be called at each block. It polls at intervals of its own.
type BalancePoller interface {
	// LastBalance never blocks. It fails only once the wallet has ended.
	LastBalance() (BalanceReading, error)
}

// A BalanceReading is a wallet's latest answer about its balance.
type BalanceReading struct {
	Amount chia.Mojos
	ReadAt time.Time // zero until the wallet first answers
	// Problem says why Amount may be out of date, or less than the player expects.
	Problem string
}

// ErrNotPaid marks a failed payment that certainly moved no money.
var ErrNotPaid = errors.New("nothing was paid")

// ErrWalletDisconnected marks a wallet that is permanently disconnected, and must be
// connected again.
var ErrWalletDisconnected = errors.New("connect it again")

// ErrRetryLater marks a refusal by a wallet's service, which calls for back-off.
var ErrRetryLater = errors.New("it will be tried again later")

// PaymentRequest asks for one new coin.
type PaymentRequest struct {
	PuzzleHash chia.Hash
	Amount     chia.Mojos
	Fee        chia.Mojos // on top of Amount
	// Expiry voids an unpushed payment once a transaction block reaches this
	// height. A wallet that sends by itself cannot honour it.
	Expiry uint32
}

// Payment is a wallet's answer to a PaymentRequest.
type Payment struct {
	Coin chia.Coin // exists once the payment confirms
	// Bundle is the signed payment, for the caller to push. It is nil if the
	// wallet has sent it.
	Bundle *chia.SpendBundle
}

// SumUnspent sums the unspent coins among records, saturating at the maximum
// amount.
func SumUnspent(records []chia.CoinRecord) chia.Mojos {
	var sum chia.Mojos
	for _, record := range records {
		if record.Spent == 0 {
			sum += min(record.Amount, math.MaxUint64-sum)
		}
	}
	return sum
}
