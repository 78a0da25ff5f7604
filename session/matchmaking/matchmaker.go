// Package matchmaking turns challenges, invitations and the player's consent into sessions.
//
// A [Matchmaker] has no clock, socket or goroutine. It takes the hub's events, the player's actions
// and the time, queues requests on the [Hub] that it is given, and collects all else as [Effects].
package matchmaking

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"hotpotato/games"
	"hotpotato/hubclient"
	"hotpotato/session/notices"
	"hotpotato/session/transport"
)

// consentTTL is how long an accepted challenge stays valid while waiting for the hub's Advisory or the
// peer's Proposal.
const consentTTL = 30 * time.Second

// A Hub takes requests about challenges without blocking. [hubclient.Client] documents the methods.
type Hub interface {
	Challenge(targetID string, terms hubclient.Terms) error
	Accept(challengeID string) error
	Decline(challengeID string) error
	CancelChallenges() error
}

// Config is what a Matchmaker may use.
type Config struct {
	Catalog games.Catalog
	// GetConditions returns the present ones.
	GetConditions func() Conditions
	// NewChoiceID returns an id that no question has had.
	NewChoiceID func() string
}

// A Matchmaker arranges one player's sessions. Its exported fields are for reading.
type Matchmaker struct {
	State
	Lobby Lobby
	// Incoming are the challenges that await the player's answer, oldest first.
	Incoming []hubclient.ChallengeReceived

	config  Config
	effects Effects
	hubConnection
}

// hubConnection is what lasts as long as the connection to one hub.
type hubConnection struct {
	hub               Hub // nil while no hub is chosen
	connected, joined bool
	lastRefusal       error
	// withdrawnCount counts our cancelled challenges whose end the hub has yet to report.
	withdrawnCount int
	// unknownPeerLimiter limits the invitations that are read from players we have nothing to do with.
	// Each may need an answer, and a hub limits what we send.
	unknownPeerLimiter *rate.Limiter
}

// New returns a Matchmaker with no hub.
func New(config Config, state State) *Matchmaker {
	m := &Matchmaker{State: state, config: config}
	m.SetHub(nil)
	return m
}

// SetHub starts afresh with a new connection, or with none if hub is nil.
func (m *Matchmaker) SetHub(hub Hub) {
	m.Lobby, m.Incoming = Lobby{}, nil
	m.hubConnection = hubConnection{hub: hub, lastRefusal: errors.New("the hub refused it"), unknownPeerLimiter: rate.NewLimiter(2, 8)}
}

// TakeEffects returns what has been asked for since it was last called.
func (m *Matchmaker) TakeEffects() Effects {
	effects := m.effects
	m.effects = Effects{}
	return effects
}

func (m *Matchmaker) editState() *State {
	m.effects.StateChanged = true
	return &m.State
}

// HandleHubEvent takes any event but a frame or a delivery failure.
func (m *Matchmaker) HandleHubEvent(event hubclient.Event, now time.Time) {
	switch e := event.(type) {
	case hubclient.LobbyChanged:
		m.Lobby.Apply(e)
	case hubclient.Liveness:
		m.connected = e == hubclient.Connected
	case hubclient.Registered:
		m.dropAcceptance() // the hub's answer was for the old socket
	case hubclient.Joined:
		m.joined, m.withdrawnCount = true, 0
		m.dropOpenChallenge()
	case hubclient.LobbyDisconnected:
		m.joined = false
	case hubclient.ChallengeReceived:
		m.Incoming = append(m.Incoming, e)
		m.DeclineUnwelcome()
	case hubclient.ChallengeResolved:
		m.handleResolution(e, now)
	case hubclient.Advisory:
		m.handleAdvisory(e)
	case hubclient.Failure:
		if e.Rejected {
			m.lastRefusal = e.Err
		}
	case nil: // the connection has closed itself
		m.connected = false
	}
}

// FindObstacle says why the player cannot start a session now.
func (m *Matchmaker) FindObstacle() Obstacle {
	conditions := m.config.GetConditions()
	switch reason := conditions.FindBusyReason(); {
	case reason != NoObstacle:
		return reason
	case !m.connected:
		return HubDisconnected
	case !conditions.HasAlias:
		return NoAlias
	case !m.joined:
		return NotInLobby
	case m.Accepted != nil || len(m.Offers) >= conditions.FreeTableCount:
		return Arranging
	case conditions.AwaitsSeedCheck:
		return SeedUnchecked
	}
	return NoObstacle
}

// Tick expires consents, and repeats a challenge that the hub has refused.
func (m *Matchmaker) Tick(now time.Time) {
	isExpired := func(c *Consent) bool { return c != nil && !c.Agreed.IsZero() && now.Sub(c.Agreed) > consentTTL }
	if isExpired(m.Accepted) {
		m.dropAcceptance()
	}
	switch {
	case isExpired(m.Sent):
		m.endChallenge(notices.Notice{Kind: notices.NoInvitation})
	case m.Sent != nil && m.Sent.needsRetry:
		m.sendToHub()
	}
}

// CancelAll takes back every yes that has not yet become a session, and declines every offer.
func (m *Matchmaker) CancelAll() {
	_ = m.CancelChallenge() // there may be none
	for _, offer := range m.Offers {
		m.effects.reject(offer.Peer.ID, transport.Reject{ID: offer.Invitation, Reason: transport.Declined})
	}
	*m.editState() = State{}
}

// DeclineUnwelcome declines the incoming challenges that the player's settings rule out.
func (m *Matchmaker) DeclineUnwelcome() {
	conditions := m.config.GetConditions()
	m.Incoming = slices.DeleteFunc(m.Incoming, func(challenge hubclient.ChallengeReceived) bool {
		isUnwelcome := conditions.isUnwelcome(challenge.FromID)
		if isUnwelcome {
			_ = m.hub.Decline(challenge.ID) // if we are offline, it is declined again when it is replayed
		}
		return isUnwelcome
	})
}
