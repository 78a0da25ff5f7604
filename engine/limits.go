package engine

import (
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/referee"
)

// A Term names an amount that has a minimum.
type Term string

// The amounts that must be worth enforcing.
const (
	TermBuyIn Term = "buy-in"
	TermStake Term = "stake"
	TermUnit  Term = "betting unit"
)

// A BelowMinimumError refuses an amount that would cost more to claim on chain than it brings.
type BelowMinimumError struct {
	Term            Term
	Amount, Minimum chia.Mojos
}

func (e *BelowMinimumError) Error() string {
	return fmt.Sprintf("a %s of %d mojos would cost more to claim on chain than it brings: the minimum is %d", e.Term, e.Amount, e.Minimum)
}

// A ReserveError refuses a hand whose defense the fee reserve cannot pay for.
type ReserveError struct {
	Balance, Required chia.Mojos
}

func (e *ReserveError) Error() string {
	return fmt.Sprintf("defending the hand on chain could cost %d mojos, and the fee reserve holds %d", e.Required, e.Balance)
}

// CheckHandEnforceable refuses terms whose stake or unit would cost more to claim than it brings.
func CheckHandEnforceable(schedule fees.Schedule, rules referee.Rules, terms referee.Terms) error {
	if schedule.AllowsFreeSpends() {
		return nil
	}
	cost, err := schedule.Costs().Hand(rules, terms)
	switch {
	case err != nil:
		return err
	case terms.Stake < schedule.MinStake(cost):
		return &BelowMinimumError{Term: TermStake, Amount: terms.Stake, Minimum: schedule.MinStake(cost)}
	case terms.Unit != 0 && terms.Unit < schedule.MinUnit():
		return &BelowMinimumError{Term: TermUnit, Amount: terms.Unit, Minimum: schedule.MinUnit()}
	}
	return nil
}
