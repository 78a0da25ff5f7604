package wallet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
)

const (
	// withdrawalLifetime is the number of blocks, about 20 minutes, in which a withdrawal can confirm.
	withdrawalLifetime = 64
	// missingInputsTimeout is the number of blocks, about a day, after its expiry at which a withdrawal
	// is given up although the chain shows none of its coins. A reorg has then removed its deposit.
	missingInputsTimeout = 4608
)

// ErrStaleQuote means that a quote's inputs are no longer all unspent.
var ErrStaleQuote = errors.New("the wallet's coins have changed since the quote")

// A Withdrawal is a signed [Quote] and its progress. It is stored. Only its one Bundle is ever pushed,
// so neither a restart nor a reorg can send it twice.
type Withdrawal struct {
	Output chia.Coin  `cbor:"1,keyasint"`
	Fee    chia.Mojos `cbor:"2,keyasint"`
	Expiry uint32     `cbor:"3,keyasint"`
	// Bundle is nil once the withdrawal is final or has failed.
	Bundle *chia.SpendBundle `cbor:"4,keyasint,omitempty"`
	// Height is that of the block with Output, or zero. Timestamp is that block's, or the time of signing.
	Height    uint32 `cbor:"5,keyasint,omitempty"`
	Timestamp uint64 `cbor:"6,keyasint,omitempty"`
	// Problem says why the withdrawal is in no block.
	Problem string `cbor:"7,keyasint,omitempty"`
}

// ID is that of its [Quote] and its [Transfer].
func (w Withdrawal) ID() chia.Hash { return ComputeTransferID(w.Output, w.Fee) }

// IsOpen reports whether the outcome can still change.
func (w Withdrawal) IsOpen() bool { return w.Bundle != nil }

// HasFailed reports whether the withdrawal can never confirm.
func (w Withdrawal) HasFailed() bool { return !w.IsOpen() && w.Height == 0 }

// ListInputs returns the coins that an open withdrawal spends.
func (w Withdrawal) ListInputs() (inputs []chia.Coin) {
	if w.IsOpen() {
		for _, spend := range w.Bundle.Spends {
			inputs = append(inputs, spend.Coin)
		}
	}
	return inputs
}

// ListInputIDs returns the IDs of [Withdrawal.ListInputs].
func (w Withdrawal) ListInputIDs() []chia.Hash { return listCoinIDs(w.ListInputs()) }

// SignWithdrawal signs quote for network with the key of seed. It pushes nothing: the caller must
// store the result, and then call [Withdrawal.Advance].
func (w *Builtin) SignWithdrawal(ctx context.Context, quote Quote, network chia.Network, seed [32]byte) (Withdrawal, error) {
	key, err := w.deriveKey(seed)
	if err != nil {
		return Withdrawal{}, err
	}
	_, peak, err := w.readCoins(ctx)
	if err != nil {
		return Withdrawal{}, err
	}
	switch areUnspent, err := w.tracker.verifyUnspent(ctx, quote.Inputs); {
	case err != nil:
		return Withdrawal{}, err
	case !areUnspent:
		return Withdrawal{}, ErrStaleQuote
	}
	expiry := peak.Height + withdrawalLifetime
	bundle, err := signSpends(w.buildWithdrawalSpends(quote, expiry), network, key)
	if err != nil {
		return Withdrawal{}, err
	}
	withdrawal := Withdrawal{Output: quote.output(), Fee: quote.Fee, Expiry: expiry, Bundle: &bundle}
	w.WatchWithdrawal(withdrawal)
	return withdrawal, nil
}

// WatchWithdrawal has the balance follow a withdrawal that an earlier run has signed.
func (w *Builtin) WatchWithdrawal(withdrawal Withdrawal) {
	w.tracker.watchInputs(withdrawal.ListInputs(), withdrawal.Expiry)
}

// Advance returns the state of an open withdrawal, and pushes it if it is in no block and has not
// expired. peak must have been read from source before the call.
func (w Withdrawal) Advance(ctx context.Context, source chain.Source, peak chain.Peak) (Withdrawal, error) {
	ids := []chia.Hash{w.Output.ID(), w.Output.Parent}
	if w.Height == 0 && peak.TxHeight >= w.Expiry {
		ids = append(w.ListInputIDs(), w.Output.ID())
	}
	found, err := source.CoinsByID(ctx, ids)
	if err != nil {
		return w, err
	}
	records := indexRecords(found)
	output, exists := records[w.Output.ID()]
	if parent := records[w.Output.Parent]; !exists && parent.Spent != 0 {
		// The source may have omitted the output. Reporting a failure would have the player send it again.
		spend, err := source.Spend(ctx, w.Output.Parent, parent.Spent)
		if err != nil {
			return w, err
		}
		output, exists = chia.CoinRecord{Confirmed: parent.Spent, Timestamp: w.Timestamp}, w.hasSolution(spend.Solution)
	}
	if exists {
		w.Height, w.Timestamp, w.Problem = output.Confirmed, output.Timestamp, ""
		if peak.Height >= output.Confirmed+engine.FinalityDepth {
			w.Bundle = nil
		}
		return w, nil
	}
	w.Height = 0
	if peak.TxHeight >= w.Expiry {
		return w.expire(records, peak), nil
	}
	result, err := source.Push(ctx, *w.Bundle)
	if w.Problem = ""; result.Status == chain.Refused {
		w.Problem = fmt.Sprintf("the node refuses it (%s), and it is tried again until height %d", result.Cause, w.Expiry)
	}
	return w, err
}

// hasSolution reports whether one of the spends of an open withdrawal has solution.
func (w Withdrawal) hasSolution(solution chia.Program) bool {
	return slices.ContainsFunc(w.Bundle.Spends, func(spend chia.CoinSpend) bool { return bytes.Equal(spend.Solution, solution) })
}

// expire fails w once that is proven. A source that omits the output proves nothing unless it shows an
// input as unspent, or shows another spend of the output's parent.
func (w Withdrawal) expire(records map[chia.Hash]chia.CoinRecord, peak chain.Peak) Withdrawal {
	coins := Coins{records: records}
	_, hasParent := records[w.Output.Parent]
	switch blockCount := peak.TxHeight - w.Expiry; {
	case blockCount < engine.FinalityDepth:
		w.Problem = fmt.Sprintf("it expired at height %d, and its coins are free from height %d", w.Expiry, w.Expiry+engine.FinalityDepth)
	case slices.ContainsFunc(w.ListInputIDs(), coins.IsUnspent):
		w.Bundle, w.Problem = nil, fmt.Sprintf("it expired at height %d without confirming, and nothing was sent", w.Expiry)
	case hasParent:
		w.Bundle, w.Problem = nil, "another payment has spent its coins, and nothing was sent"
	case blockCount >= missingInputsTimeout:
		w.Bundle, w.Problem = nil, "it has expired, and the chain source has shown none of its coins for a day"
	default:
		w.Problem = "it has expired, and the chain source does not show its coins"
	}
	return w
}
