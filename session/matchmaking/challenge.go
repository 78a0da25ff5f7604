package matchmaking

import (
	"cmp"
	"slices"
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/hubclient"
	"hotpotato/internal/hubwire"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/table"
)

const (
	// maxChallengeAttempts is how often a challenge is sent, a tick apart. Presence and challenges travel
	// on different sockets, so a hub may refuse one for a busy state that has just ended.
	maxChallengeAttempts = 3

	// OutgoingID is the id of our challenge, and incomingPrefix starts that of each of theirs. A hub
	// cannot make one of theirs pass for ours.
	OutgoingID     = "out"
	incomingPrefix = "in/"
)

// A PeerError refuses a challenge because of an Obstacle in its target.
type PeerError struct{ Obstacle }

// ListChallenges returns the open challenges, ours first.
func (m *Matchmaker) ListChallenges() (challenges []api.Challenge) {
	conditions := m.config.GetConditions()
	if sent := m.Sent; sent != nil {
		challenges = append(challenges, api.Challenge{
			ID: OutgoingID, Peer: sent.Peer, Relation: conditions.Contacts.Classify(sent.Peer), Terms: sent.Terms, Cost: conditions.ComputeCost(sent.Terms),
		})
	}
	for _, incoming := range m.Incoming {
		terms, peer := conditions.readAsTarget(incoming.Terms), m.identifyPeer(incoming.FromID, incoming.FromAlias)
		challenges = append(challenges, api.Challenge{
			ID: incomingPrefix + incoming.ID, Incoming: true, Peer: peer, Relation: conditions.Contacts.Classify(peer),
			Terms: terms, Cost: conditions.ComputeCost(terms),
		})
	}
	return challenges
}

// CompleteTerms fills in the timeouts that a hub left out, and raises the unroll timeout to the
// player's minimum.
func (c Conditions) CompleteTerms(terms api.SessionTerms) api.SessionTerms {
	terms = applyDefaultTimeouts(terms)
	terms.UnrollTimeout = max(terms.UnrollTimeout, c.ComputeMinTimeout())
	return terms
}

func applyDefaultTimeouts(terms api.SessionTerms) api.SessionTerms {
	const hubDefault = engine.DefaultChannelTimeout // for both
	terms.ChannelTimeout, terms.UnrollTimeout = cmp.Or(terms.ChannelTimeout, hubDefault), cmp.Or(terms.UnrollTimeout, hubDefault)
	return terms
}

// readAsTarget reads a challenge from the side of the player who receives it.
func (c Conditions) readAsTarget(terms hubclient.Terms) api.SessionTerms {
	return c.CompleteTerms(api.SessionTerms{
		MyBuyIn: chia.Mojos(terms.TargetAmount), TheirBuyIn: chia.Mojos(terms.ChallengerAmount),
		ChannelTimeout: terms.ChannelTimeout, UnrollTimeout: terms.UnrollTimeout,
	})
}

// SendChallenge offers a session, and is the player's consent to it.
func (m *Matchmaker) SendChallenge(action api.SendChallenge) error {
	conditions := m.config.GetConditions()
	target, listed := m.Lobby[action.Player]
	switch {
	case m.Sent != nil:
		return api.Refuse("you already have a challenge open")
	case m.FindObstacle() != NoObstacle:
		return m.FindObstacle()
	case !listed:
		return api.RefuseField("player", "that player is not in the lobby")
	case conditions.FindPeerObstacle(target) != NoObstacle:
		return PeerError{conditions.FindPeerObstacle(target)}
	}
	terms := conditions.CompleteTerms(action.Terms)
	terms.TheirBuyIn = cmp.Or(terms.TheirBuyIn, terms.MyBuyIn)
	if err := conditions.checkChallenge(terms); err != nil {
		return err
	}
	peer, err := m.identifyConsentPeer(target.ID, target.Alias, action.Fingerprint)
	if err != nil {
		return err
	}
	sent := &Consent{Peer: peer, Terms: terms}
	if action.First != nil {
		first, err := conditions.CheckFirstHand(m.config.Catalog, terms, *action.First)
		if err != nil {
			return err
		}
		sent.First = &first
	}
	m.editState().Sent = sent
	m.sendToHub()
	return nil
}

// CheckFirstHand fills in the defaults of hand, or says why a session on terms cannot start with it.
func (c Conditions) CheckFirstHand(catalog games.Catalog, terms api.SessionTerms, hand api.HandTerms) (api.HandTerms, error) {
	limits := table.NewLimits(c.Network, terms, c.ComputeMinTimeout(), c.Settings.LossLimit)
	limits.Schedule = c.Quote.Schedule
	return limits.CheckHand(catalog, hand)
}

func (c Conditions) checkChallenge(terms api.SessionTerms) error {
	switch {
	case terms.MyBuyIn == 0:
		return api.RefuseField("my_buy_in", "the buy-in must be at least 1 mojo")
	case terms.TheirBuyIn > hubwire.MaxAmount:
		return api.RefuseField("their_buy_in", "a buy-in can be at most %s XCH", chia.Mojos(hubwire.MaxAmount).FormatIn(chia.XCH))
	}
	if err := cmp.Or(c.checkBuyIns(terms), c.CheckFunds(terms.MyBuyIn)); err != nil {
		return err
	}
	if err := terms.ToEngine(engine.Receiver).Validate(c.Network); err != nil {
		return api.RefuseField("terms", "%v", err)
	}
	return nil
}

