// Package fees decides what to bid. It prices spends, raises those that miss blocks, pays for a
// rival bundle that holds one of our coins in the mempool, and sizes the fee reserve.
//
// It has no key and no state: the caller stores each [Bid], and signs the fee spends that
// [Allocate] returns.
package fees

import (
	"math"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

const (
	// MinRate is the lowest fee rate, in mojos per cost, that is paid under mainnet rules. Farmers
	// require 4, and a full mempool 5.
	MinRate = 5
	// CostMargin multiplies every computed cost, because Chia's 3.0 fork raises costs by up to 26%.
	CostMargin = 1.3
	// MinIncrease is what a replacement must add to the fee of the bundle that it displaces.
	MinIncrease chia.Mojos = 10_000_000

	// maxInitialRate bounds the rate of a first bid, so that a node's false estimate cannot empty the
	// reserve. Missed blocks raise a bid past it.
	maxInitialRate = 100
	// maxFee keeps sums of fees within 64 bits.
	maxFee = 1e17
)

// A Schedule gives the fees of one network at one block.
type Schedule struct {
	minRate, rate float64
	isV1          bool
}

// NewSchedule takes the node's estimate in mojos per cost. Its Costs are the newest version's.
func NewSchedule(network chia.Network, estimatedRate float64) Schedule {
	var s Schedule
	if network.HasMainnetRules() {
		s.minRate = MinRate
	}
	s.rate = s.minRate
	if estimatedRate > s.rate { // false for NaN
		s.rate = estimatedRate
	}
	return s
}

// WithPuzzles returns s for a channel with these puzzles.
func (s Schedule) WithPuzzles(set *puzzles.Set) Schedule {
	s.isV1 = set.IsV1()
	return s
}

// Costs are the bounds from which s derives its limits.
func (s Schedule) Costs() Costs {
	if s.isV1 {
		return v1Costs
	}
	return v2Costs
}

// AllowsFreeSpends reports whether an idle chain confirms a bundle that pays no fee.
func (s Schedule) AllowsFreeSpends() bool { return s.minRate == 0 }

// Price is the fee for cost at the present rate.
func (s Schedule) Price(cost uint64) chia.Mojos { return priceAt(s.rate, cost) }

// InitialPrice is Price for a fee that is about to be paid, with a bound on the node's estimate.
func (s Schedule) InitialPrice(cost uint64) chia.Mojos { return priceAt(s.initialRate(), cost) }

// MinPrice is the fee for cost at the network's lowest rate. It does not depend on any node.
func (s Schedule) MinPrice(cost uint64) chia.Mojos { return priceAt(s.minRate, cost) }

// MinPeerFee is the least that a peer must contribute for its spends of this cost. It has no margin,
// so that a peer which computes costs in another way is still accepted.
func (s Schedule) MinPeerFee(cost uint64) chia.Mojos { return toMojos(s.minRate * float64(cost)) }

// IsDust reports whether a keyed coin of this amount is worth no more than the fee to spend it.
func (s Schedule) IsDust(amount chia.Mojos) bool { return amount <= s.MinPrice(KeyedSpendCost) }

// CountCatchUpBlocks returns about how many blocks a first bid takes to reach the present rate.
func (s Schedule) CountCatchUpBlocks() (blockCount uint32) {
	const maxBlockCount = 30 // the estimate may be false
	for rate := s.initialRate(); rate < s.rate && blockCount < maxBlockCount; rate *= catchUpFactor {
		blockCount += blocksPerTransactionBlock
	}
	return blockCount
}

func (s Schedule) initialRate() float64 { return min(s.rate, maxInitialRate) }

func priceAt(rate float64, cost uint64) chia.Mojos { return toMojos(rate * CostMargin * float64(cost)) }

// rateOf is the inverse of priceAt.
func rateOf(fee chia.Mojos, cost uint64) float64 {
	return float64(fee) / (CostMargin * float64(max(cost, 1)))
}

// toMojos rounds up, ignoring the error of floating-point multiplication.
func toMojos(amount float64) chia.Mojos {
	const tolerance = 1e-3
	return chia.Mojos(max(0, math.Ceil(min(amount, maxFee)-tolerance)))
}

// subtract returns a - b, or 0 if b is larger.
func subtract[T ~uint32 | ~uint64](a, b T) T { return a - min(a, b) }
