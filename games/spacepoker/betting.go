package spacepoker

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
)

// A stage is the kind of move that comes next. spacepoker_v2.clsp has their contents.
type stage int

const (
	stageCommitA stage = iota + 1
	stageCommitB
	stageToss
	stageOpen
	stageRespond
	stageShow
	stageShown
)

// Rounds count down, as the links that open them do.
const (
	preflop = 4 - iota
	flop
	turn
	river
)

// maxBetCount is the bet and three raises that a round allows from version 2 on. After them the only
// raise is all-in.
const maxBetCount = 4

// A moveKind classifies one move.
type moveKind int

const (
	moveCommit moveKind = iota
	movePass
	moveCheck
	moveBet
	moveRaise
	moveCall
	moveShow
)

// bettingState is the state after a hand's moves. It is built from moves that the validator has passed.
type bettingState struct {
	stage stage
	round int
	mover referee.Seat
	// matched is what each has put in, and carried the part of it from before this round.
	matched, carried chia.Mojos
	// owed is what the mover must add to call.
	owed chia.Mojos
	// betCount counts this round's bet and raises.
	betCount int
	// links has the lowest link that each seat has sent.
	links [2]chainLink
	// shownMask is the five that the last move showed.
	shownMask mask
}

func newBettingState(hand referee.GameState) bettingState {
	b := bettingState{stage: stageCommitA, round: preflop, carried: hand.Terms.Unit}
	if hand.Version != referee.V1 { // in version 1 the ante is matched by the first move
		b.matched = b.carried
	}
	return b
}

func replayBetting(hand referee.GameState) bettingState {
	b := newBettingState(hand)
	for _, move := range hand.Moves {
		b.applyMove(move.Data)
	}
	return b
}

func (b *bettingState) applyMove(move []byte) moveKind {
	mover := b.mover
	b.mover = 1 - mover
	switch b.stage {
	case stageCommitA:
		b.stage, b.links[mover], b.matched = stageCommitB, chainLink{preflop + 1, move}, b.carried
		return moveCommit
	case stageCommitB:
		b.stage, b.links[mover] = stageToss, chainLink{preflop, move}
		return moveCommit
	case stageToss, stageOpen:
		b.links[mover] = chainLink{b.round, move[:linkSize]}
		if b.stage == stageToss && !winsToss(b.links[referee.A].bytes, b.links[referee.B].bytes) {
			b.stage = stageOpen
			return movePass
		}
		if b.stage, b.owed = stageRespond, decodeAmount(move[linkSize:]); b.owed == 0 {
			return moveCheck
		}
		b.betCount++
		return moveBet
	case stageRespond:
		return b.applyResponse(mover, move)
	default:
		b.stage, b.links[mover], b.shownMask = stageShown, chainLink{0, move[:seedSize]}, move[seedSize]
		return moveShow
	}
}

func (b *bettingState) applyResponse(mover referee.Seat, move []byte) moveKind {
	owed := b.owed
	b.matched += owed
	if len(move) < seedSize {
		b.betCount++
		if b.owed = decodeAmount(move); owed == 0 {
			return moveBet
		}
		return moveRaise
	}
	b.round, b.betCount = b.round-1, 0
	b.stage, b.links[mover], b.owed, b.carried = stageOpen, chainLink{b.round, move}, 0, b.matched
	if b.round < river {
		b.stage = stageShow
	}
	if owed == 0 {
		return moveCheck
	}
	return moveCall
}

func decodeAmount(encoded []byte) chia.Mojos {
	value, _ := clvm.Atom(encoded).Uint64() // the validator has passed it
	return chia.Mojos(value)
}

func encodeAmount(amount chia.Mojos) []byte {
	encoded, _ := clvm.Uint(uint64(amount)).Atom()
	return encoded
}

// maxRaise is what the mover has left after calling: the largest raise.
func (b *bettingState) maxRaise(terms referee.Terms) chia.Mojos {
	return terms.Stake - b.matched - b.owed
}

// isCapped reports whether the round allows no raise but all-in.
func (b *bettingState) isCapped(version referee.Version) bool {
	return version != referee.V1 && b.betCount >= maxBetCount
}

func (b *bettingState) pot() chia.Mojos { return 2*b.matched + b.owed }

// awaitsLink reports whether the mover's next move begins with a link that the other has not seen.
func (b *bettingState) awaitsLink() bool {
	return b.stage == stageToss || b.stage == stageOpen && b.round < preflop
}