func (m *Matchmaker) sendToHub() {
	sent := m.Sent
	sent.attemptCount, sent.needsRetry = sent.attemptCount+1, false
	terms := hubclient.Terms{
		ChallengerAmount: uint64(sent.Terms.MyBuyIn), TargetAmount: uint64(sent.Terms.TheirBuyIn),
		// A longer timeout than a hub carries is asked for by the accepter, or refused when it is not.
		ChannelTimeout: sent.Terms.ChannelTimeout, UnrollTimeout: min(sent.Terms.UnrollTimeout, hubwire.MaxTimeout),
	}
	if err := m.hub.Challenge(sent.Peer.ID, terms); err != nil {
		m.endChallenge(notices.Notice{Kind: notices.ChallengeNotSent, Err: err})
	}
}

// endChallenge drops our challenge, and tells the player why.
func (m *Matchmaker) endChallenge(notice notices.Notice) {
	notice.PeerAlias = m.Sent.Peer.Alias
	m.effects.notify(notice)
	m.editState().Sent = nil
}

// dropOpenChallenge follows a return to the lobby. The hub may have forgotten our challenge, or answered
// it while we were away, and would never say.
func (m *Matchmaker) dropOpenChallenge() {
	if m.Sent != nil && m.Sent.Agreed.IsZero() {
		_ = m.hub.CancelChallenges() // if it outlives this, accepting it only asks for consent again
		if alias := m.Sent.Peer.Alias; !m.requeueRematch() {
			m.effects.notify(notices.Notice{Kind: notices.ChallengeInterrupted, PeerAlias: alias})
		}
	}
}

// CancelChallenge withdraws our challenge.
func (m *Matchmaker) CancelChallenge() error {
	sent := m.Sent
	if sent == nil {
		return api.RefuseStale("you have no challenge open")
	}
	m.editState().Sent = nil
	if m.hub != nil && m.hub.CancelChallenges() == nil && sent.Agreed.IsZero() && !sent.needsRetry {
		m.withdrawnCount++
	}
	return nil
}

// AnswerChallenge accepts or declines an incoming challenge. Accepting is the player's consent.
func (m *Matchmaker) AnswerChallenge(action api.AnswerChallenge, now time.Time) error {
	index := slices.IndexFunc(m.Incoming, func(c hubclient.ChallengeReceived) bool { return incomingPrefix+c.ID == action.ID })
	if index < 0 {
		return api.RefuseStale("that challenge is no longer open")
	}
	conditions, challenge, answer := m.config.GetConditions(), m.Incoming[index], m.hub.Decline
	terms := conditions.readAsTarget(challenge.Terms)
	peer, err := m.identifyConsentPeer(challenge.FromID, challenge.FromAlias, action.Fingerprint)
	if err != nil {
		return err
	}
	if action.Accept {
		if obstacle := m.FindObstacle(); obstacle != NoObstacle {
			return obstacle
		}
		if conditions.IsPlaying(challenge.FromID) {
			return PeerAtTable
		}
		if err := cmp.Or(conditions.checkBuyIns(terms), conditions.CheckFunds(terms.MyBuyIn)); err != nil {
			return err
		}
		answer = m.hub.Accept
	}
	if err := answer(challenge.ID); err != nil {
		return err
	}
	m.Incoming = slices.Delete(m.Incoming, index, index+1)
	m.dropRematch(challenge.FromID)
	if action.Accept {
		m.editState().Accepted = &Consent{Peer: peer, Terms: terms, Agreed: now}
	}
	return nil
}

func (m *Matchmaker) handleResolution(e hubclient.ChallengeResolved, now time.Time) {
	sent := m.Sent
	switch {
	case e.Incoming:
		m.Incoming = slices.DeleteFunc(m.Incoming, func(c hubclient.ChallengeReceived) bool { return c.ID == e.ID })
	case e.ID == "" && m.Accepted != nil:
		// When two players accept each other's challenge at once, the hub lets only one through.
		if sent == nil || sent.Agreed.IsZero() {
			m.effects.notify(notices.Notice{Kind: notices.ChallengeLapsed, PeerAlias: m.Accepted.Peer.Alias, Err: m.lastRefusal})
		}
		m.editState().Accepted = nil
	case m.withdrawnCount > 0:
		m.withdrawnCount--
	case sent == nil:
	case e.Accepted:
		m.editState().Sent.Agreed = now
	case m.Accepted != nil:
		m.requeueRematch() // the hub has ended it because of the one that we accepted
	case e.ID == "" && sent.attemptCount < maxChallengeAttempts:
		sent.needsRetry = true
	case e.ID == "":
		m.endChallenge(notices.Notice{Kind: notices.RefusedByHub, Err: m.lastRefusal})
	default:
		m.endChallenge(notices.Notice{Kind: notices.ChallengeDeclined})
	}
}

// dropAcceptance stops waiting for the session that the player said yes to. If it comes after all, they
// are asked again.
func (m *Matchmaker) dropAcceptance() {
	if m.Accepted != nil {
		m.effects.notify(notices.Notice{Kind: notices.NoAdvisory, PeerAlias: m.Accepted.Peer.Alias})
		m.editState().Accepted = nil
	}
}
