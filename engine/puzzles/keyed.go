package puzzles

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// Keyed is the puzzle of a coin that one key controls.
type Keyed struct {
	Set *Set
	Key chia.PublicKey
}

func (k Keyed) puzzle() *clvm.Node { return clvm.Curry(k.Set.orDefault().Keyed, clvm.Atom(k.Key[:])) }

// Hash is the puzzle hash.
func (k Keyed) Hash() chia.Hash { return k.puzzle().Hash() }

// Spend spends coin with any conditions.
func (k Keyed) Spend(coin chia.Coin, conditions ...*clvm.Node) Spend {
	solution := clvm.List(conditions...)
	return Spend{Coin: coin, Puzzle: k.puzzle(), Solution: solution, Signed: clvm.Cons(clvm.Text("spend"), solution)}
}
