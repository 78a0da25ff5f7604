// Package catalog registers the standard games. Only a program's wiring imports it: everything else
// is given a [games.Catalog].
package catalog

import (
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/calpoker"
	"hotpotato/games/krunk"
	"hotpotato/games/spacepoker"
)

// Standard returns the games that ship with the product, in their newest version. A channel selects
// its own version of each, and a hand is drawn and played by the version that is stored in it.
func Standard() games.Catalog {
	return games.Catalog{
		calpoker.Game{Version: referee.V2},
		spacepoker.Game{Version: referee.V2},
		krunk.Game{Version: referee.V2},
	}
}
