package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"hotpotato/games"
	"hotpotato/internal/cli"
	"hotpotato/internal/crash"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

type guardCommand struct {
	Data string `placeholder:"DIR" type:"path" help:"The profile's directory (default: both hotpotato-playd and the window's hotpotato, in your configuration directory)."`
	walletFlags
}

// Run guards each profile independently, so that a failure in one leaves the other guarded.
func (c *guardCommand) Run(ctx context.Context) error {
	guards, err := c.findProfiles()
	if err != nil {
		return err
	}
	crash.SetReportDirectory(guards[0].dir)
	var group crash.Group
	errs := make([]error, len(guards))
	for i, guard := range guards {
		group.Go(func() {
			if err := guard.run(ctx); err != nil {
				errs[i] = fmt.Errorf("%s: %w", guard.dir, err)
				if len(guards) > 1 && ctx.Err() == nil { // the exit may be hours away
					guard.log("Not guarded: " + err.Error())
				}
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// findProfiles returns a guard for --data, or else for each default profile that exists. It fails if
// there is none, so that a mistyped directory is not mistaken for a profile with nothing to guard.
func (c *guardCommand) findProfiles() ([]profileGuard, error) {
	dir, err := cli.ResolveProfileDir(c.Data, cli.PlaydProfile)
	if err != nil {
		return nil, err
	}
	candidates := []profileGuard{{dir: dir, wallet: c.walletFlags}}
	if c.Data == "" {
		if dir, err = cli.ResolveProfileDir("", cli.WindowProfile); err != nil {
			return nil, err
		}
		// The wallet flags would replace the wallet that the window is paired with.
		candidates = append(candidates, profileGuard{dir: dir})
	}
	var guards []profileGuard
	var missing []error
	for _, candidate := range candidates {
		history, err := store.OpenHistory(candidate.dir)
		if errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, err)
			continue
		} else if err == nil { // opening the profile reports any other error
			history.Close()
		}
		guards = append(guards, candidate)
	}
	if len(guards) == 0 {
		return nil, errors.Join(missing...)
	}
	return guards, nil
}

// A profileGuard guards the profile in dir whenever no other program holds it.
type profileGuard struct {
	dir    string
	wallet walletFlags
}

// run returns when the profile has nothing left to guard, or ctx ends.
func (g profileGuard) run(ctx context.Context) error {
	for {
		switch err := withPlayer(ctx, session.Options{Dir: g.dir, GuardOnly: true}, func(p api.Player) error { return g.guard(ctx, p) }); {
		case errors.Is(err, api.ErrTakenOver):
			g.log("Another program has taken this profile over. Waiting until it exits.")
		case errors.Is(err, store.ErrLocked):
			g.log("Another program is using this profile. Waiting until it exits.")
		default:
			return err
		}
		if err := store.WaitUntilReleased(ctx, g.dir); err != nil {
			return ignoreCanceled(err)
		}
	}
}

func (g profileGuard) guard(ctx context.Context, player api.Player) error {
	// Each session stores its own chain source. The flags override it.
	if g.wallet.isSet() {
		if err := g.wallet.connectWallet(ctx, player); err != nil {
			return err
		}
	}
	// Only a fee top-up needs the passphrase, so a wrong one must not stop the guard.
	if err := unlockFromEnvironment(ctx, player); err != nil {
		g.log("The wallet stays locked: " + err.Error())
	}
	guard := newBot(games.House)
	guard.Log = g.log
	return ignoreCanceled(guard.Guard(ctx, player))
}

func (g profileGuard) log(line string) { fmt.Fprintf(os.Stderr, "%s: %s\n", g.dir, line) }
