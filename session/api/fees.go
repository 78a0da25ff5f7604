package api

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/games"
)

// A FeeQuote says what a new session costs at the present fee rate, and the smallest terms that are
// worth enforcing. On a chain that confirms spends for free, there are no fees and no minimums.
type FeeQuote struct {
	// MinBuyIn pays for one hand of the cheapest game, and MinHands has each game's smallest terms.
	MinBuyIn chia.Mojos  `json:"min_buy_in,string"`
	MinHands []HandTerms `json:"min_hands,omitempty"`
	// SessionFees is about what a player pays to open and close a session, and DisputeFees the most
	// that going on chain adds in any game, if they make no raise there.
	SessionFees chia.Mojos `json:"session_fees,string"`
	DisputeFees chia.Mojos `json:"dispute_fees,string"`
	// MinReserve is the fee reserve of a small session, and PaymentFee the fee that the wallet pays.
	MinReserve chia.Mojos `json:"min_reserve,string"`
	PaymentFee chia.Mojos `json:"payment_fee,string"`

	Schedule fees.Schedule `json:"-"`
}

// ComputeReserve returns the fee reserve of a session with this buy-in.
func (q FeeQuote) ComputeReserve(buyIn chia.Mojos) chia.Mojos {
	return max(q.MinReserve, q.Schedule.DefaultReserve(buyIn, 0))
}

// ComputeOverhead returns what a session takes from the wallet on top of buyIn.
func (q FeeQuote) ComputeOverhead(buyIn chia.Mojos) chia.Mojos {
	return q.ComputeReserve(buyIn) + q.PaymentFee
}

// FindMinHand returns the smallest terms of a game, or zero terms if it has no minimum.
func (q FeeQuote) FindMinHand(game string) HandTerms {
	if i := slices.IndexFunc(q.MinHands, func(terms HandTerms) bool { return terms.Game == game }); i >= 0 {
		return q.MinHands[i]
	}
	return HandTerms{}
}

// SuggestHand returns the first terms to offer in game when the poorer player has budget.
func SuggestHand(game games.Game, budget chia.Mojos, schedule fees.Schedule) HandTerms {
	terms := games.InitialTerms(game, budget)
	if smallest := games.MinTerms(game, schedule); terms.Stake < smallest.Stake {
		terms = smallest
	}
	return HandTerms{Game: terms.Game, Stake: terms.Stake, Unit: terms.Unit}
}
