package puzzles

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/statekey"
)

// A Player is what the puzzles know of one side.
type Player struct {
	SpendKey chia.PublicKey
	StateKey statekey.Public
	// TowerKey can break the latch when the other player unrolls. V1 has none.
	TowerKey chia.PublicKey
	// Payout is no part of the channel, unroll and latch puzzles.
	Payout chia.Hash
}

// Channel is the puzzle of the coin that holds both stakes.
type Channel struct {
	Set     *Set
	ID      chia.Hash
	Amount  chia.Mojos
	Timeout uint32
	// Players are the initiator and the receiver.
	Players [2]Player
}

func (c Channel) puzzle() puzzle {
	set := c.Set.orDefault()
	spendKey := func(side int) *clvm.Node { return clvm.Atom(c.Players[side].SpendKey[:]) }
	stateKey := func(side int) *clvm.Node { return clvm.Atom(c.Players[side].StateKey[:]) }
	if set.IsV1() {
		return curry(set.Channel, set.Unroll.Hash().Node(), c.ID.Node(), encodeMojos(c.Amount), encodeBlocks(c.Timeout),
			clvm.Cons(spendKey(0), stateKey(0)), clvm.Cons(spendKey(1), stateKey(1)))
	}
	publishedBy := func(side int) *clvm.Node {
		return tuple(stateKey(1-side), hashBranches(c.listUnrollBranches(side)), hashBranches(c.listLatchBranches(side)))
	}
	return set.dispatch(clvm.Cons(spendKey(0), spendKey(1)),
		set.branch(KindClose),
		set.branch(KindUnroll, set.Dispatcher.Hash().Node(), c.ID.Node(), encodeMojos(c.Amount), publishedBy(0), publishedBy(1)))
}

// Output is the channel coin, less its parent.
func (c Channel) Output() Output { return Output{PuzzleHash: c.puzzle().hash(), Amount: c.Amount} }

// Close pays out at once. Both players sign it.
func (c Channel) Close(coin chia.Coin, payouts []Output) Spend {
	conditions := buildCreateCoins(payouts)
	if c.Set.IsV1() {
		return newSignedSpend(coin, c.puzzle(), KindClose, conditions)
	}
	arguments, _ := conditions.Items()
	return newSignedSpend(coin, c.puzzle(), KindClose, arguments...)
}

// AssertClose is the condition that holds only in a block where the channel coin with this id is
// closed. It never holds in V1.
func AssertClose(coinID chia.Hash) *clvm.Node { return chia.AssertCoinAnnouncement(coinID, nil) }

// Unroll publishes a state that the other player signed. The publisher signs it.
func (c Channel) Unroll(coin chia.Coin, publisher int, state SignedState) Spend {
	arguments := append([]*clvm.Node{clvm.Int(int64(publisher))}, state.arguments()...)
	return newSignedSpend(coin, c.puzzle(), KindUnroll, arguments...)
}
