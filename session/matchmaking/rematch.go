package matchmaking

import (
	"slices"
	"time"

	"hotpotato/engine/chia"
	"hotpotato/hubclient"
	"hotpotato/session/api"
	"hotpotato/session/notices"
)

// RematchTTL is how long a Rematch may wait to become a challenge. It covers a close and its finality
// on mainnet, and keeps a restart hours later from opening a session.
const RematchTTL = 30 * time.Minute

// A Rematch is the player's consent to a challenge that may not be possible yet, because the previous
// session is closing, its payout is in transit, or the peer is unavailable. It is stored.
type Rematch struct {
	// SessionID is the previous session.
	SessionID string           `cbor:"1,keyasint"`
	Peer      api.Person       `cbor:"2,keyasint"`
	Terms     api.SessionTerms `cbor:"3,keyasint"`
	First     *api.HandTerms   `cbor:"4,keyasint,omitempty"`
	// Network is FormatNetwork of the previous session's network.
	Network   string    `cbor:"5,keyasint"`
	ExpiresAt time.Time `cbor:"6,keyasint"`
}

// RequestRematch records the player's consent to rematch. returning is the money of the previous session
// that may have yet to reach the wallet's balance.
func (m *Matchmaker) RequestRematch(rematch Rematch, returning chia.Mojos, now time.Time) error {
	conditions := m.config.GetConditions()
	conditions.Balance += returning
	if m.IsRematchRequested(rematch.Peer.ID) {
		return api.RefuseStale("that rematch is already requested")
	}
	if err := conditions.checkChallenge(rematch.Terms); err != nil {
		return err
	}
	rematch.ExpiresAt = now.Add(RematchTTL)
	state := m.editState()
	state.Rematches = append(state.Rematches, &rematch)
	return nil
}

// CancelRematch withdraws the player's request, and declines the peer's.
func (m *Matchmaker) CancelRematch(rematch Rematch, now time.Time) error {
	peerID := rematch.Peer.ID
	challengeID, isIncoming := m.findRematchChallenge(&rematch)
	if !isIncoming && m.findRematch(peerID) == nil && !m.hasSentRematch(peerID) {
		return api.RefuseStale("no rematch can be cancelled now")
	}
	m.dropRematch(peerID)
	if m.hasSentRematch(peerID) {
		_ = m.CancelChallenge() // it fails only if there is none
	}
	if isIncoming {
		return m.AnswerChallenge(api.AnswerChallenge{ID: challengeID}, now)
	}
	return nil
}

// IsRematchRequested reports whether the player has consented to a next session with peerID.
func (m *Matchmaker) IsRematchRequested(peerID string) bool {
	return m.findRematch(peerID) != nil || m.hasSentRematch(peerID) || m.Accepted.isWith(peerID)
}

func (m *Matchmaker) hasSentRematch(peerID string) bool {
	return m.Sent.isWith(peerID) && m.Sent.Rematch != nil
}

// IsRematchIncoming reports whether the peer has sent a challenge on the terms of rematch.
func (m *Matchmaker) IsRematchIncoming(rematch Rematch) bool {
	_, found := m.findRematchChallenge(&rematch)
	return found
}

// FindRematchDelay says why the requested rematch with peerID is not yet a challenge, or returns nil.
func (m *Matchmaker) FindRematchDelay(peerID string) error {
	if rematch := m.findRematch(peerID); rematch != nil {
		return m.checkRematch(rematch)
	}
	return nil
}

// AdvanceRematches turns each request that can proceed into a challenge or an acceptance, and drops those
// that have expired. It also drops, with no notice, those for whose previous session isOffered is false.
func (m *Matchmaker) AdvanceRematches(isOffered func(sessionID string) bool, now time.Time) {
	// Both players have sent a challenge. The hub lets the first acceptance through, and ends the other.
	if sent := m.Sent; sent != nil && sent.Rematch != nil && sent.Agreed.IsZero() && m.Accepted == nil {
		_ = m.acceptRematch(sent.Rematch, now) // the peer can still accept ours
	}
	for _, rematch := range slices.Clone(m.Rematches) {
		switch delay := m.checkRematch(rematch); {
		case !isOffered(rematch.SessionID):
		case now.After(rematch.ExpiresAt):
			m.effects.notify(notices.Notice{Kind: notices.RematchExpired, PeerAlias: rematch.Peer.Alias, Err: delay})
		case delay != nil:
			continue
		default:
			if err := m.submitRematch(rematch, now); err != nil {
				m.effects.notify(notices.Notice{Kind: notices.ChallengeFailed, PeerAlias: rematch.Peer.Alias, Err: err})
			}
		}
		m.dropRematch(rematch.Peer.ID)
	}
}

