package puzzles

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// Unroll is the puzzle of a published state.
type Unroll struct {
	Channel   Channel
	Publisher int
	State     State
}

func (c Channel) listUnrollBranches(publisher int) []branch {
	timeout, otherSpendKey := encodeBlocks(c.Timeout), clvm.Atom(c.Players[1-publisher].SpendKey[:])
	return []branch{
		c.Set.branch(KindFinish, timeout),
		c.Set.branch(KindAgree, timeout, otherSpendKey),
		c.Set.branch(KindPreempt, c.ID.Node(), clvm.Atom(c.Players[publisher].StateKey[:]), otherSpendKey),
	}
}

func (u Unroll) puzzle() puzzle {
	channel, set := u.Channel, u.Channel.Set.orDefault()
	sequence, outputs := clvm.Uint(u.State.Sequence), buildCreateCoins(u.State.Outputs)
	if set.IsV1() {
		publisher, other := channel.Players[u.Publisher], channel.Players[1-u.Publisher]
		return curry(set.Unroll, channel.ID.Node(), encodeBlocks(channel.Timeout),
			clvm.Atom(publisher.StateKey[:]), clvm.Atom(other.SpendKey[:]), sequence, outputs)
	}
	return set.dispatch(clvm.Cons(sequence, outputs), channel.listUnrollBranches(u.Publisher)...)
}

// Output is the unroll coin, less its parent.
func (u Unroll) Output() Output {
	return Output{PuzzleHash: u.puzzle().hash(), Amount: u.Channel.Amount}
}

// Finish makes the published outputs, once the coin is as old as the channel's timeout. From V2 on,
// it is valid only together with [Latch.Release].
func (u Unroll) Finish(coin chia.Coin) Spend {
	if u.Channel.Set.IsV1() {
		return newSpend(coin, u.puzzle(), KindFinish)
	}
	return newSpend(coin, u.puzzle(), KindFinish, coin.Parent.Node(), u.Latch().Output().PuzzleHash.Node())
}

// FinishWithoutLatch makes the published outputs, once the coin is LatchExpiry blocks old.
func (u Unroll) FinishWithoutLatch(coin chia.Coin) Spend {
	return newSpend(coin, u.puzzle(), KindFinish)
}

// Agree makes the published outputs at once. The other player signs it. It is valid before the
// channel's timeout or, if late, from twice that timeout. V1 has no such spend.
func (u Unroll) Agree(coin chia.Coin, late bool) Spend {
	flag := clvm.Nil
	if late {
		flag = clvm.Int(1)
	}
	return newSignedSpend(coin, u.puzzle(), KindAgree, flag)
}

// Preempt makes the outputs of a later state that the publisher signed. The other player signs it.
func (u Unroll) Preempt(coin chia.Coin, later SignedState) Spend {
	return newSignedSpend(coin, u.puzzle(), KindPreempt, later.arguments()...)
}
