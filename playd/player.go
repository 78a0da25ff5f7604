package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"hotpotato/games"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

// withPlayer opens the profile in options, runs command, and closes the profile. It returns an error
// that names the amount if any funds are left unguarded.
func withPlayer(ctx context.Context, options session.Options, command func(api.Player) error) error {
	signal.Ignore(syscall.SIGPIPE) // a closed output pipe must not kill the process that guards the channel
	player, err := openPlayer(ctx, options)
	if err != nil {
		return err
	}
	err = command(player)
	switch safety := api.Current[api.Safety](player); {
	case safety.SafeToLeave:
		err = errors.Join(err, fmt.Errorf("stopped with %d mojos on chain, which are safe: run the same command again to return them to the wallet", safety.AtRisk))
	case safety.Covered:
		err = errors.Join(err, fmt.Errorf("stopped with %d mojos in a channel that a watchtower guards: run the same command again by %s",
			safety.AtRisk, time.Now().Add(safety.MaxCoveredDuration).Format(time.DateTime)))
	case safety.AtRisk > 0:
		err = errors.Join(err, fmt.Errorf("stopped with %d mojos in a channel that nobody is guarding: run the same command again within %v",
			safety.AtRisk, safety.MaxOfflineDuration))
	case safety.Reversible > 0:
		err = errors.Join(err, fmt.Errorf("stopped before a payout of %d mojos was final: run the same command again within %v",
			safety.Reversible, safety.MaxOfflineDuration))
	}
	return errors.Join(err, player.Close())
}

// ignoreCanceled returns nil if err is context.Canceled, and otherwise err.
func ignoreCanceled(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// newBot returns a bot that writes receipts to standard output and logs to standard error.
func newBot(strategy games.Strategy) bot.Bot {
	playerBot := bot.Bot{
		Strategy: strategy,
		Report:   func(result bot.Result) error { return printJSONLine(result) },
		Log:      func(line string) { fmt.Fprintln(os.Stderr, line) },
	}
	rand.Read(playerBot.Seed[:])
	return playerBot
}
