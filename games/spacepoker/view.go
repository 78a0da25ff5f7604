package spacepoker

import (
	"cmp"
	"encoding/binary"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/cards"
)

// A Phase is how far a hand has come.
type Phase string

// A hand goes through the first three phases, and ends in one of the others.
const (
	Dealing Phase = "dealing"
	Betting Phase = "betting"
	Showing Phase = "showing" // the river was called, and the hand is not paid out yet

	Showdown Phase = "showdown"
	Folded   Phase = "folded"
	Conceded Phase = "conceded" // the river caller showed, and the other gave up unseen
	Stopped  Phase = "stopped"  // by a timeout, a slash or the like
)

// IsFinal reports whether the hand has been paid out.
func (p Phase) IsFinal() bool { return p == Showdown || p == Folded || p == Conceded || p == Stopped }

// A View is the table as one player sees it.
type View struct {
	Phase  Phase        `json:"phase"`
	Unit   chia.Mojos   `json:"unit,string"`
	Board  []cards.Rank `json:"board"`
	Mine   Row          `json:"mine"`
	Theirs Row          `json:"theirs"`
	// Pot counts the bets that lie in front of the players too.
	Pot chia.Mojos `json:"pot,string"`
	// ToCall is what we must add to stay in. MinRaise and MaxRaise are the least and the most that we
	// could put on top of it: both are all-in after a round's third raise, and zero if we cannot raise.
	ToCall   chia.Mojos `json:"to_call,string"`
	MinRaise chia.Mojos `json:"min_raise,string"`
	MaxRaise chia.Mojos `json:"max_raise,string"`
	// Winner is set after a showdown, a fold or a concession, and is Nobody in a tie.
	Winner games.Side `json:"winner,omitempty"`
}

// A Row is one player's side of the table.
type Row struct {
	// Cards is nil, and Boost false, for as long as they are hidden from us.
	Cards []cards.Rank `json:"cards"`
	Boost bool         `json:"boost"`
	// Hand is what the cards make with the board, in words.
	Hand string `json:"hand,omitempty"`
	// Played marks the five that count, among Cards and then Board, once the river is called.
	Played []bool `json:"played,omitempty"`
	// Stack is what the player can still bet, and Bet what they have bet in this round.
	Stack chia.Mojos `json:"stack,string"`
	Bet   chia.Mojos `json:"bet,string"`
	// Checked says that the player has checked, and the other is yet to answer.
	Checked bool `json:"checked"`
}

// PotRaise is the legal raise nearest below a percentage of what the pot would be after a call, or
// else the least that is legal.
func (v View) PotRaise(percent int) chia.Mojos {
	units := float64((v.Pot+v.ToCall)/v.Unit) * float64(percent) / 100
	return min(max(chia.Mojos(units), v.MinRaise/v.Unit), v.MaxRaise/v.Unit) * v.Unit
}

// RaiseTo returns the raise that brings our bet in this round to a total, or says why there is none.
func (v View) RaiseTo(total chia.Mojos) (chia.Mojos, error) {
	raise := total - min(total, v.Theirs.Bet)
	return raise, checkRaise(raise, v.Unit, v.MinRaise, v.MaxRaise)
}

// handState is everything that is derived from one games.PlayerGame.
type handState struct {
	games.PlayerGame
	bettingState
	knownCards
}

func newHandState(play games.PlayerGame) handState {
	b := replayBetting(play.Hand)
	return handState{play, b, deriveKnownCards(play.Hand, b)}
}

func (r handState) phase() Phase {
	switch {
	case r.Result == nil && r.mine.cards == nil:
		return Dealing
	case r.Result == nil && r.stage < stageShow:
		return Betting
	case r.Result == nil:
		return Showing
	case r.stage == stageShown:
		return Showdown
	case r.stage < stageToss || !isVoluntaryEnding(r.Result.Ending):
		return Stopped
	case r.stage == stageShow:
		return Conceded
	default:
		return Folded
	}
}

// isVoluntaryEnding reports whether the player to move chose to take their share.
func isVoluntaryEnding(ending referee.Ending) bool {
	return ending == referee.Accepted || ending == referee.SettledCleanly || ending == referee.Forfeited
}

func (r handState) side(seat referee.Seat) games.Side {
	if seat == r.Hand.Seat {
		return games.Us
	}
	return games.Them
}

