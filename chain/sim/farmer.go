package sim

import "time"

// SetAutoFarming stops or resumes the farmer. While it is stopped, blocks come only on request.
func (n *Node) SetAutoFarming(enabled bool) {
	n.core.mu.Lock()
	defer n.core.mu.Unlock()
	n.paused = !enabled
	n.wakeFarmer()
}

// HasPendingTransactions reports whether the next transaction block would confirm anything.
func (n *Node) HasPendingTransactions() bool {
	n.core.mu.Lock()
	defer n.core.mu.Unlock()
	return len(n.core.grants) > 0 || n.core.pool.hasConfirmable()
}

// FarmTransactionBlock adds blocks, all at once, up to the next that can carry transactions.
func (n *Node) FarmTransactionBlock() error {
	interval := n.options.Rules.txInterval()
	return n.Farm(interval - n.core.Tip().Height%interval)
}

func (n *Node) wakeFarmer() {
	select {
	case n.farmerWake <- struct{}{}:
	default:
	}
}

// runFarmer farms each block when it is due, and recomputes the due time on
// each wakeFarmer.
func (n *Node) runFarmer() {
	defer close(n.stopped)
	last := time.Now()
	for failed := false; ; {
		var due <-chan time.Time
		if interval, farming := n.nextBlockDelay(failed); farming {
			due = time.After(time.Until(last.Add(interval)))
		}
		select {
		case <-n.ctx.Done():
			return
		case <-n.farmerWake:
		case <-due:
			err := n.farmUnlessPaused()
			if last, failed = time.Now(), err != nil; failed {
				n.options.Log.Error("the practice chain is stalled", "cause", err)
			}
		}
	}
}

// nextBlockDelay returns the interval from the last block to the next. After a
// failure it is the full BlockTime.
func (n *Node) nextBlockDelay(failed bool) (interval time.Duration, farming bool) {
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	if !failed && (len(c.grants) > 0 || c.pool.hasConfirmable() || c.ledger.hasShallowSpend()) {
		return min(n.options.MinBlockInterval, n.options.BlockTime), !n.paused
	}
	return n.options.BlockTime, !n.paused
}

func (n *Node) farmUnlessPaused() error {
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	if n.paused {
		return nil
	}
	return n.commitUpdate(c.planFarm(c.ledger.height + 1))
}
