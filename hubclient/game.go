package hubclient

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"golang.org/x/time/rate"

	"hotpotato/internal/hubwire"
	"hotpotato/internal/socket"
)

// newInvalidIDError reports that the hub sent id, which fails hubwire.ValidID, in field.
func newInvalidIDError(field, id string) error { return fmt.Errorf("invalid %s %.40q", field, id) }

// gameHandler is the socketHandler of the game socket.
type gameHandler struct{ *Client }

func newGameSocket(c *Client) *reconnectingSocket {
	return &reconnectingSocket{
		client:         c,
		handler:        gameHandler{c},
		name:           "game",
		url:            c.config.Address.GameURL(),
		kind:           socket.Binary,
		readLimit:      hubwire.MaxGameFrame,
		keepaliveFrame: hubwire.GameMessage{Type: hubwire.Keepalive}.Encode(),
		limiter:        rate.NewLimiter(80, 150), // Chia's hub allows 1,000 in 10 seconds
	}
}

func (c *Client) encodePresence(kind hubwire.Type) []byte {
	return hubwire.GameMessage{Type: kind, Token: c.config.Token, Alias: c.alias, Busy: c.busy}.Encode()
}

func (g gameHandler) waitUntilReady()           {}
func (g gameHandler) firstMessage() []byte      { return g.encodePresence(hubwire.Identify) }
func (g gameHandler) onLiveness(state Liveness) { g.emit(state) }
func (g gameHandler) onDisconnect()             { g.registered.set(false) }

func (g gameHandler) handleFrame(frame []byte) error {
	if !hubwire.IsControl(frame) {
		return g.handleRelayed(frame)
	}
	m, err := hubwire.DecodeGameMessage(frame)
	if err != nil {
		return err
	}
	switch m.Type {
	case hubwire.Registered:
		if !hubwire.ValidID(m.PlayerID) {
			return newInvalidIDError("player_id", m.PlayerID)
		}
		if m.Throttles {
			g.game.disableLimiter()
		}
		g.emit(Registered{m.PlayerID})
		g.registered.set(true)
	case hubwire.Advisory:
		terms, err := m.Terms.Parse()
		if err != nil {
			return err
		}
		if !hubwire.ValidID(m.PeerID) {
			return newInvalidIDError("peer_id", m.PeerID)
		}
		g.emit(Advisory{m.PeerID, hubwire.CleanAlias(m.PeerAlias), terms})
	case hubwire.DeliveryFailure:
		if !hubwire.ValidID(m.To) {
			return newInvalidIDError("recipient ID", m.To)
		}
		g.emit(DeliveryFailure{m.To})
	case hubwire.Error:
		g.emitRejection(m.Error)
	}
	return nil
}

func (g gameHandler) handleRelayed(frame []byte) error {
	from, alias, payload, err := hubwire.SplitRelayed(frame)
	if err != nil {
		return err
	}
	id := string(from)
	if !hubwire.ValidID(id) {
		return newInvalidIDError("sender ID", id)
	}
	g.emit(Frame{id, hubwire.CleanAlias(string(alias)), bytes.Clone(payload)})
	return nil
}

// resettableEvent lets one goroutine wait for a flag that another sets and
// clears.
type resettableEvent struct {
	mu     sync.Mutex
	signal chan struct{} // closed while the flag is set
	isSet  bool
}

func (g *resettableEvent) set(open bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case open == g.isSet:
	case open:
		close(g.signal)
	default:
		g.signal = make(chan struct{})
	}
	g.isSet = open
}

func (g *resettableEvent) wait(ctx context.Context) {
	g.mu.Lock()
	opened := g.signal
	g.mu.Unlock()
	select {
	case <-opened:
	case <-ctx.Done():
	}
}
