package engine

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

// A gameFactory derives games from their terms, as both sides do.
type gameFactory struct {
	endpoint *endpoint
	catalog  referee.Catalog // the games of the channel's version that both sides have
}

// gameID numbers the games of a proposal, keeping the proposer's parity.
func gameID(proposal uint64, index int) uint64 { return proposal + 2*uint64(index) }

// removeUnsharedGames keeps the games that both hellos list with the validator that we have now. The
// hellos of protocol.V1 list none, so there a proposal for a game that one side lacks is declined.
func (f *gameFactory) removeUnsharedGames() {
	maps.DeleteFunc(f.catalog, func(name string, rules referee.Rules) bool {
		game := wire.Game{Name: name, ValidatorHash: rules.Validator().Hash()}
		return !f.endpoint.isV1() && !slices.Contains(f.endpoint.params.sharedGames, game)
	})
}

// computeInitialStates derives a proposal's games.
func (f *gameFactory) computeInitialStates(terms referee.Terms) ([]referee.InitialState, error) {
	rules, ok := f.catalog[terms.Game]
	if !ok {
		return nil, fmt.Errorf("there is no game %.32q", terms.Game)
	}
	if terms.Stake > 2*MaxStake {
		return nil, fmt.Errorf("stake %d exceeds the channel limit of %d mojos", terms.Stake, 2*MaxStake)
	}
	if err := CheckGameTimeout(f.endpoint.config.Network, terms.Timeout); err != nil {
		return nil, err
	}
	return rules.InitialStates(terms)
}

func (f *gameFactory) supportsTerms(terms referee.Terms) bool {
	_, err := f.computeInitialStates(terms)
	return err == nil
}

func (f *gameFactory) computeHandCost(terms referee.Terms) uint64 {
	rules, ok := f.catalog[terms.Game]
	if !ok {
		return 0 // the game was removed while its proposal was pending, so the hand cannot start
	}
	cost, _ := f.endpoint.costs().Hand(rules, terms) // the terms have been checked
	return cost
}

func (f *gameFactory) newGames(proposal Proposal, entropy io.Reader) ([]gameRecord, error) {
	starts, err := f.computeInitialStates(proposal.Terms)
	if err != nil {
		return nil, err
	}
	games := make([]gameRecord, len(starts))
	for i, start := range starts {
		hand := referee.GameState{Terms: proposal.Terms, Seat: start.Proposer}
		if !proposal.Ours {
			hand.Seat = 1 - hand.Seat
		}
		var randomBytes [32]byte
		if _, err := io.ReadFull(entropy, randomBytes[:]); err != nil {
			return nil, fmt.Errorf("reading entropy for a game secret: %w", err)
		}
		hand.Secret = referee.Secret{Seed: [16]byte(randomBytes[:16]), Salt: [16]byte(randomBytes[16:])}
		games[i] = gameRecord{ID: gameID(proposal.ID, i), Group: proposal.ID, Hand: hand}
		f.initGame(&games[i], start)
	}
	return games, nil
}

// initGame sets a game at its opening position.
func (f *gameFactory) initGame(g *gameRecord, start referee.InitialState) {
	g.rules, g.stakes = f.catalog[g.Hand.Terms.Game], start.Stakes
	g.Hand.Version, g.Hand.Scope = start.Version, start.Version.DeriveScope(f.endpoint.params.puzzle.ID, g.ID)
	first := g.sideOfSeat(referee.A, f.endpoint.config.Side)
	g.initialPosition = referee.NewInitialPosition(puzzles.Referee{
		Set: f.endpoint.version.Puzzles, ID: g.ID, Timeout: g.Hand.Terms.Timeout, Validator: g.rules.Validator(),
		Mover: f.endpoint.params.puzzle.Players[first], Waiter: f.endpoint.params.puzzle.Players[first.Other()],
	}, start.WithScope(g.Hand.Scope))
	g.position = g.initialPosition
}

// restoreGame returns g, which has only its stored fields, with the rest derived.
func (f *gameFactory) restoreGame(g gameRecord) (gameRecord, error) {
	starts, err := f.computeInitialStates(g.Hand.Terms)
	if err != nil {
		return g, err
	}
	for i, start := range starts {
		if gameID(g.Group, i) != g.ID {
			continue
		}
		f.initGame(&g, start)
		positions, err := g.initialPosition.Replay(g.Hand.Moves)
		if err != nil {
			return g, err
		}
		g.position = positions[len(positions)-1]
		return g, nil
	}
	return g, fmt.Errorf("proposal %d has no game with id %d", g.Group, g.ID)
}
