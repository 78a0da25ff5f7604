package referee

import (
	"errors"
	"fmt"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

// MaxValidatorCost bounds one run of a validator, far inside what a slash may cost.
const MaxValidatorCost = chia.MaxBundleCost / 10

// A Position is a game between two moves: its coin's puzzle, and the state that the coin commits to.
type Position struct {
	Coin  puzzles.Referee
	State *clvm.Node
}

// NewInitialPosition is the position before the first move. The coin names the game and its players, with
// seat A as the mover.
func NewInitialPosition(coin puzzles.Referee, start InitialState) Position {
	coin.Amount = start.Stakes[A] + start.Stakes[B]
	coin.Last = puzzles.Claim{Share: start.Share, Limit: start.Limit, After: hashState(start.State)}
	return Position{Coin: coin, State: start.State}
}

// IsFinal reports whether the last move has been made.
func (p Position) IsFinal() bool { return len(p.Coin.Last.After) == 0 }

// ShareOf is what the mover, or else the waiter, gets if the game is paid out here.
func (p Position) ShareOf(mover bool) chia.Mojos {
	if mover {
		return p.Coin.Last.Share
	}
	return p.Coin.Amount - p.Coin.Last.Share
}

// An IllegalMoveError is a move that a slash with this evidence convicts.
type IllegalMoveError struct {
	Evidence *clvm.Node
}

func (*IllegalMoveError) Error() string { return "the move breaks the rules" }

// ApplyMove returns the position after a move that the referee allows and the validator passes with no
// evidence.
func (p Position) ApplyMove(move Move) (Position, error) {
	switch {
	case p.IsFinal():
		return Position{}, errors.New("the game is over")
	case len(move.Data) > p.Coin.Last.Limit:
		return Position{}, fmt.Errorf("the move has %d bytes, over the limit of %d", len(move.Data), p.Coin.Last.Limit)
	case move.Share > p.Coin.Amount:
		return Position{}, fmt.Errorf("share %d is more than the pot of %d", move.Share, p.Coin.Amount)
	}
	return p.validate(move, clvm.Nil)
}

// VerifyRemoteMove is Play for the opponent's move, which is valid only if no evidence convicts it. It
// also returns the hand with that move in it.
func (p Position) VerifyRemoteMove(rules Rules, hand GameState, move Move) (Position, GameState, error) {
	next, err := p.ApplyMove(move)
	if err != nil {
		return Position{}, GameState{}, err
	}
	hand.Moves = append(slices.Clip(hand.Moves), move)
	hand.Reveal = nil
	for _, evidence := range rules.ListEvidence(hand) {
		if _, err := p.validate(move, evidence); err != nil {
			return Position{}, GameState{}, err
		}
	}
	return next, hand, nil
}

// ApplyToState plays either side's move, and returns hand with the move in it. Only the opponent's is
// searched for evidence.
func (p Position) ApplyToState(rules Rules, hand GameState, move Move) (Position, GameState, error) {
	if !hand.IsOurTurn() {
		return p.VerifyRemoteMove(rules, hand, move)
	}
	next, err := p.ApplyMove(move)
	hand.Moves = append(slices.Clip(hand.Moves), move)
	return next, hand, err
}

// Replay returns p, and the position after each of moves.
func (p Position) Replay(moves []Move) ([]Position, error) {
	positions := append(make([]Position, 0, len(moves)+1), p)
	for i, move := range moves {
		next, err := positions[i].ApplyMove(move)
		if err != nil {
			return nil, fmt.Errorf("replaying move %d of game %d: %w", i+1, p.Coin.ID, err)
		}
		positions = append(positions, next)
	}
	return positions, nil
}

// Decide returns what to do with our turn at p, or false to wait for the player.
func (p Position) Decide(rules Rules, hand GameState) (Decision, bool) {
	if p.IsFinal() {
		return Decision{Settle: true, Choice: hand.Choice}, true
	}
	decision := rules.NextMove(hand)
	return decision, decision.Settle || decision.Move != nil
}

func (p Position) validate(move Move, evidence *clvm.Node) (Position, error) {
	arguments := clvm.List(p.State, clvm.Atom(move.Data), clvm.Uint(uint64(move.Share)), evidence)
	verdict, _, err := clvm.Run(p.Coin.Validator, arguments, MaxValidatorCost)
	if err != nil {
		return Position{}, fmt.Errorf("the validator failed: %w", err)
	}
	if verdict.IsNil() {
		return Position{}, &IllegalMoveError{Evidence: evidence}
	}
	first, state, ok := verdict.Pair()
	if !ok {
		return Position{}, fmt.Errorf("the validator returned %v, expected nil or (limit . state)", verdict)
	}
	limit, ok := first.Uint64()
	if !ok || limit > puzzles.MaxLimit {
		return Position{}, fmt.Errorf("the validator returned limit %v, expected at most %d", first, puzzles.MaxLimit)
	}
	claim := puzzles.Claim{Move: move.Data, Share: move.Share, Limit: int(limit), After: hashState(state)}
	return Position{Coin: p.Coin.Next(claim), State: state}, nil
}

func hashState(state *clvm.Node) []byte {
	if state.IsNil() {
		return nil
	}
	hash := state.Hash()
	return hash[:]
}
