package fees

import "hotpotato/engine/chia"

const (
	// RateHeadroom is the factor by which the fee rate may rise before a default reserve runs out.
	RateHeadroom = 4
	// buyInsPerReserve makes the default reserve at least 1% of the buy-in.
	buyInsPerReserve = 100
)

// MinBuyIn is the smallest balance that is worth a dispute. Like the other limits here, it is 0 on a
// network that allows free spends, and is otherwise rounded up to two significant digits.
func (s Schedule) MinBuyIn() chia.Mojos { return s.limitFor(s.Costs().Exit()) }

// MinStake is the smallest stake that is worth enforcing in a hand of this [Costs.Hand].
func (s Schedule) MinStake(handCost uint64) chia.Mojos { return s.limitFor(handCost) }

// MinUnit is the smallest betting unit, so that every pot is worth the move that wins it.
func (s Schedule) MinUnit() chia.Mojos { return s.limitFor(s.Costs().Move) }

// DefaultReserve covers the opening, and then a dispute over a hand of this [Costs.Hand] at
// RateHeadroom times the present rate. It is at least 1% of buyIn.
func (s Schedule) DefaultReserve(buyIn chia.Mojos, handCost uint64) chia.Mojos {
	if s.AllowsFreeSpends() {
		return 0
	}
	return max(s.limitFor(s.Costs().Funding+RateHeadroom*(s.Costs().Exit()+handCost)), RoundUp(buyIn/buyInsPerReserve))
}

func (s Schedule) limitFor(cost uint64) chia.Mojos {
	if s.AllowsFreeSpends() {
		return 0
	}
	return RoundUp(s.Price(cost))
}

// RoundUp rounds amount up to two significant digits.
func RoundUp(amount chia.Mojos) chia.Mojos {
	step := chia.Mojos(1)
	for amount/step >= 100 {
		step *= 10
	}
	return (amount + step - 1) / step * step
}
