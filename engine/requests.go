package engine

import (
	"errors"
	"fmt"

	"hotpotato/engine/dispute"
	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

// The errors of a request that the channel's state does not allow.
var (
	// ErrNotActive is for a request that needs an open channel which neither side is closing.
	ErrNotActive = errors.New("the channel is not active")
	// ErrNoProposal is for an answer to a proposal that has ended, or has its answer already.
	ErrNoProposal = errors.New("the proposal is no longer open")
	// ErrNoGame is for an action in a game that is not live.
	ErrNoGame = errors.New("the game is not live")
	// ErrChainNotObserved is for a hand that is proposed or accepted while the channel's coins are not known.
	ErrChainNotObserved = errors.New("no hand can start until the chain source shows the session's coins")
	// ErrNoConsentNeeded is for a consent when no published state awaits one.
	ErrNoConsentNeeded = errors.New("no published state awaits consent")
)

// Propose offers a hand, and gives the proposal's id.
func (c *Channel) Propose(terms referee.Terms) (uint64, error) {
	defer c.finishInput()
	if !c.acceptsHands() {
		return 0, ErrNotActive
	}
	starts, err := c.games.computeInitialStates(terms)
	if err != nil {
		return 0, err
	}
	if window := c.setup.Config.MinTimeoutBlocks; terms.Timeout < window {
		return 0, fmt.Errorf("the game timeout of %d blocks is shorter than the protection window of %d", terms.Timeout, window)
	}
	if len(c.Proposals()) >= MaxProposals {
		return 0, fmt.Errorf("%d proposals are already pending", MaxProposals)
	}
	if err := c.CheckHand(terms); err != nil {
		return 0, err
	}
	id := c.proposals.enqueueProposal(terms, len(starts))
	c.applyPendingActions()
	return id, nil
}

// Accept accepts the peer's proposal.
func (c *Channel) Accept(id uint64) error {
	defer c.finishInput()
	if !c.acceptsHands() {
		return ErrNotActive
	}
	proposal, ok := c.offChain.findProposal(id)
	if !ok || proposal.Ours || c.offChain.findQueuedAction(id) >= 0 {
		return ErrNoProposal
	}
	if _, err := c.games.computeInitialStates(proposal.Terms); err != nil {
		return err // the game was removed while the proposal was pending
	}
	if err := c.CheckHand(proposal.Terms); err != nil {
		return err
	}
	c.proposals.enqueueAccept(id)
	c.applyPendingActions()
	return nil
}

// Cancel declines the peer's proposal or withdraws ours. The peer may have accepted ours already.
func (c *Channel) Cancel(id uint64) error {
	defer c.finishInput()
	if !c.proposals.enqueueCancel(wire.Action{Type: wire.Cancel, ID: id}) {
		return ErrNoProposal
	}
	c.applyPendingActions()
	return nil
}

// CheckHand says why a hand on these terms, which must be valid, could not be defended on chain.
// Propose and Accept refuse such a hand.
func (c *Channel) CheckHand(terms referee.Terms) error {
	schedule := c.FeeSchedule()
	switch {
	case c.games.catalog[terms.Game] == nil:
		return fmt.Errorf("there is no game %.32q", terms.Game)
	case c.closing.LastStatus.CoinMissing:
		return ErrChainNotObserved
	case schedule.AllowsFreeSpends():
		return nil
	case c.planner.snapshot == nil:
		return ErrChainNotObserved
	}
	if err := CheckHandEnforceable(schedule, c.games.catalog[terms.Game], terms); err != nil {
		return err
	}
	cost := schedule.Costs().Exit() + c.games.computeHandCost(terms) + c.proposals.sumCommittedCosts()
	if required := schedule.Price(cost); required > c.closing.LastStatus.ReserveBalance {
		return &ReserveError{Balance: c.closing.LastStatus.ReserveBalance, Required: required}
	}
	return nil
}

func (c *Channel) acceptsHands() bool {
	return c.closing.LastStatus.Stage == dispute.StageOpen && c.closing.canSignState() && !c.closing.CloseRequested
}

// ApplyGameAction takes the player's action in a game, off chain or on. The move that follows from it is made
// as soon as it can be.
func (c *Channel) ApplyGameAction(id uint64, action referee.Action) error {
	defer c.finishInput()
	g := c.offChain.findGame(id)
	if g == nil || !g.isLive() {
		return ErrNoGame
	}
	choice, err := g.rules.ApplyAction(g.currentState(), action)
	if err != nil {
		return err
	}
	g.setChoice(choice)
	c.out.emitEvent(GameChanged{g.export()})
	c.processInput()
	return nil
}

// Close cashes out. Live games are played to their end first, and no new one begins.
func (c *Channel) Close() error {
	defer c.finishInput()
	if c.closing.CloseRequested {
		return nil
	}
	if !c.acceptsHands() {
		return ErrNotActive
	}
	c.closer.requestClose()
	c.applyPendingActions()
	return nil
}

// ForceClose closes the channel without the peer's cooperation. It cancels an opening, and takes an open
// channel on chain.
func (c *Channel) ForceClose() {
	defer c.finishInput()
	c.closer.startForceClose()
	c.planner.replan()
}

// ConsentToUnroll agrees to the state that the peer has published, although we may have lost a later
// one. It is allowed while [Status.NeedsConsent] is set, and holds only for that unroll coin.
func (c *Channel) ConsentToUnroll() error {
	defer c.finishInput()
	if !c.closing.LastStatus.NeedsConsent {
		return ErrNoConsentNeeded
	}
	c.closing.ConsentedCoinID = *c.closing.LastStatus.UnrollID
	c.planner.replan()
	return nil
}

// MarkPossibleDataLoss records that the peer knows of messages that we do not, so our records may be an old
// copy. Or the peer may be lying. Either way we sign no further state and publish none unasked,
// but keep defending the stored state.
func (c *Channel) MarkPossibleDataLoss() {
	defer c.finishInput()
	c.closer.markPossibleDataLoss()
}
