package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// History reads what has been played. Its calls do not hold up play.
type History interface {
	Games(ctx context.Context, query Query) ([]GameRecord, error)
	Sessions(ctx context.Context, query Query) ([]SessionRecord, error)
	// Profit gives the running total of the games that match the query's session and search, oldest
	// first, at no more than the given number of points. The last point covers them all. A network,
	// if named, keeps its money apart from the rest.
	Profit(ctx context.Context, query Query, network string, points int) ([]Total, error)
}

// A Total is a number of games and what was won in them, or if negative, lost.
type Total struct {
	Games int
	Net   int64
}

// A Query asks for one page of history, newest first unless OldestFirst.
type Query struct {
	// Session keeps only that session, and Search only the rows that hold each of its words.
	Session     string `json:"session,omitempty"`
	Search      string `json:"search,omitempty"`
	OldestFirst bool   `json:"oldest_first,omitempty"`
	// After is the Row of the previous page's last record, or zero for the first page.
	After int64 `json:"after,omitempty"`
	// Limit is the most records to give. Zero means 100.
	Limit int `json:"limit,omitempty"`
}

// GameRecord is one finished game.
type GameRecord struct {
	Row      int64          `json:"row"`
	Session  string         `json:"session"`
	Time     time.Time      `json:"time"`
	Opponent string         `json:"opponent"`
	Number   int            `json:"hand"` // of its hand in the session
	ID       uint64         `json:"id"`   // of the game in the session
	Game     string         `json:"game"`
	Stake    chia.Mojos     `json:"stake,string"`
	Net      int64          `json:"net,string"`
	End      referee.Ending `json:"end"`
	// Hand and Result are all that the game's package needs to draw, replay or export it. Hand
	// holds our seed, so it is never exported as it stands.
	Hand   referee.GameState `json:"-"`
	Result referee.Result    `json:"-"`
}

// SessionRecord is one session that reached play.
type SessionRecord struct {
	Row       int64     `json:"row"`
	Session   string    `json:"session"`
	Started   time.Time `json:"started"`
	Peer      Person    `json:"peer"`
	Network   string    `json:"network"`
	PlayMoney bool      `json:"play_money"`
	// Receipt has no End while the session lasts.
	Receipt Receipt `json:"receipt"`
}

// LoadHand gives all the games of the hand that a record belongs to, in the order of their proposal.
func LoadHand(ctx context.Context, history History, record GameRecord) ([]games.PlayerGame, error) {
	hand := []GameRecord{record}
	for _, later := range []bool{false, true} {
		near, err := history.Games(ctx, Query{Session: record.Session, After: record.Row, OldestFirst: later, Limit: engine.MaxGames})
		if err != nil {
			return nil, err
		}
		hand = append(hand, slices.DeleteFunc(near, func(r GameRecord) bool { return r.Number != record.Number })...)
	}
	slices.SortFunc(hand, func(a, b GameRecord) int { return cmp.Compare(a.ID, b.ID) })
	plays := make([]games.PlayerGame, len(hand))
	for i, game := range hand {
		plays[i] = games.PlayerGame{Hand: game.Hand, Result: &game.Result}
	}
	return plays, nil
}
