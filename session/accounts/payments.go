package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/chain/wallet"
	"hotpotato/session/api"
)

// maxTopUpWaitBlocks is how long a top-up waits for held coins before it spends them regardless. An
// opponent who stalls an opening must not keep a dispute from its fees. At worst that opening fails.
const maxTopUpWaitBlocks = 6

// maxWaitingPayments is the backlog at which Status.CanPay turns false. Payments are made one at a time, so
// a player who admitted sessions faster than that would let their openings expire in the queue.
const maxWaitingPayments = 2

// A pendingPayment is a call of [Manager.Pay] that has no result yet.
type pendingPayment struct {
	sessionID string
	request   chain.PaymentRequest
	// payer is the account at the time of the call.
	payer account
	// isReserved is true of an opening's payment, and false of a top-up.
	isReserved bool
	ctx        context.Context
	cancel     context.CancelCauseFunc
	done       func(chain.Payment, error)
}

// A paymentQueue gives the wallet one payment at a time, so that each excludes the inputs of those before it.
type paymentQueue struct {
	active  *pendingPayment
	waiting []*pendingPayment
	// isBlocked says that the first waiting payment needs coins that are held, or the passphrase.
	isBlocked bool
	// blockCause is why the last attempt was put back in the queue. It is nil if that attempt ended its payment.
	blockCause error
	// mayHaveFreedCoins says that a block or a release has come since the active payment started.
	mayHaveFreedCoins bool
}

func (q *paymentQueue) needsUnlock() bool {
	return (q.active != nil || len(q.waiting) > 0) && errors.Is(q.blockCause, wallet.ErrLocked)
}

func (q *paymentQueue) all(yield func(*pendingPayment) bool) {
	if q.active == nil || yield(q.active) {
		slices.Values(q.waiting)(yield)
	}
}

// insert puts top-ups before the payments of openings. A retried payment goes first among its own class.
func (q *paymentQueue) insert(p *pendingPayment, isRetry bool) {
	index := slices.IndexFunc(q.waiting, func(other *pendingPayment) bool { return other.isReserved })
	switch {
	case isRetry && !p.isReserved:
		index = 0
	case index < 0 || p.isReserved && !isRetry:
		index = len(q.waiting)
	}
	q.waiting = slices.Insert(q.waiting, index, p)
	q.isBlocked = q.isBlocked && index > 0
}

// IsOutage reports whether err, from [Manager.Pay], means that the wallet or its chain source was
// unreachable. A wallet that only signs can then be asked again once it is connected.
func IsOutage(err error) bool {
	_, isOutage := errors.AsType[*rpc.UnreachableError](err)
	return isOutage
}

// Pay asks the wallet for a payment. Call it only once the request is committed. done runs on the loop
// in a later turn, exactly once unless the player stops. After an outage of a wallet that only signs,
// the wallet is already marked as reconnecting by then.
//
// A payment whose coins are all held waits for a block, and one of a locked wallet for the
// passphrase, until request.Expiry. Until the session is
// released or its payment expires, the same request gives the same payment again, and another request
// gives an unpushed payment that conflicts with it. A payment for a session with no reservation is a
// top-up, which goes ahead of the others.
//
// cancel, which must be called on the loop, withdraws a payment that the wallet has not been given yet.
func (m *Manager) Pay(sessionID string, request chain.PaymentRequest, done func(chain.Payment, error)) (cancel func()) {
	c := m.connection
	p := &pendingPayment{sessionID: sessionID, request: request, payer: c.account, isReserved: m.funds.isReserved(sessionID), done: done}
	p.ctx, p.cancel = context.WithCancelCause(m.config.Context)
	if c.link != api.Connected {
		m.postResult(p, chain.Payment{}, wrapNotPaid(errors.New("no wallet is connected")))
		return func() {}
	}
	c.queue.insert(p, false)
	m.startNextPayment()
	m.publish()
	return func() {
		if p.ctx.Err() == nil {
			p.cancel(nil)
			m.resumePayments()
			m.publish()
		}
	}
}

// resumePayments fails the waiting payments that are cancelled or expired, and retries a blocked queue.
func (m *Manager) resumePayments() {
	c := m.connection
	m.failQueuedPayments(c, func(p *pendingPayment) error {
		if c.queue.isBlocked && p.ctx.Err() == nil && c.peak.TxHeight >= p.request.Expiry {
			return fmt.Errorf("the payment expired at height %d: %w", p.request.Expiry, cmp.Or(c.queue.blockCause, wallet.ErrCoinsHeld))
		}
		return context.Cause(p.ctx)
	})
	// A wallet that sends may prompt for its balance, so it is not asked again at each block.
	if !c.sendsPayments() || !m.funds.hasUnconfirmedSentPayment() || len(c.queue.waiting) == 0 {
		c.queue.isBlocked, c.queue.mayHaveFreedCoins = false, true
	}
	m.startNextPayment()
}

