package accounts

import (
	"context"
	"slices"

	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// A Ledger is the stored state of the built-in wallet on one network. It outlives the choice of wallet.
type Ledger struct {
	Network chia.Network `cbor:"1,keyasint"`
	Address chia.Hash    `cbor:"2,keyasint"`
	// Choice last reached the network.
	Choice api.WalletChoice `cbor:"3,keyasint"`
	// Balance is that at Height, less the withdrawals that were then in no block.
	Balance chia.Mojos         `cbor:"4,keyasint,omitempty"`
	Height  uint32             `cbor:"5,keyasint,omitempty"`
	Log     wallet.TransferLog `cbor:"6,keyasint"`
	// Withdrawals has every open withdrawal and the latest closed ones, oldest first.
	Withdrawals []wallet.Withdrawal `cbor:"7,keyasint,omitempty"`
	// HasUnreadPayout says that a session has paid Address since Balance was read.
	HasUnreadPayout bool `cbor:"8,keyasint,omitempty"`
}

// A ledger is a Ledger with its state in this run.
type ledger struct {
	Ledger
	stopTracking context.CancelFunc // nil until its withdrawals are first tracked
}

// An AccountStatus is the state of the built-in wallet on one network. The caller must not modify it.
type AccountStatus struct {
	Ledger
	InUse bool
	// Available is Balance less what opening sessions have reserved and not yet paid.
	Available, PendingOut chia.Mojos
	// PendingPayments are the buy-ins and top-ups that are signed, and in no block.
	PendingPayments []wallet.Transfer
	Quote           *Quote
}

// HoldsMoney reports whether the account had or awaited any when it was last read.
func (s AccountStatus) HoldsMoney() bool {
	return s.Balance > 0 || s.HasUnreadPayout || slices.ContainsFunc(s.Withdrawals, wallet.Withdrawal.IsOpen)
}

// ListAccounts returns the built-in wallet on each network where it has been used, latest first.
func (m *Manager) ListAccounts() (statuses []AccountStatus) {
	c := m.connection
	for index, l := range m.ledgers {
		status := AccountStatus{Ledger: l.Ledger, InUse: index == 0 && c.choice.Equal(Choice(l.Choice)), Available: l.Balance}
		if l == c.ledger {
			status.Available, status.PendingOut = m.computeAvailable(), c.sumPendingWithdrawals()
			status.PendingPayments, status.Quote = m.funds.listPendingPayments(c.coins), c.quote
		} else {
			status.PendingOut = sumWithdrawals(l.Withdrawals, func(w wallet.Withdrawal) bool { return w.Height == 0 })
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// MarkPayout records that a session is paying address, so that an account that is not being read still
// counts as holding money.
func (m *Manager) MarkPayout(network chia.Network, address chia.Hash) {
	for _, l := range m.ledgers {
		if l != m.connection.ledger && !l.HasUnreadPayout && l.Network == network && l.Address == address {
			l.HasUnreadPayout = true
			m.storeLedgers()
			m.publish()
		}
	}
}

// HasPaid reports whether the built-in wallet has shown the payment of an opening session as confirmed.
func (m *Manager) HasPaid(sessionID string) bool {
	c, h := m.connection, m.funds.holds[sessionID]
	return c.ledger != nil && h != nil && h.isPaidIn(c.coins)
}

func (m *Manager) computeAvailable() chia.Mojos {
	available := m.connection.ledger.Balance
	for sessionID, amount := range m.funds.reservations {
		if !m.HasPaid(sessionID) {
			available -= min(available, amount)
		}
	}
	return available
}

// sumPendingWithdrawals adds up the withdrawals that c.coins does not yet show.
func (c *connection) sumPendingWithdrawals() chia.Mojos {
	return sumWithdrawals(c.ledger.Withdrawals, func(w wallet.Withdrawal) bool { return c.coins.IsUnspent(w.Output.Parent) })
}

func sumWithdrawals(withdrawals []wallet.Withdrawal, isPending func(wallet.Withdrawal) bool) (sum chia.Mojos) {
	for _, w := range withdrawals {
		if w.IsOpen() && isPending(w) {
			sum += w.Output.Amount + w.Fee
		}
	}
	return sum
}

// updateLedger copies a new reading of the built-in wallet to the ledger of its network.
func (m *Manager) updateLedger() {
	c := m.connection
	isSelected := c.ledger != nil && c.ledger.Network == c.network
	if !isSelected {
		m.selectLedger()
	}
	l, previous := c.ledger, c.ledger.Ledger
	l.Height, l.Log, l.HasUnreadPayout = c.peak.Height, c.log, false
	c.updateNetBalance()
	// A block that changes nothing else is not worth a write.
	if !isSelected || l.Balance != previous.Balance || !slices.Equal(l.Log.Transfers, previous.Log.Transfers) {
		m.storeLedgers()
	}
}

// updateNetBalance takes the pending withdrawals out of the balance.
func (c *connection) updateNetBalance() {
	c.ledger.Balance = c.coins.Balance() - min(c.coins.Balance(), c.sumPendingWithdrawals())
	c.balance.Amount = c.ledger.Balance
}

// selectLedger gives the connection the ledger of its network, and moves that to the front. It drops
// the ledger of a practice chain that another has replaced.
func (m *Manager) selectLedger() {
	c := m.connection
	c.ledger, c.quote = &ledger{Network: c.network, Address: c.address}, nil
	m.ledgers = slices.DeleteFunc(m.ledgers, func(l *ledger) bool {
		isSame := l.Network.Genesis == c.network.Genesis && l.Address == c.address
		if isSame {
			c.ledger = l
		}
		isReplaced := !l.Network.IsRealMoney() && !c.network.IsRealMoney() && c.choice.Equal(Choice(l.Choice))
		if isReplaced && l.stopTracking != nil {
			l.stopTracking()
		}
		return isSame || isReplaced
	})
	m.ledgers = slices.Insert(m.ledgers, 0, c.ledger)
	c.ledger.Network, c.ledger.Choice = c.network, api.WalletChoice(c.choice)
	m.trackWithdrawals(c.ledger)
}

func (m *Manager) listLedgers() (ledgers []Ledger) {
	for _, l := range m.ledgers {
		ledgers = append(ledgers, l.Ledger)
	}
	return ledgers
}

func (m *Manager) storeLedgers() { m.config.OnLedgers(m.listLedgers()) }
