package referee_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/puzzles/puzzlestest"
	"hotpotato/engine/referee"
)

var proof = clvm.Text("proof")

// evidenceRules tries evidence that proves nothing, and then the proof. Judging asks no more of Rules.
type evidenceRules struct {
	referee.Rules
	shown *referee.GameState
}

func (s evidenceRules) ListEvidence(hand referee.GameState) []*clvm.Node {
	if s.shown != nil {
		*s.shown = hand
	}
	return []*clvm.Node{clvm.Text("hearsay"), proof}
}

func newInitialPosition() referee.Position {
	coin := puzzlestest.NewGame
	coin.Amount, coin.Last = 0, puzzles.Claim{}
	return referee.NewInitialPosition(coin, referee.InitialState{Stakes: [2]chia.Mojos{400, 200}, State: puzzlestest.NewFillState(8), Limit: 8})
}

func newMove(data string, share chia.Mojos) referee.Move {
	return referee.Move{Data: []byte(data), Share: share}
}

func TestAGameFromOpeningToEnd(t *testing.T) {
	position, want, hand := newInitialPosition(), puzzlestest.NewGame, referee.GameState{Seat: referee.B}
	require.Equal(t, want, position.Coin)
	for turn, claim := range []puzzles.Claim{puzzlestest.Claim("abc", 600, 5), puzzlestest.Claim("d", 0, 4), puzzlestest.Claim("efgh", 200, 0)} {
		require.False(t, position.IsFinal())
		require.Equal(t, turn == 1, hand.IsOurTurn())
		var err error
		position, hand, err = position.VerifyRemoteMove(evidenceRules{}, hand, referee.Move{Data: claim.Move, Share: claim.Share})
		require.NoError(t, err)
		want = want.Next(claim)
		require.Equal(t, want, position.Coin)
	}
	require.True(t, position.IsFinal())
	_, err := position.ApplyMove(newMove("", 0))
	require.EqualError(t, err, "the game is over")
}

func TestErrorsNameTheirCause(t *testing.T) {
	_, err := newInitialPosition().ApplyMove(newMove("abcdefghi", 0))
	require.EqualError(t, err, "the move has 9 bytes, over the limit of 8")
	_, err = newInitialPosition().ApplyMove(newMove("a", 601))
	require.EqualError(t, err, "share 601 is more than the pot of 600")
	_, err = newInitialPosition().ApplyMove(newMove("a", 13))
	require.Equal(t, &referee.IllegalMoveError{Evidence: clvm.Nil}, err)
	require.EqualError(t, err, "the move breaks the rules")
}

func TestOnlyARemoteMoveIsCheckedAgainstEvidence(t *testing.T) {
	_, err := newInitialPosition().ApplyMove(newMove("bad", 0))
	require.NoError(t, err)
	_, _, err = newInitialPosition().VerifyRemoteMove(evidenceRules{}, referee.GameState{}, newMove("bad", 0))
	require.Equal(t, &referee.IllegalMoveError{Evidence: proof}, err)
}

func TestARemoteMoveIsAddedToACopyOfTheState(t *testing.T) {
	room := make([]referee.Move, 1)
	var shown referee.GameState
	_, hand, err := newInitialPosition().VerifyRemoteMove(evidenceRules{shown: &shown}, referee.GameState{Moves: room[:0], Reveal: []byte{1}}, newMove("a", 5))
	require.NoError(t, err)
	require.Equal(t, referee.GameState{Moves: []referee.Move{newMove("a", 5)}}, hand)
	require.Equal(t, hand, shown)
	require.Zero(t, room[0])
}

// A slash would raise on these, or the referee refuse the move, so none may be reported as an illegal move.
func TestAValidatorFailureIsNotAnIllegalMove(t *testing.T) {
	gives := func(verdict *clvm.Node) *clvm.Node { return clvm.Cons(clvm.Int(1), verdict) }
	for name, validator := range map[string]*clvm.Node{
		"raises":            clvm.List(clvm.Int(8)),
		"gives an atom":     gives(clvm.Int(1)),
		"too large a limit": gives(clvm.List(clvm.Int(puzzles.MaxLimit + 1))),
		"a negative limit":  gives(clvm.List(clvm.Int(-1))),
		"a padded limit":    gives(clvm.List(clvm.Atom([]byte{0, 1}))),
		"a list as limit":   gives(clvm.List(clvm.List(clvm.Nil))),
	} {
		position := newInitialPosition()
		position.Coin.Validator = validator
		_, err := position.ApplyMove(newMove("a", 0))
		require.ErrorContains(t, err, "the validator", name)
	}
}

func TestAValidatorThatNeverEndsIsStopped(t *testing.T) {
	position := newInitialPosition()
	position.State = clvm.List(clvm.Int(2), clvm.Int(2), clvm.Int(1)) // runs its first argument, which is itself
	position.Coin.Validator = position.State
	_, err := position.ApplyMove(newMove("a", 0))
	require.ErrorIs(t, err, clvm.ErrCostExceeded)
}

func TestNet(t *testing.T) {
	require.EqualValues(t, 150, referee.Result{Paid: 100, Share: 250}.Net())
	require.EqualValues(t, -100, referee.Result{Paid: 100}.Net())
}

func isValidSpend(spend puzzles.Spend) bool {
	_, err := chia.Cost(spend.CoinSpend())
	return err == nil
}

// Judge refuses what the puzzle refuses, and reports as illegal exactly what the puzzle would slash.
func FuzzMoveVerificationAgreesWithThePuzzle(f *testing.F) {
	for _, data := range []string{"", "\x00", "abc", "bad", "abcdefgh", "abcdefghi"} {
		for _, share := range []uint64{0, 13, 128, 600, 601, math.MaxUint64} {
			f.Add([]byte(data), share)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, share uint64) {
		before := newInitialPosition()
		next, _, err := before.VerifyRemoteMove(evidenceRules{}, referee.GameState{}, referee.Move{Data: data, Share: chia.Mojos(share)})
		illegalMove, isFoul := errors.AsType[*referee.IllegalMoveError](err)

		claim := puzzlestest.Claim(string(data), chia.Mojos(share), max(8-len(data), 0))
		admitted := isValidSpend(before.Coin.Move(before.Coin.Output().ChildOf(chia.Coin{}), claim))
		require.Equal(t, admitted, err == nil || isFoul)

		after := before.Coin.Next(claim)
		slashes := func(evidence *clvm.Node) bool {
			return isValidSpend(after.Slash(after.Output().ChildOf(chia.Coin{}), before.State, evidence))
		}
		if isFoul {
			require.True(t, slashes(illegalMove.Evidence))
		} else if admitted {
			require.Equal(t, after.Output(), next.Coin.Output())
			require.False(t, slashes(clvm.Nil) || slashes(proof))
		}
	})
}
