package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"hotpotato/cheat"
	"hotpotato/internal/cli"
	"hotpotato/session/bot"
)

type cheatFlag struct {
	Cheat cheatKind `placeholder:"KIND" help:"Misbehave, with play money only; 'list' prints the kinds."`
}

type cheatKind string

// BeforeReset handles --cheat list before kong checks for required flags.
func (cheatKind) BeforeReset(app *kong.Kong, ctx *kong.Context, path *kong.Path) error { //nolint:unparam // kong fixes the signature
	if kind, _ := ctx.FlagValue(path.Flag).(cheatKind); kind.canonicalName() == "list" {
		fmt.Fprintln(app.Stdout, strings.Join(cheat.Kinds(""), "\n"))
		app.Exit(0)
	}
	return nil
}

func (k cheatKind) canonicalName() string {
	return cli.MatchChoice(string(k), append(cheat.Kinds(""), "list"))
}

// buildCheatRole returns nil without --cheat. If order is not nil, the role first plays a few hands honestly.
func (f cheatFlag) buildCheatRole(order *bot.Order) (*cheat.Role, error) {
	if f.Cheat == "" {
		return nil, nil
	}
	var honestUpdates uint64
	if order != nil {
		kind, game := f.Cheat.canonicalName(), order.Terms.Game
		if slices.Contains(cheat.Kinds(""), kind) && !slices.Contains(cheat.Kinds(game), kind) {
			return nil, fmt.Errorf("%s is not a way to cheat at %s", kind, game)
		}
		honestUpdates = uint64(min(3*(order.Hands-1), 30))
	}
	return cheat.New(f.Cheat.canonicalName(), honestUpdates)
}
