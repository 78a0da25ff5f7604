package accounts

import (
	"context"
	"errors"
	"slices"
	"time"

	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/session/api"
)

const (
	// signingTimeout bounds the chain lookups that precede the signing of a withdrawal.
	signingTimeout = 30 * time.Second
	// maxClosedWithdrawals bounds the final and failed withdrawals of a Ledger.
	maxClosedWithdrawals = 20
)

var errStaleQuote = api.RefuseField("quote", "the wallet or its coins have changed, and nothing was sent: get a new quote")

// A Confirmation carries a quote from the loop to its signing, which is slow, and back.
type Confirmation struct {
	connection *connection
	builtin    *wallet.Builtin
	network    chia.Network
	quote      wallet.Quote
	openSeed   func(passphrase string) ([32]byte, error)
	signed     wallet.Withdrawal
}

// BeginWithdrawal returns the Confirmation of the quote with this ID, to pass to [Confirmation.Sign] and
// then to [Manager.FinishWithdrawal]. It returns nil if that withdrawal has been made already.
func (m *Manager) BeginWithdrawal(quoteID string) (*Confirmation, error) {
	c := m.connection
	switch {
	case m.hasWithdrawal(quoteID):
		return nil, nil
	case c.quote == nil || c.quote.ID().String() != quoteID:
		return nil, errStaleQuote
	}
	if err := m.checkQuote(c.quote.Quote); err != nil {
		return nil, err
	}
	openSeed := func(passphrase string) ([32]byte, error) { return m.config.Keys.OpenSpendingSeed(passphrase) }
	return &Confirmation{connection: c, builtin: c.builtin, network: c.network, quote: c.quote.Quote, openSeed: openSeed}, nil
}

