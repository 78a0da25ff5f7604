package matchmaking

import (
	"slices"
	"time"

	"hotpotato/engine"
	"hotpotato/hubclient"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/transport"
)

const (
	maxHelloSize = 4096
	// maxOffers bounds the questions that strangers can put to a player with many tables.
	maxOffers = 8
)

// handleAdvisory hears that a challenge to us was accepted, which makes us the initiator.
func (m *Matchmaker) handleAdvisory(e hubclient.Advisory) {
	conditions := m.config.GetConditions()
	offer := &Offer{
		Peer: m.identifyPeer(e.PeerID, e.PeerAlias), Terms: conditions.readAsTarget(e.Terms),
		Side: engine.Initiator, Network: FormatNetwork(conditions.Network),
	}
	switch {
	case !conditions.canBegin(e.PeerID) || !m.hasRoomForOffer(conditions, e.PeerID):
		m.effects.logf("ignored the hub's suggestion of a session: not available")
	case m.Accepted.covers(offer):
		offer.First = m.Accepted.First
		m.startSession(offer)
	case m.Accepted != nil || !conditions.isUnwelcome(e.PeerID):
		offer.Changed = m.Accepted != nil
		m.askConsent(offer)
	}
}

// AllowsInvitation reports whether to read an invitation or a rejection from peerID now. A real peer
// repeats one that is dropped.
func (m *Matchmaker) AllowsInvitation(peerID string, now time.Time) bool {
	return m.Sent.isWith(peerID) || m.findOffer(peerID) != nil || m.config.GetConditions().IsPlaying(peerID) ||
		m.unknownPeerLimiter.AllowN(now, 1)
}

// KeepHello keeps the hello of a peer whose offer awaits the player's answer. It ignores a sealed
// frame, which belongs to another session with that peer.
func (m *Matchmaker) KeepHello(peerID string, frame []byte) {
	if offer := m.findOffer(peerID); offer != nil && len(frame) <= maxHelloSize && transport.IsHello(frame) {
		offer.Hello = frame
	}
}

// HandleProposal takes a peer's invitation to a session that has not begun.
func (m *Matchmaker) HandleProposal(peer api.Person, proposal transport.Proposal) {
	conditions := m.config.GetConditions()
	known := m.findOffer(peer.ID)
	// While the wallet connects there is no answer to give, and the peer will ask again.
	isConnecting := conditions.WalletLink == api.Connecting || conditions.WalletLink == api.Reconnecting || conditions.AwaitsSeedCheck
	if known != nil && known.Invitation == proposal.ID || isConnecting {
		return
	}
	offer := &Offer{
		Peer: m.identifyPeer(peer.ID, peer.Alias), Side: engine.Receiver, Invitation: proposal.ID, Network: proposal.Network,
		Terms: applyDefaultTimeouts(api.SessionTerms{
			MyBuyIn: proposal.ResponderAmount, TheirBuyIn: proposal.ProposerAmount,
			ChannelTimeout: proposal.ChannelTimeout, UnrollTimeout: proposal.UnrollTimeout,
		}),
	}
	sent, expected := m.Sent, m.Sent.isWith(peer.ID)
	reason := m.findObjection(conditions, offer)
	switch {
	case proposal.Protocol != engine.Protocol:
		reason, offer.peerProtocol = transport.ProtocolMismatch, proposal.Protocol
	case !m.hasRoomForOffer(conditions, peer.ID) || !expected && (sent != nil || m.Accepted != nil):
		reason = transport.Busy
	case !expected && conditions.isUnwelcome(peer.ID):
		reason = transport.Declined
	}
	if expected {
		offer.First, m.editState().Sent = sent.First, nil
	}
	switch {
	case reason != "":
		m.rejectOffer(offer, reason, expected)
	case sent.covers(offer):
		m.startSession(offer)
	default:
		offer.Changed = expected
		m.askConsent(offer)
	}
}

func (m *Matchmaker) findOffer(peerID string) *Offer {
	if i := slices.IndexFunc(m.Offers, func(offer *Offer) bool { return offer.Peer.ID == peerID }); i >= 0 {
		return m.Offers[i]
	}
	return nil
}

func (m *Matchmaker) removeOffer(offer *Offer) {
	m.editState().Offers = slices.DeleteFunc(m.Offers, func(other *Offer) bool { return other == offer })
}

func (m *Matchmaker) hasRoomForOffer(conditions Conditions, peerID string) bool {
	return m.findOffer(peerID) == nil && len(m.Offers) < min(conditions.FreeTableCount, maxOffers)
}

