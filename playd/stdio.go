package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"hotpotato/games"
	"hotpotato/internal/cli"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/stdio"
)

type stdioCommand struct {
	playerFlags
	tablesFlag
	Watch []string `placeholder:"KIND" help:"The kinds of object to be told of, such as table,between (default: all)."`
}

func (c *stdioCommand) parseWatchedKinds() (kinds []api.Kind, err error) {
	for _, name := range c.Watch {
		kind := cli.MatchChoice(name, api.Kinds)
		if !slices.Contains(api.Kinds, kind) {
			return nil, fmt.Errorf("--watch: unknown kind %q: expected one of %v", name, api.Kinds)
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

func (c *stdioCommand) Run(ctx context.Context) error {
	kinds, err := c.parseWatchedKinds()
	if err != nil {
		return err
	}
	dir, err := c.resolveDir()
	if err != nil {
		return err
	}
	maxTables, err := c.resolveMaxTables()
	if err != nil {
		return err
	}
	return withPlayer(ctx, session.Options{Dir: dir, MaxTables: maxTables, Towers: c.Towers}, func(player api.Player) (err error) {
		if err = unlockFromEnvironment(ctx, player); err != nil {
			return err
		}
		if c.Hub != "" {
			err = c.connect(ctx, player)
		} else if c.isSet() {
			err = c.connectWallet(ctx, player)
		}
		if err != nil {
			return err
		}
		if err = stdio.Serve(ctx, player, stdio.Options{Kinds: kinds, MultiTable: c.Tables != nil}, os.Stdin, os.Stdout); ctx.Err() == nil {
			closingBot := newBot(games.House)
			closingBot.Report, closingBot.PeerTimeout = nil, c.PeerTimeout
			err = errors.Join(err, closingBot.Leave(ctx, player))
		}
		return ignoreCanceled(err)
	})
}
