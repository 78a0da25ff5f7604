package cheat

import (
	"hotpotato/engine/referee"
	"hotpotato/games/krunk"
)

func isClue(move *referee.Move) bool { return move != nil && len(move.Data) == 1 }

// earlyReveal shows the true word after a wrong guess, to end the game and keep the stake.
func earlyReveal(hand referee.GameState, honest referee.Move) []referee.Move {
	if hand.Terms.Game != krunk.Name || !isClue(&honest) {
		return nil
	}
	return []referee.Move{{Data: krunk.CommitmentPreimage(hand)}}
}

// falseClue misleads the guesser, who cannot tell until the word is revealed.
type falseClue struct {
	referee.Rules
	role *Role
}

func newFalseClue(role *Role, honest referee.Rules) referee.Rules { return falseClue{honest, role} }

func (f falseClue) NextMove(hand referee.GameState) referee.Decision {
	decision := f.Rules.NextMove(hand)
	if f.role.armed && isClue(decision.Move) {
		decision.Move.Data[0] ^= 1 // the clues pair off by their lowest bit, so this is one too
		f.role.cheated.Store(true)
	}
	return decision
}

// badWord picks a secret that no guess can match.
type badWord struct {
	referee.Rules
	role *Role
}

func newBadWord(role *Role, honest referee.Rules) referee.Rules { return badWord{honest, role} }

func (b badWord) ApplyAction(hand referee.GameState, action referee.Action) ([]byte, error) {
	choice, err := b.Rules.ApplyAction(hand, action)
	if err == nil && b.role.shouldCheat() && action == krunk.Pick(action.Value) {
		choice = []byte("QXZJV")
		b.role.cheated.Store(true)
	}
	return choice, err
}
