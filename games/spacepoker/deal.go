package spacepoker

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/subtle"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games/cards"
)

const (
	seedSize = len(referee.Secret{}.Seed)
	linkSize = sha256.Size

	rankCount = len(cards.Symbols)
	boostOdds = 3
)

// How many cards a player holds, shares, and plays.
const (
	HoleSize  = 2
	BoardSize = 5
	playSize  = 5
)

// boardSizeByRound is how many shared cards lie on the table in each round.
var boardSizeByRound = [...]int{preflop: 0, flop: 3, turn: 4, river: BoardSize, 0: BoardSize}

// A chainLink is one value of a player's hash chain. Link 0 is the seed.
type chainLink struct {
	index int
	bytes []byte
}

// hashLink returns the link at index, given the one before it. From version 2 on the index is hashed
// too, so that B cannot commit to A's commitment and follow the same chain.
func hashLink(hand *referee.GameState, index int, previous []byte) chia.Hash {
	if hand.Version == referee.V1 {
		return hand.Commit(previous)
	}
	return hand.Commit([]byte{byte(index)}, previous)
}

// A hashChain has a player's links by their index. The seed and the links that are unknown are zero.
type hashChain [preflop + 2]chia.Hash

// expand returns the chain from l up to the link at lastIndex.
func (l chainLink) expand(hand referee.GameState, lastIndex int) (chain hashChain) {
	if l.index > 0 {
		chain[l.index] = chia.Hash(l.bytes)
	}
	for index, previous := l.index+1, l.bytes; index <= lastIndex; index++ {
		chain[index] = hashLink(&hand, index, previous)
		previous = chain[index][:]
	}
	return chain
}

// hasPreimage reports whether data is the link before l.
func (l chainLink) hasPreimage(hand referee.GameState, data []byte) bool {
	return len(data) == linkSize && hashLink(&hand, l.index, data) == chia.Hash(l.bytes)
}

func expandOwnChain(hand referee.GameState, lastIndex int) hashChain {
	return chainLink{0, hand.Secret.Seed[:]}.expand(hand, lastIndex)
}

func deriveOwnLink(hand referee.GameState, index int) []byte {
	if index == 0 {
		return bytes.Clone(hand.Secret.Seed[:])
	}
	link := expandOwnChain(hand, index)[index]
	return link[:]
}

// winsToss reports whether A opens, given each player's link 4. The links compare as signed numbers.
func winsToss(a, b []byte) bool {
	greater := cmp.Or(cmp.Compare(int8(a[0]), int8(b[0])), bytes.Compare(a, b)) > 0
	return greater == ((a[linkSize-1]^b[linkSize-1])&1 == 1)
}

// A dealValue is what cards are drawn from. Three ranks and a boost depend only on a number's
// remainder by valueRange, so no more of it is kept.
type dealValue int

const valueRange = dealValue(rankCount * rankCount * rankCount * boostOdds)

// signExtend returns a seed or a link as a signed number of a link's size.
func signExtend(number []byte) (wide [linkSize]byte) {
	for i := range linkSize - len(number) {
		wide[i] = -(number[0] >> 7)
	}
	copy(wide[linkSize-len(number):], number)
	return wide
}

func mixLinks(x, y []byte) dealValue {
	mixed, other := signExtend(x), signExtend(y)
	subtle.XORBytes(mixed[:], mixed[:], other[:])
	hash := sha256.Sum256(clvm.Shortest(mixed[:]))
	var v dealValue
	if hash[0] >= 0x80 {
		v = valueRange - 1 // the hash is signed, so its digits follow an endless run of ones
	}
	for _, digit := range hash {
		v = (v<<8 + dealValue(digit)) % valueRange
	}
	return v
}

// drawRanks adds ranks to a list until it has the given length.
func (v dealValue) drawRanks(list []cards.Rank, length int) []cards.Rank {
	for ; len(list) < length; v /= dealValue(rankCount) {
		list = append(list, cards.Rank(2+v%dealValue(rankCount)))
	}
	return list
}

// A holeCards is one player's hidden cards, which are nil if we do not know them.
type holeCards struct {
	cards []cards.Rank
	boost bool
}

func dealHoleCards(seed, otherLink []byte) holeCards {
	v := mixLinks(seed, otherLink)
	return holeCards{v.drawRanks(make([]cards.Rank, 0, HoleSize), HoleSize), v%boostOdds == 0}
}

// knownCards is the cards as far as one player can tell.
type knownCards struct {
	mine, theirs holeCards
	board        []cards.Rank
	// opener won the toss. It is known once our own cards are.
	opener referee.Seat
}

// lowestOpponentLink is the lowest link of the opponent's that we know, by a move or an early reveal.
func lowestOpponentLink(hand referee.GameState, b bettingState) chainLink {
	theirs := b.links[1-hand.Seat]
	if !hand.IsOurTurn() && b.awaitsLink() && theirs.hasPreimage(hand, hand.Reveal) {
		return chainLink{theirs.index - 1, hand.Reveal}
	}
	return theirs
}

func deriveKnownCards(hand referee.GameState, b bettingState) (d knownCards) {
	lowest := lowestOpponentLink(hand, b)
	if b.stage < stageToss || lowest.index > preflop {
		return d
	}
	var chains [2]hashChain
	mine, theirs := &chains[hand.Seat], &chains[1-hand.Seat]
	*mine, *theirs = expandOwnChain(hand, preflop), lowest.expand(hand, preflop)
	if !winsToss(chains[referee.A][preflop][:], chains[referee.B][preflop][:]) {
		d.opener = referee.B
	}
	d.mine = dealHoleCards(hand.Secret.Seed[:], theirs[preflop][:])
	if lowest.index < preflop {
		d.board = make([]cards.Rank, 0, BoardSize)
	}
	for round := flop; round >= max(lowest.index, river); round-- {
		d.board = mixLinks(mine[round][:], theirs[round][:]).drawRanks(d.board, boardSizeByRound[round])
	}
	if lowest.index == 0 {
		d.theirs = dealHoleCards(lowest.bytes, mine[preflop][:])
	}
	return d
}

// isTossWonByA reports whether we can tell yet that A has won the toss.
func isTossWonByA(hand referee.GameState, b bettingState) bool {
	d := deriveKnownCards(hand, b)
	return d.mine.cards != nil && d.opener == referee.A
}