// Sign must be called outside the loop. It needs passphrase even if the wallet is unlocked.
func (c *Confirmation) Sign(ctx context.Context, passphrase string) error {
	seed, err := c.openSeed(passphrase)
	if err != nil {
		return api.RefuseField(api.PassphraseField, "%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, signingTimeout)
	defer cancel()
	switch c.signed, err = c.builtin.SignWithdrawal(ctx, c.quote, c.network, seed); {
	case errors.Is(err, wallet.ErrStaleQuote):
		return errStaleQuote
	case err != nil:
		return api.Refuse("nothing was sent: %v", err)
	}
	return nil
}

// FinishWithdrawal stores a signed withdrawal, and has it pushed once that is committed. signErr is
// the result of [Confirmation.Sign].
func (m *Manager) FinishWithdrawal(confirmation *Confirmation, signErr error, now time.Time) error {
	c, id := m.connection, confirmation.quote.ID()
	switch {
	case m.hasWithdrawal(id.String()): // a concurrent confirmation came first
		return nil
	case signErr != nil:
		return signErr
	case c != confirmation.connection || c.quote == nil || c.quote.ID() != id:
		return errStaleQuote
	}
	if err := m.checkQuote(confirmation.quote); err != nil {
		return err
	}
	withdrawal := confirmation.signed
	withdrawal.Timestamp = uint64(now.Unix())
	c.quote = nil
	c.ledger.addWithdrawal(withdrawal)
	c.updateNetBalance()
	m.config.Logf("wallet: withdrawing %d mojos for a fee of %d", withdrawal.Output.Amount, withdrawal.Fee)
	m.storeLedgers()
	m.trackWithdrawals(c.ledger)
	m.publish()
	return nil
}

// checkQuote refuses a quote whose money, coins or fee rate are no longer what they were.
func (m *Manager) checkQuote(quote wallet.Quote) error {
	if err := m.checkCanWithdraw(); err != nil {
		return err
	}
	c, heldIDs := m.connection, m.listHeldInputs()
	isHeld := func(coin chia.Coin) bool { return slices.Contains(heldIDs, coin.ID()) }
	if quote.Amount+quote.Fee > m.computeAvailable() || slices.ContainsFunc(quote.Inputs, isHeld) {
		return errStaleQuote
	}
	if float64(c.schedule.InitialPrice(quote.Cost)) > fees.CostMargin*float64(quote.Fee) {
		return api.RefuseField("quote", "fees have risen since the quote, and nothing was sent: get a new quote")
	}
	return nil
}

// hasWithdrawal reports whether a withdrawal with this ID is open or final.
func (m *Manager) hasWithdrawal(id string) bool {
	return slices.ContainsFunc(m.ledgers, func(l *ledger) bool {
		return slices.ContainsFunc(l.Withdrawals, func(w wallet.Withdrawal) bool { return w.ID().String() == id && !w.HasFailed() })
	})
}

// addWithdrawal replaces a failed withdrawal with the same ID, and drops the oldest closed ones.
func (l *ledger) addWithdrawal(withdrawal wallet.Withdrawal) {
	kept, closedCount := []wallet.Withdrawal{withdrawal}, 0
	for _, w := range slices.Backward(l.Withdrawals) {
		if !w.IsOpen() {
			closedCount++
		}
		if w.IsOpen() || closedCount <= maxClosedWithdrawals && w.ID() != withdrawal.ID() {
			kept = append(kept, w)
		}
	}
	slices.Reverse(kept)
	l.Withdrawals = kept
}

// listWithdrawalInputs returns the coins that the connected wallet's open withdrawals spend.
func (c *connection) listWithdrawalInputs() []chia.Hash { return c.listWithdrawalInputsValidAt(0) }

// listWithdrawalInputsHeldFrom returns the coins that p must leave to withdrawals. A top-up is urgent, so it
// may take those of an expired withdrawal, which only a reorg could still confirm.
func (c *connection) listWithdrawalInputsHeldFrom(p *pendingPayment) []chia.Hash {
	if p.isReserved {
		return c.listWithdrawalInputs()
	}
	return c.listWithdrawalInputsValidAt(c.peak.TxHeight)
}

func (c *connection) listWithdrawalInputsValidAt(txHeight uint32) (ids []chia.Hash) {
	if c.ledger == nil {
		return nil
	}
	for _, w := range c.ledger.Withdrawals {
		if txHeight < w.Expiry {
			ids = append(ids, w.ListInputIDs()...)
		}
	}
	return ids
}

// trackWithdrawals restarts the tracker of l's open withdrawals, after the next commit. The tracker has a
// chain source of its own, so that it goes on when another wallet is chosen.
func (m *Manager) trackWithdrawals(l *ledger) {
	if l.stopTracking != nil {
		l.stopTracking()
	}
	open := slices.DeleteFunc(slices.Clone(l.Withdrawals), func(w wallet.Withdrawal) bool { return !w.IsOpen() })
	if len(open) == 0 {
		return
	}
	source, err := m.OpenSource(Choice(l.Choice))
	if err != nil {
		m.config.Logf("wallet: the withdrawals on %s wait until it is chosen again: %v", l.Network.Name, err)
		return
	}
	ctx, stop := context.WithCancel(m.config.Context)
	l.stopTracking = stop
	tracker := &withdrawalTracker{source: source, network: l.Network, withdrawals: open, onChange: func(w wallet.Withdrawal) {
		m.config.Post(ctx, func() { m.handleWithdrawalChange(l, w) })
	}}
	m.config.AfterCommit(func() { m.config.Go(func() { tracker.run(ctx) }) })
}

func (m *Manager) handleWithdrawalChange(l *ledger, withdrawal wallet.Withdrawal) {
	l.Withdrawals = slices.Clone(l.Withdrawals) // published copies share the old slice
	for index, w := range l.Withdrawals {
		if w.ID() == withdrawal.ID() {
			l.Withdrawals[index] = withdrawal
		}
	}
	if withdrawal.Problem != "" {
		m.config.Logf("wallet: the withdrawal of %d mojos: %s", withdrawal.Output.Amount, withdrawal.Problem)
	}
	if c := m.connection; l == c.ledger {
		c.updateNetBalance()
		m.resumePayments()
	} else if withdrawal.HasFailed() {
		l.Balance += withdrawal.Output.Amount + withdrawal.Fee
	}
	m.storeLedgers()
	m.publish()
}
