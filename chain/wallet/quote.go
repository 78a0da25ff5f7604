package wallet

import (
	"errors"
	"fmt"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

// MaxWithdrawalInputs keeps a withdrawal within the bundle cost that a hub's practice chain accepts,
// which is about a third of a full node's limit.
const MaxWithdrawalInputs = 250

// withdrawalRemark tells a withdrawal from a buy-in when the list of transfers is rebuilt from the chain.
var withdrawalRemark = chia.Condition(chia.OpRemark, clvm.Text("withdraw"))

// A WithdrawalRequest asks for a [Quote].
type WithdrawalRequest struct {
	PuzzleHash chia.Hash
	// Amount is ignored with All, which sends as much as one bundle can.
	Amount chia.Mojos
	All    bool
	// Limit bounds the amount and the fee together. ExcludedIDs are coins that must not be spent.
	Limit       chia.Mojos
	ExcludedIDs []chia.Hash

	Schedule fees.Schedule
	MinFee   chia.Mojos
	Height   uint32 // of the peak
}

// A Quote fixes the inputs, the outputs and the fee of a withdrawal.
type Quote struct {
	Inputs              []chia.Coin
	PuzzleHash          chia.Hash
	Amount, Fee, Change chia.Mojos
	// Cost is the consensus cost of the bundle.
	Cost uint64
}

// ID is that of the [Transfer] that the withdrawal makes.
func (q Quote) ID() chia.Hash { return ComputeTransferID(q.output(), q.Fee) }

func (q Quote) output() chia.Coin {
	return chia.Coin{Parent: q.Inputs[0].ID(), PuzzleHash: q.PuzzleHash, Amount: q.Amount}
}

// A LimitError refuses a withdrawal whose Amount and Fee come to more than [WithdrawalRequest.Limit].
// Amount is zero for a request of all.
type LimitError struct{ Amount, Fee, Limit chia.Mojos }

func (e *LimitError) Error() string {
	return fmt.Sprintf("amount %d and fee %d exceed the limit of %d mojos", e.Amount, e.Fee, e.Limit)
}

// QuoteWithdrawal prices request from the cost of its bundle. It needs no key and does no I/O. An error
// may be a [*LimitError] or [ErrCoinsHeld].
func (w *Builtin) QuoteWithdrawal(coins *Coins, request WithdrawalRequest) (Quote, error) {
	switch {
	case request.PuzzleHash == w.puzzleHash:
		return Quote{}, errors.New("the wallet cannot pay itself")
	case request.Amount == 0 && !request.All:
		return Quote{}, errors.New("the amount is zero")
	}
	// A higher fee may need more inputs, which cost more. It rises until it pays for its own bundle.
	for fee := request.MinFee; ; {
		quote, err := selectWithdrawalInputs(coins.unspent, request, fee)
		if err != nil {
			return Quote{}, err
		}
		if request.Schedule.IsDust(quote.Change) && quote.Amount+fee+quote.Change <= request.Limit {
			quote.Fee, quote.Change = fee+quote.Change, 0
		}
		spends := w.buildWithdrawalSpends(quote, request.Height+withdrawalLifetime)
		coinSpends := make([]chia.CoinSpend, len(spends))
		for index, spend := range spends {
			coinSpends[index] = spend.CoinSpend()
		}
		if quote.Cost, err = chia.Cost(coinSpends...); err != nil {
			return Quote{}, err
		}
		if fee = request.Schedule.InitialPrice(quote.Cost); fee <= quote.Fee {
			return quote, nil
		}
	}
}

func selectWithdrawalInputs(coins []unspentCoin, request WithdrawalRequest, fee chia.Mojos) (quote Quote, err error) {
	quote = Quote{PuzzleHash: request.PuzzleHash, Amount: request.Amount, Fee: fee}
	if request.All {
		total := min(request.Limit, sumSpendable(coins, request))
		switch {
		case total > fee:
			quote.Amount = total - fee
		case request.Limit > fee && slices.ContainsFunc(coins, func(coin unspentCoin) bool { return slices.Contains(request.ExcludedIDs, coin.id) }):
			return Quote{}, ErrCoinsHeld
		default:
			return Quote{}, &LimitError{Fee: fee, Limit: request.Limit}
		}
	} else if request.Amount > request.Limit || fee > request.Limit-request.Amount {
		return Quote{}, &LimitError{Amount: request.Amount, Fee: fee, Limit: request.Limit}
	}
	quote.Inputs, quote.Change, err = selectCoins(coins, quote.Amount+fee, CoinSelection{ExcludedIDs: request.ExcludedIDs}, MaxWithdrawalInputs)
	return quote, err
}

// sumSpendable adds up the largest coins that one withdrawal can spend. It stops at those that cost
// more to spend, at the present rate, than they bring.
func sumSpendable(coins []unspentCoin, request WithdrawalRequest) (total chia.Mojos) {
	inputCount, inputFee := 0, request.Schedule.InitialPrice(fees.KeyedSpendCost)
	for _, coin := range coins {
		if inputCount == MaxWithdrawalInputs || coin.Amount <= inputFee {
			break
		}
		if !slices.Contains(request.ExcludedIDs, coin.id) {
			inputCount++
			total += min(coin.Amount, request.Limit-total)
		}
	}
	return total
}

func (w *Builtin) buildWithdrawalSpends(quote Quote, expiry uint32) []puzzles.Spend {
	request := chain.PaymentRequest{PuzzleHash: quote.PuzzleHash, Amount: quote.Amount, Fee: quote.Fee, Expiry: expiry}
	return w.buildSpends(quote.Inputs, request, splitChange(quote.Change, 1), withdrawalRemark)
}
