package puzzles

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// MaxLimit is the largest size limit that the referee lets a move declare.
const MaxLimit = 1024

// A Claim is a move with all that its maker declares about it.
type Claim struct {
	Move []byte
	// Share is what the next mover gets on accept or timeout.
	Share chia.Mojos
	// Limit is the most bytes that the next move may have.
	Limit int
	// After is the tree hash of the state after the move, or empty if the game is over.
	After []byte
}

// Referee is the puzzle of a game coin.
type Referee struct {
	Set           *Set
	ID            uint64
	Amount        chia.Mojos
	Timeout       uint32
	Validator     *clvm.Node
	Mover, Waiter Player
	// Before is the tree hash of the state before the last move, or empty in a new game.
	Before []byte
	Last   Claim
}

func (r Referee) puzzle() puzzle {
	set := r.Set.orDefault()
	seat := func(p Player) *clvm.Node { return clvm.Cons(clvm.Atom(p.SpendKey[:]), p.Payout.Node()) }
	id, amount, timeout, validatorHash := clvm.Uint(r.ID), encodeMojos(r.Amount), encodeBlocks(r.Timeout), r.Validator.Hash().Node()
	turn := []*clvm.Node{
		clvm.Atom(r.Last.Move), encodeMojos(r.Last.Share), clvm.Int(int64(r.Last.Limit)), clvm.Atom(r.Before), clvm.Atom(r.Last.After),
	}
	if set.IsV1() {
		game := clvm.List(id, amount, timeout, validatorHash)
		return curry(set.Referee, set.Referee.Hash().Node(), game, seat(r.Mover), seat(r.Waiter), clvm.List(turn...))
	}
	return set.dispatch(tuple(tuple(id, amount, timeout), seat(r.Mover), seat(r.Waiter), tuple(turn...)),
		set.branch(KindMove, set.Dispatcher.Hash().Node()),
		set.branch(KindAccept),
		set.branch(KindTimeout),
		set.branch(KindSlash, validatorHash))
}

// Output is the game coin, less its parent.
func (r Referee) Output() Output { return Output{PuzzleHash: r.puzzle().hash(), Amount: r.Amount} }

// Next is the puzzle of the coin that a move makes.
func (r Referee) Next(claim Claim) Referee {
	r.Mover, r.Waiter = r.Waiter, r.Mover
	r.Before, r.Last = r.Last.After, claim
	return r
}

// Move passes the turn. The mover signs it.
func (r Referee) Move(coin chia.Coin, claim Claim) Spend {
	return newSignedSpend(coin, r.puzzle(), KindMove,
		clvm.Atom(claim.Move), encodeMojos(claim.Share), clvm.Int(int64(claim.Limit)), clvm.Atom(claim.After))
}

// Accept pays the declared split at once. The mover signs it. From V2 on, it expires as a move does.
func (r Referee) Accept(coin chia.Coin) Spend {
	return newSignedSpend(coin, r.puzzle(), KindAccept)
}

// TimeOut pays the declared split, once the coin is old enough.
func (r Referee) TimeOut(coin chia.Coin) Spend {
	return newSpend(coin, r.puzzle(), KindTimeout)
}

// Slash pays everything to the mover if the last move, made from state, was illegal or falsely
// declared. The mover signs it.
func (r Referee) Slash(coin chia.Coin, state, evidence *clvm.Node) Spend {
	return newSignedSpend(coin, r.puzzle(), KindSlash, r.Validator, state, evidence)
}
