package engine

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

// An Event is one of Proposed, ProposalEnded, GameStarted, GameChanged and GameEnded.
type Event interface{ event() }

// A Proposal is an offer of a hand: one game, or a group that is accepted or cancelled as a whole.
type Proposal struct {
	ID    uint64        `cbor:"1,keyasint"`
	Terms referee.Terms `cbor:"2,keyasint"`
	Ours  bool          `cbor:"3,keyasint,omitempty"`
}

// A Game is an accepted game as this player sees it.
type Game struct {
	ID uint64 `cbor:"ID"`
	// Group is the id of its proposal, and of the group's first game.
	Group uint64            `cbor:"Group"`
	Hand  referee.GameState `cbor:"Hand"`
	// Result is nil while the game is live.
	Result *referee.Result `cbor:"Result"`
	// Deadline is the height by which the next move must be on chain, or 0 off chain.
	Deadline uint32 `cbor:"Deadline"`
	// Coin is the id of its latest coin, once it has had one.
	Coin chia.Hash `cbor:"Coin,omitzero"`
}

// Proposed announces a proposal of either side.
type Proposed struct{ Proposal Proposal }

// ProposalEnded comes exactly once for each Proposed.
type ProposalEnded struct {
	Proposal Proposal
	Accepted bool
	// ByUs says that our answer or our closing ended it.
	ByUs bool
	// Withdrawn says that it was ours and we had cancelled it, even if the peer's answer came first.
	Withdrawn bool
	Reason    Reason
	// MinTimeoutBlocks is the timeout that would have been accepted, with TimeoutTooShort.
	MinTimeoutBlocks uint32
}

// GameStarted comes for each game of an accepted proposal.
type GameStarted struct{ Game Game }

// GameChanged follows a move, a choice, an early reveal or a new deadline.
type GameChanged struct{ Game Game }

// GameEnded comes exactly once for each GameStarted. It comes again, as Revised, only if a reorg
// changes the result, or a state lands from before a game that we have settled.
type GameEnded struct {
	Game    Game
	Revised bool
}

func (Proposed) event()      {}
func (ProposalEnded) event() {}
func (GameStarted) event()   {}
func (GameChanged) event()   {}
func (GameEnded) event()     {}

// A Reason is why a proposal was cancelled.
type Reason = wire.Reason

// The reasons for which a proposal is cancelled.
const (
	Declined         = wire.Declined
	TimeoutTooShort  = wire.TimeoutTooShort
	CannotPay        = wire.CannotPay
	TooManyGames     = wire.TooManyGames
	TooManyProposals = wire.TooManyProposals
	ChannelClosing   = wire.ChannelClosing
	// Unsupported means that we lack the game, or that its rules reject the terms. The peer is sent
	// [wire.Declined], since to a peer of protocol.V1 any reason after [wire.ChannelClosing] is a violation.
	Unsupported = wire.ChannelClosing + 1
)
