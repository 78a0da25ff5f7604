package hub

import (
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/gorilla/websocket"

	"hotpotato/hubd/hub/lobby"
	"hotpotato/internal/hubwire"
	"hotpotato/internal/socket"
)

const reconnectReason = "cluster state changed; reconnect"

var (
	messageKinds    = [lobby.ConnKindCount]socket.Kind{socket.Text, socket.Binary}
	keepaliveFrames = [lobby.ConnKindCount][]byte{
		hubwire.LobbyMessage{Type: hubwire.Keepalive}.Encode(),
		hubwire.GameMessage{Type: hubwire.Keepalive}.Encode(),
	}
)

// client is one socket, and the goroutine that reads it.
type client struct {
	server           *Server
	conn             *socket.Conn
	connID           lobby.ConnID
	kind             lobby.ConnKind
	address          *addressState
	idleIntervals    atomic.Int32           // keepalive intervals since its last message
	relayHeader      atomic.Pointer[[]byte] // the prefix of the frames it relays; nil until it identifies
	usedClusterRelay atomic.Bool            // it has sent or received frames through another node
	changesOnly      atomic.Bool
	bufferedTicks    int // consecutive ticks with buffers held; see evictLargestBuffers

	// Guarded by the server's lock.
	player        *playerState
	subscribed    bool // it receives the player list
	needsFullList bool // its next broadcast must be the full list

	// Accessed only by the reading goroutine.
	playerID        string // the public ID of the player it has named
	meter           rateMeter
	relayed         struct{ frames, bytes uint64 } // not yet added to the server's counters
	unflushedTarget *client                        // the last relay target, which still needs a Flush
}

func (s *Server) upgradeHandler(kind lobby.ConnKind) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		from, err := s.acquireConnSlot(r)
		if err != nil {
			s.counts.refused.Add(1)
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		conn, err := socket.Accept(w, r, messageKinds[kind], s.memory)
		if err != nil {
			s.releaseConnSlot(from)
			return
		}
		c := &client{server: s, conn: conn, kind: kind, address: from}
		c.meter.limiters = from.limiters[kind]
		conn.BeforeRead(c.afterReadBurst)
		s.withLock(func() {
			s.lastSocketNumber++
			c.connID = lobby.ConnID{Node: s.name, Socket: s.lastSocketNumber}
			s.clients[s.lastSocketNumber] = c
			if s.ctx.Err() != nil {
				conn.Close(websocket.CloseGoingAway, errStopping.Error())
			}
		})
		s.config.Log.Debug("socket opened", "path", r.URL.Path, "address", from.ip)
		// Returning frees the request's buffers and its deep stack.
		go c.serve()
	}
}

func (c *client) serve() {
	for {
		limit := hubwire.MaxControlBytes
		if c.relayHeader.Load() != nil {
			limit = hubwire.MaxGameFrame
		}
		frame, err := c.conn.Read(limit)
		if err != nil {
			c.cleanUp(err)
			return
		}
		c.idleIntervals.Store(0)
		c.meter.messages++
		switch {
		case c.kind == lobby.LobbyConn:
			c.handleLobbyMessage(frame)
		case hubwire.IsControl(frame):
			c.handleGameMessage(frame)
		default:
			c.relay(frame)
			continue
		}
		// Control messages grow the stack; wait for the next one on a fresh one.
		go c.serve()
		return
	}
}

// submit sends command to the cluster. If the result is unknown it closes the
// socket, so that the client reconnects and does not wait for a reply.
func (c *client) submit(command lobby.Command) (applied bool) {
	command.Conn = c.connID
	if applied = c.server.cluster.Submit(command); !applied {
		c.conn.Close(websocket.CloseTryAgainLater, reconnectReason)
	}
	return applied
}

// bindPlayer submits command, which may bind this socket to command.Player.
func (c *client) bindPlayer(command lobby.Command) {
	applied := c.submit(command)
	var p *playerState
	c.server.withLock(func() { p = c.player })
	if p != nil || !applied {
		c.playerID = command.Player
	}
	if p != nil {
		c.usePlayerLimiters(p)
	}
}

// sendError rejects a request of the given type with cause, in the socket's
// encoding.
func (c *client) sendError(request hubwire.Type, cause error) {
	if c.kind == lobby.GameConn {
		c.conn.Send(hubwire.GameMessage{Type: hubwire.Error, Error: cause.Error()}.Encode())
		return
	}
	c.conn.Send(hubwire.LobbyMessage{Type: hubwire.Error, Error: cause.Error()}.Encode())
	if request == hubwire.Challenge || request == hubwire.AcceptChallenge {
		c.conn.Send(hubwire.LobbyMessage{Type: hubwire.ChallengeResolved}.Encode())
	}
}

// afterReadBurst runs between bursts of input, so that a burst costs one write
// and one clock read. The consumed bytes are charged here so that pings count
// too.
func (c *client) afterReadBurst(consumed int) {
	c.flushRelayed()
	c.throttle(consumed)
}

func (c *client) cleanUp(cause error) {
	s := c.server
	c.flushRelayed()
	c.conn.Release()
	code, reason := websocket.CloseNormalClosure, ""
	if errors.Is(cause, socket.ErrOverBudget) {
		s.counts.outOfMemory.Add(1)
		code, reason = websocket.CloseTryAgainLater, cause.Error()
	}
	s.withLock(func() {
		c.closeAndDetach(code, reason)
		delete(s.clients, c.connID.Socket)
	})
	// When a node stops, the cluster removes all of its connections at once.
	if c.playerID != "" && s.ctx.Err() == nil {
		c.submit(lobby.Command{Op: lobby.Disconnect, Player: c.playerID})
	}
	s.config.Log.Debug("socket closed", "address", c.address.ip, "cause", redactCloseReason(cause))
	s.releaseConnSlot(c.address)
}

// redactCloseReason removes the client's text from cause if it is a close
// error.
func redactCloseReason(cause error) error {
	if closed, ok := errors.AsType[*websocket.CloseError](cause); ok {
		return &websocket.CloseError{Code: closed.Code}
	}
	return cause
}
