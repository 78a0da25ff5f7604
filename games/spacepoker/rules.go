// Package spacepoker is Space Poker: heads-up no-limit hold'em with no suits, an endless deck and a
// hidden boost.
package spacepoker

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
)

// Game is Space Poker's registration.
type Game struct {
	// Version is that of the hands that it starts.
	Version referee.Version
}

const maxStake = math.MaxInt64 / 2

// InitialStates implements referee.Rules.
func (g Game) InitialStates(terms referee.Terms) ([]referee.InitialState, error) {
	switch {
	case terms.Unit == 0:
		return nil, errors.New("the unit must be at least 1 mojo")
	case terms.Stake == 0 || terms.Stake%terms.Unit != 0:
		return nil, fmt.Errorf("the stack must be a whole number of units, and at least one: %d mojos is not, with a unit of %d", terms.Stake, terms.Unit)
	case terms.Stake > maxStake:
		return nil, fmt.Errorf("the stake is too large: %d mojos, over the limit of %d", terms.Stake, maxStake)
	}
	start := referee.InitialState{
		Version:  g.Version,
		Proposer: referee.B,
		Stakes:   [2]chia.Mojos{terms.Stake, terms.Stake},
		Limit:    linkSize,
	}
	stage, stake, unit := clvm.Int(int64(stageCommitA)), clvm.Uint(uint64(terms.Stake)), clvm.Uint(uint64(terms.Unit))
	if g.Version == referee.V1 {
		start.State = clvm.List(stage, stake, unit, clvm.Nil, clvm.Nil, clvm.Nil, clvm.Nil, clvm.Nil)
	} else {
		start.Share = terms.Stake - terms.Unit
		start.State = clvm.List(clvm.Cons(stake, unit), stage, clvm.Nil, clvm.Nil, clvm.Uint(uint64(start.Share)), clvm.Nil)
	}
	if terms.ProposerFirst {
		start.Proposer = referee.A
	}
	return []referee.InitialState{start}, nil
}

// NextMove implements referee.Rules.
func (Game) NextMove(hand referee.GameState) referee.Decision {
	b := replayBetting(hand)
	what, raise := decodeChoice(hand, b)
	move := referee.Move{Share: b.maxRaise(hand.Terms)}
	switch {
	case b.stage == stageCommitA:
		move.Data = deriveOwnLink(hand, preflop+1)
	case b.stage == stageShow:
		return showOrConcede(hand, b)
	case what == intentFold:
		return referee.Decision{Settle: true}
	case what == intentNone && canAct(hand, b):
		return referee.Decision{}
	case b.stage != stageRespond:
		move.Data = slices.Concat(deriveOwnLink(hand, b.round), encodeAmount(raise))
	case raise > 0:
		move.Data = encodeAmount(raise)
	default:
		move.Data = deriveOwnLink(hand, b.round-1)
	}
	return referee.Decision{Move: &move}
}

// CountForcedMoves implements referee.Rules. A player who never raises makes one move in each
// round. Only once can they be made to move again, to call a bet or to show, since a player who has
// called does not open the next round.
func (Game) CountForcedMoves(hand referee.GameState) int {
	switch b := replayBetting(hand); {
	case b.stage == stageShown:
		return 0
	case len(hand.Moves) <= int(hand.Seat): // the player has yet to commit
		return b.round + 2
	default:
		return b.round + 1
	}
}

// showOrConcede keeps a beaten hand hidden. The share is the opponent's, as they move next.
func showOrConcede(hand referee.GameState, b bettingState) referee.Decision {
	d, share := deriveKnownCards(hand, b), hand.Terms.Stake
	switch cmp.Compare(d.mine.best(d.board), d.theirs.best(d.board)) {
	case -1:
		return referee.Decision{Settle: true}
	case 1:
		share -= b.matched
	}
	data := slices.Concat(hand.Secret.Seed[:], []byte{d.mine.bestFive(d.board)})
	return referee.Decision{Move: &referee.Move{Data: data, Share: share}}
}

// ListEvidence implements referee.Rules. Only a show that pays too little needs any.
func (Game) ListEvidence(hand referee.GameState) []*clvm.Node {
	b := replayBetting(hand)
	if b.stage != stageShown {
		return nil
	}
	d := deriveKnownCards(hand, b)
	return []*clvm.Node{clvm.Atom([]byte{d.mine.bestFive(d.board)})}
}

// EarlyReveal implements referee.Rules. The link that we will open with lets the opponent see the new
// cards while we think.
func (Game) EarlyReveal(hand referee.GameState) []byte {
	if b := replayBetting(hand); hand.IsOurTurn() && b.awaitsLink() {
		return deriveOwnLink(hand, b.round)
	}
	return nil
}

// VerifyReveal implements referee.Rules.
func (Game) VerifyReveal(hand referee.GameState, reveal []byte) bool {
	b := replayBetting(hand)
	return !hand.IsOurTurn() && b.awaitsLink() && b.links[b.mover].hasPreimage(hand, reveal)
}
