package games

import (
	"fmt"
	"strings"
	"unicode"

	"hotpotato/engine/referee"
)

// A Catalog lists the playable games in menu order. The first is the default.
type Catalog []Game

// Find returns the game with this name or title. It ignores case, spaces, hyphens and underscores.
func (c Catalog) Find(name string) (Game, error) {
	for _, game := range c {
		if game.Info().Name == name {
			return game, nil
		}
	}
	key := normalizeName(name)
	names := make([]string, len(c))
	for i, game := range c {
		info := game.Info()
		if key == normalizeName(info.Name) || key == normalizeName(info.Title) {
			return game, nil
		}
		names[i] = info.Name
	}
	return nil, fmt.Errorf("there is no game called %.40q: choose from %s", strings.TrimSpace(name), strings.Join(names, ", "))
}

func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '-' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Rules returns each game's rules by name, for the engine.
func (c Catalog) Rules() referee.Catalog {
	rules := make(referee.Catalog, len(c))
	for _, game := range c {
		rules[game.Info().Name] = game
	}
	return rules
}

// MaxHandCost returns the largest [HandCost] of any game, from which a fee reserve is sized.
func (c Catalog) MaxHandCost() (cost uint64) {
	for _, game := range c {
		cost = max(cost, HandCost(game))
	}
	return cost
}
