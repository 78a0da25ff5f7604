// Package krunk is Krunk: each player picks a secret five-letter word, and pays by how soon the
// other finds it. A hand is two games, one for each word.
package krunk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// Game is Krunk's registration. The picker's Choice is the secret word. The guesser's is every
// guess entered so far, sent or not.
type Game struct {
	// Version is that of the hands that it starts.
	Version referee.Version
}

// The seats.
const (
	picker  = referee.A
	guesser = referee.B
)

// MaxGuesses is the number of guesses in a game.
const MaxGuesses = 5

const (
	saltSize  = len(referee.Secret{}.Salt)
	stakeStep = 100
	maxStake  = math.MaxInt64 / 2

	pickAction  = "pick"
	guessAction = "guess"
)

// Pick is the action that chooses the secret word.
func Pick(word string) referee.Action { return referee.Action{Name: pickAction, Value: word} }

// Guess is the action that enters guesses. Each is sent when its turn comes.
func Guess(words ...string) referee.Action {
	return referee.Action{Name: guessAction, Value: strings.Join(words, " ")}
}

// InitialStates implements referee.Rules. The proposer picks in the first game and guesses in the second.
func (g Game) InitialStates(terms referee.Terms) ([]referee.InitialState, error) {
	switch {
	case terms.Stake == 0 || terms.Stake%stakeStep != 0:
		return nil, fmt.Errorf("the stake must be a multiple of %d mojos, not %d", stakeStep, terms.Stake)
	case terms.Stake > maxStake:
		return nil, fmt.Errorf("the stake is too large: %d mojos, over the limit of %d", terms.Stake, maxStake)
	case terms.Unit != 0:
		return nil, fmt.Errorf("this game has no betting unit, but the terms have one of %d mojos", terms.Unit)
	}
	stake := clvm.Uint(uint64(terms.Stake))
	first := referee.InitialState{
		Version:  g.Version,
		Proposer: picker,
		Stakes:   [2]chia.Mojos{picker: terms.Stake},
		State:    clvm.List(stake, clvm.Nil),
		Limit:    sha256.Size,
	}
	if g.Version == referee.V1 {
		first.State = clvm.List(stake, clvm.Nil, clvm.Nil)
	}
	second := first
	second.Proposer = guesser
	return []referee.InitialState{first, second}, nil
}

// RouteAction implements games.Game.
func (Game) RouteAction(hand []games.PlayerGame, action referee.Action) int {
	if action.Name == pickAction {
		return findSeat(hand, picker)
	}
	return findSeat(hand, guesser)
}

// findSeat returns the index of the game in which we have seat.
func findSeat(hand []games.PlayerGame, seat referee.Seat) int {
	return slices.IndexFunc(hand, func(play games.PlayerGame) bool { return play.Hand.Seat == seat })
}

// ApplyAction implements referee.Rules. Nothing entered can be taken back, since it may have been sent.
func (Game) ApplyAction(hand referee.GameState, action referee.Action) ([]byte, error) {
	switch b := buildBoard(hand); {
	case hand.Seat == picker && action.Name == pickAction:
		if b.Picked {
			return nil, errors.New("you have already picked your word")
		}
		word, err := SelectWordLists(hand.Version).Secrets.Parse(action.Value)
		return []byte(word), err
	case hand.Seat == guesser && action.Name == guessAction:
		return appendGuesses(b, SelectWordLists(hand.Version).Guesses, strings.FieldsFunc(action.Value, isSeparator))
	default:
		return nil, fmt.Errorf("%.40q is not your action in this game", action.Name)
	}
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }

func appendGuesses(b Board, guesses *WordList, typed []string) (choice []byte, err error) {
	switch {
	case len(typed) == 0:
		return nil, errors.New("the guess is empty")
	case b.Revealed:
		return nil, errors.New("the word has been revealed")
	case b.countGuesses()+len(typed) > MaxGuesses:
		return nil, fmt.Errorf("you have %d of your %d guesses left", MaxGuesses-b.countGuesses(), MaxGuesses)
	}
	for _, row := range b.Rows {
		choice = append(choice, row.Word...)
	}
	for _, text := range slices.Concat(b.Queue, typed) {
		word, err := guesses.Parse(text)
		if err != nil {
			return nil, err
		}
		choice = append(choice, word...)
	}
	return choice, nil
}

// NextMove implements referee.Rules.
func (Game) NextMove(hand referee.GameState) referee.Decision {
	var move referee.Move
	switch b := buildBoard(hand); {
	case hand.Seat == guesser && len(b.Queue) > 0:
		move.Data = []byte(b.Queue[0])
	case hand.Seat == guesser || b.Secret == "":
		return referee.Decision{}
	case len(hand.Moves) == 0:
		commitment := hand.Commit(CommitmentPreimage(hand))
		move.Data = commitment[:]
	case b.isSolved() || len(b.Rows) == MaxGuesses:
		move = referee.Move{Data: CommitmentPreimage(hand), Share: b.computePrize(hand.Terms.Stake)}
	default:
		move.Data = []byte{computeClue(b.lastGuess(), b.Secret).encode()}
	}
	return referee.Decision{Move: &move, Choice: hand.Choice}
}

// CountForcedMoves implements referee.Rules. After the commitment, each guess has an answer.
func (Game) CountForcedMoves(hand referee.GameState) int {
	return hand.CountTurnsLeft(1 + 2*MaxGuesses)
}

// CommitmentPreimage is what the picker commits to, and reveals in the last move.
func CommitmentPreimage(hand referee.GameState) []byte {
	return slices.Concat(hand.Secret.Salt[:], hand.Choice)
}

// ListEvidence implements referee.Rules. A guess may be no word. So may the secret, and only when it is
// revealed can the clues be checked.
func (Game) ListEvidence(hand referee.GameState) []*clvm.Node {
	lists := SelectWordLists(hand.Version)
	switch b := buildBoard(hand); {
	case hand.Seat == picker:
		return lists.Guesses.proveAbsence(b.lastGuess())
	case b.Revealed:
		evidence := lists.Secrets.proveAbsence(b.Secret)
		for number := 1; number < len(b.Rows); number++ {
			evidence = append(evidence, clvm.Int(int64(number)))
		}
		return evidence
	default:
		return nil
	}
}

// EarlyReveal implements referee.Rules. Krunk has no early reveal.
func (Game) EarlyReveal(referee.GameState) []byte { return nil }

// VerifyReveal implements referee.Rules.
func (Game) VerifyReveal(referee.GameState, []byte) bool { return false }
