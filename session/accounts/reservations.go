package accounts

import (
	"errors"

	"hotpotato/engine/chia"
)

var errReleased = errors.New("the session no longer needs the payment")

// Reserve counts amount in [Status.Reserved], from the player's consent until [Manager.Release]. A
// second call for sessionID replaces the amount.
func (m *Manager) Reserve(sessionID string, amount chia.Mojos) {
	if previous, ok := m.funds.reservations[sessionID]; !ok || previous != amount {
		m.funds.reservations[sessionID] = amount
		m.publish()
	}
}

// Release ends the reservation of a session that is funded or has failed, and frees its coins. A payment
// that was requested under the reservation is cancelled.
func (m *Manager) Release(sessionID string) {
	if !m.funds.isReserved(sessionID) && m.funds.holds[sessionID] == nil {
		return
	}
	delete(m.funds.reservations, sessionID)
	delete(m.funds.holds, sessionID)
	for p := range m.connection.queue.all {
		if p.sessionID == sessionID && p.isReserved {
			p.cancel(errReleased)
		}
	}
	m.resumePayments()
	m.publish()
}

// HoldInputs keeps later payments off the coins of an unpushed payment that was signed before a restart,
// until [Manager.Release].
func (m *Manager) HoldInputs(sessionID string, payment chia.SpendBundle) {
	if m.funds.holds[sessionID] == nil {
		m.funds.addHold(sessionID, hold{}, &payment)
		m.publish()
	}
}

// checkHeldCoins asks the chain which held coins are spent, in one lookup. After a failure they count
// as held until the next block.
func (m *Manager) checkHeldCoins() {
	ids, markSpent := m.funds.listHeldCoins()
	if len(ids) == 0 {
		return
	}
	c := m.connection
	m.config.Go(func() {
		if records, err := c.source.CoinsByID(c.ctx, ids); err == nil {
			m.config.Post(c.ctx, func() {
				markSpent(records)
				m.publish()
			})
		}
	})
}
