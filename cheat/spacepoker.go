package cheat

import (
	"crypto/sha256"
	"slices"

	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
)

// negativeRaise takes money back out of a Space Poker pot, in place of a bet, a raise or the call
// on the river. A share is a whole number of units, so nothing but the sign is wrong.
func negativeRaise(_ referee.GameState, honest referee.Move) []referee.Move {
	const seedSize = len(referee.Secret{}.Seed)
	amount, _ := clvm.Int(-int64(honest.Share)).Atom()
	switch size := len(honest.Data); {
	case size > sha256.Size:
		return []referee.Move{{Data: slices.Concat(honest.Data[:sha256.Size], amount), Share: honest.Share}}
	case size <= seedSize:
		return []referee.Move{{Data: amount, Share: honest.Share}}
	default:
		return nil
	}
}
