package engine

import (
	"fmt"
	"io"
	"math"
	"slices"

	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

// A proposalBook keeps the proposals of both sides, and our answers until we have the potato.
type proposalBook struct {
	config   *Config
	games    gameFactory
	entropy  io.Reader
	offChain *offChainState
	closing  *closeState // only read
	out      *outputBuffer
}

// enqueueProposal queues a proposal of gameCount games, and returns its id.
func (b *proposalBook) enqueueProposal(terms referee.Terms, gameCount int) uint64 {
	id := b.offChain.NextLocalProposalID
	b.offChain.NextLocalProposalID = gameID(id, gameCount)
	b.out.emitEvent(Proposed{Proposal{ID: id, Terms: terms, Ours: true}})
	b.offChain.Queue = append(b.offChain.Queue, wire.Action{Type: wire.Propose, ID: id, Terms: &terms})
	return id
}

func (b *proposalBook) enqueueAccept(id uint64) {
	b.offChain.Queue = append(b.offChain.Queue, wire.Action{Type: wire.Accept, ID: id})
}

// enqueueCancel queues the cancellation in place of any other answer. A proposal that was never sent
// ends here.
func (b *proposalBook) enqueueCancel(cancel wire.Action) bool {
	if i := b.offChain.findQueuedAction(cancel.ID); i >= 0 {
		action := b.offChain.Queue[i]
		b.offChain.Queue = slices.Delete(b.offChain.Queue, i, i+1)
		if action.Type == wire.Propose {
			b.out.emitEvent(ProposalEnded{Proposal: toLocalProposal(action), ByUs: true, Withdrawn: true, Reason: cancel.Reason})
			return true
		}
	}
	_, pending := b.offChain.findProposal(cancel.ID)
	if pending {
		b.offChain.Queue = append(b.offChain.Queue, cancel)
	}
	return pending
}

// drainQueue passes each queued action that can still be taken to apply, in order.
func (b *proposalBook) drainQueue(apply func(wire.Action) bool) {
	queue := b.offChain.Queue
	b.offChain.Queue = nil
	for _, action := range queue {
		_, pending := b.offChain.findProposal(action.ID)
		switch {
		case action.Type == wire.Propose && len(b.offChain.Proposals) >= MaxProposals:
			b.out.emitEvent(ProposalEnded{Proposal: toLocalProposal(action), ByUs: true, Reason: TooManyProposals})
		case action.Type == wire.Propose && !b.games.supportsTerms(*action.Terms):
			b.out.emitEvent(ProposalEnded{Proposal: toLocalProposal(action), ByUs: true, Reason: Unsupported})
		case action.Type == wire.Propose || pending:
			apply(action)
		}
	}
}

// endAllProposals ends every proposal, because no further state will be signed.
func (b *proposalBook) endAllProposals(byUs bool) {
	for _, proposal := range b.offChain.listProposals() {
		b.out.emitEvent(ProposalEnded{Proposal: proposal, ByUs: byUs, Withdrawn: b.offChain.isWithdrawn(proposal), Reason: ChannelClosing})
	}
	b.offChain.Proposals, b.offChain.Queue = nil, nil
}

func (b *proposalBook) applyPropose(by Side, id uint64, terms referee.Terms) error {
	if id%2 != uint64(by) || id < b.offChain.MinProposalIDs[by] || id > math.MaxInt64/2 {
		return fmt.Errorf("proposal %d is out of sequence: expected an id of parity %d from %d", id, by, b.offChain.MinProposalIDs[by])
	}
	if len(b.offChain.Proposals) >= MaxProposals {
		return fmt.Errorf("more than %d proposals are pending", MaxProposals)
	}
	// Unsupported terms have no games here, and an unknown number at the peer. MinProposalIDs is only a lower
	// bound, so counting one admits whichever id the peer uses next.
	starts, unsupportedErr := b.games.computeInitialStates(terms)
	proposal := Proposal{ID: id, Terms: terms, Ours: by == b.config.Side}
	b.offChain.MinProposalIDs[by] = gameID(id, max(len(starts), 1))
	b.offChain.Proposals = append(b.offChain.Proposals, proposal)
	if proposal.Ours {
		return nil
	}
	b.out.emitEvent(Proposed{proposal})
	switch window := b.config.MinTimeoutBlocks; {
	case b.closing.CloseRequested:
		b.enqueueCancel(wire.Action{Type: wire.Cancel, ID: id, Reason: ChannelClosing})
	case terms.Timeout < window:
		b.enqueueCancel(wire.Action{Type: wire.Cancel, ID: id, Reason: TimeoutTooShort, MinTimeoutBlocks: window})
	case unsupportedErr != nil:
		b.enqueueCancel(wire.Action{Type: wire.Cancel, ID: id, Reason: Declined})
	}
	return nil
}

func (b *proposalBook) applyCancel(by Side, cancel wire.Action) {
	proposal, ok := b.offChain.findProposal(cancel.ID)
	if !ok {
		return
	}
	ended := ProposalEnded{Proposal: proposal, ByUs: by == b.config.Side, Reason: cancel.Reason, MinTimeoutBlocks: cancel.MinTimeoutBlocks}
	if ended.ByUs && ended.Reason == Declined && !b.games.supportsTerms(proposal.Terms) {
		ended.Reason = Unsupported
	}
	b.endProposal(ended)
}

func (b *proposalBook) applyAccept(by Side, id uint64) error {
	proposal, ok := b.offChain.findProposal(id)
	if !ok {
		return nil
	}
	if proposal.Ours == (by == b.config.Side) {
		return fmt.Errorf("proposal %d was accepted by its proposer", id)
	}
	games, err := b.games.newGames(proposal, b.entropy)
	if err != nil {
		return err
	}
	ended := ProposalEnded{Proposal: proposal, ByUs: by == b.config.Side}
	balances, affordable := b.offChain.deductStakes(games, b.config.Side)
	switch {
	case !affordable:
		ended.Reason = CannotPay
	case b.offChain.countUnsettledGames()+len(games) > MaxGames:
		ended.Reason = TooManyGames
	default:
		ended.Accepted = true
	}
	b.endProposal(ended)
	if ended.Accepted {
		b.offChain.Balances, b.offChain.games = balances, append(b.offChain.games, games...)
		for i := range games {
			b.out.emitEvent(GameStarted{games[i].export()})
		}
	}
	return nil
}

func (b *proposalBook) endProposal(ended ProposalEnded) {
	ended.Withdrawn = ended.Proposal.Ours && ended.ByUs || b.offChain.isWithdrawn(ended.Proposal)
	b.offChain.Proposals = slices.DeleteFunc(b.offChain.Proposals, func(p Proposal) bool { return p.ID == ended.Proposal.ID })
	b.out.emitEvent(ended)
}

// sumCommittedCosts adds up the defense of the live games, and of the hands that can start without a
// further word from our player.
func (b *proposalBook) sumCommittedCosts() (cost uint64) {
	for g := range b.offChain.unsettledGames {
		cost += b.games.endpoint.costs().Game(g.rules, g.Hand)
	}
	for _, proposal := range b.offChain.listProposals() {
		queued := b.offChain.findQueuedAction(proposal.ID)
		if queued < 0 && proposal.Ours || queued >= 0 && b.offChain.Queue[queued].Type != wire.Cancel {
			cost += b.games.computeHandCost(proposal.Terms)
		}
	}
	return cost
}
