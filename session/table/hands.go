package table

import (
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/session/api"
)

const maxRecentOutcomes = 12

// Hands is what a session remembers of its play. It is stored when a game starts or ends; in between,
// the channel's own record of a live game is the later one.
type Hands struct {
	Current  *Hand `cbor:"1,keyasint,omitempty"` // live, or the last
	Previous *Hand `cbor:"2,keyasint,omitempty"`
	// Recent and Won cover the hands before Current.
	Recent []api.Outcome `cbor:"3,keyasint,omitempty"`
	Won    int64         `cbor:"4,keyasint,omitempty"`
	// WeGoFirst says that it is our turn to sit in seat A.
	WeGoFirst bool `cbor:"5,keyasint,omitempty"`
	// ArchivedCount is the number of finished hands of an archived session that has no Current.
	ArchivedCount int `cbor:"6,keyasint,omitempty"`
}

// A Hand is the games of one proposal.
type Hand struct {
	Number int           `cbor:"1,keyasint"`
	Games  []engine.Game `cbor:"2,keyasint"`

	// table caches buildTable, which was called with tableIsVoid.
	table       *games.Table
	tableIsVoid bool
}

// Terms returns those of the hand's proposal.
func (h *Hand) Terms() api.HandTerms { return api.NewHandTerms(h.Games[0].Hand.Terms) }

// IsLive reports whether h, which may be nil, has a game with no result.
func (h *Hand) IsLive() bool {
	return h != nil && slices.ContainsFunc(h.Games, func(game engine.Game) bool { return game.Result == nil })
}

// Outcome sums up the games that have a result.
func (h *Hand) Outcome() api.Outcome {
	outcome := api.Outcome{Number: h.Number, Game: h.Terms().Game}
	for _, game := range h.Games {
		if game.Result != nil {
			outcome.Net += game.Result.Net()
		}
	}
	return outcome
}

// buildTable describes the hand. If isVoid, its finished games show as cancelled.
func (h *Hand) buildTable(catalog games.Catalog, isVoid bool) games.Table {
	if h.table != nil && h.tableIsVoid == isVoid {
		return *h.table
	}
	h.table, h.tableIsVoid = &games.Table{}, isVoid
	if game, err := catalog.Find(h.Terms().Game); err == nil { // the channel admits no other
		*h.table = games.BuildTable(game, h.listPlays(isVoid))
	}
	return *h.table
}

// listPlays gives each finished game a cancelled result if isVoid.
func (h *Hand) listPlays(isVoid bool) []games.PlayerGame {
	plays := make([]games.PlayerGame, len(h.Games))
	for i, game := range h.Games {
		plays[i] = games.PlayerGame{Hand: game.Hand, Result: game.Result}
		if isVoid && game.Result != nil {
			plays[i].Result = &referee.Result{Ending: referee.Cancelled, Paid: game.Result.Paid, Share: game.Result.Paid}
		}
	}
	return plays
}

// CountStarted counts the hands that have been dealt.
func (h *Hands) CountStarted() int {
	if h.Current == nil {
		return h.ArchivedCount
	}
	return h.Current.Number
}

// countFinished counts the hands that were played to a result.
func (h *Hands) countFinished() int {
	if current := h.Current; current != nil && (current.IsLive() || current.Games[0].Result.Ending == referee.Cancelled) {
		return current.Number - 1
	}
	return h.CountStarted()
}

// ComputeProfit returns what the finished games have won, or if negative, lost.
func (h *Hands) ComputeProfit() int64 {
	if h.Current == nil {
		return 0
	}
	return h.Won + h.Current.Outcome().Net
}

func (h *Hands) addGame(game engine.Game) {
	last := h.Current
	if last != nil && last.Games[0].Group == game.Group {
		last.Games, last.table = append(last.Games, game), nil
		return
	}
	if last != nil {
		h.Won += last.Outcome().Net
		h.Recent = append(slices.Clip(h.Recent), last.Outcome())
		h.Recent = h.Recent[max(0, len(h.Recent)-maxRecentOutcomes):]
	}
	h.Previous, h.Current = last, &Hand{Number: h.CountStarted() + 1, Games: []engine.Game{game}}
}

// updateGame replaces our copy of game, and returns its hand, or nil if that is long past.
func (h *Hands) updateGame(game engine.Game) *Hand {
	for _, hand := range []*Hand{h.Current, h.Previous} {
		if hand == nil {
			continue
		}
		if i := slices.IndexFunc(hand.Games, func(g engine.Game) bool { return g.ID == game.ID }); i >= 0 {
			previousNet := hand.Outcome().Net
			hand.Games[i], hand.table = game, nil
			if hand == h.Previous { // a result that the chain has revised
				h.Won += hand.Outcome().Net - previousNet
				h.Recent = append(slices.Clone(h.Recent[:len(h.Recent)-1]), hand.Outcome())
			}
			return hand
		}
	}
	return nil
}

// compact keeps the count of hands, and the last hand if the chain could still change its result.
func (h *Hands) compact(phase engine.Phase) Hands {
	if phase == engine.ResolvedClean || h.Current == nil {
		return Hands{ArchivedCount: h.countFinished()}
	}
	return Hands{Current: h.Current, Won: h.Won}
}
