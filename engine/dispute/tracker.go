package dispute

import (
	"bytes"
	"errors"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// A gameCoinTracker follows one game from its first coin to its latest.
type gameCoinTracker struct {
	game     *Game
	record   chia.CoinRecord
	position referee.Position
	hand     referee.GameState // has the legal moves that led to position
	ourTurn  bool
	// illegalMoveMade says that the rules no longer describe the game.
	illegalMoveMade bool
	// evidence is set if the last move was illegal.
	evidence *slashEvidence
}

// slashEvidence is what a slash needs: the state before the move, and the validator's evidence.
type slashEvidence struct{ state, evidence *clvm.Node }

// FindCoin returns the one of coins that game has been at, in any of its positions.
func (g Game) FindCoin(coins []chia.Coin) (chia.Coin, bool) {
	tracker, err := newTracker(&g, coins)
	if tracker == nil || err != nil {
		return chia.Coin{}, false
	}
	return tracker.record.Coin, true
}

// newTracker returns nil if game has never been at any of coins. Only the Coin of its record is set.
func newTracker(game *Game, coins []chia.Coin) (*gameCoinTracker, error) {
	if !slices.ContainsFunc(coins, func(coin chia.Coin) bool { return coin.Amount == game.Opening.Coin.Amount }) {
		return nil, nil
	}
	positions, err := game.Opening.Replay(game.Hand.Moves)
	if err != nil {
		return nil, err
	}
	for moveCount, position := range slices.Backward(positions) {
		puzzleHash := position.Coin.Output().PuzzleHash
		if i := slices.IndexFunc(coins, func(coin chia.Coin) bool { return coin.PuzzleHash == puzzleHash }); i >= 0 {
			hand := game.Hand
			hand.Moves = hand.Moves[:moveCount]
			return &gameCoinTracker{game: game, record: chia.CoinRecord{Coin: coins[i]}, position: position, hand: hand, ourTurn: hand.IsOurTurn()}, nil
		}
	}
	return nil, nil
}

// applyMove verifies a move that the referee has accepted without validation.
func (t *gameCoinTracker) applyMove(claim puzzles.Claim) {
	before := t.position
	t.position, t.evidence = referee.Position{Coin: before.Coin.Next(claim)}, nil
	t.ourTurn = !t.ourTurn
	if t.illegalMoveMade {
		return
	}
	next, hand, err := before.ApplyToState(t.game.Rules, t.hand, referee.Move{Data: claim.Move, Share: claim.Share})
	if err == nil && next.Coin.Last.Limit == claim.Limit && bytes.Equal(next.Coin.Last.After, claim.After) {
		t.position, t.hand = next, hand
		return
	}
	t.illegalMoveMade = true
	if foul, ok := errors.AsType[*referee.IllegalMoveError](err); ok {
		t.evidence = &slashEvidence{state: before.State, evidence: foul.Evidence}
	} else if err == nil { // a legal move, falsely declared
		t.evidence = &slashEvidence{state: before.State, evidence: clvm.Nil}
	}
}

// isReplaying reports whether the chain has so far only repeated what was played off chain.
func (t *gameCoinTracker) isReplaying() bool {
	offChain := t.game.Hand.Moves
	return !t.illegalMoveMade && len(t.hand.Moves) <= len(offChain) && haveCommonPrefix(t.hand.Moves, offChain)
}

// haveCommonPrefix reports whether one list of moves starts with the other.
func haveCommonPrefix(a, b []referee.Move) bool {
	length := min(len(a), len(b))
	return slices.EqualFunc(a[:length], b[:length], referee.Move.Equal)
}

// findAnswer returns the answer that we have already given at this position, off chain or on.
func (t *gameCoinTracker) findAnswer() (Answer, bool) {
	if t.isReplaying() {
		if index := len(t.hand.Moves); index < len(t.game.Hand.Moves) {
			return Answer{Move: &t.game.Hand.Moves[index]}, true
		} else if t.game.Settled {
			return Answer{}, true
		}
	}
	answer, ok := t.game.Answers[t.record.PuzzleHash]
	return answer, ok
}

func (t *gameCoinTracker) computeShare() chia.Mojos { return t.position.ShareOf(t.ourTurn) }

// computeResult returns how the game ends, and our share, if the coin is paid out by this kind of spend.
func (t *gameCoinTracker) computeResult(kind puzzles.Kind) (referee.Ending, chia.Mojos) {
	share := t.computeShare()
	switch {
	case kind == puzzles.KindSlash && t.ourTurn:
		return referee.SlashedOpponent, t.record.Amount
	case kind == puzzles.KindSlash:
		return referee.OpponentSlashedUs, 0
	case kind == puzzles.KindAccept && t.ourTurn && share == 0 && !t.position.IsFinal():
		return referee.Forfeited, share
	case kind == puzzles.KindAccept:
		return referee.SettledCleanly, share
	case !t.ourTurn:
		return referee.OpponentTimedOut, share
	case t.evidence != nil:
		return referee.OpponentCheated, share
	}
	if answer, _ := t.findAnswer(); answer.Move != nil {
		return referee.MoveFailed, share
	}
	return referee.TimedOut, share
}
