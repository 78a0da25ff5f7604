// Package referee is what the engine asks of a game, and the off-chain twin of the referee
// puzzle: it judges every move with the same compiled validator that a slash would run.
package referee

import (
	"bytes"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// Terms are what a proposal asks for.
type Terms struct {
	Game  string     `cbor:"1,keyasint"`
	Stake chia.Mojos `cbor:"2,keyasint"`
	// Unit is the smallest bet, in a game that has bets.
	Unit chia.Mojos `cbor:"3,keyasint,omitempty"`
	// ProposerFirst says that the proposer sits in seat A, in a game that leaves the choice.
	ProposerFirst bool `cbor:"4,keyasint,omitempty"`
	// Timeout is the number of blocks allowed for one move on chain.
	Timeout uint32 `cbor:"5,keyasint"`
}

// A Seat is a player's position in one game.
type Seat int

// A makes a game's first move, and B its second.
const (
	A Seat = iota
	B
)

// An InitialState is how one game of a proposal begins.
type InitialState struct {
	// Version is that of the rules which made it.
	Version Version
	// Proposer is the seat of the player who proposed.
	Proposer Seat
	// Stakes is what each seat pays in.
	Stakes [2]chia.Mojos
	// State and Limit are the validator's first state, and the most bytes of the first move.
	State *clvm.Node
	Limit int
	// Share is what seat A gets by settling or timing out before the first move.
	Share chia.Mojos
}

// A Move is what a player sends. The rest of what it declares follows from the validator.
type Move struct {
	_    struct{} `cbor:",toarray"`
	Data []byte
	// Share is what the player who must move next gets by settling or timing out.
	Share chia.Mojos
}

// Equal reports whether m and other are the same move.
func (m Move) Equal(other Move) bool {
	return m.Share == other.Share && bytes.Equal(m.Data, other.Data)
}

// A Secret is the fresh randomness of one player in one game.
type Secret struct {
	_          struct{} `cbor:",toarray"`
	Seed, Salt [16]byte
}

// A GameState is all that one player knows of one game. Rules keep no other state, so a stored Hand
// is enough to go on after a restart, to play on chain, and to draw the table from history.
type GameState struct {
	Terms  Terms  `cbor:"1,keyasint"`
	Seat   Seat   `cbor:"2,keyasint"`
	Secret Secret `cbor:"3,keyasint"`
	// Moves have all passed the validator.
	Moves []Move `cbor:"4,keyasint,omitempty"`
	// Choice is what the player has decided, in the game's own encoding.
	Choice []byte `cbor:"5,keyasint,omitempty"`
	// Reveal is the opponent's early reveal, if they have sent one since their last move.
	Reveal []byte `cbor:"6,keyasint,omitempty"`
	// Version is that of the rules which the game is played by.
	Version Version `cbor:"7,keyasint,omitempty"`
	Scope   Scope   `cbor:"8,keyasint,omitzero"`
	// RaisesDisabled says that the fee reserve cannot pay for a longer game, so no action is allowed
	// that would let the opponent force another move. The engine sets it on chain.
	RaisesDisabled bool `cbor:"-"`
}

// Turn is the seat that must move next.
func (h GameState) Turn() Seat { return Seat(len(h.Moves) % 2) }

// IsOurTurn reports whether this player must move next.
func (h GameState) IsOurTurn() bool { return h.Turn() == h.Seat }

// CountTurnsLeft returns how many moves this player has yet to make in a game of moveCount moves.
func (h GameState) CountTurnsLeft(moveCount int) int {
	left := max(0, moveCount-len(h.Moves))
	if h.IsOurTurn() {
		left++
	}
	return left / 2
}

// An Action is something a player asks to do at the table, such as {"raise", "40"}.
type Action struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

// A Decision is what to do with a turn. The zero Decision waits for the player.
type Decision struct {
	Move *Move
	// Settle takes the current share instead of moving: a fold or a concession.
	Settle bool
	// Choice replaces the hand's once the decision is carried out.
	Choice []byte
}

// Rules are one game, as the engine sees it. Every method is a pure function and leaves its
// arguments unchanged. Validator and InitialStates are those of one [Version]; a method that takes a
// GameState follows the version that is stored in it.
type Rules interface {
	// Validator is the only statement of what is legal. It takes (state move share evidence) and
	// never raises. It gives nil for an illegal move, and otherwise (limit . state) for the next
	// move, where a last move gives (0 . nil).
	Validator() *clvm.Node
	// InitialStates returns the games that one proposal makes, or says what is wrong with the terms.
	InitialStates(Terms) ([]InitialState, error)
	// ApplyAction returns the hand's Choice after the player's action, or says why it is not allowed.
	// It may be called on either player's turn.
	ApplyAction(GameState, Action) ([]byte, error)
	// NextMove is called on our turn in an unfinished game.
	NextMove(GameState) Decision
	// CountForcedMoves bounds the moves that this player may still have to make, whatever the opponent
	// does, if they never raise. The fee reserve is sized from it.
	CountForcedMoves(GameState) int
	// ListEvidence lists whatever might convict the opponent's last move, which has passed the
	// validator with no evidence.
	ListEvidence(GameState) []*clvm.Node
	// EarlyReveal returns what to show the opponent early, or nil. It is called when their move has left
	// us waiting for the player.
	EarlyReveal(GameState) []byte
	// VerifyReveal reports whether an early reveal, received on the opponent's turn, opens their commitment.
	VerifyReveal(hand GameState, reveal []byte) bool
}

// A Catalog holds the rules of each game by its name in Terms.
type Catalog map[string]Rules