// failQueuedPayments ends each waiting payment for which findCause returns an error.
func (m *Manager) failQueuedPayments(c *connection, findCause func(*pendingPayment) error) {
	c.queue.waiting = slices.DeleteFunc(c.queue.waiting, func(p *pendingPayment) bool {
		cause := findCause(p)
		if cause != nil {
			m.postResult(p, chain.Payment{}, wrapNotPaid(cause))
		}
		return cause != nil
	})
}

// postResult calls p.done in a later turn of the loop, so that no method of m calls back into its caller.
func (m *Manager) postResult(p *pendingPayment, payment chain.Payment, err error) {
	p.cancel(nil)
	m.config.Go(func() { m.config.Post(m.config.Context, func() { p.done(payment, err) }) })
}

func (m *Manager) startNextPayment() {
	c := m.connection
	q := &c.queue
	for q.active == nil && !q.isBlocked && len(q.waiting) > 0 {
		p := q.waiting[0]
		q.waiting = slices.Delete(q.waiting, 0, 1)
		if h := m.funds.holds[p.sessionID]; h != nil && h.request == p.request && h.network == p.payer.network {
			m.postResult(p, h.payment, nil)
			continue
		}
		q.active, q.mayHaveFreedCoins = p, false
		pay := m.preparePayment(p)
		m.config.Go(func() {
			payment, err := pay()
			m.config.Post(m.config.Context, func() { m.handlePaymentResult(c, p, payment, err) })
		})
	}
}

// preparePayment returns the wallet call for p, to run outside the loop.
func (m *Manager) preparePayment(p *pendingPayment) func() (chain.Payment, error) {
	c, payer := m.connection, p.payer
	if payer.wallet == c.wallet {
		payer.balance = c.balance
	}
	if payer.sendsPayments() {
		mayHaveLockedCoins := p.isReserved && m.funds.hasUnconfirmedSentPayment()
		return func() (chain.Payment, error) { return payer.sendPayment(p.ctx, p.request, mayHaveLockedCoins) }
	}
	selection := m.funds.buildSelection(p.sessionID)
	if !p.isReserved && c.peak.Height >= payer.peak.Height+maxTopUpWaitBlocks {
		selection.ExcludedIDs = m.funds.listTopUpInputs(p.sessionID)
	}
	selection.ExcludedIDs = append(selection.ExcludedIDs, c.listWithdrawalInputsHeldFrom(p)...)
	return func() (chain.Payment, error) { return payer.signPayment(p.ctx, p.request, selection) }
}

// findBlockCause returns nil unless err leaves a payment to be tried again.
func findBlockCause(err error) error {
	for _, cause := range []error{wallet.ErrCoinsHeld, wallet.ErrLocked} {
		if errors.Is(err, cause) {
			return cause
		}
	}
	return nil
}

// handlePaymentResult takes the wallet's answer to p. c may have been replaced since p started.
func (m *Manager) handlePaymentResult(c *connection, p *pendingPayment, payment chain.Payment, err error) {
	c.queue.active = nil
	isCurrent := c == m.connection
	if err == nil && spendsAny(payment, m.connection.listWithdrawalInputsHeldFrom(p)) {
		// The withdrawal was confirmed while the wallet signed. The payment has not left, so it is dropped.
		payment, err, c.queue.mayHaveFreedCoins = chain.Payment{}, wrapNotPaid(wallet.ErrCoinsHeld), true
	}
	if c.queue.blockCause = findBlockCause(err); c.queue.blockCause != nil && isCurrent && p.ctx.Err() == nil {
		c.queue.insert(p, true)
		c.queue.isBlocked = c.queue.waiting[0] == p && !c.queue.mayHaveFreedCoins
		m.startNextPayment()
		m.publish()
		return
	}
	wasCancelled := p.ctx.Err() != nil
	p.cancel(nil)
	if err == nil && (!p.isReserved || m.funds.isReserved(p.sessionID)) {
		m.funds.addHold(p.sessionID, hold{network: p.payer.network, request: p.request, payment: payment}, payment.Bundle)
	}
	if IsOutage(err) && !wasCancelled && !p.payer.sendsPayments() && p.payer.wallet == m.connection.wallet {
		m.handleWalletError(err)
		m.Reread(err)
	}
	m.startNextPayment()
	m.publish()
	p.done(payment, err)
}
