package main

import (
	"context"
	"errors"
	"fmt"

	"hotpotato/games"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

type rescanCommand struct {
	profileFlag
	walletFlags
}

// Run prints the result of a full scan, and then guards the profile until its money has returned.
func (c *rescanCommand) Run(ctx context.Context) error {
	dir, err := c.resolveDir()
	if err != nil {
		return err
	}
	// A mistyped directory must not be mistaken for a profile with nothing to find.
	history, err := store.OpenHistory(dir)
	if err != nil {
		return err
	}
	history.Close()
	return withPlayer(ctx, session.Options{Dir: dir, GuardOnly: true}, func(player api.Player) error {
		if err := unlockFromEnvironment(ctx, player); err != nil { // for the scan of the recovery key
			return err
		}
		if c.isSet() {
			if err := c.connectWallet(ctx, player); err != nil {
				return err
			}
		}
		status, err := runRescan(ctx, player)
		if err != nil {
			return err
		}
		err = printJSONLine(status)
		if status.Problem != "" {
			err = errors.Join(err, fmt.Errorf("%d of %d finished sessions were not checked: %s", status.UncheckedCount, status.SessionCount, status.Problem))
		}
		return errors.Join(err, ignoreCanceled(newBot(games.House).Guard(ctx, player)))
	})
}

func runRescan(ctx context.Context, player api.Player) (api.RescanStatus, error) {
	if err := doWhenWritable(ctx, player, api.Rescan{}); err != nil {
		return api.RescanStatus{}, err
	}
	mirror := api.Watch(player, api.KindRescan)
	defer mirror.Close()
	return api.Await(ctx, mirror, func(status api.RescanStatus) bool { return !status.Running })
}
