package puzzles

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// LatchExpiry is the age in blocks, 90 days, from which an unroll coin finishes without its latch.
const LatchExpiry = 414_720

// Latch is the puzzle of the coin of 0 mojos that an unroll makes beside the unroll coin, from V2 on.
// A finish needs its release, so a watchtower stops a stale state by breaking it.
type Latch struct {
	Channel   Channel
	Publisher int
	// Sequence is that of the published state.
	Sequence uint64
}

// Latch is the puzzle of the unroll coin's sibling.
func (u Unroll) Latch() Latch {
	return Latch{Channel: u.Channel, Publisher: u.Publisher, Sequence: u.State.Sequence}
}

// FindLatch returns the latch that a spend of the channel coin made, given that spend's solution.
// found is false for a close, and in V1. The latch's coin is latch.Output().ChildOf(the channel coin).
func (c Channel) FindLatch(solution chia.Program) (latch Latch, found bool, err error) {
	declared, err := ReadSolution(solution)
	if err != nil || declared.Kind != KindUnroll || c.Set.IsV1() {
		return Latch{}, false, err
	}
	return Latch{Channel: c, Publisher: declared.Publisher, Sequence: declared.State.Sequence}, true, nil
}

func (c Channel) listLatchBranches(publisher int) []branch {
	return []branch{
		c.Set.branch(KindRelease, encodeBlocks(c.Timeout), encodeMojos(c.Amount)),
		c.Set.branch(KindBreak, c.ID.Node(), clvm.Atom(c.Players[publisher].StateKey[:]), clvm.Atom(c.Players[1-publisher].TowerKey[:])),
	}
}

func (l Latch) puzzle() puzzle {
	return l.Channel.Set.dispatch(clvm.Uint(l.Sequence), l.Channel.listLatchBranches(l.Publisher)...)
}

// Output is the latch's coin, less its parent.
func (l Latch) Output() Output { return Output{PuzzleHash: l.puzzle().hash()} }

// Release spends the latch beside unrollCoin, once that is as old as the channel's timeout. It is
// valid only together with a spend of unrollCoin.
func (l Latch) Release(unrollCoin chia.Coin) Spend {
	coin := chia.Coin{Parent: unrollCoin.Parent, PuzzleHash: l.Output().PuzzleHash}
	return newSpend(coin, l.puzzle(), KindRelease, unrollCoin.Parent.Node(), unrollCoin.PuzzleHash.Node())
}

// CanBreak reports whether the publisher's signature on a state with this sequence number breaks
// the latch. A publisher with current data has signed at most one state after the published one.
func (l Latch) CanBreak(sequence uint64) bool {
	return sequence > l.Sequence && sequence-l.Sequence >= 2
}

// Break spends the latch and makes nothing. proof is the publisher's, and must satisfy CanBreak. The
// other player's tower key signs the spend.
func (l Latch) Break(coin chia.Coin, proof StateProof) Spend {
	return newSignedSpend(coin, l.puzzle(), KindBreak, clvm.Uint(proof.Sequence), proof.OutputsHash.Node(), clvm.Atom(proof.Signature[:]))
}
