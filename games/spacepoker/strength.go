package spacepoker

import (
	"math/bits"

	"hotpotato/games/cards"
)

// A mask picks from a player's seven cards: their own two, then the board.
type mask = byte

const everyCard mask = 1<<(HoleSize+BoardSize) - 1

// shapes lists the kinds of hand from worst to best, each with the sizes of its groups of a rank.
var shapes = [...]struct {
	category cards.Category
	groups   []int
}{
	{cards.HighCard, []int{1, 1, 1, 1, 1}},
	{cards.Pair, []int{2, 1, 1, 1}},
	{cards.TwoPair, []int{2, 2, 1}},
	{cards.ThreeOfAKind, []int{3, 1, 1}},
	{cards.FullHouse, []int{3, 2}},
	{cards.Straight, nil},
	{cards.FourOfAKind, []int{4, 1}},
	{cards.FiveOfAKind, []int{5}},
}

// A strength is greater for a better hand. From the top down it has the index in shapes, a bit for
// the boost, and five hex digits for the ranks that break ties.
type strength uint32

const (
	boostBit   strength = 1 << (4 * playSize)
	shapeShift          = 4*playSize + 1
)

// strength is that of the best five among the cards that the mask picks. There may be fewer.
func (h holeCards) strength(board []cards.Rank, picked mask) strength {
	var held rankSets
	for _, list := range [...][]cards.Rank{h.cards, board} {
		for _, rank := range list {
			if picked&1 != 0 {
				held.add(rank)
			}
			picked >>= 1
		}
	}
	for shape := len(shapes) - 1; ; shape-- {
		if s, ok := held.fill(shapes[shape].groups); ok {
			if h.boost {
				s |= boostBit
			}
			return strength(shape)<<shapeShift | s
		}
	}
}

// best is the strength of a player's best five.
func (h holeCards) best(board []cards.Rank) strength { return h.strength(board, everyCard) }

// bestFive picks the five of seven cards that play.
func (h holeCards) bestFive(board []cards.Rank) (five mask) {
	for best := h.best(board); bits.OnesCount8(five) != playSize || h.strength(board, five) != best; {
		five++
	}
	return five
}

// rankSets has at index n a bit for each rank that is held more than n times.
type rankSets [HoleSize + BoardSize]uint16

func (s *rankSets) add(rank cards.Rank) {
	n := 0
	for s[n]>>rank&1 != 0 {
		n++
	}
	s[n] |= 1 << rank
}

// fill returns the highest ranks that make these groups, or with no groups, a straight.
func (s *rankSets) fill(groups []int) (ranks strength, ok bool) {
	if groups == nil {
		tops := s[0] & (s[0] << 1) & (s[0] << 2) & (s[0] << 3) & (s[0] << 4)
		return strength(bits.Len16(tops)-1) << (4 * (playSize - 1)), tops != 0
	}
	var used uint16
	for i, size := range groups {
		rank := bits.Len16(s[size-1]&^used) - 1
		if rank < 0 {
			return ranks, size == 1 // before the flop there are too few cards for every kicker
		}
		used |= 1 << rank
		ranks |= strength(rank) << (4 * (playSize - 1 - i))
	}
	return ranks, true
}

func (s strength) category() cards.Category { return shapes[s>>shapeShift].category }

// String puts the hand into words.
func (s strength) String() string {
	ranks := make([]cards.Rank, 0, playSize)
	for shift := 4 * (playSize - 1); shift >= 0 && s>>shift&15 != 0; shift -= 4 {
		ranks = append(ranks, cards.Rank(s>>shift&15))
	}
	words := cards.Describe(s.category(), ranks)
	if s&boostBit != 0 {
		words += " (boosted)"
	}
	return words
}
