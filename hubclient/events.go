package hubclient

import "hotpotato/internal/hubwire"

type (
	// Player is one row of the lobby.
	Player = hubwire.Player
	// Terms are what a challenge proposes.
	Terms = hubwire.Terms
)

// Event is one of the types in this file. Its text is sanitized and its numbers
// are in range, but its content comes from an untrusted hub.
type Event interface{ event() }

// Liveness is the state of the game socket. A Client starts as Reconnecting and
// reports each change.
type Liveness string

// The states of the game socket.
const (
	Connected    Liveness = "connected"
	Reconnecting Liveness = "reconnecting"
	Inactive     Liveness = "inactive" // open, but the hub has been silent for 45 seconds
	Disconnected Liveness = "disconnected"
)

// Registered means that Send works. It follows every reconnect, when frames in
// flight may have been lost, and on some hubs the ID has then changed.
type Registered struct{ ID string }

// Joined says that this player is in the lobby.
type Joined struct{ ID, Alias string }

// LobbyDisconnected means that the lobby socket is down, independently of the game socket.
type LobbyDisconnected struct{}

// LobbyChanged is the difference in the player list since the earlier events.
// The list is kept across a reconnect and corrected after it.
type LobbyChanged struct {
	Added, Updated []Player
	Removed        []string
}

// ChallengeReceived asks for Accept or Decline. This player is the target.
type ChallengeReceived struct {
	ID, FromID, FromAlias string
	Terms                 Terms
}

// ChallengeResolved ends a challenge. The ID is empty when the hub refused a
// Challenge or an Accept; a Failure before it says why. Incoming challenges also
// end when the lobby socket drops, and are received again if they outlive that.
type ChallengeResolved struct {
	ID       string
	Accepted bool
	Incoming bool // it was announced by a ChallengeReceived
}

// Advisory suggests opening a session with the peer whose challenge this player
// accepted: Terms.TargetAmount is this player's buy-in.
type Advisory struct {
	PeerID, PeerAlias string
	Terms             Terms
}

// Frame is a payload from another player. The receiver owns Payload.
type Frame struct {
	FromID, FromAlias string
	Payload           []byte
}

// DeliveryFailure says that a payload did not reach the player it was sent to.
type DeliveryFailure struct{ To string }

// Failure is a request that the hub rejected, an invalid message, or the cause
// of a disconnection. The Client recovers by itself.
type Failure struct {
	Err      error
	Rejected bool // the hub rejected a request; false for a connection or protocol error
}

func (Liveness) event()          {}
func (Registered) event()        {}
func (Joined) event()            {}
func (LobbyDisconnected) event() {}
func (LobbyChanged) event()      {}
func (ChallengeReceived) event() {}
func (ChallengeResolved) event() {}
func (Advisory) event()          {}
func (Frame) event()             {}
func (DeliveryFailure) event()   {}
func (Failure) event()           {}
