// Package calpoker is California Poker: eight open cards each, four swapped in secret, and the best
// five win.
package calpoker

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// Game is California Poker's registration. A hand's Choice is the player's give mask.
type Game struct {
	// Version is that of the hands that it starts.
	Version referee.Version
}

// The moves, by their index in a hand. calpoker_v2.clsp has their contents.
const (
	moveCommitSeed = iota // A
	moveSendSeed          // B
	moveCommitGive        // A
	moveSendGive          // B
	moveShow              // A
)

const (
	seedSize = len(referee.Secret{}.Seed)
	saltSize = len(referee.Secret{}.Salt)
	maxStake = math.MaxInt64 / 2

	giveAction = "give"
)

// Give is the action that hands over four cards. Its value is their names: "As Td 7c 2h".
func Give(four []Card) referee.Action {
	return referee.Action{Name: giveAction, Value: newCardSet(four).String()}
}

// InitialStates implements referee.Rules.
func (g Game) InitialStates(terms referee.Terms) ([]referee.InitialState, error) {
	switch {
	case terms.Stake == 0:
		return nil, errors.New("the stake must be at least 1 mojo")
	case terms.Stake > maxStake:
		return nil, fmt.Errorf("the stake is too large: %d mojos, over the limit of %d", terms.Stake, maxStake)
	case terms.Unit != 0:
		return nil, fmt.Errorf("this game has no betting unit, but the terms have one of %d mojos", terms.Unit)
	}
	start := referee.InitialState{
		Version:  g.Version,
		Proposer: referee.B,
		Stakes:   [2]chia.Mojos{terms.Stake, terms.Stake},
		State:    clvm.List(clvm.Int(1), clvm.Uint(uint64(pot(terms)))),
		Limit:    sha256.Size,
	}
	if terms.ProposerFirst {
		start.Proposer = referee.A
	}
	return []referee.InitialState{start}, nil
}

// RouteAction implements games.Game. A hand is one game.
func (Game) RouteAction([]games.PlayerGame, referee.Action) int { return 0 }

// ApplyAction implements referee.Rules. A choice is final, since it may already be committed to.
func (Game) ApplyAction(hand referee.GameState, action referee.Action) ([]byte, error) {
	ours := deriveKnownCards(hand).dealt[hand.Seat]
	switch {
	case action.Name != giveAction:
		return nil, fmt.Errorf("%.40q is not an action in this game: use %q", action.Name, giveAction)
	case ours == 0:
		return nil, errors.New("the cards are not dealt yet")
	case len(hand.Choice) > 0:
		return nil, errors.New("you have already chosen")
	}
	var chosen cardSet
	for name := range strings.FieldsFuncSeq(action.Value, isSeparator) {
		var card Card
		if err := card.UnmarshalText([]byte(name)); err != nil {
			return nil, err
		}
		if !ours.has(card) {
			return nil, fmt.Errorf("%v is not one of your cards", card)
		}
		if chosen.has(card) {
			return nil, fmt.Errorf("%v is named twice", card)
		}
		chosen |= 1 << card
	}
	if chosen.size() != GiveSize {
		return nil, fmt.Errorf("give exactly %d cards, not %d", GiveSize, chosen.size())
	}
	return []byte{ours.maskOf(chosen)}, nil
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }

// NextMove implements referee.Rules.
func (Game) NextMove(hand referee.GameState) referee.Decision {
	seed, salt := hand.Secret.Seed[:], hand.Secret.Salt[:]
	var move referee.Move
	switch step := len(hand.Moves); {
	case step == moveCommitSeed:
		commitment := hand.Commit(seed)
		move.Data = commitment[:]
	case step == moveSendSeed:
		move.Data = seed
	case len(hand.Choice) == 0:
		return referee.Decision{}
	case step == moveCommitGive:
		commitment := hand.Commit(salt, hand.Choice)
		move.Data = slices.Concat(seed, commitment[:])
	case step == moveSendGive:
		move.Data = hand.Choice
	default:
		held := deriveKnownCards(hand).heldCards()
		move.Data = slices.Concat(salt, hand.Choice, []byte{held[referee.A].bestFive()})
		move.Share = computeShareOfB(hand.Terms, held[referee.A].strength(), held[referee.B].strength())
	}
	return referee.Decision{Move: &move, Choice: hand.Choice}
}

