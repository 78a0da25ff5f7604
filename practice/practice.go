// Package practice runs a whole game room inside one process: a simulated chain, a hub on loopback,
// house bots and the player. It needs no network, and keeps everything across restarts.
package practice

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/store"
)

// DirName is where, inside a profile's folder, its practice is kept. It is itself a profile.
const DirName = "practice"

// BuyIn is what Play brings to the table: 1 XCH of play money.
const BuyIn chia.Mojos = 1e12

// busyTimeout is how long Play waits for the opening of another table.
const busyTimeout = 3 * time.Second

// Practice is the player in a practice room. It has a profile of its own, so its keys and history
// never mix with those that hold real money.
type Practice struct {
	api.Player

	venue   *Environment
	bots    map[string]api.Player
	stop    context.CancelFunc
	workers sync.WaitGroup
	close   func() error

	mu       sync.Mutex
	failures []error
}

// Open starts the practice room of the profile in dir. The context bounds only the start. A room
// that cannot be used gives one of the errors of [store.Open].
func Open(ctx context.Context, dir string) (*Practice, error) {
	dir = filepath.Join(dir, DirName)
	profile, err := store.Open(dir) // first, since its lock stands for the whole room
	if err != nil {
		return nil, err
	}
	venue, err := OpenEnvironment(sim.Options{Dir: filepath.Join(dir, "chain")})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the practice room: %w", err), profile.Close())
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	p := &Practice{venue: venue, bots: map[string]api.Player{}, stop: stop}
	p.close = sync.OnceValue(p.shutDown)
	if err := p.openPlayers(ctx, running, session.Options{Dir: dir, Store: profile, MaxTables: len(ListBots())}); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Archive moves the practice room of the profile in dir, whole, into a new folder, and says where.
func Archive(dir string) (string, error) {
	aside, err := os.MkdirTemp(dir, "set-aside-")
	if err != nil {
		return "", err
	}
	return aside, os.Rename(filepath.Join(dir, DirName), filepath.Join(aside, DirName))
}

func (p *Practice) openPlayers(ctx, running context.Context, options session.Options) error {
	human, err := p.venue.OpenPlayer(ctx, "You", options)
	if err != nil {
		return err
	}
	p.Player = human
	players := []api.Player{human}
	for _, house := range ListBots() {
		dir := filepath.Join(options.Dir, "bots", strings.ToLower(house.Alias))
		player, err := p.venue.OpenPlayer(ctx, house.Alias, session.Options{Dir: dir})
		if err != nil {
			return err
		}
		p.bots[house.Alias], players = player, append(players, player)
		houseBot := bot.Bot{Strategy: house.strategy, Policy: bot.Policy{UnlimitedPlayMoney: true}}
		rand.Read(houseBot.Seed[:])
		p.startWorker(running, func() error { return houseBot.Run(running, player) })
	}
	p.startWorker(running, func() error { return p.venue.FastForwardWaits(running, players...) })
	return nil
}

func (p *Practice) startWorker(running context.Context, job func() error) {
	p.workers.Go(func() {
		if err := job(); running.Err() == nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.failures = append(p.failures, err)
		}
	})
}

// Close stops the player and the room, and reports anything that failed in the room meanwhile.
func (p *Practice) Close() error { return p.close() }

func (p *Practice) shutDown() error {
	p.stop()
	p.workers.Wait()
	errs := slices.Clone(p.failures)
	for _, player := range p.bots {
		errs = append(errs, player.Close())
	}
	errs = append(errs, p.venue.Close())
	if p.Player != nil { // last, so that whoever takes its lock finds the rest free
		errs = append(errs, p.Player.Close())
	}
	return errors.Join(errs...)
}

