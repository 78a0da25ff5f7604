package table

import (
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/session/api"
	"hotpotato/session/notices"
)

// A negotiator proposes, accepts and cancels so as to play the player's Intent, one hand at a time.
type negotiator struct {
	catalog games.Catalog
	network chia.Network
	channel *engine.Channel
	intent  *Intent
	hands   *Hands
	effects *Effects
}

// reconcile makes the open proposals agree with the intent. Call it between hands.
func (n negotiator) reconcile(limits Limits) {
	local, remote := n.findOpenProposals()
	next := n.intent.NextHand
	switch {
	case remote != nil:
		// Ours always gives way. Theirs came with the potato, so ours cannot be accepted meanwhile, and it
		// is proposed again if theirs comes to nothing.
		n.cancelProposalsExcept(remote)
		n.reviewProposal(remote, limits)
	case local != nil && next != nil && api.NewHandTerms(local.Terms) == *next:
	default:
		n.cancelProposalsExcept(nil)
		if next == nil {
			return
		}
		if err := n.proposeHand(*next, limits); err != nil {
			n.intent.NextHand = nil
			n.effects.notify(notices.Notice{Kind: notices.HandRefused, Err: err})
		}
	}
}

// findOpenProposals returns the newest unanswered proposal of each side.
func (n negotiator) findOpenProposals() (local, remote *engine.Proposal) {
	for _, proposal := range n.channel.OpenProposals() {
		if proposal.Ours {
			local = &proposal
		} else {
			remote = &proposal
		}
	}
	return local, remote
}

// cancelProposalsExcept cancels every unanswered proposal other than kept, which may be nil.
func (n negotiator) cancelProposalsExcept(kept *engine.Proposal) {
	for _, proposal := range n.channel.OpenProposals() {
		if kept == nil || proposal.ID != kept.ID {
			n.cancelProposal(proposal.ID)
		}
	}
}

func (n negotiator) cancelProposal(id uint64) {
	if err := n.channel.Cancel(id); err != nil {
		n.effects.logf("could not cancel proposal %d: %v", id, err)
	}
}

func (n negotiator) acceptProposal(proposal *engine.Proposal, limits Limits) error {
	if _, err := limits.CheckHand(n.catalog, api.NewHandTerms(proposal.Terms)); err != nil {
		return err
	}
	n.cancelProposalsExcept(proposal)
	return n.channel.Accept(proposal.ID)
}

// closeIfDue cashes out if the player has asked to, or if no further hand can be played.
func (n negotiator) closeIfDue(limits Limits) bool {
	switch intent := n.intent; {
	case intent.Leaving || intent.HandLimit > 0 && n.hands.countFinished() >= intent.HandLimit:
	case limits.allowsAnyHand(n.catalog, n.network):
		return false
	case limits.LocalBalance >= limits.RemoteBalance:
		n.effects.notify(notices.Notice{Kind: notices.RemoteBalanceLow})
	case limits.LossLimited:
		n.effects.notify(notices.Notice{Kind: notices.LossLimitReached})
	default:
		n.effects.notify(notices.Notice{Kind: notices.LocalBalanceLow})
	}
	n.effects.retract(api.TopicHandDeclined)
	n.intent.NextHand = nil
	if err := n.channel.Close(); err != nil {
		n.effects.logf("could not close: %v", err)
	}
	return true
}

// reviewProposal accepts the peer's proposal if the player has already said yes to it, and declines it
// if it cannot be played. Otherwise it is left for the player.
func (n negotiator) reviewProposal(proposal *engine.Proposal, limits Limits) {
	terms := api.NewHandTerms(proposal.Terms)
	_, err := limits.CheckHand(n.catalog, terms)
	if err == nil && n.isAgreedTo(terms) && !n.isOutOfTurn(proposal) {
		err = n.acceptProposal(proposal, limits)
	}
	if err != nil {
		n.cancelProposal(proposal.ID)
		n.effects.notify(notices.Notice{Kind: notices.ProposalDeclined, Err: err})
	}
}

func (n negotiator) isAgreedTo(terms api.HandTerms) bool {
	return n.intent.NextHand != nil && *n.intent.NextHand == terms ||
		n.intent.KeepDealing && n.hands.Current != nil && n.hands.Current.Terms() == terms
}

// isOutOfTurn reports whether the peer's proposal breaks the alternation of who goes first.
func (n negotiator) isOutOfTurn(proposal *engine.Proposal) bool {
	return n.alternatesSeats(proposal.Terms.Game) && proposal.Terms.ProposerFirst == n.hands.WeGoFirst
}

func (n negotiator) alternatesSeats(gameName string) bool {
	game, err := n.catalog.Find(gameName)
	return err == nil && game.Info().Alternates
}

func (n negotiator) proposeHand(terms api.HandTerms, limits Limits) error {
	// A first hand was chosen before the peer could raise the session's timeout.
	if n.hands.Current == nil && n.intent.ChangeCount == 0 {
		terms.Timeout = max(terms.Timeout, limits.DefaultTimeout)
	}
	terms, err := limits.CheckHand(n.catalog, terms)
	if err != nil {
		return err
	}
	n.intent.NextHand = &terms
	proposed := terms.ToReferee()
	proposed.ProposerFirst = n.hands.WeGoFirst && n.alternatesSeats(terms.Game)
	_, err = n.channel.Propose(proposed)
	return err
}

func (n negotiator) applyProposalEnd(e engine.ProposalEnded, isBetweenHands bool) {
	switch {
	case e.Accepted:
		n.intent.NextHand = nil
		if n.alternatesSeats(e.Proposal.Terms.Game) {
			n.hands.WeGoFirst = e.Proposal.Terms.ProposerFirst != e.Proposal.Ours
		}
	case e.Proposal.Ours && !e.Withdrawn:
		n.intent.NextHand = nil
		if isBetweenHands && e.Reason != engine.ChannelClosing {
			n.effects.notify(notices.NewDecline(notices.PeerDeclined, e))
		}
	case e.ByUs && (e.Reason == engine.TimeoutTooShort || e.Reason == engine.Unsupported):
		n.effects.notify(notices.NewDecline(notices.ProposalDeclined, e))
	}
}

// applyHandEnd drops the agreement to hand, which has just ended, unless the player keeps dealing.
func (n negotiator) applyHandEnd(hand *Hand) {
	n.intent.NextHand, n.intent.ChangeCount = nil, 0
	if n.intent.KeepDealing {
		n.intent.NextHand = new(hand.Terms())
	}
}
