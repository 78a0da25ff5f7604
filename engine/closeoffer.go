package engine

import (
	"errors"
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/puzzles"
)

// ErrNoCloseOffer is for the acceptance of a close that is not on offer.
var ErrNoCloseOffer = errors.New("that close is no longer on offer")

// A CloseOffer is one player's signature on the close of a channel that the other has restored from a
// backup. It needs no potato and no shared state, so it travels outside the ordered messages.
type CloseOffer struct {
	// Balance is what the close pays the restored player. The rest goes to the other.
	Balance   chia.Mojos     `cbor:"1,keyasint"`
	Signature chia.Signature `cbor:"2,keyasint"`
}

// OfferClose answers a peer that has restored the state with this sequence number. It signs the present
// balances, which ends play. It reports false during a hand, and if our own records may be old.
func (c *Channel) OfferClose(peerSequence uint64) (CloseOffer, bool) {
	defer c.finishInput()
	side := c.setup.Config.Side
	if c.isIdle() {
		// The peer may have signed one state that never arrived, but no more.
		if peerSequence > c.offChain.Sequence+1 {
			c.closer.markPossibleDataLoss()
			return CloseOffer{}, false
		}
		c.proposals.endAllProposals(false)
		c.closing.CloseRequested, c.closing.CloseSignatures[side] = true, new(c.endpoint.signSpend(c.closer.buildCloseSpend()).Signature)
	}
	if signature := c.closing.CloseSignatures[side]; signature != nil {
		return CloseOffer{Balance: c.offChain.Balances[side.Other()], Signature: *signature}, true
	}
	return CloseOffer{}, false
}

// ReceiveCloseAcceptance takes the peer's signature on the close of OfferClose.
func (c *Channel) ReceiveCloseAcceptance(signature chia.Signature) error {
	if c.closing.CloseSignatures[c.setup.Config.Side] == nil {
		return ErrNoCloseOffer
	}
	defer c.finishInput()
	agreed, err := c.closer.receiveClose(signature)
	if agreed {
		c.planner.replan()
	}
	return err
}

// NeedsCloseOffer reports whether a restored channel could still be closed by agreement.
func (c *Channel) NeedsCloseOffer() bool {
	return c.closing.Recovery != nil && !c.closing.isIrreversible() && c.closing.LastStatus.Stage == dispute.StageOpen
}

// ReceiveCloseOffer keeps offer if it is valid and the best so far. It signs nothing.
func (c *Channel) ReceiveCloseOffer(offer CloseOffer) error {
	state := c.closing.Recovery
	switch {
	case !c.NeedsCloseOffer() || state.Offer != nil && offer.Balance <= state.Offer.Balance:
		return nil
	case offer.Balance > c.endpoint.params.puzzle.Amount:
		return fmt.Errorf("the offered balance %d exceeds the channel's amount %d", offer.Balance, c.endpoint.params.puzzle.Amount)
	case !c.endpoint.isSignedByPeer(c.buildOfferedClose(offer.Balance), offer.Signature):
		return fmt.Errorf("invalid peer signature on a close that pays us %d", offer.Balance)
	}
	state.Offer = &offer
	c.finishInput()
	return nil
}

// AcceptCloseOffer signs and pushes the close of [Recovery.OfferedBalance], which must equal balance.
// It returns our signature, for the peer.
func (c *Channel) AcceptCloseOffer(balance chia.Mojos) (chia.Signature, error) {
	if recovery, _ := c.Recovery(); recovery.OfferedBalance == nil || *recovery.OfferedBalance != balance {
		return chia.Signature{}, ErrNoCloseOffer
	}
	defer c.finishInput()
	side, signature := c.setup.Config.Side, c.endpoint.signSpend(c.buildOfferedClose(balance)).Signature
	c.offChain.Balances = c.splitAmount(balance)
	c.closing.CloseSignatures[side], c.closing.CloseSignatures[side.Other()] = &signature, &c.closing.Recovery.Offer.Signature
	c.planner.replan()
	return signature, nil
}

func (c *Channel) splitAmount(localBalance chia.Mojos) (balances [2]chia.Mojos) {
	side := c.setup.Config.Side
	balances[side], balances[side.Other()] = localBalance, c.endpoint.params.puzzle.Amount-localBalance
	return balances
}

func (c *Channel) buildOfferedClose(localBalance chia.Mojos) puzzles.Spend {
	coin, _ := c.funder.channelCoin()
	offered := offChainState{Balances: c.splitAmount(localBalance)}
	return c.endpoint.params.puzzle.Close(coin, offered.buildState(c.endpoint.params).Outputs)
}
