// Package chaintest holds the behaviour that every chain source must show, and
// simple coins for tests to spend.
package chaintest

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// openPuzzle returns its solution as its conditions.
var openPuzzle = clvm.Uint(1)

// OpenPuzzleHash is the puzzle hash of coins that anyone can spend, with any conditions.
var OpenPuzzleHash = openPuzzle.Hash()

// Spend spends an Open coin, unsigned.
func Spend(coin chia.Coin, conditions ...*clvm.Node) chia.SpendBundle {
	return chia.SpendBundle{Spends: []chia.CoinSpend{{Coin: coin, Puzzle: openPuzzle.Bytes(), Solution: clvm.List(conditions...).Bytes()}}}
}

// UnboundedCostBundle returns a bundle of unbounded cost: it spends a nonexistent coin with a
// puzzle that builds an ever longer list.
func UnboundedCostBundle() chia.SpendBundle {
	apply, cons, environment, self := clvm.Uint(2), clvm.Uint(4), clvm.Uint(1), clvm.Uint(2)
	puzzle := clvm.List(apply, self, clvm.List(cons, self, environment))
	return chia.SpendBundle{Spends: []chia.CoinSpend{
		{Coin: chia.Coin{PuzzleHash: puzzle.Hash()}, Puzzle: puzzle.Bytes(), Solution: clvm.List(puzzle).Bytes()},
	}}
}

// Split spends an Open coin into coins of 1, 2, 3 and so on mojos, at one puzzle hash.
func Split(coin chia.Coin, puzzleHash chia.Hash, parts int) chia.SpendBundle {
	conditions := make([]*clvm.Node, parts)
	for i := range conditions {
		conditions[i] = chia.CreateCoin(puzzleHash, chia.Mojos(i+1))
	}
	return Spend(coin, conditions...)
}

// SpendToChild spends an Open coin into another, less a fee.
func SpendToChild(coin chia.Coin, fee chia.Mojos, conditions ...*clvm.Node) (chia.SpendBundle, chia.Coin) {
	child := Child(coin, OpenPuzzleHash, coin.Amount-fee)
	return Spend(coin, append(conditions, CreateCoinCondition(child))...), child
}

// Child is a coin that parent could create.
func Child(parent chia.Coin, puzzleHash chia.Hash, amount chia.Mojos) chia.Coin {
	return chia.Coin{Parent: parent.ID(), PuzzleHash: puzzleHash, Amount: amount}
}

// CreateCoinCondition is the condition by which a coin's parent creates it.
func CreateCoinCondition(coin chia.Coin) *clvm.Node {
	return chia.CreateCoin(coin.PuzzleHash, coin.Amount)
}

// LockCondition is a time or height lock.
func LockCondition(op chia.Opcode, value uint32) *clvm.Node {
	return chia.Condition(op, clvm.Uint(uint64(value)))
}

// IDs returns the ID of each of coins.
func IDs(coins ...chia.Coin) []chia.Hash {
	ids := make([]chia.Hash, len(coins))
	for i, coin := range coins {
		ids[i] = coin.ID()
	}
	return ids
}
