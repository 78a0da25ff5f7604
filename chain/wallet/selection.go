package wallet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

const (
	// maxPaymentInputs leaves a payment room within the cost of a funding bundle.
	maxPaymentInputs = 100
	// maxChangeOutputs bounds the cost that splitting adds to one payment.
	maxChangeOutputs = 8
	// maxSplitCoins is the coin count at which splitting stops. It is below maxPaymentInputs, so that one
	// payment can still spend every coin that splitting has created.
	maxSplitCoins = 64
)

// ErrCoinsHeld marks a payment that the balance covers, but only with coins that other unconfirmed
// payments spend. It can be requested again after the next block.
var ErrCoinsHeld = errors.New("the wallet's coins are held by unconfirmed payments")

// A CoinSelector is a wallet that only signs, and lets its caller constrain the inputs. It reserves
// nothing itself, so the caller must keep concurrent payments on distinct coins.
type CoinSelector interface {
	// PayWith is [chain.Wallet.Pay] under selection.
	PayWith(ctx context.Context, request chain.PaymentRequest, selection CoinSelection) (chain.Payment, error)
	// CoinCount is the number of unspent coins at the last call of Balance or Pay. It never blocks.
	CoinCount() int
}

// A CoinSelection constrains the inputs of one payment. The zero value leaves them to the wallet.
type CoinSelection struct {
	// ExcludedIDs are coins that the payment must not spend.
	ExcludedIDs []chia.Hash
	// RequiredID, unless it is zero or already spent, is a coin that the payment must spend. It makes
	// the payment conflict with an earlier one that it replaces.
	RequiredID chia.Hash
	// OtherPaymentCount is the number of other payments that are unconfirmed or expected soon. A wallet
	// with too few coins for them may split its change.
	OtherPaymentCount int
}

func (s CoinSelection) isZero() bool {
	return len(s.ExcludedIDs) == 0 && s.RequiredID == chia.Hash{} && s.OtherPaymentCount == 0
}

// selectCoins takes the required coin, and then the others in the order of coins, which is that of
// compareCoins. A payment requested twice therefore has the same input, and can confirm only once.
func selectCoins(coins []unspentCoin, cost chia.Mojos, selection CoinSelection, maxInputs int) (inputs []chia.Coin, change chia.Mojos, err error) {
	if index := slices.IndexFunc(coins, func(coin unspentCoin) bool { return coin.id == selection.RequiredID }); index > 0 {
		coins = slices.Concat(coins[index:index+1], coins[:index], coins[index+1:])
	}
	shortfall, excludedAmount := cost, chia.Mojos(0)
	for _, coin := range coins {
		if slices.Contains(selection.ExcludedIDs, coin.id) {
			excludedAmount += min(coin.Amount, cost-excludedAmount)
			continue
		}
		if len(inputs) == maxInputs {
			break
		}
		inputs = append(inputs, coin.Coin)
		if coin.Amount >= shortfall {
			return inputs, coin.Amount - shortfall, nil
		}
		shortfall -= coin.Amount
	}
	switch {
	case excludedAmount >= shortfall:
		return nil, 0, ErrCoinsHeld
	case len(inputs) == maxInputs && len(coins) > maxInputs:
		return nil, 0, fmt.Errorf("it would take more than %d coins; try a smaller amount", maxInputs)
	}
	return nil, 0, fmt.Errorf("it takes %s XCH, and the wallet has %s", cost.FormatIn(chia.XCH), (cost - shortfall + excludedAmount).FormatIn(chia.XCH))
}

// countChangeOutputs returns the number of coins to divide change into. It is 1 unless coins has too
// few that cover cost for otherPaymentCount more payments like this one.
func countChangeOutputs(coins []unspentCoin, cost, change chia.Mojos, otherPaymentCount int) int {
	usableCount := 0
	for usableCount < len(coins) && coins[usableCount].Amount >= cost {
		usableCount++
	}
	if usableCount == 0 || usableCount > 2*otherPaymentCount {
		return 1
	}
	// Every usable coin may be split in the same block. Each output must cover cost after splitChange
	// has made the amounts distinct.
	return int(max(1, min(maxChangeOutputs, chia.Mojos(maxSplitCoins/usableCount), change/(cost+maxChangeOutputs))))
}

// splitChange returns outputCount amounts that sum to change. They are distinct, as the amounts of
// coins with one parent and puzzle hash must be.
func splitChange(change chia.Mojos, outputCount int) (amounts []chia.Mojos) {
	if change == 0 {
		return nil
	}
	average := change / chia.Mojos(outputCount)
	for index := 1; index < outputCount; index++ {
		amounts = append(amounts, average-chia.Mojos(index))
		change -= average - chia.Mojos(index)
	}
	return append(amounts, change)
}
