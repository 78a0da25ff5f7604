package api

import (
	"time"

	"hotpotato/engine/chia"
	"hotpotato/games"
)

// HandTerms are the terms of one hand. Who moves first is not among them: it alternates.
type HandTerms struct {
	Game  string     `json:"game" cbor:"game"`
	Stake chia.Mojos `json:"stake,string" cbor:"stake"`
	// Unit is the smallest bet in a game that has bets, and Timeout the blocks allowed for a move
	// on chain. In an action, zero asks for the default.
	Unit    chia.Mojos `json:"unit,omitempty,string" cbor:"unit,omitempty"`
	Timeout uint32     `json:"timeout,omitempty" cbor:"timeout,omitempty"`
}

// Table is the hand being played or, between hands, the last one.
type Table struct {
	Session string `json:"session"`
	Hand
	// Previous is the finished hand before this one. With Keep dealing the next hand can start
	// in the update that ends the last, and this is then the only place its result shows.
	Previous *Hand `json:"previous,omitempty"`
	// Recent has the latest results of this session, oldest first.
	Recent []Outcome `json:"recent,omitempty"`
}

// A Hand is the games that one proposal made: one, or in Krunk a pair.
type Hand struct {
	Number int       `json:"number"` // from 1 in each session
	Terms  HandTerms `json:"terms"`
	// State is what a Play must name.
	State string `json:"state"`
	// Table is the game's own description, with the legal actions and, at the end, the outcome.
	games.Table `json:"table"`
	// Since is when the turn last passed, for a thinking clock.
	Since   time.Time `json:"since,omitzero"`
	OnChain bool      `json:"on_chain,omitempty"`
	// Deadline is set on chain, for the player who must move.
	Deadline *Deadline `json:"deadline,omitempty"`
}

// Outcome is a finished hand in brief.
type Outcome struct {
	Number int    `json:"number" cbor:"number"`
	Game   string `json:"game" cbor:"game"`
	Net    int64  `json:"net,string" cbor:"net"`
}

// BetweenHands exists while the channel is active and no hand is being played.
type BetweenHands struct {
	Session string `json:"session"`
	// State is what Propose, PlayAgain and Withdraw must name.
	State string `json:"state"`
	// RepeatTerms is the terms that PlayAgain asks for, if there was a hand and both can afford another.
	RepeatTerms *HandTerms `json:"again,omitempty"`
	// LocalProposal is our proposal, while it awaits their answer or its turn after a collision.
	LocalProposal *HandTerms `json:"ours,omitempty"`
	// RemoteProposal is their proposal. A Choice with TopicProposal answers it, as does proposing the same.
	RemoteProposal *HandTerms `json:"theirs,omitempty"`
	// PeerProposesFirst says that the peer sent the challenge and is expected to propose the first hand.
	PeerProposesFirst bool `json:"they_open,omitempty"`

	// Forms has the form's starting terms for each game, and Game the one to select.
	Forms []HandForm `json:"compose"`
	Game  string     `json:"game"`
	// MinTimeout and MaxTimeout bound a hand's timeout.
	MinTimeout uint32 `json:"min_timeout"`
	MaxTimeout uint32 `json:"max_timeout"`
}

// HandForm is one game's entry in the compose form.
type HandForm struct {
	Terms HandTerms `json:"terms"`
	// MinStake is the least that is worth enforcing, with the game's usual stack if it has one.
	MinStake chia.Mojos `json:"min_stake,string"`
	// MaxStake is the most that both can afford. It is zero if they cannot afford this game.
	MaxStake chia.Mojos `json:"max_stake,string"`
}

// Key implements Object.
func (t Table) Key() Key { return Key{KindTable, t.Session} }

// Key implements Object.
func (b BetweenHands) Key() Key { return Key{KindBetweenHands, b.Session} }
