package krunk

import (
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// Events implements games.Game.
func (Game) Events(play games.PlayerGame) []games.Event {
	return appendEvents(nil, buildBoard(play.Hand), play.Hand.Seat)
}

// listHandEvents returns the events of both games, in a slice with no room for more guesses.
func listHandEvents(view View) []games.Event {
	var buffer [2 * (MaxGuesses + 2)]games.Event
	return append([]games.Event{}, appendEvents(appendEvents(buffer[:0], view.Mine, guesser), view.Theirs, picker)...)
}

// appendEvents appends the answered guesses of one game, in which we have ourSeat. It never names
// our own word, which the player may be hiding.
func appendEvents(events []games.Event, b Board, ourSeat referee.Seat) []games.Event {
	if len(b.Rows) == 0 || b.Rows[0].Clue == nil {
		return events
	}
	who, heading := games.Us, "Your guesses"
	if ourSeat == picker {
		who, heading = games.Them, "Their guesses"
	}
	events = append(events, games.Event{Kind: games.EventHeading, Who: who, Text: heading})
	for _, row := range b.Rows {
		if row.Clue == nil {
			continue
		}
		clue := make(games.Clue, WordSize)
		for i, mark := range row.Clue {
			clue[i] = uint8(mark)
		}
		events = append(events, games.Event{
			Kind: games.EventGuess, Who: who, Text: row.Word + " scored " + row.Clue.String(), Word: row.Word, Clue: clue,
		})
	}
	if ourSeat == guesser && b.Missed() {
		events = append(events, games.Event{Kind: games.EventSecret, Text: "Their word was " + b.Secret, Word: b.Secret})
	}
	return events
}
