// Package session is one player: it connects the pure state machines of packages table and
// matchmaking to a hub, a wallet, the chain and a profile, and publishes the objects of package api.
//
// One goroutine, the loop, owns all state. Each turn takes every input that is ready, stores the
// outcome in one transaction, and only then lets frames, spends, wallet requests and patches out.
// Slow calls run on other goroutines, and their results come back as inputs.
package session

import (
	"context"
	"sync"
	"time"

	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/bus"
	"hotpotato/session/history"
	"hotpotato/session/monitor"
	"hotpotato/session/store"
)

// Player implements [api.Player].
type Player struct {
	api.History
	*services

	sessions   *registry
	lobby      *lobby
	scanner    *scanner
	keyScanner *keyScanner
	publisher  *publisher
	pauses     pauseDetector
	close      func() error
}

var _ api.Player = (*Player)(nil)

// Open starts a player, which at once reconnects and guards whatever its profile holds. A profile
// that cannot be used gives one of the errors of [store.Open], and is left as it is.
func Open(options Options) (*Player, error) {
	if err := options.applyDefaults(); err != nil {
		return nil, err
	}
	p := newPlayer(options)
	ledgers, err := p.restore()
	if err != nil {
		_ = options.Store.Close() // the first failure is the one to report
		return nil, err
	}
	if p.monitor = options.Monitor; p.monitor == nil {
		p.monitor = monitor.New()
	}
	p.wallet = p.newWalletManager(ledgers)
	p.lobby = newLobby(p.services, p.sessions)
	p.scanner = &scanner{services: p.services, sessions: p.sessions}
	p.keyScanner = &keyScanner{services: p.services, sessions: p.sessions, restorer: p.lobby.router.restorer}
	p.publisher = &publisher{services: p.services, sessions: p.sessions, lobby: p.lobby, scanner: p.scanner, keyScanner: p.keyScanner}
	p.close = sync.OnceValue(func() error {
		p.loop.stop(api.ErrClosed)
		p.loop.workers.Wait()
		p.towers.CloseIdleConnections()
		if options.Monitor == nil {
			p.monitor.Close()
		}
		return options.Store.Close()
	})
	p.loop.workers.Go(p.run)
	return p, nil
}

// newPlayer returns a player that has read nothing and started nothing.
func newPlayer(options Options) *Player {
	p := &Player{History: history.NewReader(options.Store.History()), services: newServices(options), pauses: newPauseDetector(time.Now())}
	p.sessions = newRegistry(p.services)
	return p
}

func (p *Player) restore() ([]accounts.Ledger, error) {
	groups := p.options.Store.Load()
	if err := p.profile.load(groups); err != nil {
		return nil, err
	}
	if err := p.keys.load(groups, p.options.Entropy); err != nil {
		return nil, err
	}
	if err := p.contacts.load(groups); err != nil {
		return nil, err
	}
	if err := p.sessions.load(groups); err != nil {
		return nil, err
	}
	if groups[store.BackupGroup] != nil {
		p.adoptBackup()
	}
	return loadLedgers(groups)
}

func (p *Player) newWalletManager(ledgers []accounts.Ledger) *accounts.Manager {
	return accounts.New(accounts.Config{
		Ledgers:    ledgers,
		Kinds:      p.options.Wallets,
		DeriveSeed: func(kind string) [32]byte { return p.profile.deriveSecret("wallet " + kind) },
		Keys:       p.keys.shared,
		Context:    p.loop.ctx, Post: p.loop.post, Go: p.loop.workers.Go, Logf: p.views.logf,
		OnChange:    p.views.invalidate,
		OnMemory:    func(memory []byte) { p.profile.edit().WalletMemory = memory },
		OnLedgers:   func(ledgers []accounts.Ledger) { p.committer.putGroup(ledgersGroup, encodeGroup(ledgers)) },
		AfterCommit: p.loop.afterCommit.add,
		OnNetwork:   p.sessions.adoptWallet,
	})
}

// Close implements [api.Player].
func (p *Player) Close() error { return p.close() }

// PeerBytes counts what this player has sent to its peers since it started.
func (p *Player) PeerBytes() uint64 { return p.hub.sentByteCount.Load() }

// Do implements [api.Player].
func (p *Player) Do(ctx context.Context, action api.Action) error {
	if isHandled, err := (keyActions{p.lobby}).apply(ctx, action); isHandled {
		return err
	}
	if isHandled, err := (accountActions{p.services}).apply(ctx, action); isHandled {
		return err
	}
	if err := p.refreshBalanceFor(ctx, action); err != nil {
		return err
	}
	answer, err := callOnLoop(ctx, p.loop, func(reply func(error)) {
		p.lobby.applyAfterSeedCheck(ctx, action, func() {
			err := p.applyAction(action, time.Now())
			if err != nil {
				err = p.newPresenter().DescribeError(err)
			}
			p.loop.afterPublish.add(func() { reply(err) })
		})
	})
	if err != nil {
		return err
	}
	return answer
}

// RevealRecoveryKey implements [api.Player].
func (p *Player) RevealRecoveryKey(ctx context.Context, passphrase api.Secret) (api.Secret, error) {
	return keyActions{p.lobby}.revealKey(ctx, passphrase)
}

// Subscribe implements [api.Player].
func (p *Player) Subscribe(kinds ...api.Kind) api.Subscription {
	if len(kinds) == 0 {
		kinds = api.Kinds
	}
	subscription, err := callOnLoop(p.loop.ctx, p.loop, func(reply func(api.Subscription)) {
		p.loop.afterPublish.add(func() { reply(p.publisher.subscribe(kinds)) })
	})
	if err != nil {
		return bus.NewClosedSubscription(err)
	}
	return subscription
}
