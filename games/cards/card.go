package cards

import (
	"fmt"
	"strings"
)

// A Suit is one of the four below, or NoSuit in a game without suits. None outranks another.
type Suit uint8

// The suits.
const (
	NoSuit Suit = iota
	Spades
	Hearts
	Diamonds
	Clubs
)

// suitSymbols holds the one-character form of each suit, from Spades on.
const suitSymbols = "shdc"

// A Card is a card of any game. Its text form is its rank and its suit, if any: As, Td, 7.
type Card struct {
	Rank Rank
	Suit Suit
}

// AppendText implements encoding.TextAppender.
func (c Card) AppendText(text []byte) ([]byte, error) {
	text = append(text, c.Rank.String()...)
	if c.Suit != NoSuit {
		text = append(text, suitSymbols[c.Suit-Spades])
	}
	return text, nil
}

// MarshalText implements encoding.TextMarshaler.
func (c Card) MarshalText() ([]byte, error) { return c.AppendText(nil) }

// UnmarshalText reads exactly what MarshalText writes.
func (c *Card) UnmarshalText(text []byte) error {
	if len(text) == 1 || len(text) == 2 {
		rankIndex, suit := strings.IndexByte(Symbols, text[0]), NoSuit
		if len(text) == 2 {
			suit = Suit(1 + strings.IndexByte(suitSymbols, text[1]))
		}
		if rankIndex >= 0 && (len(text) == 1 || suit != NoSuit) {
			*c = Card{Rank(2 + rankIndex), suit}
			return nil
		}
	}
	return fmt.Errorf("invalid card %.20q: expected a rank and an optional suit, such as As or 7", text)
}
