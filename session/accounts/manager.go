// Package accounts connects a player's wallet, and shares it among the player's sessions: it follows
// the balance, reserves funds, and keeps concurrent payments on distinct coins.
package accounts

import (
	"context"
	"time"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

// maxFreshBalanceAge is the age above which a polled balance is stale.
const maxFreshBalanceAge = time.Minute

// Config is everything that a [Manager] may call. All fields are required.
type Config struct {
	// Kinds are the kinds of wallet that can be chosen.
	Kinds []wallets.Kind
	// DeriveSeed returns the profile's secret for one kind of wallet, given that kind's name.
	DeriveSeed func(kind string) [32]byte
	// Keys are the built-in wallet's.
	Keys wallets.Keys
	// Ledgers are what OnLedgers last gave.
	Ledgers []Ledger
	// Context ends when the player stops.
	Context context.Context
	// Post runs input on the player's loop, unless ctx has ended by then. It is never called on the loop.
	Post func(ctx context.Context, input func()) bool
	// Go starts a goroutine that the player waits for.
	Go func(func())

	// Logf is called on the loop, as are the callbacks below.
	Logf func(format string, args ...any)
	// OnChange reports that [Manager.Status] has changed. It may be called from any method.
	OnChange func()
	// OnMemory gives the wallet's state, to be stored with the profile and passed to [Manager.Connect].
	OnMemory func([]byte)
	// OnLedgers gives the built-in wallet's state, to be stored with the next commit.
	OnLedgers func([]Ledger)
	// AfterCommit runs call once what OnLedgers has given is stored.
	AfterCommit func(call func())
	// OnNetwork gives the network that the chosen wallet's source serves, even while the wallet itself is
	// unreachable. It is called again when the wallet becomes connected.
	OnNetwork func(chia.Network)
}

// Status is the state of the wallet.
type Status struct {
	Link api.ConnectionState
	// Problem is the last error, until the wallet is next read.
	Problem string
	// Prompt and PairingURI come from the kind of wallet, and tell the player what to do.
	Prompt, PairingURI string
	// SlowTask is what a slow call has asked the wallet to do, in words that follow "to".
	SlowTask string
	Sources  []failover.Health
	// NeedsPassphrase says that a payment is waiting for the built-in wallet to be unlocked.
	NeedsPassphrase bool

	// Identified says that the fields from Network to SendsPayments are known.
	Identified bool
	Network    chia.Network
	Address    chia.Hash
	Peak       chain.Peak
	// Schedule has the fees at Peak. It allows free spends until the wallet is identified.
	Schedule        fees.Schedule
	Balance         chain.BalanceReading
	BalanceIsPolled bool
	// SendsPayments says that the wallet pushes its payments itself.
	SendsPayments bool

	// Reserved is the sum of the reservations.
	Reserved chia.Mojos
	// CanPay says that a further payment could be made without waiting for an earlier one to confirm,
	// or behind a backlog of others.
	// It says nothing of the balance.
	CanPay bool
}

// IsBalanceFresh is always true of a wallet that is read at each block.
func (s Status) IsBalanceFresh(now time.Time) bool {
	return !s.BalanceIsPolled || now.Sub(s.Balance.ReadAt) < maxFreshBalanceAge
}

// A Manager is one player's wallet. Its methods must be called on the player's loop.
type Manager struct {
	config     Config
	connection *connection
	// The reservations and holds outlive a connection, as their sessions do.
	funds   funds
	ledgers []*ledger // the latest in use first
	// reserved and canPay are computed by publish, so that Status takes constant time.
	reserved chia.Mojos
	canPay   bool
}

// New returns a Manager with no wallet. The open withdrawals of config.Ledgers resume after the first commit.
func New(config Config) *Manager {
	m := &Manager{config: config, connection: &connection{link: api.Disconnected}, funds: newFunds()}
	for _, stored := range config.Ledgers {
		l := &ledger{Ledger: stored}
		m.ledgers = append(m.ledgers, l)
		m.trackWithdrawals(l)
	}
	return m
}

// Status returns the present state. The caller must not modify its Sources.
func (m *Manager) Status() Status {
	c := m.connection
	return Status{
		Link: c.link, Problem: c.problem, Prompt: c.prompt, PairingURI: c.pairingURI, SlowTask: c.slowTask, Sources: c.sources,
		Identified: c.wallet != nil, Network: c.network, Address: c.address, Peak: c.peak, Schedule: c.schedule,
		Balance: c.balance, BalanceIsPolled: c.poller != nil, SendsPayments: c.sendsPayments(),
		Reserved: m.reserved, CanPay: m.canPay, NeedsPassphrase: c.queue.needsUnlock(),
	}
}

// publish must follow every change that Status depends on.
func (m *Manager) publish() {
	c := m.connection
	m.reserved = m.funds.sumReservations()
	m.canPay = c.link == api.Connected && !c.queue.isBlocked && len(c.queue.waiting) < maxWaitingPayments && m.hasFreeCoin()
	m.config.OnChange()
}

// hasFreeCoin reports whether the wallet has a coin that neither a session nor a withdrawal holds.
func (m *Manager) hasFreeCoin() bool {
	c := m.connection
	coinCount := c.coinCount
	for _, id := range c.listWithdrawalInputs() {
		if c.coins.IsUnspent(id) {
			if coinCount--; coinCount == 0 {
				return false
			}
		}
	}
	return m.funds.hasFreeCoin(coinCount)
}
