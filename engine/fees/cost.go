package fees

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
)

// Upper bounds on consensus costs, for spends that are priced before they are built. The engine's
// tests check every bundle that they push against them.
const (
	// KeyedSpendCost is one fee spend, or one coin of a sweep.
	KeyedSpendCost = 8_000_000
	// SplitCoinCost is each further coin into which a fee spend splits its change.
	SplitCoinCost = 2_500_000
	// SignedPaymentCost is assumed for a wallet payment that joins our bundle, where the rest of the
	// bundle makes up any difference.
	SignedPaymentCost = 12_000_000
	// SentPaymentCost is assumed for a payment that a wallet sends by itself, and never raises. It
	// covers nine inputs.
	SentPaymentCost = 60_000_000
)

// Costs are such bounds for the spends of one protocol version. Each includes one fee spend.
type Costs struct {
	// Funding is one player's stake spend, with the launcher.
	Funding uint64
	// Close is the cooperative close, and Sweep the return of a reserve that no dispute has split.
	Close, Sweep uint64
	// Unroll is the publication of a state with two games, and Finish is a finish, an agree or a
	// preempt of one. Both include any split of the reserve.
	Unroll, Finish uint64
	// Move is a move, an accept or a timeout.
	Move uint64
	// slashOverhead is a slash without its validator's bytes: the referee, the state, the evidence and
	// the validator's run.
	slashOverhead uint64
}

var (
	v1Costs = Costs{
		Funding: 26_000_000, Close: 32_000_000, Sweep: 4 * KeyedSpendCost,
		Unroll: 34_000_000, Finish: 34_000_000, Move: 39_000_000, slashOverhead: 65_000_000,
	}
	v2Costs = Costs{
		Funding: 15_000_000, Close: 22_000_000, Sweep: KeyedSpendCost,
		Unroll: 40_000_000, Finish: 37_000_000, Move: 29_000_000, slashOverhead: 56_000_000,
	}
)

// Exit bounds the cost of a dispute with no live game.
func (c Costs) Exit() uint64 { return c.Unroll + c.Finish }

// Slash bounds the cost of a slash in a game with these rules.
func (c Costs) Slash(rules referee.Rules) uint64 {
	return c.slashOverhead + uint64(len(rules.Validator().Bytes()))*chia.CostPerByte
}

// Game bounds the cost of defending one game on chain from hand's position: every move that can be
// forced, one that was made off chain and must be repeated, and a slash or a claim.
func (c Costs) Game(rules referee.Rules, hand referee.GameState) uint64 {
	return uint64(rules.CountForcedMoves(hand)+1)*c.Move + c.Slash(rules)
}

// Hand is the sum of Game over the games that terms start, for the player whose seats cost more. An
// error says what is wrong with the terms.
func (c Costs) Hand(rules referee.Rules, terms referee.Terms) (uint64, error) {
	starts, err := rules.InitialStates(terms)
	var proposerCost, accepterCost uint64
	for _, start := range starts {
		proposerCost += c.Game(rules, referee.GameState{Terms: terms, Version: start.Version, Seat: start.Proposer})
		accepterCost += c.Game(rules, referee.GameState{Terms: terms, Version: start.Version, Seat: 1 - start.Proposer})
	}
	return max(proposerCost, accepterCost), err
}
