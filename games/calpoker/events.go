package calpoker

import (
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/cards"
)

// Events implements games.Game.
func (Game) Events(play games.PlayerGame) []games.Event {
	return listEvents(play.Hand, deriveKnownCards(play.Hand))
}

// listEvents returns what each player did with their cards.
func listEvents(hand referee.GameState, k knownCards) []games.Event {
	us := hand.Seat
	if k.dealt[us] == 0 {
		return nil
	}
	capacity := 3
	if len(hand.Moves) > moveShow {
		capacity = 5
	}
	events := append(make([]games.Event, 0, capacity),
		games.Event{Kind: games.EventDeal, Text: "Eight cards each, for a pot of", Amount: pot(hand.Terms)})
	if k.given[us] != 0 {
		events = append(events, newSwapEvent(games.Us, "You kept", k.dealt[us], k.given[us]))
	}
	if len(hand.Moves) <= moveShow {
		if us == referee.B && len(hand.Moves) > moveCommitGive {
			events = append(events, games.Event{Kind: games.EventChoose, Who: games.Them, Text: "They have chosen"})
		}
		return events
	}
	played := k.playedCards(hand)
	return append(events,
		newSwapEvent(games.Them, "They kept", k.dealt[1-us], k.given[1-us]),
		newShowEvent(games.Us, "You played", played[us]),
		newShowEvent(games.Them, "They played", played[1-us]))
}

func newSwapEvent(who games.Side, label string, dealt, given cardSet) games.Event {
	event := games.Event{Kind: games.EventSwap, Who: who, Cards: toEventCards(dealt ^ given), Given: toEventCards(given)}
	return event.WithSegments(games.Segment{Label: label, Cards: event.Cards}, games.Segment{Label: "and gave", Cards: event.Given})
}

func newShowEvent(who games.Side, label string, played cardSet) games.Event {
	event := games.Event{Kind: games.EventShow, Who: who, Cards: toEventCards(played)}
	return event.WithSegments(games.Segment{Label: label, Cards: event.Cards})
}

func toEventCards(s cardSet) []cards.Card {
	list := make([]cards.Card, s.size())
	for i, card := range s.all() {
		list[i] = card.Value()
	}
	return list
}
