// Package screens lists the screen of each game. Each lives in a package below.
package screens

import (
	"hotpotato/app/screens/calpoker"
	"hotpotato/app/screens/krunk"
	"hotpotato/app/screens/spacepoker"
	"hotpotato/app/table"
)

// ByGame has a screen for every game in the catalog, by the game's name.
var ByGame = map[string]table.Registration{
	"calpoker":   calpoker.Registration,
	"spacepoker": spacepoker.Registration,
	"krunk":      krunk.Registration,
}
