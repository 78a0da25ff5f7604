package bot

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/internal/hubwire"
	"hotpotato/session/api"
)

// An Order is a session to ask for: whom to challenge, and what to play before cashing out.
type Order struct {
	// Alias is the opponent's alias, in any case, or public id.
	Alias string
	BuyIn chia.Mojos
	// Terms name the game as the catalog does. A zero Unit or Timeout is the default.
	Terms api.HandTerms
	Hands int
}

func (o Order) isOpponent(person api.Person) bool {
	return person.ID == o.Alias || strings.EqualFold(norm.NFC.String(person.Alias), hubwire.CleanAlias(norm.NFC.String(o.Alias)))
}

// checkEnforceable refuses a stake or a buy-in below the least that quote allows. A session would refuse
// the stake too, but only once its opening had been paid for.
func (o Order) checkEnforceable(quote api.FeeQuote) error {
	switch smallest := quote.FindMinHand(o.Terms.Game); {
	case o.BuyIn < max(quote.MinBuyIn, smallest.Stake):
		return &engine.BelowMinimumError{Term: engine.TermBuyIn, Amount: o.BuyIn, Minimum: max(quote.MinBuyIn, smallest.Stake)}
	case o.Terms.Stake < smallest.Stake:
		return &engine.BelowMinimumError{Term: engine.TermStake, Amount: o.Terms.Stake, Minimum: smallest.Stake}
	}
	return nil
}
