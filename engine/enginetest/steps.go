package enginetest

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
)

//go:embed steps.hex
var stepsHex string

var stepsValidator = clvm.MustParseHex(stepsHex)

// StepsMoves is the length of a game of Steps.
const StepsMoves = 4

// Steps is the simplest game with turns and a winner. No move is automatic: the actions are "step",
// then for the last move "win" or "lose", and "fold" at any turn. A proposal makes one game, or
// with a Unit, one for each unit in the stake, and the proposer has the same seat in each.
type Steps struct{ Proposer referee.Seat }

// Validator implements referee.Rules.
func (Steps) Validator() *clvm.Node { return stepsValidator }

// InitialStates implements referee.Rules.
func (s Steps) InitialStates(terms referee.Terms) ([]referee.InitialState, error) {
	gameCount := terms.Stake / max(cmp.Or(terms.Unit, terms.Stake), 1)
	if gameCount == 0 || gameCount > 20 {
		return nil, fmt.Errorf("stake %d and unit %d make %d games, expected 1 to 20", terms.Stake, terms.Unit, gameCount)
	}
	start := referee.InitialState{
		Stakes:   [2]chia.Mojos{terms.Stake, terms.Stake},
		State:    clvm.Cons(clvm.Uint(StepsMoves), clvm.Uint(uint64(2*terms.Stake))),
		Limit:    4,
		Proposer: s.Proposer,
	}
	return slices.Repeat([]referee.InitialState{start}, int(gameCount)), nil
}

// ApplyAction implements referee.Rules.
func (Steps) ApplyAction(hand referee.GameState, action referee.Action) ([]byte, error) {
	if !hand.IsOurTurn() || !slices.Contains(StepsActions(hand), action.Name) {
		return nil, fmt.Errorf("action %q is not allowed after %d moves", action.Name, len(hand.Moves))
	}
	return []byte(action.Name), nil
}

// StepsActions lists what the mover may do.
func StepsActions(hand referee.GameState) []string {
	if len(hand.Moves) == StepsMoves-1 {
		return []string{"win", "lose", "fold"}
	}
	return []string{"step", "fold"}
}

// NextMove implements referee.Rules.
func (Steps) NextMove(hand referee.GameState) referee.Decision {
	switch choice := string(hand.Choice); {
	case !slices.Contains(StepsActions(hand), choice):
		return referee.Decision{}
	case choice == "fold":
		return referee.Decision{Settle: true}
	case choice == "lose":
		return referee.Decision{Move: &referee.Move{Data: hand.Choice, Share: 2 * hand.Terms.Stake}}
	}
	return referee.Decision{Move: &referee.Move{Data: hand.Choice}}
}

// CountForcedMoves implements referee.Rules.
func (Steps) CountForcedMoves(hand referee.GameState) int { return hand.CountTurnsLeft(StepsMoves) }

// ListEvidence implements referee.Rules.
func (Steps) ListEvidence(referee.GameState) []*clvm.Node { return nil }

// EarlyReveal implements referee.Rules.
func (Steps) EarlyReveal(referee.GameState) []byte { return nil }

// VerifyReveal implements referee.Rules.
func (Steps) VerifyReveal(referee.GameState, []byte) bool { return false }
