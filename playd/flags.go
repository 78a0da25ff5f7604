package main

import (
	"fmt"
	"strings"

	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
)

// An amount is a flag's number of mojos, which may be typed in XCH.
type amount chia.Mojos

func (a *amount) UnmarshalText(text []byte) error {
	mojos, err := chia.ParseAmount(string(text), chia.Mojo)
	*a = amount(mojos)
	return err
}

type gameFlag struct{ game games.Game }

func (f *gameFlag) UnmarshalText(text []byte) (err error) {
	f.game, err = catalog.Standard().Find(string(text))
	return err
}

func joinGameNames() string {
	var names []string
	for _, game := range catalog.Standard() {
		names = append(names, game.Info().Name)
	}
	return strings.Join(names, ", ")
}

// buildTerms returns a hand's terms at exactly stake, and the most that it can cost either player.
func (f gameFlag) buildTerms(stake amount) (api.HandTerms, chia.Mojos, error) {
	terms := f.game.DefaultTerms(chia.Mojos(stake))
	if terms.Stake != chia.Mojos(stake) {
		return api.HandTerms{}, 0, fmt.Errorf("%s cannot be played for --stake %d: try %d", terms.Game, stake, terms.Stake)
	}
	proposer, accepter, err := games.ComputeStakes(f.game, terms)
	return api.HandTerms{Game: terms.Game, Stake: terms.Stake, Unit: terms.Unit}, max(proposer, accepter), err
}

type strategyFlag struct {
	Strategy games.Strategy `enum:"house,easy,random,fixed" default:"house" help:"How to play: house, easy, random, or fixed (for benchmarks)."`
}
