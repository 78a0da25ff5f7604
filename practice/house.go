package practice

import (
	"slices"

	"hotpotato/games"
	"hotpotato/games/catalog"
)

// A Bot is one of the house's players. It plays any game that it is offered.
type Bot struct {
	Alias string
	// About is a line to show beside the alias, and Game is what Play deals against it.
	About string
	Game  string

	strategy games.Strategy
}

// botAliases name the bots, and their directories. Add to the end, and never rename one.
var botAliases = []string{"Spud", "Russet", "Yukon", "Fingerling", "Maris", "Desiree"}

// ListBots lists the bots: a gentle one at the first game, and a strong one at each.
func ListBots() []Bot {
	first := catalog.Standard()[0].Info()
	bots := []Bot{{botAliases[0], "Goes easy on you at " + first.Title, first.Name, games.Easy}}
	for i, game := range catalog.Standard() {
		about := game.Info()
		bots = append(bots, Bot{botAliases[i+1], "Plays " + about.Title + " to win", about.Name, games.House})
	}
	return bots
}

// FindBot finds a house bot by its alias.
func FindBot(alias string) (Bot, bool) {
	bots := ListBots()
	if i := slices.IndexFunc(bots, func(bot Bot) bool { return bot.Alias == alias }); i >= 0 {
		return bots[i], true
	}
	return Bot{}, false
}
