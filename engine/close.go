package engine

import (
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/wire"
)

// A closer ends play, by agreement or without it.
type closer struct {
	endpoint  *endpoint
	closing   *closeState
	offChain  *offChainState // only read
	opening   *openingState  // only read
	funder    *funder
	proposals *proposalBook
	out       *outputBuffer
}

func (c *closer) requestClose() {
	c.closing.CloseRequested = true
	for _, proposal := range c.offChain.listProposals() {
		c.proposals.enqueueCancel(wire.Action{Type: wire.Cancel, ID: proposal.ID, Reason: ChannelClosing})
	}
}

func (c *closer) markChannelCoinSpent() {
	if !c.closing.isIrreversible() {
		c.proposals.endAllProposals(false)
	}
	c.closing.ChannelCoinSpent = true
}

func (c *closer) markPossibleDataLoss() {
	c.closing.PossibleDataLoss = true
	c.proposals.endAllProposals(true)
}

func (c *closer) failChannel(cause string) {
	if c.closing.PossibleDataLoss && c.funder.localContribution() != nil {
		return // there may be a channel, which an old copy must not unroll unasked
	}
	if !c.closing.isIrreversible() {
		c.closing.Cause = cause
	}
	c.startForceClose()
}

func (c *closer) startForceClose() {
	if !c.closing.isIrreversible() && !c.opening.Funded && c.endpoint.params != nil {
		c.out.sendMessage(wire.Message{Abort: true})
	}
	c.closing.ForceCloseRequested = true
	c.proposals.endAllProposals(true)
}

func (c *closer) isReadyToClose() bool {
	return c.closing.CloseRequested && c.offChain.countUnsettledGames() == 0
}

func (c *closer) buildCloseSpend() puzzles.Spend {
	coin, _ := c.funder.channelCoin()
	return c.endpoint.params.puzzle.Close(coin, c.offChain.buildState(c.endpoint.params).Outputs)
}

// sendCloseSignature signs the present balances, as an offer or as the reply to one.
func (c *closer) sendCloseSignature() {
	signature := c.endpoint.signSpend(c.buildCloseSpend()).Signature
	c.proposals.endAllProposals(c.closing.CloseRequested)
	c.closing.CloseSignatures[c.endpoint.config.Side] = &signature
	c.out.sendMessage(wire.Message{Close: &signature})
}

// receiveClose reports whether the peer's signature has completed the close.
func (c *closer) receiveClose(signature chia.Signature) (agreed bool, err error) {
	offered := c.closing.CloseSignatures[c.endpoint.config.Side] != nil
	switch {
	case c.closing.isCloseAgreed() || !offered && !c.closing.canSignState():
		return false, nil
	case !offered && (c.funder.localContribution() == nil || c.offChain.HasPotato):
		return false, fmt.Errorf("peer sent a close without the potato at state %d", c.offChain.Sequence)
	case c.offChain.countUnsettledGames() > 0:
		return false, fmt.Errorf("peer sent a close during a game: %d are unsettled", c.offChain.countUnsettledGames())
	case !c.endpoint.isSignedByPeer(c.buildCloseSpend(), signature):
		return false, fmt.Errorf("invalid peer signature on the close of state %d", c.offChain.Sequence)
	}
	c.closing.CloseSignatures[c.endpoint.config.Side.Other()] = &signature
	if !offered {
		c.sendCloseSignature()
	}
	return true, nil
}
