package engine

import (
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/wire"
)

// Receive takes the peer's next message. An error means that the peer broke the protocol: nothing
// of the message was kept, and the channel is already being force-closed.
func (c *Channel) Receive(data []byte) error {
	defer c.finishInput()
	err := c.handleMessage(data)
	if err != nil {
		c.failAndReplan("the opponent broke the protocol: " + err.Error())
	}
	return err
}

func (c *Channel) handleMessage(data []byte) error {
	if c.endpoint.params == nil {
		return c.receiveHello(data)
	}
	m, err := wire.Decode(data)
	switch {
	case err != nil:
		return err
	case m.Close != nil:
		agreed, err := c.closer.receiveClose(*m.Close)
		if agreed {
			c.planner.replan()
		}
		return err
	case c.closing.isIrreversible():
		return nil
	case m.Start != nil:
		err = c.opener.receiveStart(*m.Start)
	case m.Ready:
		err = c.opener.receiveReady()
	case m.Contribution != nil:
		err = c.opener.receiveContribution(*m.Contribution)
	case m.Abort:
		c.failAndReplan("the opponent gave up the opening")
		return nil
	case m.Batch != nil:
		err = c.receiveBatch(*m.Batch)
	case m.PotatoRequest:
		c.offChain.PeerRequestedPotato = c.offChain.HasPotato // if not, it crossed with the potato
		return nil
	case m.Reveal != nil:
		c.updater.receiveReveal(*m.Reveal)
		return nil
	}
	if err == nil {
		c.processInput()
	}
	return err
}

func (c *Channel) receiveHello(data []byte) error {
	if c.closing.isIrreversible() {
		return nil
	}
	if err := c.setPeerHello(data); err != nil {
		return fmt.Errorf("invalid peer hello: %w", err)
	}
	c.opener.sendStart()
	return nil
}

func (c *Channel) receiveBatch(batch wire.Batch) error {
	switch {
	case c.closing.PossibleDataLoss:
		return nil
	case c.funder.localContribution() == nil:
		return fmt.Errorf("peer sent a batch of %d actions before the funding", len(batch.Actions))
	}
	return c.updater.receiveBatch(batch)
}

// Observe takes the chain as it is now. A snapshot for any but the present Watch is ignored, so
// observe again whenever that changes.
func (c *Channel) Observe(snapshot chia.Snapshot) {
	if !snapshot.Watch.Equal(c.Watch()) {
		return
	}
	defer c.finishInput()
	c.planner.snapshot = &snapshot
	c.planner.replan()
	c.updatePhase(true)
	c.applyPendingActions()
}

// SetPaused stops the signing of states, or resumes it. Actions stay queued meanwhile, and on-chain
// defense continues, but our records are not trusted to be current: we agree to no published state
// unasked. It is not stored.
func (c *Channel) SetPaused(paused bool) {
	if c.planner.paused != paused {
		c.planner.paused = paused
		if c.closing.LastStatus.Stage == dispute.StageUnrolling {
			c.planner.replan()
		}
		c.applyPendingActions()
		c.finishInput()
	}
}

// HandlePayment takes the wallet's answer.
func (c *Channel) HandlePayment(payment Payment) {
	defer c.finishInput()
	if c.opening.Request == nil || c.opening.Payment != nil {
		return
	}
	if payment.Bundle != nil && !c.opening.Request.matchesCoin(payment.Coin) {
		c.HandlePaymentFailure("the wallet prepared another payment than the one asked for", true)
		return
	}
	c.opening.Payment = &payment
	c.opener.resetDeadline()
	c.processInput()
}

// HandlePaymentFailure ends the opening. Unless it is certain that nothing was paid, the channel goes on
// watching for the payment, to sweep it to the payout address.
func (c *Channel) HandlePaymentFailure(cause string, certain bool) {
	defer c.finishInput()
	if c.findPendingPayment() != nil {
		c.failAndReplan(cause)
	}
	if certain && c.opening.Payment == nil {
		c.opening.Refused = true
		c.planner.replan()
	}
}

// HandleTopUpPayment takes the wallet's answer to request.
func (c *Channel) HandleTopUpPayment(request PaymentRequest, payment Payment) {
	defer c.finishInput()
	c.closing.TopUps.handlePayment(request, payment, c.offChain.computeMaxPayout(c.setup.Config.Side))
}

// HandleTopUpFailure says that the wallet has certainly not paid request. It is asked again later.
func (c *Channel) HandleTopUpFailure(request PaymentRequest) {
	defer c.finishInput()
	if t := c.closing.TopUps.findUnanswered(request); t != nil {
		t.Refused = true
	}
}