// findObjection says why offer cannot be taken up, whatever the player thinks of it. Money that the
// player has promised to another peer does not count.
func (m *Matchmaker) findObjection(conditions Conditions, offer *Offer) transport.Reason {
	isBusy := !conditions.canBegin(offer.Peer.ID)
	for _, consent := range []*Consent{m.Sent, m.Accepted} {
		if consent != nil && !consent.isWith(offer.Peer.ID) && !consent.Agreed.IsZero() {
			conditions.Balance -= min(conditions.Balance, conditions.ComputeCost(consent.Terms))
		}
	}
	switch {
	case isBusy:
		return transport.Busy
	case offer.Network != FormatNetwork(conditions.Network):
		return transport.NetworkMismatch
	case offer.Terms.UnrollTimeout < conditions.ComputeMinTimeout():
		return transport.UnrollTimeoutTooShort
	case offer.Terms.ToEngine(offer.Side).Validate(conditions.Network) != nil || conditions.checkBuyIns(offer.Terms) != nil:
		return transport.BadTerms
	case !conditions.BalanceIsPolled && conditions.CheckFunds(offer.Terms.MyBuyIn) != nil:
		return transport.InsufficientFunds
	}
	return ""
}

// rejectOffer notifies the player only of an offer that they expected, or any stranger could fill the
// queue of notices.
func (m *Matchmaker) rejectOffer(offer *Offer, reason transport.Reason, expected bool) {
	conditions, reject := m.config.GetConditions(), transport.Reject{ID: offer.Invitation, Reason: reason}
	switch reason {
	case transport.UnrollTimeoutTooShort:
		reject.MinUnrollTimeout = conditions.ComputeMinTimeout()
	case transport.ProtocolMismatch:
		reject.Protocol = engine.Protocol
	}
	m.effects.reject(offer.Peer.ID, reject)
	m.effects.logf("rejected a session with %s: %s", offer.Peer.ID, reason)
	switch err := conditions.checkBuyIns(offer.Terms); {
	case !expected:
	case reason == transport.BadTerms && err != nil:
		m.effects.notify(notices.Notice{Kind: notices.ChallengeFailed, PeerAlias: offer.Peer.Alias, Err: err})
	default:
		notice := notices.NewRejection(notices.RejectedByUs, offer.Peer, reject)
		notice.PeerProtocol = offer.peerProtocol
		m.effects.notify(notice)
	}
}

func (m *Matchmaker) askConsent(offer *Offer) {
	offer.ChoiceID = m.config.NewChoiceID()
	m.dropRematch(offer.Peer.ID)
	state := m.editState()
	state.Offers, state.Accepted = append(state.Offers, offer), nil
}

// startSession uses up the consents that concern offer's peer.
func (m *Matchmaker) startSession(offer *Offer) {
	m.dropRematch(offer.Peer.ID)
	state := m.editState()
	for _, consent := range []**Consent{&state.Sent, &state.Accepted} {
		if (*consent).isWith(offer.Peer.ID) || m.config.GetConditions().FreeTableCount <= 1 {
			*consent = nil
		}
	}
	m.effects.Starts = append(m.effects.Starts, offer)
}

// AnswerOffer answers the question with this id, and reports whether it is that of an offer.
func (m *Matchmaker) AnswerOffer(choiceID string, accept bool) (found bool) {
	index := slices.IndexFunc(m.Offers, func(offer *Offer) bool { return offer.ChoiceID == choiceID })
	if index < 0 {
		return false
	}
	offer := m.Offers[index]
	m.removeOffer(offer)
	switch reason := m.findObjection(m.config.GetConditions(), offer); {
	case !accept:
		m.rejectOffer(offer, transport.Declined, false)
	case reason != "":
		m.rejectOffer(offer, reason, true)
	default:
		m.startSession(offer)
	}
	return true
}

// HandleStartFailure reports a session of Effects.Starts that could not begin.
func (m *Matchmaker) HandleStartFailure(offer *Offer, err error) {
	m.effects.reject(offer.Peer.ID, transport.Reject{ID: offer.Invitation, Reason: transport.Cancelled})
	m.effects.notify(notices.Notice{Kind: notices.ChallengeFailed, PeerAlias: offer.Peer.Alias, Err: err})
}

// HandleReject takes a peer's rejection. That is not sealed, so the hub could forge it, and it must end
// nothing that has money in it.
func (m *Matchmaker) HandleReject(peerID string, reject transport.Reject) {
	if offer := m.findOffer(peerID); offer != nil && (reject.ID == "" || reject.ID == offer.Invitation) {
		m.removeOffer(offer)
	}
	if m.Sent.isWith(peerID) && reject.ID == "" {
		m.endChallenge(notices.NewRejection(notices.RejectedByPeer, m.Sent.Peer, reject))
	}
}
