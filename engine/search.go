package engine

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
)

// A GameSearch finds the games of coins that an earlier state has put on chain. A channel forgets a
// game once it is settled, and the coin cannot be spent without its moves, which only the player's
// history still has. A search does not touch its channel, so it may run on another goroutine.
type GameSearch struct {
	factory gameFactory
	coins   []chia.Coin
	games   []gameRecord
}

// startGameSearch returns nil unless the channel waits for a search, and none is running.
func (c *Channel) startGameSearch() *GameSearch {
	if len(c.planner.defender.unknownGameCoins) == 0 || c.searching {
		return nil
	}
	c.searching = true
	return &GameSearch{factory: c.games, coins: slices.Clone(c.planner.defender.unknownGameCoins)}
}

// Add tries the finished game with this id, and reports whether every coin now has its game.
func (s *GameSearch) Add(id uint64, hand referee.GameState) (done bool) {
	// The games of one proposal may start differently, and history does not say which this one was.
	starts, _ := s.factory.computeInitialStates(hand.Terms)
	for i, start := range starts {
		g := gameRecord{ID: id, Group: id - gameID(0, i), Hand: hand, Settled: true}
		s.factory.initGame(&g, start)
		if _, found := g.toDisputeGame().FindCoin(s.coins); found && g.Group <= id {
			positions, _ := g.initialPosition.Replay(hand.Moves) // FindCoin has replayed them
			g.position = positions[len(positions)-1]
			g.Result = new(g.computeSettlement())
			s.games = append(s.games, g)
			break
		}
	}
	return len(s.games) >= len(s.coins)
}

// FinishGameSearch takes the games that search has found. The channel repeats our moves in them, and
// claims our share. It does not wait for a coin whose game was not found.
func (c *Channel) FinishGameSearch(search *GameSearch) {
	defer c.finishInput()
	c.searching = false
	for _, coin := range search.coins {
		c.closing.SearchedCoins = append(c.closing.SearchedCoins, coin.ID())
	}
	for _, found := range search.games {
		if !slices.ContainsFunc(c.offChain.games, func(g gameRecord) bool { return g.ID == found.ID }) {
			found.storedDecisionCount = found.countDecisions()
			c.offChain.games = append(c.offChain.games, found)
		}
	}
	c.planner.replan()
}