// checkRematch returns the temporary condition that delays rematch, or nil.
func (m *Matchmaker) checkRematch(rematch *Rematch) error {
	conditions := m.config.GetConditions()
	peer, isListed := m.Lobby[rematch.Peer.ID]
	_, isIncoming := m.findRematchChallenge(rematch)
	switch obstacle := m.FindObstacle(); {
	case conditions.IsPlaying(rematch.Peer.ID):
		return PeerAtTable
	case conditions.IsLocked:
		return WalletLocked
	case obstacle != NoObstacle:
		return obstacle
	case rematch.Network != FormatNetwork(conditions.Network):
		return PeerOtherNetwork
	case isIncoming:
	case m.Sent != nil:
		return Arranging
	case !isListed:
		return PeerOffline
	case conditions.FindPeerObstacle(peer) != NoObstacle:
		return conditions.FindPeerObstacle(peer)
	}
	return conditions.CheckFunds(rematch.Terms.MyBuyIn)
}

// submitRematch accepts the peer's challenge if there is one, and otherwise sends ours.
func (m *Matchmaker) submitRematch(rematch *Rematch, now time.Time) error {
	if _, isIncoming := m.findRematchChallenge(rematch); isIncoming {
		return m.acceptRematch(rematch, now)
	}
	err := m.SendChallenge(api.SendChallenge{Player: rematch.Peer.ID, Terms: rematch.Terms})
	if err == nil && m.Sent != nil {
		m.Sent.First, m.Sent.Rematch = rematch.First, rematch
	}
	return err
}

// acceptRematch accepts the peer's challenge on the terms of rematch, if there is one.
func (m *Matchmaker) acceptRematch(rematch *Rematch, now time.Time) error {
	challengeID, isIncoming := m.findRematchChallenge(rematch)
	if !isIncoming {
		return nil
	}
	err := m.AnswerChallenge(api.AnswerChallenge{ID: challengeID, Accept: true}, now)
	if err == nil {
		m.Accepted.First = rematch.First
	}
	return err
}

// requeueRematch clears our challenge, which has ended without the peer's answer. If it was a rematch,
// that waits again, and the result is true.
func (m *Matchmaker) requeueRematch() bool {
	state := m.editState()
	rematch := state.Sent.Rematch
	if state.Sent = nil; rematch != nil {
		state.Rematches = append(state.Rematches, rematch)
	}
	return rematch != nil
}

// findRematchChallenge returns the api.Challenge id of the peer's challenge on the terms of rematch.
func (m *Matchmaker) findRematchChallenge(rematch *Rematch) (challengeID string, found bool) {
	index := slices.IndexFunc(m.Incoming, func(challenge hubclient.ChallengeReceived) bool {
		return challenge.FromID == rematch.Peer.ID && m.config.GetConditions().readAsTarget(challenge.Terms) == rematch.Terms
	})
	if index < 0 {
		return "", false
	}
	return incomingPrefix + m.Incoming[index].ID, true
}

func (m *Matchmaker) findRematch(peerID string) *Rematch {
	if index := slices.IndexFunc(m.Rematches, func(rematch *Rematch) bool { return rematch.Peer.ID == peerID }); index >= 0 {
		return m.Rematches[index]
	}
	return nil
}

func (m *Matchmaker) dropRematch(peerID string) {
	if rematch := m.findRematch(peerID); rematch != nil {
		m.editState().Rematches = slices.DeleteFunc(m.Rematches, func(other *Rematch) bool { return other == rematch })
	}
}
