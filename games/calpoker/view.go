package calpoker

import (
	"cmp"
	"slices"

	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/cards"
)

// A Phase is how far a hand has come.
type Phase string

// The phases, in order. A hand that is cut short goes from any of the first three to Stopped.
const (
	Dealing  Phase = "dealing"  // no cards yet
	Choosing Phase = "choosing" // the player picks four
	Waiting  Phase = "waiting"  // the player has picked
	Showdown Phase = "showdown"
	Stopped  Phase = "stopped"
)

// A View is the table as one player sees it.
type View struct {
	Phase  Phase `json:"phase"`
	Mine   Row   `json:"mine"`
	Theirs Row   `json:"theirs"`
	// Winner has the better five at the showdown, and is Nobody in a tie.
	Winner games.Side `json:"winner,omitempty"`
}

// A Row is one player's cards.
type Row struct {
	// Dealt is the eight cards in ascending order, or nil before the deal.
	Dealt []Card `json:"dealt"`
	// Given is the four of those with a halo: ours once chosen, and theirs at the showdown.
	Given []Card `json:"given"`

	// The rest is set at the showdown.

	// Held is Dealt with the received cards in the places of the given ones.
	Held []Card `json:"held"`
	// Played is the five of Held that count, and Hand is what they make, in words.
	Played []Card `json:"played"`
	Hand   string `json:"hand,omitempty"`
}

// BuildView implements games.Game.
func (Game) BuildView(plays []games.PlayerGame) games.Scene {
	hand := plays[0].Hand
	k, us := deriveKnownCards(hand), hand.Seat
	scene := games.Scene{Pot: pot(hand.Terms), Log: listEvents(hand, k)}
	var view View
	if k.dealt[us] != 0 {
		view.Mine.Dealt, view.Theirs.Dealt = k.dealt[us].list(), k.dealt[1-us].list()
	}
	if k.given[us] != 0 {
		view.Mine.Given = k.given[us].list()
	}
	switch {
	case len(hand.Moves) > moveShow:
		view.Phase, scene.Status = Showdown, "Showdown"
		played := k.playedCards(hand)
		view.Mine.setShowdown(k.given[us], k.given[1-us], played[us])
		view.Theirs.setShowdown(k.given[1-us], k.given[us], played[1-us])
		view.Winner = findWinner(played[us], played[1-us])
	case plays[0].Result != nil:
		view.Phase, scene.Status = Stopped, "The hand ended before the showdown"
	case k.dealt[us] == 0:
		view.Phase, scene.Status = Dealing, "Shuffling"
	case k.given[us] == 0:
		view.Phase, scene.Status = Choosing, "Pick four cards to give away"
		scene.ActionRequired, scene.Step = true, 1
		scene.Actions = []games.AvailableAction{{Name: giveAction, Value: "four of your cards, such as As Td 7c 2h"}}
	default:
		view.Phase, scene.Status = Waiting, "Waiting for your opponent"
	}
	scene.View = view
	return scene
}

func (r *Row) setShowdown(given, received, played cardSet) {
	r.Given, r.Played, r.Hand = given.list(), played.list(), played.strength().String()
	r.Held = slices.Clone(r.Dealt)
	for index, card := range r.Held {
		if given.has(card) {
			r.Held[index] = received.lowest()
			received &= received - 1
		}
	}
}

func findWinner(ours, theirs cardSet) games.Side {
	return [...]games.Side{games.Them, games.Nobody, games.Us}[1+cmp.Compare(ours.strength(), theirs.strength())]
}

// OutcomeReason implements games.Game.
func (Game) OutcomeReason(play games.PlayerGame) string {
	hand := play.Hand
	if len(hand.Moves) <= moveShow {
		return ""
	}
	played := deriveKnownCards(hand).playedCards(hand)
	a, b := played[referee.A].strength(), played[referee.B].strength()
	reason := cards.DescribeComparison(max(a, b).String(), min(a, b).String())
	if hand.Moves[moveShow].Share > computeShareOfB(hand.Terms, a, b) {
		reason += " The last move paid out more than the cards called for."
	}
	return reason
}

// HistoryFields implements games.Game. Both are null if there was no showdown.
func (Game) HistoryFields(play games.PlayerGame) map[string]any {
	hand := play.Hand
	var mine, theirs []string
	if len(hand.Moves) > moveShow {
		held := deriveKnownCards(hand).heldCards()
		mine, theirs = held[hand.Seat].names(), held[1-hand.Seat].names()
	}
	return map[string]any{"mine": mine, "theirs": theirs}
}
