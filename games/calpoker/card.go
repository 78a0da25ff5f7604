package calpoker

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/games/cards"
)

// A Card is a number below 52. Cards in ascending order are in order of rank, then suit.
type Card uint8

// A Suit is one of the four below.
type Suit uint8

// The suits. None outranks another.
const (
	Spades Suit = iota
	Hearts
	Diamonds
	Clubs
)

const (
	suitLetters = "shdc"
	deckSize    = 52
	handSize    = 8
	playSize    = 5
)

// GiveSize is how many cards each player hands over.
const GiveSize = 4

// Rank is the card's rank.
func (c Card) Rank() cards.Rank { return cards.Rank(c/4 + 2) }

// Suit is the card's suit.
func (c Card) Suit() Suit { return Suit(c % 4) }

// Value is the card in the form that all games share.
func (c Card) Value() cards.Card {
	return cards.Card{Rank: c.Rank(), Suit: cards.Spades + cards.Suit(c.Suit())}
}

// String is the card's rank and suit, as in As, Td and 7c.
func (c Card) String() string { return c.Rank().String() + suitLetters[c.Suit():c.Suit()+1] }

// MarshalText writes the card as String does.
func (c Card) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a card in either case, with 10 or T for a ten.
func (c *Card) UnmarshalText(text []byte) error {
	name := strings.Replace(strings.ToUpper(string(text)), "10", "T", 1)
	if len(name) == 2 {
		rank := strings.IndexByte(cards.Symbols, name[0])
		suit := strings.IndexByte(strings.ToUpper(suitLetters), name[1])
		if rank >= 0 && suit >= 0 {
			*c = Card(4*rank + suit)
			return nil
		}
	}
	return fmt.Errorf("%.20q is not a card: write them like As, Td and 7c", text)
}

// A cardSet has a bit for each card in it.
type cardSet uint64

// A mask picks from a set of eight: bit i stands for its i-th lowest card.
type mask = byte

func newCardSet(list []Card) (s cardSet) {
	for _, card := range list {
		s |= 1 << card
	}
	return s
}

func (s cardSet) has(card Card) bool { return s>>card&1 != 0 }

func (s cardSet) size() int { return bits.OnesCount64(uint64(s)) }

func (s cardSet) lowest() Card { return Card(bits.TrailingZeros64(uint64(s))) }

// all yields the cards in ascending order, each with its index.
func (s cardSet) all() iter.Seq2[int, Card] {
	return func(yield func(int, Card) bool) {
		for index := 0; s != 0 && yield(index, s.lowest()); index++ {
			s &= s - 1
		}
	}
}

func (s cardSet) list() []Card {
	list := make([]Card, s.size())
	for index, card := range s.all() {
		list[index] = card
	}
	return list
}

func (s cardSet) names() []string {
	names := make([]string, s.size())
	for index, card := range s.all() {
		names[index] = card.String()
	}
	return names
}

func (s cardSet) String() string { return strings.Join(s.names(), " ") }

func (s cardSet) selectByMask(m mask) (picked cardSet) {
	for ; m != 0; m, s = m>>1, s&(s-1) {
		picked |= s & -s * cardSet(m&1)
	}
	return picked
}

// maskOf is the inverse of pick.
func (s cardSet) maskOf(picked cardSet) (m mask) {
	for index, card := range s.all() {
		if picked.has(card) {
			m |= 1 << index
		}
	}
	return m
}

var giveMasks, playMasks = masksOfSize(GiveSize), masksOfSize(playSize)

func masksOfSize(size int) (masks []mask) {
	for m := range 256 {
		if bits.OnesCount(uint(m)) == size {
			masks = append(masks, mask(m))
		}
	}
	return masks
}

// deal returns the cards of each seat. The seeds' hash is a signed number, and each floored remainder
// of it is an index among the cards still in the deck.
func deal(seedA, seedB []byte, pot chia.Mojos) (hands [2]cardSet) {
	amount, _ := clvm.Uint(uint64(pot)).Atom()
	hash := sha256.Sum256(slices.Concat(seedA, seedB, amount))
	shuffle := clvm.DecodeInt(hash[:])
	var left, index big.Int
	deck := cardSet(1<<deckSize - 1).list()
	for i := range 2 * handSize {
		shuffle.DivMod(shuffle, left.SetInt64(int64(len(deck))), &index)
		at := int(index.Int64())
		hands[i/handSize] |= 1 << deck[at]
		deck = slices.Delete(deck, at, at+1)
	}
	return hands
}
