// Package hubclient keeps a player connected to a hub's lobby and game sockets,
// and turns the hub's messages into validated events. The hub is not trusted.
package hubclient

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"hotpotato/internal/hubwire"
)

// Errors for a request that was not sent.
var (
	ErrOffline       = errors.New("not connected to the hub")
	ErrSendQueueFull = errors.New("the send queue to the hub is full")
)

const (
	eventBuffer    = 64
	maxErrorLength = 200
)

// Config holds the hub's address and the player's identity.
type Config struct {
	Address Address
	// Token is the secret from which the public ID is derived. The hub sees it,
	// so use a different one for each hub.
	Token string
	// Alias is the name in the lobby. Without one the player is not listed,
	// but can still send and receive frames.
	Alias string
	Busy  bool
	// Protocol and Network are shown to other players by hubs that can.
	Protocol, Network string
	// Backoff replaces the waits between attempts to connect; the last repeats.
	Backoff []time.Duration

	keepaliveInterval time.Duration // shortened by tests
}

// Client is one player's connection to one hub. Its methods never block and may
// be called from any goroutine.
type Client struct {
	config Config
	ctx    context.Context
	cancel context.CancelFunc
	events chan Event

	game, lobby *reconnectingSocket
	registered  resettableEvent // set while the game socket is registered

	mu             sync.Mutex // orders a socket's first message with presence changes
	alias, network string
	busy           bool
}

// Connect returns at once, and keeps connecting until Close.
func Connect(config Config) *Client {
	if len(config.Backoff) == 0 {
		config.Backoff = defaultBackoff
	}
	if config.keepaliveInterval == 0 {
		config.keepaliveInterval = hubwire.KeepaliveInterval
	}
	c := &Client{
		config:     config,
		events:     make(chan Event, eventBuffer),
		alias:      hubwire.CleanAlias(config.Alias),
		network:    config.Network,
		busy:       config.Busy,
		registered: resettableEvent{signal: make(chan struct{})},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.game, c.lobby = newGameSocket(c), newLobbySocket(c)
	go c.run()
	return c
}

func (c *Client) run() {
	var sockets sync.WaitGroup
	sockets.Go(c.game.run)
	sockets.Go(c.lobby.run)
	sockets.Wait()
	select {
	case c.events <- Disconnected:
	default: // nobody is reading
	}
	close(c.events)
}

// Events delivers what happens, in order for each socket. The Client stops
// reading from the hub while the channel is full, and closes it after Close.
func (c *Client) Events() <-chan Event { return c.events }

// Close leaves the lobby and ends both sockets.
func (c *Client) Close() {
	_ = c.sendLobbyRequest(hubwire.LobbyRequest{Type: hubwire.Leave}) // an offline player is unlisted anyway
	c.cancel()
}

// Send relays each of payloads to peerID. Payloads passed together cost one
// system call. A nil error means only that they are queued.
func (c *Client) Send(peerID string, payloads ...[]byte) error {
	if !hubwire.ValidID(peerID) {
		return fmt.Errorf("invalid peer ID %.40q", peerID)
	}
	for _, payload := range payloads {
		if len(payload) > hubwire.MaxPayloadBytes {
			return hubwire.ErrPayloadTooLarge
		}
	}
	return c.game.send(hubwire.AddressedHeader(peerID), payloads...)
}

// SetBusy tells the hub, now or on reconnecting, whether to allow challenges.
func (c *Client) SetBusy(busy bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy != busy {
		c.busy = busy
		c.game.sendState(c.encodePresence(hubwire.SetBusy))
	}
}

// SetAlias renames the player, now or on reconnecting. A blank alias is ignored.
func (c *Client) SetAlias(alias string) {
	alias = hubwire.CleanAlias(alias)
	c.mu.Lock()
	defer c.mu.Unlock()
	previous := c.alias
	if alias == "" || alias == previous {
		return
	}
	c.alias = alias
	if previous == "" {
		c.lobby.sendState(c.encodeJoinRequest())
	} else {
		c.lobby.sendState(hubwire.LobbyRequest{Type: hubwire.ChangeAlias, NewAlias: alias}.Encode())
	}
}

// SetNetwork tells the hub, now or on reconnecting, the network of the player's
// wallet.
func (c *Client) SetNetwork(network string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.network == network {
		return
	}
	if c.network = network; c.alias != "" {
		c.lobby.sendState(hubwire.LobbyRequest{Type: hubwire.ChangeNetwork, Network: network}.Encode())
	}
}

// Challenge proposes a session to another player.
func (c *Client) Challenge(targetID string, terms Terms) error {
	if _, err := terms.Text().Parse(); err != nil {
		return err
	}
	return c.sendLobbyRequest(hubwire.LobbyRequest{Type: hubwire.Challenge, TargetID: targetID, TermsText: terms.Text()})
}

// Accept accepts challengeID. The hub answers with an Advisory. Do not call
// SetBusy(true) before it arrives, since that cancels every challenge.
func (c *Client) Accept(challengeID string) error {
	return c.sendLobbyRequest(hubwire.LobbyRequest{Type: hubwire.AcceptChallenge, ChallengeID: challengeID})
}

// Decline rejects challengeID.
func (c *Client) Decline(challengeID string) error {
	return c.sendLobbyRequest(hubwire.LobbyRequest{Type: hubwire.DeclineChallenge, ChallengeID: challengeID})
}

// CancelChallenges withdraws all of this player's challenges.
func (c *Client) CancelChallenges() error {
	return c.sendLobbyRequest(hubwire.LobbyRequest{Type: hubwire.CancelChallenges})
}

func (c *Client) sendLobbyRequest(r hubwire.LobbyRequest) error { return c.lobby.send(nil, r.Encode()) }

func (c *Client) emit(event Event) {
	select {
	case c.events <- event:
	case <-c.ctx.Done():
	}
}

func (c *Client) emitRejection(reason string) {
	c.emit(Failure{Err: fmt.Errorf("the hub refused: %s", hubwire.CleanText(reason, maxErrorLength)), Rejected: true})
}

// emitFailure emits a Failure with the prefix summary. It sanitizes cause,
// which may quote the hub.
func (c *Client) emitFailure(summary string, cause error) {
	c.emit(Failure{Err: fmt.Errorf("%s: %s", summary, hubwire.CleanText(cause.Error(), maxErrorLength))})
}
