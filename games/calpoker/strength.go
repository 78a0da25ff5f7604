package calpoker

import (
	"math/bits"

	"hotpotato/games/cards"
)

// A strength is greater for a better hand: its category, then up to five ranks that break ties,
// a hex digit each.
type strength uint32

// A rankSet has the lowest bit of one hex digit for each rank in it, like the spades of a set.
type rankSet uint64

const eachRank rankSet = 0x1111111111111

func (r rankSet) size() int { return bits.OnesCount64(uint64(r)) }

// top keeps the n highest ranks.
func (r rankSet) top(n int) rankSet {
	for range r.size() - n {
		r &= r - 1
	}
	return r
}

// straight returns the top rank of the best straight, if there is one.
func (r rankSet) straight() rankSet {
	const ace = 48
	return (r & (r << 4) & (r << 8) & (r << 12) & (r<<16 | r>>ace<<12)).top(1)
}

func newStrength(category cards.Category, deciding, kickers rankSet) strength {
	s, shift := strength(category)<<(4*playSize), 4*playSize
	for _, ranks := range [...]rankSet{deciding, kickers} {
		for ranks != 0 {
			highest := Card(bits.Len64(uint64(ranks)) - 1)
			ranks ^= 1 << highest
			shift -= 4
			s |= strength(highest.Rank()) << shift
		}
	}
	return s
}

// strength is that of the best five of up to eight cards, or of them all if there are fewer.
func (s cardSet) strength() strength {
	// The ranks that are held at least once, twice and so on.
	var once, twice, thrice, fourTimes, flush rankSet
	for suit := range 4 {
		ranks := rankSet(s>>suit) & eachRank
		fourTimes |= thrice & ranks
		thrice |= twice & ranks
		twice |= once & ranks
		once |= ranks
		if ranks.size() >= playSize {
			flush = ranks
		}
	}
	switch {
	case flush.straight() != 0:
		return newStrength(cards.StraightFlush, flush.straight(), 0)
	case fourTimes != 0:
		return newStrength(cards.FourOfAKind, fourTimes.top(1), (once ^ fourTimes.top(1)).top(1))
	case thrice != 0 && twice.size() > 1:
		return newStrength(cards.FullHouse, thrice.top(1), (twice ^ thrice.top(1)).top(1))
	case flush != 0:
		return newStrength(cards.Flush, flush.top(playSize), 0)
	case once.straight() != 0:
		return newStrength(cards.Straight, once.straight(), 0)
	case thrice != 0:
		return newStrength(cards.ThreeOfAKind, thrice, (once ^ thrice).top(2))
	case twice.size() > 1:
		return newStrength(cards.TwoPair, twice.top(2), (once ^ twice.top(2)).top(1))
	case twice != 0:
		return newStrength(cards.Pair, twice, (once ^ twice).top(3))
	default:
		return newStrength(cards.HighCard, once.top(playSize), 0)
	}
}

// bestFive returns the play mask for eight cards.
func (s cardSet) bestFive() (best mask) {
	target := s.strength()
	for _, best = range playMasks {
		if s.selectByMask(best).strength() == target {
			break
		}
	}
	return best
}

func (s strength) String() string {
	ranks := make([]cards.Rank, 0, playSize)
	for shift := 4 * (playSize - 1); shift >= 0 && s>>shift&15 != 0; shift -= 4 {
		ranks = append(ranks, cards.Rank(s>>shift&15))
	}
	return cards.Describe(cards.Category(s>>(4*playSize)), ranks)
}

// Describe names the best hand among up to eight cards, such as the four that a player keeps.
func Describe(held []Card) string {
	if len(held) == 0 {
		return ""
	}
	return newCardSet(held).strength().String()
}
