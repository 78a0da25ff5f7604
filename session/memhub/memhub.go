// Package memhub is an in-process hub with no sockets, for benchmarking the
// engine alone and for injecting hub faults in tests.
package memhub

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"sync"

	"hotpotato/hubclient"
	"hotpotato/internal/hubwire"
	"hotpotato/session"
)

// Address is a placeholder hub address, which is never dialled.
const Address = "http://localhost"

// eventBufferSize is how many events may be queued for a player. More are
// dropped, as on a real hub.
const eventBufferSize = 4096

// A Packet is a payload in transit between two players.
type Packet struct {
	From, To string
	Payload  []byte
}

// Hub is safe for concurrent use.
type Hub struct {
	mu              sync.Mutex
	clients         map[string]*client
	challenges      []challenge
	lastChallengeID int
	interceptor     func(Packet) []Packet
}

type challenge struct {
	id       string
	from, to *client
	terms    hubclient.Terms
}

// New returns an empty hub.
func New() *Hub { return &Hub{clients: map[string]*client{}} }

// SetInterceptor replaces each relayed payload by the results of rewrite. A nil rewrite
// restores normal delivery.
func (h *Hub) SetInterceptor(rewrite func(Packet) []Packet) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.interceptor = rewrite
}

// Inject delivers a forged payload.
func (h *Hub) Inject(packet Packet) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.deliver(packet)
}

// DropSilently removes player id without notifying it, as a hub does while the player's
// computer is suspended.
func (h *Hub) DropSilently(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.clients, id)
}

func (h *Hub) deliver(packet Packet) {
	from, to := h.clients[packet.From], h.clients[packet.To]
	frame := hubclient.Frame{FromID: packet.From, Payload: packet.Payload}
	if from != nil {
		frame.FromAlias = from.player.Alias
	}
	if to != nil {
		to.emit(frame)
	} else if from != nil {
		from.emit(hubclient.DeliveryFailure{To: packet.To})
	}
}

// Dial connects a player. It is a [session.Options] DialHub.
func (h *Hub) Dial(config hubclient.Config) session.Hub {
	h.mu.Lock()
	defer h.mu.Unlock()
	hash := sha256.Sum256([]byte(config.Token))
	c := &client{hub: h, events: make(chan hubclient.Event, eventBufferSize)}
	c.player = hubclient.Player{ID: hex.EncodeToString(hash[:8]), Alias: config.Alias, Status: statusOf(config.Busy), Protocol: config.Protocol}
	c.emit(hubclient.Connected)
	c.emit(hubclient.Registered{ID: c.player.ID})
	c.emit(hubclient.Joined{ID: c.player.ID, Alias: config.Alias})
	for _, other := range h.clients {
		c.emit(hubclient.LobbyChanged{Added: []hubclient.Player{other.player}})
	}
	h.clients[c.player.ID] = c
	c.broadcast(hubclient.LobbyChanged{Added: []hubclient.Player{c.player}})
	return c
}

func statusOf(busy bool) hubwire.Status {
	if busy {
		return hubwire.Busy
	}
	return hubwire.Waiting
}

// resolveChallenges ends the challenges for which match returns true.
func (h *Hub) resolveChallenges(accepted bool, match func(challenge) bool) {
	h.challenges = slices.DeleteFunc(h.challenges, func(c challenge) bool {
		if match(c) {
			c.from.emit(hubclient.ChallengeResolved{ID: c.id, Accepted: accepted})
			c.to.emit(hubclient.ChallengeResolved{ID: c.id, Accepted: accepted, Incoming: true})
		}
		return match(c)
	})
}

type client struct {
	hub    *Hub
	player hubclient.Player
	events chan hubclient.Event
}

func (c *client) lock() (unlock func()) {
	c.hub.mu.Lock()
	return c.hub.mu.Unlock
}

func (c *client) emit(event hubclient.Event) {
	select {
	case c.events <- event:
	default:
	}
}

func (c *client) broadcast(change hubclient.LobbyChanged) {
	for _, other := range c.hub.clients {
		if other != c {
			other.emit(change)
		}
	}
}

func (c *client) rejectChallenge(cause string) {
	c.emit(hubclient.Failure{Err: errors.New("the hub refused: " + cause), Rejected: true})
	c.emit(hubclient.ChallengeResolved{})
}

func (c *client) isPartyTo(to challenge) bool { return to.from == c || to.to == c }

func (c *client) Events() <-chan hubclient.Event { return c.events }

func (c *client) Send(peerID string, payloads ...[]byte) error {
	defer c.lock()()
	for _, payload := range payloads {
		packets := []Packet{{From: c.player.ID, To: peerID, Payload: slices.Clone(payload)}}
		if c.hub.interceptor != nil {
			packets = c.hub.interceptor(packets[0])
		}
		for _, packet := range packets {
			c.hub.deliver(packet)
		}
	}
	return nil
}

func (c *client) SetBusy(busy bool) {
	defer c.lock()()
	c.player.Status = statusOf(busy)
	c.broadcast(hubclient.LobbyChanged{Updated: []hubclient.Player{c.player}})
	if busy {
		c.hub.resolveChallenges(false, c.isPartyTo)
	}
}

func (c *client) SetNetwork(network string) {
	defer c.lock()()
	c.player.Network = network
	c.broadcast(hubclient.LobbyChanged{Updated: []hubclient.Player{c.player}})
}

func (c *client) SetAlias(alias string) {
	defer c.lock()()
	c.player.Alias = alias
	c.broadcast(hubclient.LobbyChanged{Updated: []hubclient.Player{c.player}})
}

func (c *client) Challenge(targetID string, terms hubclient.Terms) error {
	defer c.lock()()
	target := c.hub.clients[targetID]
	if target == nil || target.player.Status != hubwire.Waiting {
		c.rejectChallenge("that player is not waiting")
		return nil
	}
	c.hub.lastChallengeID++
	id := strconv.Itoa(c.hub.lastChallengeID)
	c.hub.challenges = append(c.hub.challenges, challenge{id, c, target, terms})
	target.emit(hubclient.ChallengeReceived{ID: id, FromID: c.player.ID, FromAlias: c.player.Alias, Terms: terms})
	return nil
}

func (c *client) Accept(id string) error {
	defer c.lock()()
	matches := func(other challenge) bool { return other.id == id && other.to == c }
	i := slices.IndexFunc(c.hub.challenges, matches)
	if i < 0 {
		c.rejectChallenge("that challenge is no longer open")
		return nil
	}
	accepted := c.hub.challenges[i]
	c.hub.resolveChallenges(true, matches)
	c.hub.resolveChallenges(false, func(other challenge) bool { return c.isPartyTo(other) || accepted.from.isPartyTo(other) })
	c.emit(hubclient.Advisory{PeerID: accepted.from.player.ID, PeerAlias: accepted.from.player.Alias, Terms: accepted.terms})
	return nil
}

func (c *client) Decline(id string) error {
	defer c.lock()()
	c.hub.resolveChallenges(false, func(other challenge) bool { return other.id == id && other.to == c })
	return nil
}

func (c *client) CancelChallenges() error {
	defer c.lock()()
	c.hub.resolveChallenges(false, func(other challenge) bool { return other.from == c })
	return nil
}

func (c *client) Close() {
	defer c.lock()()
	delete(c.hub.clients, c.player.ID)
	c.hub.resolveChallenges(false, c.isPartyTo)
	c.broadcast(hubclient.LobbyChanged{Removed: []string{c.player.ID}})
}
