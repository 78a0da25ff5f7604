// Package cards has the words that card games share: the names of ranks and of poker hands.
package cards

import (
	"fmt"
	"strings"
)

// A Rank runs from 2 to Ace.
type Rank uint8

// The ranks that are not numbers.
const (
	Jack Rank = iota + 11
	Queen
	King
	Ace
)

// Symbols holds the one-character form of each rank, from the two up.
const Symbols = "23456789TJQKA"

var rankNames = [...]string{
	2: "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace",
}

// String is the rank in one character, with T for ten.
func (r Rank) String() string { return Symbols[r-2 : r-1] }

// MarshalText writes the rank as String does.
func (r Rank) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Face is the rank as printed on a card.
func (r Rank) Face() string {
	if r == 10 {
		return "10"
	}
	return r.String()
}

// Name is the rank in a word.
func (r Rank) Name() string { return rankNames[r] }

// Plural is the word for several cards of the rank.
func (r Rank) Plural() string {
	if r == 6 {
		return "sixes"
	}
	return r.Name() + "s"
}

// A Category is a kind of poker hand.
type Category uint8

// The categories, from worst to best with an ordinary deck.
const (
	HighCard Category = iota
	Pair
	TwoPair
	ThreeOfAKind
	Straight
	Flush
	FullHouse
	FourOfAKind
	StraightFlush
	FiveOfAKind
)

// Describe puts a hand into words. The ranks are distinct, in the order that they break ties; a
// straight has only its top one.
func Describe(category Category, ranks []Rank) string {
	top := ranks[0]
	switch category {
	case HighCard:
		return upperFirst(top.Name()) + " high" + formatKickers(ranks[1:])
	case Pair:
		return "Pair of " + top.Plural() + formatKickers(ranks[1:])
	case TwoPair:
		return fmt.Sprintf("Two pair, %s and %s%s", top.Plural(), ranks[1].Plural(), formatKickers(ranks[2:]))
	case ThreeOfAKind:
		return "Three " + top.Plural() + formatKickers(ranks[1:])
	case Straight:
		return "Straight, " + top.Name() + " high"
	case Flush:
		return "Flush, " + top.Name() + " high" + formatKickers(ranks[1:])
	case FullHouse:
		return fmt.Sprintf("Full house, %s over %s", top.Plural(), ranks[1].Plural())
	case FourOfAKind:
		return "Four " + top.Plural() + formatKickers(ranks[1:])
	case StraightFlush:
		return "Straight flush, " + top.Name() + " high"
	default:
		return "Five " + top.Plural()
	}
}

// DescribeComparison says in a sentence how two described hands compare.
func DescribeComparison(better, worse string) string {
	if better == worse {
		return "Both hold " + lowerFirst(better) + "."
	}
	return better + " beats " + lowerFirst(worse) + "."
}

func lowerFirst(hand string) string { return strings.ToLower(hand[:1]) + hand[1:] }

func upperFirst(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func formatKickers(ranks []Rank) string {
	if len(ranks) == 0 {
		return ""
	}
	faces := make([]string, len(ranks))
	for i, rank := range ranks {
		faces[i] = rank.Face()
	}
	return " with " + strings.Join(faces, "-")
}