func (r handState) holeCardsOf(seat referee.Seat) holeCards {
	if seat == r.Hand.Seat {
		return r.mine
	}
	return r.theirs
}

// playedMask picks the cards that count for a seat: those that it named if it made the last move, and
// otherwise all, of which the best five.
func (r handState) playedMask(seat referee.Seat) mask {
	if r.stage == stageShown && seat != r.mover {
		return r.shownMask
	}
	return everyCard
}

func (r handState) strength(seat referee.Seat) strength {
	return r.holeCardsOf(seat).strength(r.board, r.playedMask(seat))
}

// compareWithOpponent is 1, 0 or -1 as a seat's cards beat, tie or lose to the other's.
func (r handState) compareWithOpponent(seat referee.Seat) int {
	return cmp.Compare(r.strength(seat), r.strength(1-seat))
}

func (r handState) buildRow(seat referee.Seat) Row {
	held, paid := r.holeCardsOf(seat), max(r.matched, r.carried)
	if seat != r.mover {
		paid += r.owed
	}
	row := Row{
		Cards: held.cards, Boost: held.boost, Stack: r.Hand.Terms.Stake - paid, Bet: paid - r.carried,
		Checked: r.stage == stageRespond && r.owed == 0 && seat != r.mover,
	}
	if held.cards == nil {
		return row
	}
	row.Hand = r.strength(seat).String()
	if r.stage >= stageShow {
		five := r.playedMask(seat)
		if five == everyCard {
			five = held.bestFive(r.board)
		}
		for i := range HoleSize + BoardSize {
			row.Played = append(row.Played, five>>i&1 != 0)
		}
	}
	return row
}

// BuildView implements games.Game.
func (Game) BuildView(plays []games.PlayerGame) games.Scene {
	r := newHandState(plays[0])
	hand, us := r.Hand, r.Hand.Seat
	view := View{
		Phase: r.phase(), Unit: hand.Terms.Unit, Board: r.board, Mine: r.buildRow(us), Theirs: r.buildRow(1 - us),
		Pot: max(r.pot(), 2*hand.Terms.Unit),
	}
	// A step is a run of moves, not a count of them: on chain, another bet can take a bet's place.
	scene := games.Scene{Step: int(binary.BigEndian.Uint64(hashMoves(hand.Moves)) >> 11), Pot: view.Pot, Log: r.listEvents()}
	switch view.Phase {
	case Betting:
		for _, name := range listLegalActions(hand, r.bettingState) {
			action := games.AvailableAction{Name: name}
			if name == raiseName {
				action.Value = "mojos on top of the call, in whole units from min_raise to max_raise"
			}
			scene.Actions = append(scene.Actions, action)
		}
		if scene.ActionRequired = hand.IsOurTurn() && len(scene.Actions) > 0; scene.ActionRequired {
			view.ToCall = r.owed
			view.MinRaise, view.MaxRaise = computeMinRaise(hand, r.bettingState), computeMaxRaise(hand, r.bettingState)
		}
	case Showdown:
		view.Winner = [...]games.Side{games.Them, games.Nobody, games.Us}[1+r.compareWithOpponent(us)]
	case Folded, Conceded:
		view.Winner = r.side(1 - r.mover)
	}
	scene.Status, scene.View = r.describeStatus(scene.ActionRequired), view
	return scene
}

func (r handState) describeStatus(asked bool) string {
	switch phase := r.phase(); {
	case phase == Dealing:
		return "Shuffling"
	case phase == Stopped:
		return "The hand was cut short"
	case phase == Folded:
		return "The hand ended before the showdown"
	case phase != Betting:
		return "Showdown"
	case asked && r.Hand.RaisesDisabled:
		return "Your turn: the fee reserve is too low for a raise on chain"
	case asked && r.isCapped(r.Hand.Version) && r.maxRaise(r.Hand.Terms) > 0:
		return "Your turn: after three raises, call, fold or go all-in"
	case asked && r.owed > 0:
		return "Your turn: there is a bet to call"
	case asked:
		return "Your turn: check or bet"
	case r.matched == r.Hand.Terms.Stake:
		return "All-in: dealing the rest"
	default:
		return "Waiting for your opponent"
	}
}
