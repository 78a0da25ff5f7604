package spacepoker

import (
	"strconv"
	"strings"

	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/cards"
)

var (
	pronouns    = map[games.Side]string{games.Us: "You", games.Them: "They"}
	roundNames  = [...]string{preflop: "preflop", flop: "flop", turn: "turn", river: "river"}
	roundLabels = [...]string{flop: "Flop ", turn: "Turn ", river: "River "}
	// betEvents has its texts whole, since a long hand's log is rebuilt at every move.
	betEvents = [...]struct {
		kind               games.EventKind
		ourText, theirText string
	}{
		moveCheck: {games.EventCheck, "You checked", "They checked"},
		moveBet:   {games.EventBet, "You bet", "They bet"},
		moveRaise: {games.EventRaise, "You raised to", "They raised to"},
		moveCall:  {games.EventCall, "You called", "They called"},
	}
)

// describe returns a sentence whose subject is the player in seat.
func (r handState) describe(seat referee.Seat, predicate string) string {
	return pronouns[r.side(seat)] + predicate
}

func (r handState) newEvent(kind games.EventKind, seat referee.Seat, predicate string) games.Event {
	return games.Event{Kind: kind, Who: r.side(seat), Text: r.describe(seat, predicate)}
}

func (r handState) newHoldingEvent(kind games.EventKind, seat referee.Seat, verb string) games.Event {
	held := r.holeCardsOf(seat)
	event := r.newEvent(kind, seat, verb+held.String())
	event.Cards, event.Boost = toEventCards(held.cards), held.boost
	return event
}

// Events implements games.Game.
func (Game) Events(play games.PlayerGame) []games.Event { return newHandState(play).listEvents() }

// listEvents returns the hand's log so far. The opponent's cards are left out until the payout, so
// that the log cannot run ahead of the table.
func (r handState) listEvents() []games.Event {
	hand := r.Hand
	if r.mine.cards == nil {
		return nil
	}
	events := append(make([]games.Event, 0, len(hand.Moves)+4),
		games.Event{Kind: games.EventAnte, Text: "You each ante", Amount: hand.Terms.Unit},
		r.newHoldingEvent(games.EventHole, hand.Seat, " hold "),
		r.newEvent(games.EventToss, r.opener, " won the toss"))
	b := newBettingState(hand)
	for _, move := range hand.Moves {
		before := b
		kind := b.applyMove(move.Data)
		if kind >= moveCheck && kind <= moveCall && before.matched < hand.Terms.Stake {
			event := games.Event{
				Kind: betEvents[kind].kind, Who: games.Us, Text: betEvents[kind].ourText,
				Round: roundNames[before.round], Amount: b.matched + b.owed - b.carried,
			}
			if before.mover != hand.Seat {
				event.Who, event.Text = games.Them, betEvents[kind].theirText
			}
			if kind == moveCall {
				event.Amount = before.owed
			}
			events = append(events, event)
		}
		if b.round < before.round && b.round >= river && len(r.board) >= boardSizeByRound[b.round] {
			dealt := r.board[boardSizeByRound[before.round]:boardSizeByRound[b.round]]
			events = append(events, games.Event{
				Kind: games.EventBoard, Text: roundLabels[b.round] + formatFaces(dealt), Round: roundNames[b.round], Cards: toEventCards(dealt),
			})
		}
	}
	newShowEvent := func(seat referee.Seat) games.Event { return r.newHoldingEvent(games.EventShow, seat, " showed ") }
	switch r.phase() {
	case Folded:
		fold := r.newEvent(games.EventFold, r.mover, " folded")
		fold.Round = roundNames[r.round]
		events = append(events, fold)
	case Conceded:
		events = append(events, newShowEvent(1-r.mover), r.newEvent(games.EventConcede, r.mover, " conceded"))
	case Showdown:
		events = append(events, newShowEvent(r.mover), newShowEvent(1-r.mover))
	}
	return events
}

func toEventCards(ranks []cards.Rank) []cards.Card {
	list := make([]cards.Card, len(ranks))
	for i, rank := range ranks {
		list[i].Rank = rank
	}
	return list
}

func formatFaces(ranks []cards.Rank) string {
	words := make([]string, len(ranks))
	for i, rank := range ranks {
		words[i] = rank.Face()
	}
	return strings.Join(words, " ")
}

func (h holeCards) String() string {
	if h.boost {
		return formatFaces(h.cards) + " with a boost"
	}
	return formatFaces(h.cards)
}

// OutcomeReason implements games.Game.
func (Game) OutcomeReason(play games.PlayerGame) string {
	r := newHandState(play)
	switch r.phase() {
	case Folded:
		return r.describe(r.mover, " folded.")
	case Conceded:
		return r.describe(r.mover, " conceded without showing.")
	case Showdown:
		a, b := r.strength(referee.A), r.strength(referee.B)
		reason := cards.DescribeComparison(max(a, b).String(), min(a, b).String())
		if int64(r.Hand.Moves[len(r.Hand.Moves)-1].Share) > int64(r.Hand.Terms.Stake)+int64(r.compareWithOpponent(r.mover))*int64(r.matched) {
			reason += " The last move paid out more than the cards called for."
		}
		return reason
	default:
		return ""
	}
}

// HistoryFields implements games.Game.
func (Game) HistoryFields(play games.PlayerGame) map[string]any {
	r := newHandState(play)
	fields := map[string]any{
		"mine": nil, "my_boost": nil, "theirs": nil, "their_boost": nil, "folded": nil,
		"board": listSymbols(r.board), "matched": strconv.FormatUint(uint64(r.matched), 10),
	}
	if r.Hand.Version != referee.V1 {
		fields["ante"] = strconv.FormatUint(uint64(r.Hand.Terms.Unit), 10)
	}
	if r.mine.cards != nil {
		fields["mine"], fields["my_boost"] = listSymbols(r.mine.cards), r.mine.boost
	}
	if r.theirs.cards != nil {
		fields["theirs"], fields["their_boost"] = listSymbols(r.theirs.cards), r.theirs.boost
	}
	if phase := r.phase(); phase == Folded || phase == Conceded {
		fields["folded"] = map[games.Side]string{games.Us: "me", games.Them: "them"}[r.side(r.mover)]
	}
	return fields
}

func listSymbols(ranks []cards.Rank) []string {
	list := make([]string, len(ranks))
	for i, rank := range ranks {
		list[i] = rank.String()
	}
	return list
}
