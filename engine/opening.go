package engine

import (
	"errors"

	"hotpotato/engine/statekey"
	"hotpotato/engine/wire"
)

// An opener takes the steps from the hellos to a signed funding: state 0, the wallet's payment and
// the exchange of contributions.
type opener struct {
	endpoint *endpoint
	opening  *openingState
	offChain *offChainState // for state 0
	funder   *funder
	out      *outputBuffer
}

func (o *opener) sendStart() {
	o.out.sendMessage(wire.Message{Start: new(o.offChain.signState(o.endpoint))})
	o.resetDeadline()
}

// resetDeadline restarts the timeout for the next step of the opening.
func (o *opener) resetDeadline() { o.opening.Deadline = 0 }

func (o *opener) receiveStart(signature statekey.Signature) error {
	if o.offChain.PeerSignedState != nil {
		return errors.New("peer sent a second signature on state 0")
	}
	o.resetDeadline()
	return o.offChain.verifyAndStoreSignature(o.endpoint.params, signature)
}

func (o *opener) receiveReady() error {
	if o.endpoint.config.Side != Initiator || o.opening.Ready {
		return errors.New("peer announced its payment out of turn")
	}
	o.opening.Ready = true
	o.resetDeadline()
	return nil
}

func (o *opener) receiveContribution(contribution wire.FundingContribution) error {
	invited := o.opening.Ready && (o.endpoint.config.Side == Receiver || o.funder.localContribution() != nil)
	if !invited || o.funder.peerContribution() != nil {
		return errors.New("peer sent its funding contribution out of turn")
	}
	if err := o.funder.checkContribution(contribution); err != nil {
		return err
	}
	o.opening.Contributions[o.endpoint.config.Side.Other()] = &contribution
	return nil
}

// advance takes the next step toward a channel coin. It returns what it then waits for, or else why the
// opening has failed.
func (o *opener) advance(p *chainPlan) (wait Wait, failureCause string) {
	if o.funder.localContribution() == nil {
		if o.opening.Deadline == 0 {
			o.opening.Deadline = p.Height + o.endpoint.config.Terms.ChannelTimeout
		}
		if p.TxHeight >= o.opening.Deadline {
			return Wait{}, "the opening timed out"
		}
		if what := o.sendContribution(p); what != AwaitNothing {
			return Wait{What: what, Until: o.opening.Deadline}, ""
		}
	}
	expiry := o.funder.localContribution().Expiry
	switch {
	case p.TxHeight >= expiry:
		return Wait{}, "the funding expired"
	case o.funder.peerContribution() == nil:
		return Wait{What: AwaitPeer, Until: expiry}, ""
	}
	o.funder.requestFunding(p)
	return Wait{What: AwaitConfirmation, Until: expiry}, ""
}

// sendContribution sends our funding contribution, or returns what it must wait for.
func (o *opener) sendContribution(p *chainPlan) Awaited {
	if o.offChain.PeerSignedState == nil {
		return AwaitPeer // without the peer's signature on state 0, the money could never come back
	}
	if o.opening.Request == nil {
		o.requestPayment(p)
	}
	payment, ok := o.findStakePayment(p)
	switch {
	case !ok && o.opening.Payment == nil:
		return AwaitWallet
	case !ok:
		return AwaitPayment
	case o.endpoint.config.Side == Receiver && !o.opening.Ready:
		o.opening.Ready = true
		o.opening.Deadline = p.Height + o.endpoint.config.Terms.ChannelTimeout
		o.out.sendMessage(wire.Message{Ready: true})
	}
	if !o.opening.Ready || o.endpoint.config.Side == Receiver && o.funder.peerContribution() == nil {
		return AwaitPeer
	}
	contribution := o.funder.signContribution(p, payment)
	o.opening.Contributions[o.endpoint.config.Side] = &contribution
	o.out.sendMessage(wire.Message{Contribution: &contribution})
	return AwaitNothing
}

func (o *opener) requestPayment(p *chainPlan) {
	config := o.endpoint.config
	o.opening.Request = &PaymentRequest{
		PuzzleHash: o.endpoint.keys.keyedHash,
		Amount:     config.stake() + config.FeeReserve,
		Fee:        PriceWalletPayment(p.schedule, config.WalletSends, config.MinFee),
		// It must outlast the wallet's answer, the peer's, and the funding itself.
		Expiry: p.Height + 3*config.Terms.ChannelTimeout,
	}
}

// findStakePayment finds the coin that will carry our stake, on chain or in the wallet's answer.
func (o *opener) findStakePayment(p *chainPlan) (Payment, bool) {
	if payment := o.opening.Payment; payment != nil && payment.Bundle != nil {
		return *payment, true
	}
	for _, coin := range p.keyCoins.Unspent {
		if o.opening.Request.matchesCoin(coin) {
			return Payment{Coin: coin}, true
		}
	}
	return Payment{}, false
}
