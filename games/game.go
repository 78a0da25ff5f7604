// Package games is what the rest of the program knows of a game: one registration, and the table
// and history drawn from it. Each game lives in a package below, and catalog lists them.
package games

import (
	"math/rand/v2"
	"sync"

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/referee"
)

// A Game is one registration. Every method is a pure function of its arguments.
type Game interface {
	referee.Rules
	// WithVersion returns the game whose Validator and InitialStates are those of version.
	WithVersion(version referee.Version) Game
	// Info names the game and says how to offer it.
	Info() Info
	// DefaultTerms returns the usual terms for the largest playable stake that is not above this one, or
	// for the smallest if there is none. The caller sets Timeout and ProposerFirst.
	DefaultTerms(stake chia.Mojos) referee.Terms
	// BuildView is the game's part of the table. A hand is the games of one proposal, in Begin's order.
	BuildView(hand []PlayerGame) Scene
	// Events is the log of one game so far.
	Events(PlayerGame) []Event
	// RouteAction returns the index of the game in hand that action is for. Whether the action is
	// allowed there is for that game's rules to say.
	RouteAction(hand []PlayerGame, action referee.Action) int
	// OutcomeReason says in a sentence how the rules ended one game, or is empty if play was cut short.
	OutcomeReason(PlayerGame) string
	// HistoryFields is what history keeps of one finished game, as JSON values by name.
	HistoryFields(PlayerGame) map[string]any
	// ChooseBotAction is a bot's move at a table that has Asked it for one.
	ChooseBotAction(Strategy, Table, *rand.Rand) referee.Action
}

// A PlayerGame is one game as one player knows it.
type PlayerGame struct {
	Hand referee.GameState `cbor:"1,keyasint"`
	// Result is nil until the game is paid out.
	Result *referee.Result `cbor:"2,keyasint,omitempty"`
}

// Info is what a player reads before playing, and what the compose form asks.
type Info struct {
	// Name is the game's name in terms, flags and history; Title is its name for people.
	Name, Title string
	Summary     string
	Rules       []Section
	// StakeStep divides every playable stake, and is the smallest.
	StakeStep chia.Mojos
	// HasUnit says that the form asks for a betting unit and a stack of them, in place of a stake.
	HasUnit bool
	// Alternates says that the terms choose who goes first, which should change from hand to hand.
	Alternates bool
}

// A Section is one topic of the rules, in plain text.
type Section struct {
	Heading, Text string
}

// InitialTerms returns the first terms to offer when the poorer player has budget.
func InitialTerms(game Game, budget chia.Mojos) referee.Terms { return game.DefaultTerms(budget / 10) }

// HandCost is the [fees.Costs.Hand] of the game in a new channel, which does not depend on the stake.
func HandCost(game Game) uint64 {
	if cost, ok := handCosts.Load(game.Validator()); ok {
		return cost.(uint64)
	}
	cost, _ := fees.Schedule{}.Costs().Hand(game, game.DefaultTerms(0)) // default terms are valid
	handCosts.Store(game.Validator(), cost)
	return cost
}

// handCosts caches HandCost by validator, since computing it serializes the validator.
var handCosts sync.Map

// MinTerms returns the usual terms for the smallest stake that can be enforced under schedule.
func MinTerms(game Game, schedule fees.Schedule) referee.Terms {
	terms := game.DefaultTerms(schedule.MinStake(HandCost(game)))
	if terms.Unit != 0 && terms.Unit < schedule.MinUnit() {
		terms = game.DefaultTerms(terms.Stake / terms.Unit * schedule.MinUnit())
	}
	return terms
}

// ComputeStakes is what each player pays into one hand. An error says what is wrong with the terms.
func ComputeStakes(game Game, terms referee.Terms) (proposer, accepter chia.Mojos, err error) {
	starts, err := game.InitialStates(terms)
	for _, start := range starts {
		proposer += start.Stakes[start.Proposer]
		accepter += start.Stakes[1-start.Proposer]
	}
	return proposer, accepter, err
}

// A Strategy is a way for a bot to play. Every game knows them all.
type Strategy string

// The strategies.
const (
	House  Strategy = "house"  // as well as it can
	Easy   Strategy = "easy"   // sensibly, but beatably
	Random Strategy = "random" // any legal action
	Fixed  Strategy = "fixed"  // one line of play, for benchmarks
)

// Strategies lists every Strategy.
var Strategies = []Strategy{House, Easy, Random, Fixed}