// Do refuses to take the player out of the room, and passes all else on. Before a rematch it funds both
// wallets, as Play does.
func (p *Practice) Do(ctx context.Context, action api.Action) error {
	switch action := action.(type) {
	case api.ConnectHub, api.DisconnectHub, api.ForgetHub, api.ConnectWallet, api.DisconnectWallet:
		return &api.ActionError{Cause: "Practice has its own hub and wallet. Leave Practice to use another."}
	case api.Rematch:
		if err := p.fundRematch(ctx, action.Session); err != nil {
			return err
		}
	}
	return p.Player.Do(ctx, action)
}

// Play challenges a house bot, with no form to fill, and has the first hand dealt. It returns
// once the challenge is sent.
func (p *Practice) Play(ctx context.Context, opponent api.LobbyPlayer) error {
	house, ok := FindBot(opponent.Alias)
	if !ok {
		return &api.ActionError{Cause: "That player is not one of the house bots."}
	}
	game, err := catalog.Standard().Find(house.Game)
	if err != nil {
		return err
	}
	if err := p.fundPlayers(ctx, p.bots[house.Alias]); err != nil {
		return err
	}
	terms := games.InitialTerms(game, BuyIn)
	return p.sendWhenFree(ctx, api.SendChallenge{
		Player: opponent.ID,
		Terms:  api.SessionTerms{MyBuyIn: BuyIn},
		First:  &api.HandTerms{Game: terms.Game, Stake: terms.Stake, Unit: terms.Unit},
	})
}

// sendWhenFree tries a second time, since the last session may have begun its payment just after the first wait.
func (p *Practice) sendWhenFree(ctx context.Context, challenge api.SendChallenge) (err error) {
	for range 2 {
		if err = p.waitUntilFree(ctx); err != nil {
			return err
		}
		if err = p.Player.Do(ctx, challenge); err == nil {
			return nil
		}
	}
	return err
}

// waitUntilFree waits while the player's last challenge or payment is in progress. After busyTimeout it
// returns nil, and leaves it to the next action to report why the player is busy.
func (p *Practice) waitUntilFree(ctx context.Context) error {
	cache := api.Watch(p.Player, api.KindHub, api.KindChallenge)
	defer cache.Close()
	waitCtx, cancel := context.WithTimeout(ctx, busyTimeout)
	defer cancel()
	err := cache.Wait(waitCtx, func() bool {
		hub, _ := api.Get[api.Hub](cache)
		_, hasChallenge := api.Get[api.Challenge](cache)
		return hub.UnavailableReason == "" && !hasChallenge
	})
	if waitCtx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// fundRematch funds both players of the session with this id, if it is at a table.
func (p *Practice) fundRematch(ctx context.Context, sessionID string) error {
	cache := api.Watch(p.Player, api.KindDashboard)
	defer cache.Close()
	if _, err := cache.Next(ctx); err != nil {
		return err
	}
	dashboard, _ := api.Find[api.Dashboard](cache, sessionID)
	if opponent := p.bots[dashboard.Peer.Alias]; opponent != nil {
		return p.fundPlayers(ctx, opponent)
	}
	return nil
}

// fundPlayers calls ensureFunds for the player and for opponent.
func (p *Practice) fundPlayers(ctx context.Context, opponent api.Player) error {
	if err := p.ensureFunds(ctx, p.Player); err != nil {
		return err
	}
	return p.ensureFunds(ctx, opponent)
}

// ensureFunds waits until a player's wallet can pay the buy-in. One that cannot gets another grant from the faucet.
func (p *Practice) ensureFunds(ctx context.Context, player api.Player) error {
	cache := api.Watch(player, api.KindWallet)
	defer cache.Close()
	canPay := func(w api.Wallet) bool { return w.Balance >= BuyIn+w.Overhead }
	initial, err := api.Await(ctx, cache, func(w api.Wallet) bool { return w.Link == api.Connected })
	if err != nil || canPay(initial) {
		return err
	}
	if err := p.venue.Chain.Faucet(ctx, rpc.FaucetRequest{Address: initial.Address, Amount: wallet.StartingBalance}); err != nil {
		return err
	}
	_, err = api.Await(ctx, cache, func(w api.Wallet) bool { return w.Balance > initial.Balance })
	return err
}
