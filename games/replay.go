package games

import (
	"fmt"
	"reflect"
	"slices"

	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// Replay returns the tables that a finished hand went through, from the deal to the result. None of
// them offers an action.
func Replay(game Game, hand []PlayerGame) []Table {
	longest := 0
	for _, play := range hand {
		longest = max(longest, len(play.Hand.Moves))
	}
	var tables []Table
	for made := range longest {
		then := make([]PlayerGame, len(hand))
		for i, play := range hand {
			if then[i] = play; made < len(play.Hand.Moves) {
				then[i].Hand.Moves, then[i].Hand.Reveal, then[i].Result = play.Hand.Moves[:made], nil, nil
			}
		}
		table := BuildTable(game, then)
		table.ActionRequired, table.Actions, table.Status = false, nil, ""
		// Moves that only exchange commitments change nothing to look at.
		if len(table.Log) > 0 && (len(tables) == 0 || !reflect.DeepEqual(table.Log, tables[len(tables)-1].Log)) {
			tables = append(tables, table)
		}
	}
	return append(tables, BuildTable(game, hand))
}

// Verify goes through a stored game as the chain's referee would. It runs the compiled validator
// on every move, which holds each reveal to its commitment and derives the deal from them, looks
// for evidence against the opponent's, and checks the payout against the last share.
func Verify(game Game, play PlayerGame) error {
	stored := play.Hand
	if !slices.Contains(referee.Versions, stored.Version) {
		return fmt.Errorf("unknown rules version %d", stored.Version)
	}
	game = game.WithVersion(stored.Version)
	starts, err := game.InitialStates(stored.Terms)
	if err != nil {
		return err
	}
	// The games of one proposal begin alike, and differ only in who sits where.
	position := referee.NewInitialPosition(puzzles.Referee{Validator: game.Validator()}, starts[0].WithScope(stored.Scope))
	hand := stored
	for i, move := range stored.Moves {
		if hand.Moves = slices.Clip(stored.Moves[:i]); hand.IsOurTurn() {
			position, err = position.ApplyMove(move)
		} else {
			position, _, err = position.VerifyRemoteMove(game, hand, move)
		}
		if err != nil {
			return fmt.Errorf("move %d: %w", i+1, err)
		}
	}
	if !slices.Contains(paidAsDeclared, play.Result.Ending) {
		return nil
	}
	if due := position.ShareOf(stored.IsOurTurn()); play.Result.Share != due {
		return fmt.Errorf("the payout is %d mojos, but the last move declared a share of %d", play.Result.Share, due)
	}
	return nil
}

// paidAsDeclared are the endings whose split is that of the last legal move.
var paidAsDeclared = []referee.Ending{
	referee.Accepted, referee.SettledCleanly, referee.Forfeited, referee.TimedOut, referee.MoveFailed,
}
