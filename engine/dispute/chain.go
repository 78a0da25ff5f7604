// Package dispute decides what to spend. Given one snapshot of the chain and what a player holds, it
// follows the channel coin's descendants and returns every spend that should now be on chain.
//
// It has no key and no state, and changes none of its arguments. A reorg, a restart, a dropped
// transaction and a week offline are therefore all the same case.
package dispute

import (
	"errors"
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

// ErrCoinMissing means that a snapshot omits a coin that its own contents, or an earlier snapshot,
// prove to exist. No result may be concluded from such a snapshot.
var ErrCoinMissing = errors.New("the chain source omits a coin")

// A Chain is a snapshot, indexed by parent.
type Chain struct {
	*chia.Snapshot
	children map[chia.Hash][]chia.CoinRecord
}

// NewChain indexes snapshot.
func NewChain(snapshot *chia.Snapshot) Chain {
	chain := Chain{Snapshot: snapshot, children: map[chia.Hash][]chia.CoinRecord{}}
	for _, record := range snapshot.Coins {
		chain.children[record.Parent] = append(chain.children[record.Parent], record)
	}
	return chain
}

// readSolution decodes the spend of a channel, unroll or game coin. Each passes its whole amount to
// its children, so a smaller sum means that some are missing.
func (c Chain) readSolution(record chia.CoinRecord) (puzzles.Solution, error) {
	if sum := c.sumChildren(record.Coin); sum != record.Amount {
		return puzzles.Solution{}, fmt.Errorf("%w: the children of %v hold %d of its %d mojos", ErrCoinMissing, record.ID(), sum, record.Amount)
	}
	solution, err := puzzles.ReadSolution(c.Solutions[record.ID()])
	if err != nil {
		return puzzles.Solution{}, fmt.Errorf("the spend of coin %v: %w", record.ID(), err)
	}
	return solution, nil
}

// findChild returns a coin that the spend of parent must have created.
func (c Chain) findChild(parent chia.Coin, output puzzles.Output) (chia.CoinRecord, error) {
	id := output.ChildOf(parent).ID()
	record, ok := c.Coins[id]
	if !ok {
		return record, fmt.Errorf("%w: %v, a child of %v", ErrCoinMissing, id, parent.ID())
	}
	return record, nil
}

func (c Chain) sumChildren(parent chia.Coin) (total chia.Mojos) {
	for _, child := range c.children[parent.ID()] {
		total += child.Amount
	}
	return total
}

// sumPayouts adds up what root and its descendants have paid to puzzleHash.
func (c Chain) sumPayouts(puzzleHash chia.Hash, root chia.Coin) (total chia.Mojos) {
	for _, child := range c.children[root.ID()] {
		if child.PuzzleHash == puzzleHash {
			total += child.Amount
		} else {
			total += c.sumPayouts(puzzleHash, child.Coin)
		}
	}
	return total
}