// CountForcedMoves implements referee.Rules.
func (Game) CountForcedMoves(hand referee.GameState) int { return hand.CountTurnsLeft(moveShow + 1) }

// ListEvidence implements referee.Rules. Only a last move that pays too little needs any.
func (Game) ListEvidence(hand referee.GameState) []*clvm.Node {
	if len(hand.Moves) <= moveShow {
		return nil
	}
	return []*clvm.Node{clvm.Atom([]byte{deriveKnownCards(hand).heldCards()[referee.B].bestFive()})}
}

// EarlyReveal implements referee.Rules. Once B's seed is in, A's lets both choose at the same time.
func (Game) EarlyReveal(hand referee.GameState) []byte {
	if hand.Seat != referee.A || len(hand.Moves) != moveCommitGive {
		return nil
	}
	return hand.Secret.Seed[:]
}

// VerifyReveal implements referee.Rules.
func (Game) VerifyReveal(hand referee.GameState, reveal []byte) bool {
	return hand.Seat == referee.B && len(hand.Moves) == moveCommitGive &&
		len(reveal) == seedSize && hand.Commit(reveal) == chia.Hash(hand.Moves[moveCommitSeed].Data)
}

func pot(terms referee.Terms) chia.Mojos { return 2 * terms.Stake }

// computeShareOfB is the last move's share, which belongs to the player who did not make it.
func computeShareOfB(terms referee.Terms, a, b strength) chia.Mojos {
	return [...]chia.Mojos{0, terms.Stake, pot(terms)}[1+cmp.Compare(b, a)]
}

// knownCards is the cards as far as one player can tell, by seat. An unknown set is empty.
type knownCards struct {
	dealt, given [2]cardSet
}

func deriveKnownCards(hand referee.GameState) (k knownCards) {
	moves := hand.Moves
	var seedA []byte
	switch {
	case len(moves) <= moveSendSeed:
		return k
	case len(moves) > moveCommitGive:
		seedA = moves[moveCommitGive].Data[:seedSize]
	case hand.Seat == referee.A:
		seedA = hand.Secret.Seed[:]
	case len(hand.Reveal) > 0:
		seedA = hand.Reveal
	default:
		return k
	}
	k.dealt = deal(seedA, moves[moveSendSeed].Data, pot(hand.Terms))
	if len(hand.Choice) > 0 {
		k.given[hand.Seat] = k.dealt[hand.Seat].selectByMask(hand.Choice[0])
	}
	if len(moves) > moveSendGive {
		k.given[referee.B] = k.dealt[referee.B].selectByMask(moves[moveSendGive].Data[0])
	}
	if len(moves) > moveShow {
		k.given[referee.A] = k.dealt[referee.A].selectByMask(moves[moveShow].Data[saltSize])
	}
	return k
}

// heldCards returns each seat's cards after the swap.
func (k knownCards) heldCards() [2]cardSet {
	crossing := k.given[referee.A] | k.given[referee.B]
	return [2]cardSet{k.dealt[referee.A] ^ crossing, k.dealt[referee.B] ^ crossing}
}

// playedCards returns each seat's five in a finished game: those that A named, and B's best.
func (k knownCards) playedCards(hand referee.GameState) [2]cardSet {
	held := k.heldCards()
	a, b := held[referee.A], held[referee.B]
	return [2]cardSet{a.selectByMask(hand.Moves[moveShow].Data[saltSize+1]), b.selectByMask(b.bestFive())}
}
