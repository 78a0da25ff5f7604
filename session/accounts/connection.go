package accounts

import (
	"context"
	"fmt"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// A connection is the loop's state for one call of [Manager.Connect].
type connection struct {
	account // as last read; zero until the wallet is identified

	choice Choice
	ctx    context.Context
	stop   context.CancelCauseFunc // nil if no follower was started
	source chain.Source
	queue  paymentQueue
	// ledger is nil until the built-in wallet has been read, and for any other wallet.
	ledger *ledger
	quote  *Quote

	link                                  api.ConnectionState
	problem, prompt, pairingURI, slowTask string
	sources                               []failover.Health
}

// Connect replaces the connection with one to choice, and the zero Choice disconnects. memory is what
// [Config.OnMemory] last gave for this choice. Payments that the old wallet has not been asked for fail.
func (m *Manager) Connect(choice Choice, memory []byte) {
	if old := m.connection; old.stop != nil {
		old.stop(chain.ErrWalletDisconnected)
		m.failQueuedPayments(old, func(*pendingPayment) error {
			return fmt.Errorf("the wallet was disconnected: %w", chain.ErrWalletDisconnected)
		})
	}
	c := &connection{choice: choice, link: api.Disconnected}
	m.connection = c
	defer m.publish()
	if choice.Kind == "" {
		return
	}
	source, err := m.OpenSource(choice)
	if err != nil {
		c.problem = err.Error()
		return
	}
	c.link, c.source = api.Connecting, source
	c.ctx, c.stop = context.WithCancelCause(m.config.Context)
	config := m.buildWalletConfig(choice)
	config.SavedState = memory
	config.SaveState = func(memory []byte) { m.config.Post(c.ctx, func() { m.config.OnMemory(memory) }) }
	f := &follower{playerCtx: m.config.Context, kind: m.findKind(choice.Kind), config: config, source: source, events: m.makeFollowerEvents(c), ledgers: m.listLedgers()}
	m.config.Go(func() { f.run(c.ctx) })
}

// Reread has the wallet identified and read afresh, after a failure that its own calls may not have met.
// cause becomes [Status.Problem] until then.
func (m *Manager) Reread(cause error) {
	if reread := m.connection.reread; reread != nil {
		reread(cause)
	}
}

// makeFollowerEvents posts each event to the loop, which drops it if c has been replaced by then.
func (m *Manager) makeFollowerEvents(c *connection) followerEvents {
	post := func(input func()) { m.config.Post(c.ctx, input) }
	update := func(change func()) {
		post(func() {
			change()
			m.publish()
		})
	}
	return followerEvents{
		onPrompt:   func(prompt, pairingURI string) { update(func() { c.prompt, c.pairingURI = prompt, pairingURI }) },
		onSlowTask: func(task string) { update(func() { c.slowTask = task }) },
		onHealth:   func(health []failover.Health) { update(func() { c.sources = health }) },
		onNetwork:  func(network chia.Network) { post(func() { m.config.OnNetwork(network) }) },
		onAccount:  func(a account) { post(func() { m.handleAccount(a) }) },
		onError:    func(err error) { post(func() { m.handleWalletError(err) }) },
	}
}

func (m *Manager) handleAccount(a account) {
	c := m.connection
	wasConnected := c.link == api.Connected
	c.account, c.link, c.problem = a, api.Connected, ""
	if a.builtin != nil {
		m.updateLedger()
	}
	m.funds.dropExpiredHolds(a.network, a.peak)
	m.checkHeldCoins()
	m.resumePayments()
	m.publish()
	if !wasConnected {
		m.config.Logf("wallet: connected on %s", a.network.Name)
		m.config.OnNetwork(a.network)
	}
}

func (m *Manager) handleWalletError(err error) {
	c := m.connection
	if c.link == api.Connected {
		c.link = api.Reconnecting
	}
	if c.problem != err.Error() {
		c.problem = err.Error()
		m.config.Logf("wallet: %v", err)
	}
	m.publish()
}
