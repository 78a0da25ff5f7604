package games

import (
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/games/cards"
)

// An Event is one entry of a hand's log. Text is for people, and the other fields say the same as
// data. Kind determines which of them are set.
type Event struct {
	Kind EventKind `json:"kind"`
	Who  Side      `json:"who,omitempty"`
	// Text leaves out Amount, which a screen appends in its own unit.
	Text   string     `json:"text"`
	Amount chia.Mojos `json:"amount,string,omitempty"`
	// Round is the betting round, in a game that has them.
	Round string       `json:"round,omitempty"`
	Cards []cards.Card `json:"cards,omitempty"`
	// Given is the cards that the player passed to the opponent.
	Given []cards.Card `json:"given,omitempty"`
	Boost bool         `json:"boost,omitempty"`
	Word  string       `json:"word,omitempty"`
	Clue  Clue         `json:"clue,omitempty"`
	// Segments is Text with its cards left as values, for a screen that draws them. If it is nil,
	// Text is shown as it is.
	Segments []Segment `json:"-"`
}

// A Segment is a label and the cards that follow it.
type Segment struct {
	Label string
	Cards []cards.Card
}

// WithSegments returns e with these segments, and the Text that they make.
func (e Event) WithSegments(segments ...Segment) Event {
	text := make([]byte, 0, 64)
	for i, segment := range segments {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(text, segment.Label...)
		for _, card := range segment.Cards {
			text, _ = card.AppendText(append(text, ' ')) // it never fails
		}
	}
	e.Text, e.Segments = string(text), segments
	return e
}

// An EventKind is the type of an Event. Bots and exported histories depend on the values.
type EventKind string

// The event kinds, each with the fields that it sets.
const (
	EventHeading EventKind = "heading" // Who: the following events are this player's

	EventDeal   EventKind = "deal"   // Amount: the pot
	EventChoose EventKind = "choose" // Who has made a choice that is still hidden
	EventSwap   EventKind = "swap"   // Who, Cards: those kept, Given
	EventShow   EventKind = "show"   // Who, Cards, Boost

	EventAnte    EventKind = "ante"    // Amount: what each player pays
	EventHole    EventKind = "hole"    // Who, Cards, Boost
	EventToss    EventKind = "toss"    // Who opens the betting
	EventBoard   EventKind = "board"   // Round, Cards: the new ones
	EventCheck   EventKind = "check"   // Who, Round
	EventBet     EventKind = "bet"     // Who, Round, Amount
	EventRaise   EventKind = "raise"   // Who, Round, Amount: the player's total in this round
	EventCall    EventKind = "call"    // Who, Round, Amount: what the call adds
	EventFold    EventKind = "fold"    // Who, Round
	EventConcede EventKind = "concede" // Who

	EventGuess  EventKind = "guess"  // Who, Word, Clue
	EventSecret EventKind = "secret" // Word: the opponent's, which we did not find
)

// A Clue has a mark from 0 to 9 for each letter of a guess. Its text form is the digits: "01200".
type Clue []uint8

// MarshalText implements encoding.TextMarshaler.
func (c Clue) MarshalText() ([]byte, error) {
	digits := make([]byte, len(c))
	for i, mark := range c {
		digits[i] = '0' + mark
	}
	return digits, nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Clue) UnmarshalText(text []byte) error {
	marks := make(Clue, len(text))
	for i, digit := range text {
		if marks[i] = digit - '0'; marks[i] > 9 {
			return fmt.Errorf("invalid clue %.20q: expected only digits", text)
		}
	}
	*c = marks
	return nil
}
