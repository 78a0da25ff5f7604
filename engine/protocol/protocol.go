// Package protocol lists the versions of the channel protocol. A channel keeps the version that it
// was opened with, so a released version is never changed or removed.
package protocol

import (
	"errors"
	"fmt"

	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// A Version is everything that two peers must have in common to share a channel.
type Version struct {
	// Name is sent in the hello, and so is part of the channel id.
	Name    string
	Puzzles *puzzles.Set
	// Rules selects each game's validator, rules and word lists.
	Rules referee.Version
	// Features are the optional extensions that this program's hello lists, in ascending order.
	Features []string
}

// V1 is the first version, which is also that of a stored channel that names none.
var V1 = &Version{Name: "hotpotato/1", Puzzles: puzzles.V1}

// V2 is the second version.
var V2 = &Version{Name: "hotpotato/2", Puzzles: puzzles.V2, Rules: referee.V2}

// Versions lists every version, oldest first.
var Versions = []*Version{V1, V2}

// ErrUnknownVersion means that a channel was opened by a newer program.
var ErrUnknownVersion = errors.New("unknown protocol version")

// Find returns the version with this name.
func Find(name string) (*Version, error) {
	for _, version := range Versions {
		if version.Name == name {
			return version, nil
		}
	}
	return nil, fmt.Errorf("%w %.32q", ErrUnknownVersion, name)
}

// VersionedRules is implemented by a game that is not the same in every version.
type VersionedRules interface {
	// SelectRules returns the game's rules in version, or false if version lacks the game.
	SelectRules(version *Version) (referee.Rules, bool)
}

// SelectRules returns a game's rules in v, or false if v lacks the game.
func (v *Version) SelectRules(game referee.Rules) (referee.Rules, bool) {
	if versioned, ok := game.(VersionedRules); ok {
		return versioned.SelectRules(v)
	}
	return game, true
}

// SelectGames returns the games of catalog that v has, each with its rules in v.
func (v *Version) SelectGames(catalog referee.Catalog) referee.Catalog {
	selected := make(referee.Catalog, len(catalog))
	for name, rules := range catalog {
		if rules, included := v.SelectRules(rules); included {
			selected[name] = rules
		}
	}
	return selected
}
