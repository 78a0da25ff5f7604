package spacepoker

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// The actions that take no value. While the opponent is to open a round, Check is held until they
// have: it is made if they check and dropped if they bet. Wait takes it back.
var (
	Check = referee.Action{Name: "check"}
	Call  = referee.Action{Name: "call"}
	Fold  = referee.Action{Name: "fold"}
	Wait  = referee.Action{Name: "wait"}
)

const raiseName = "raise"

// Raise is the action that bets an amount, on top of whatever there is to call.
func Raise(amount chia.Mojos) referee.Action {
	return referee.Action{Name: raiseName, Value: strconv.FormatUint(uint64(amount), 10)}
}

// An intent is what a player has decided to do.
type intent byte

const (
	intentNone        intent = iota
	intentCheckOrCall        // check or call, and raise by the amount if there is one
	intentFold
	intentCheckBehind
)

// hashMoves identifies a sequence of moves.
func hashMoves(moves []referee.Move) []byte {
	hash := sha256.New()
	var size [1]byte
	for _, move := range moves {
		size[0] = byte(len(move.Data))
		hash.Write(size[:])
		hash.Write(move.Data)
	}
	return hash.Sum(nil)
}

// A hand's Choice is the hash of the moves that the player had seen, an intent and an amount.
// On chain the opponent may get to make a different bet in the same place, which it must not answer.
func encodeChoice(hand referee.GameState, what intent, raise chia.Mojos) []byte {
	return slices.Concat(hashMoves(hand.Moves), []byte{byte(what)}, encodeAmount(raise))
}

// decodeChoice returns the player's choice if it was made for the hand as it stands.
func decodeChoice(hand referee.GameState, b bettingState) (intent, chia.Mojos) {
	if len(hand.Choice) <= sha256.Size {
		return intentNone, 0
	}
	what, seen := intent(hand.Choice[sha256.Size]), hand.Moves
	if what == intentCheckBehind && hand.IsOurTurn() {
		if b.stage != stageRespond || b.owed > 0 {
			return intentNone, 0
		}
		seen = seen[:len(seen)-1]
	}
	if !bytes.Equal(hand.Choice[:sha256.Size], hashMoves(seen)) {
		return intentNone, 0
	}
	return what, decodeAmount(hand.Choice[sha256.Size+1:])
}

// canAct reports whether the next move is a player's to decide, as far as we can tell.
func canAct(hand referee.GameState, b bettingState) bool {
	if b.stage == stageToss && !isTossWonByA(hand, b) {
		return false
	}
	return b.stage >= stageToss && b.stage < stageShow && b.matched < hand.Terms.Stake
}

// listLegalActions returns the names of the actions that the player may take now.
func listLegalActions(hand referee.GameState, b bettingState) (names []string) {
	if !canAct(hand, b) {
		return nil
	}
	what, _ := decodeChoice(hand, b)
	switch {
	case !hand.IsOurTurn() && what == intentCheckBehind:
		return []string{Wait.Name}
	case !hand.IsOurTurn() && b.stage != stageRespond && lowestOpponentLink(hand, b).index == b.round:
		return []string{Check.Name}
	case !hand.IsOurTurn() || what != intentNone:
		return nil
	case b.owed == 0:
		names = []string{Check.Name}
	default:
		names = []string{Call.Name, Fold.Name}
	}
	if computeMaxRaise(hand, b) > 0 {
		names = append(names, raiseName)
	}
	return names
}

// computeMaxRaise returns the most that the mover may add to a call.
func computeMaxRaise(hand referee.GameState, b bettingState) chia.Mojos {
	if hand.RaisesDisabled {
		return 0
	}
	return b.maxRaise(hand.Terms)
}

// computeMinRaise returns the least that the mover may add to a call, or 0 if they may not raise.
func computeMinRaise(hand referee.GameState, b bettingState) chia.Mojos {
	if b.isCapped(hand.Version) {
		return computeMaxRaise(hand, b)
	}
	return min(hand.Terms.Unit, computeMaxRaise(hand, b))
}

// RouteAction implements games.Game. A hand is one game.
func (Game) RouteAction([]games.PlayerGame, referee.Action) int { return 0 }

// ApplyAction implements referee.Rules.
func (Game) ApplyAction(hand referee.GameState, action referee.Action) ([]byte, error) {
	b := replayBetting(hand)
	if !slices.Contains(listLegalActions(hand, b), action.Name) {
		return nil, fmt.Errorf("%.40q is not an action that you can take now", action.Name)
	}
	switch {
	case action.Name == Wait.Name:
		return nil, nil
	case !hand.IsOurTurn():
		return encodeChoice(hand, intentCheckBehind, 0), nil
	case action.Name == Fold.Name:
		return encodeChoice(hand, intentFold, 0), nil
	case action.Name != raiseName:
		return encodeChoice(hand, intentCheckOrCall, 0), nil
	}
	raise, err := chia.ParseAmount(action.Value, chia.Mojo)
	if err == nil {
		err = checkRaise(raise, hand.Terms.Unit, computeMinRaise(hand, b), computeMaxRaise(hand, b))
	}
	if err != nil {
		return nil, err
	}
	return encodeChoice(hand, intentCheckOrCall, raise), nil
}

// ErrFractionalUnit refuses an amount that the unit does not divide.
var ErrFractionalUnit = errors.New("bets go in whole units")

func checkRaise(raise, unit, minRaise, maxRaise chia.Mojos) error {
	switch {
	case raise == 0:
		return errors.New("a bet or raise adds at least one unit")
	case raise > maxRaise:
		return errors.New("that is more than your stack")
	case raise < minRaise && minRaise > unit:
		return errors.New("after three raises in a round, the only raise is all-in")
	case raise%unit != 0:
		return fmt.Errorf("%w of %s mojos", ErrFractionalUnit, unit.FormatIn(chia.Mojo))
	}
	return nil
}
