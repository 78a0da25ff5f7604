package fees

import (
	"bytes"
	"math"
	"math/bits"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

// A feeSpend pays a fee from one reserve coin. It is valid only beside a spend of the served coin.
type feeSpend struct {
	coin     chia.Coin
	servedID chia.Hash
	fee      chia.Mojos
	txHeight uint32
	// changeCount is the number of coins that the change is split into. It is at least 1.
	changeCount int
	// closePayout, if set, receives the change. The spend is then valid only beside the close: beside
	// an unroll, it would leave nothing for the preempt.
	closePayout *chia.Hash
}

// feeConditionCount is the number of a feeSpend's conditions that precede its change.
const feeConditionCount = 3

func (f feeSpend) build(puzzle puzzles.Keyed) puzzles.Spend {
	assertion, changePuzzleHash := chia.AssertConcurrentSpend(f.servedID), f.coin.PuzzleHash
	if f.closePayout != nil {
		assertion, changePuzzleHash = puzzles.AssertClose(f.servedID), *f.closePayout
	}
	conditions := []*clvm.Node{chia.ReserveFee(f.fee), assertion, heightRemark(f.txHeight)}
	for _, amount := range SplitAmount(f.coin.Amount-f.fee, f.changeCount) {
		conditions = append(conditions, chia.CreateCoin(changePuzzleHash, amount))
	}
	return puzzle.Spend(f.coin, conditions...)
}

// SplitAmount divides total into count nearly equal amounts, which rise, since coins of one parent
// and puzzle must differ. A total that is too small for that stays whole, and 0 gives no amount.
func SplitAmount(total chia.Mojos, count int) []chia.Mojos {
	n := chia.Mojos(count)
	switch {
	case total == 0:
		return nil
	case total < n*(n+1)/2:
		return []chia.Mojos{total}
	}
	amounts, smallest := make([]chia.Mojos, count), (total-n*(n-1)/2)/n
	for i := range n - 1 {
		amounts[i] = smallest + i
		total -= amounts[i]
	}
	amounts[count-1] = total
	return amounts
}

// parseFeeSpend reports false unless spend is, byte for byte, a fee spend of puzzle for request.
// The result is signed again, so nothing else may pass.
func parseFeeSpend(spend chia.CoinSpend, puzzle puzzles.Keyed, request Request) (feeSpend, bool) {
	solution, err := clvm.ParsePlain(spend.Solution)
	if err != nil {
		return feeSpend{}, false
	}
	conditions, _ := solution.Items()
	if len(conditions) < feeConditionCount {
		return feeSpend{}, false
	}
	fee, height := parseNumericArgument(conditions[0]), parseNumericArgument(conditions[2])
	if fee > uint64(spend.Coin.Amount) || height > math.MaxUint32 || len(conditions) > feeConditionCount+maxChangeCount {
		return feeSpend{}, false
	}
	parsed := feeSpend{
		coin: spend.Coin, servedID: request.CoinID, fee: chia.Mojos(fee), txHeight: uint32(height),
		changeCount: max(len(conditions)-feeConditionCount, 1),
	}
	if op, _, _ := chia.SplitCondition(conditions[1]); op == chia.OpAssertCoinAnnouncement {
		parsed.closePayout = request.ClosePayout
	}
	return parsed, bytes.Equal(parsed.build(puzzle).Solution.Bytes(), spend.Solution)
}

// parseNumericArgument returns a condition's first argument, or 0 if that is not a number.
func parseNumericArgument(condition *clvm.Node) uint64 {
	items, _ := condition.Items()
	if len(items) < 2 {
		return 0
	}
	number, _ := items[1].Uint64()
	return number
}

// heightRemark makes a bundle differ from block to block, since a node never accepts again a bundle
// that it has evicted.
func heightRemark(txHeight uint32) *clvm.Node {
	return chia.Condition(chia.OpRemark, clvm.Uint(uint64(txHeight)))
}

// splitFee divides fee among coins in proportion to their amounts, so that the reserve keeps its
// number of coins. fee must not exceed their sum.
func splitFee(fee chia.Mojos, coins []chia.Coin) []chia.Mojos {
	parts := make([]chia.Mojos, len(coins))
	for i, coin := range coins {
		high, low := bits.Mul64(uint64(fee), uint64(coin.Amount))
		part, _ := bits.Div64(high, low, uint64(max(Sum(coins[i:]), 1)))
		parts[i] = chia.Mojos(part)
		fee -= parts[i]
	}
	return parts
}
