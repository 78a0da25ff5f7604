package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"hotpotato/session/api"
)

// balanceTimeout bounds the wait for a balance that the player's action depends on.
const balanceTimeout = 15 * time.Second

// Tick publishes a polled balance and its age, and resumes the payments of a wallet that has been
// unlocked, without waiting for a block. Call it each second.
func (m *Manager) Tick() {
	c := m.connection
	if c.queue.needsUnlock() && !m.IsLocked() {
		c.queue.blockCause = nil
		m.resumePayments()
		m.publish()
	}
	if c.poller == nil {
		return
	}
	var err error
	if c.balance, err = c.poller.LastBalance(); err != nil {
		c.reread(err)
	}
	m.publish()
}

// IsLocked reports whether the connected wallet is the built-in one, and cannot pay until it gets its passphrase.
func (m *Manager) IsLocked() bool {
	if m.connection.builtin == nil {
		return false
	}
	_, err := m.config.Keys.SpendingSeed()
	return err != nil
}

// RefreshBalance returns nil if no wallet is connected. Otherwise it returns a function to call outside
// the loop, which asks the wallet for its balance and posts the answer. That function returns the
// wallet's error, or the context's cause if ctx or the player ends first.
func (m *Manager) RefreshBalance() func(ctx context.Context) error {
	c := m.connection
	if c.link != api.Connected {
		return nil
	}
	wallet := c.wallet
	return func(ctx context.Context) error {
		requestCtx, cancel := context.WithTimeout(ctx, balanceTimeout)
		defer cancel()
		defer context.AfterFunc(m.config.Context, cancel)()
		amount, err := wallet.Balance(requestCtx)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("it did not answer in %.0f seconds: open it, and try again", balanceTimeout.Seconds())
		}
		if err = cmp.Or(context.Cause(ctx), context.Cause(m.config.Context), err); err != nil {
			return err
		}
		m.config.Post(ctx, func() {
			if m.connection.wallet == wallet {
				c.balance.Amount = amount
				if c.ledger != nil {
					c.coins = c.builtin.Coins()
					m.updateLedger()
				}
				m.publish()
				m.Tick()
			}
		})
		return nil
	}
}
