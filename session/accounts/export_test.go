package accounts

// IsBlocked reports whether the next payment is waiting for held coins.
func (m *Manager) IsBlocked() bool { return m.connection.queue.isBlocked }

// IsIdle reports whether no payment is waiting or with the wallet.
func (m *Manager) IsIdle() bool {
	return m.connection.queue.active == nil && len(m.connection.queue.waiting) == 0
}
