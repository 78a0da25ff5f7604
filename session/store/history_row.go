package store

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
)

// A Game is the history's entry for one finished game.
type Game struct {
	// Session is the id of a session stored no later than this game, and ID the game's id there.
	Session string `cbor:"-"`
	ID      uint64 `cbor:"-"`
	// Summary is more text for a search to find, such as the cards or the words played.
	Summary string `cbor:"-"`

	Time   time.Time         `cbor:"1,keyasint"` // kept to the second
	Number int               `cbor:"2,keyasint"` // of its hand in the session
	Hand   referee.GameState `cbor:"3,keyasint"`
	Result referee.Result    `cbor:"4,keyasint"`
	// Void is set by the store while the session's funding is not on chain. Result is kept in case it confirms again.
	Void bool `cbor:"5,keyasint,omitempty"`
}

// A GameRow is a Game as it is read back, with no Summary. Its Result is a cancellation if it is Void.
type GameRow struct {
	Game
	Row       int64
	PeerAlias string
}

// A Session is the history's entry for one session that reached play.
type Session struct {
	// Row is set when the entry is read.
	Row       int64     `json:"-"`
	ID        string    `json:"session"`
	Started   time.Time `json:"started"`
	Peer      Peer      `json:"peer"`
	Network   string    `json:"network"`
	PlayMoney bool      `json:"play_money"`
	Receipt   Receipt   `json:"receipt"`
}

// A Peer is an opponent's id and alias at a hub, and their identity key.
type Peer struct {
	ID    string `json:"id"`
	Alias string `json:"alias"`
	// Fingerprint is empty in a session of protocol version 1.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// A Receipt is the result of a session. End is empty while the session lasts.
type Receipt struct {
	End              engine.Phase `json:"end"`
	Hands            int          `json:"hands"`
	Updates          uint64       `json:"updates"`
	BuyIn            chia.Mojos   `json:"buy_in,string"`
	Payout           chia.Mojos   `json:"payout,string"`
	Fees             chia.Mojos   `json:"fees,string"`
	PayoutPuzzleHash chia.Hash    `json:"payout_puzzle_hash"`
	Won              int64        `json:"won,string"`
	Loss             chia.Mojos   `json:"loss,omitempty,string"`
	Unclaimed        chia.Mojos   `json:"unclaimed,omitempty,string"`
	Cause            string       `json:"cause,omitempty"`
	FundsReturned    bool         `json:"home"`
}

// encodeRow returns the arguments of putGame.
func (g Game) encodeRow() ([]any, error) {
	result, outcome := g.effectiveResult(), "tied"
	if net := result.Net(); net > 0 {
		outcome = "won"
	} else if net < 0 {
		outcome = "lost"
	}
	words := strings.ToLower(g.Hand.Terms.Game + " " + outcome + " " + string(result.Ending) + " " + g.Summary)
	body, err := cbor.Marshal(g)
	return []any{g.Session, int64(g.ID), result.Net(), words, body}, err
}

// encodeSessionRow returns the arguments of putSession.
func encodeSessionRow(s Session) ([]any, error) {
	body, err := json.Marshal(s)
	return []any{s.ID, s.Network, s.Peer.Alias, strings.ToLower(s.Peer.Alias), body}, err
}
