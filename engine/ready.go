package engine

import "hotpotato/engine/chia"

// A Ready is all that a channel has for its owner.
type Ready struct {
	Status Status
	// Events have happened since the previous Ready.
	Events []Event
	// Output is nil unless Flush has followed the last input.
	Output *Output
}

// An Output is what to store, and what to do once that is stored.
type Output struct {
	// Records are as from [Channel.Records].
	Records map[string][]byte
	// Messages go to the peer, each exactly once and in order.
	Messages [][]byte
	// Pushes go to the node. They come again at each block until they are no longer needed.
	Pushes []Push
	// Payment asks the wallet for the buy-in and the fee reserve. It is in every Output, also after a
	// restart, until HandlePayment or HandlePaymentFailure answers it or it is no longer needed.
	Payment *PaymentRequest
	// TopUp asks the wallet for more fee reserve. Each request comes once, and is answered with
	// HandleTopUpPayment or HandleTopUpFailure.
	TopUp *PaymentRequest
	// Search is given each game of the session's history, and is answered with FinishGameSearch.
	Search *GameSearch
	// Watch is what Observe needs of the chain.
	Watch chia.Watch
	// Errors are for the log: errors of our own, or of the node, that no input caused.
	Errors []error
}

// NeedsFlush reports whether the channel has had an input since Flush.
func (c *Channel) NeedsFlush() bool { return c.needsFlush }

// Flush signs, as one batch, all that was done since the last Flush. No other method signs a state
// after the first.
func (c *Channel) Flush() {
	// The batch is already applied to offChain. If play can ever resume, the peer must have it too.
	if hasBatch := len(c.updater.batch) > 0; c.canUpdateOffChain() || hasBatch && c.closing.canSignState() {
		c.updater.sendEarlyReveals()
		if isReadyToClose := c.closer.isReadyToClose(); isReadyToClose && c.offChain.HasPotato && !hasBatch {
			c.closer.sendCloseSignature()
		} else {
			c.updater.passPotato(isReadyToClose)
		}
	}
	c.updater.batch, c.needsFlush, c.hasOutput = nil, false, true
}

// TakeReady returns what has come of the inputs since it was last called.
func (c *Channel) TakeReady() Ready {
	out := c.out
	ready := Ready{Status: c.Status(), Events: out.events}
	if out.events = nil; !c.hasOutput || c.needsFlush {
		return ready
	}
	ready.Output = &Output{
		Records: c.Records(), Messages: out.messages, Pushes: out.pushes, Payment: c.findPendingPayment(), TopUp: out.topUp,
		Search: c.startGameSearch(), Watch: c.Watch(), Errors: out.errors,
	}
	*out, c.hasOutput = outputBuffer{}, false
	return ready
}
