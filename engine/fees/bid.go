package fees

import (
	"math"
	"slices"

	"hotpotato/engine/chia"
)

const (
	// raiseFactor multiplies a bid's rate at each transaction block that it misses, and
	// catchUpFactor does while the node's estimate is above that rate.
	raiseFactor   = 1.25
	catchUpFactor = 2
	// maxUnconfirmedMarkup bounds a bid, as a multiple of the present rate, while the mempool does
	// not show it: it may be missing blocks only because pushes fail.
	maxUnconfirmedMarkup = 20

	// blocksPerTransactionBlock is the average on Chia's networks.
	blocksPerTransactionBlock = 3
	// finalAttempts is the number of transaction blocks before a deadline in which a bid that has
	// missed a block offers all that it may.
	finalAttempts = 3
)

// A Bid is the stored record of what has been offered for one spend.
type Bid struct {
	// Coins pay the fee. A replacement must spend every coin of the bundle that it displaces, so
	// the list only grows, and no other bid may use them.
	Coins []chia.Coin `cbor:"5,keyasint,omitempty"`
	Fee   chia.Mojos  `cbor:"2,keyasint"`
	// RivalFee is the most that has been offered for a rival bundle.
	RivalFee chia.Mojos `cbor:"6,keyasint,omitempty"`
	// FirstHeight and LastHeight are the transaction heights of the first and the latest push.
	FirstHeight uint32 `cbor:"3,keyasint"`
	LastHeight  uint32 `cbor:"4,keyasint"`
	// Deadline is that of the spend for which Fee was offered.
	Deadline uint32 `cbor:"7,keyasint,omitempty"`
}

// Terms say how much a spend is worth, and how soon it must confirm.
type Terms struct {
	// MaxFee is the most that the spend can bring us.
	MaxFee chia.Mojos
	// Deadline is the height at which the spend may lose to another, or 0 if there is none.
	// StartHeight is when the time for it began, and ValueAtRisk is what missing it would cost us.
	StartHeight, Deadline uint32
	ValueAtRisk           chia.Mojos
	// Exclusive says that any other spend of the coin is worse for us, so a rival is paid for only if
	// it includes ours.
	Exclusive bool
}

// A Market is what the chain source says about fees at one block.
type Market struct {
	Schedule
	TxHeight uint32
	// Mempool has the bundles that spend a coin, by its id. It may lack any entry.
	Mempool map[chia.Hash][]chia.MempoolItem
}

// isUrgent reports whether half of the time to the deadline has passed at txHeight.
func (t Terms) isUrgent(txHeight uint32) bool {
	return t.Deadline != 0 && txHeight >= t.StartHeight+subtract(t.Deadline, t.StartHeight)/2
}

// countAttempts estimates the transaction blocks between txHeight and the deadline.
func (t Terms) countAttempts(txHeight uint32) uint32 {
	return subtract(t.Deadline, txHeight) / blocksPerTransactionBlock
}

// nextRate returns the rate that follows previousRate, which is 0 for a first bid. missed says that
// a transaction block has passed since, and inMempool that the bid is known to have been waiting.
func (m Market) nextRate(previousRate float64, missed, inMempool bool) float64 {
	rate := max(previousRate, m.initialRate())
	if !missed {
		return rate
	}
	raised := previousRate * raiseFactor
	if !inMempool {
		raised = min(raised, maxUnconfirmedMarkup*max(m.rate, MinRate))
	}
	return max(rate, raised, min(m.rate, previousRate*catchUpFactor))
}

// raiseToward returns the next of stepCount fees that rise geometrically from fee to target.
func raiseToward(fee, target chia.Mojos, stepCount uint32) chia.Mojos {
	if stepCount <= 1 || fee >= target {
		return target
	}
	start := float64(max(fee, MinIncrease))
	return min(target, toMojos(start*math.Pow(float64(target)/start, 1/float64(stepCount))))
}

// replaceFee returns the fee to offer in place of previous, given the desired one and a limit. It
// is either previous, or enough more for a node to accept the replacement.
func replaceFee(previous, desired, limit chia.Mojos) chia.Mojos {
	if desired <= previous || limit < previous+MinIncrease {
		return previous
	}
	return min(max(desired, previous+MinIncrease), limit)
}

// Sum adds up the amounts of coins. It saturates, since a source can show coins of any amount.
func Sum(coins []chia.Coin) (total chia.Mojos) {
	for _, coin := range coins {
		total += min(coin.Amount, math.MaxUint64-total)
	}
	return total
}

// intersect returns those of coins that are in available.
func intersect(coins, available []chia.Coin) []chia.Coin {
	return slices.DeleteFunc(slices.Clone(coins), func(coin chia.Coin) bool { return !slices.Contains(available, coin) })
}
