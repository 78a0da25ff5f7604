package hub

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/gorilla/websocket"

	"hotpotato/hubd/hub/lobby"
	"hotpotato/internal/hubwire"
)

var (
	errNoToken     = errors.New("a session_id is needed")
	errOtherPlayer = errors.New("this socket belongs to another session")
)

// playerState is what one token's sockets on this node share.
type playerState struct {
	id          string
	socketCount int
	limiters    [lobby.ConnKindCount]*rateLimiters
}

// publicID derives a player's ID from token with a one-way hash, so it is the
// same on every hub and after every restart. It fails if the socket is bound to
// another player.
func (c *client) publicID(token string) (string, error) {
	if token == "" {
		return "", errNoToken
	}
	hash := sha256.Sum256([]byte("hotpotato public id\x00" + token))
	id := "p_" + hex.EncodeToString(hash[:16])
	if c.playerID != "" && c.playerID != id {
		return "", errOtherPlayer
	}
	return id, nil
}

// attachPlayer binds c to player id. The caller holds the server's lock.
func (c *client) attachPlayer(id string) {
	s := c.server
	if c.player != nil {
		return
	}
	if s.players[id] == nil {
		s.players[id] = &playerState{id: id, limiters: s.newRateLimiters()}
	}
	c.player = s.players[id]
	c.player.socketCount++
	s.offline.Remove(id)
}

// closeAndDetach closes c with code and reason, and unbinds its player. The
// caller holds the server's lock.
func (c *client) closeAndDetach(code int, reason string) {
	c.conn.Close(code, reason)
	p := c.player
	if p == nil {
		return
	}
	c.player, c.subscribed = nil, false
	c.relayHeader.Store(nil)
	if p.socketCount--; p.socketCount == 0 {
		now := time.Now()
		c.server.offline.Add(p.id, now)
		c.server.expirePlayers(now)
	}
}

// expirePlayers deletes offline players whose rate limiters have refilled by
// now.
func (s *Server) expirePlayers(now time.Time) {
	s.offline.Trim(now.Add(-(maxThrottledWindows+1)*s.config.rateWindow()), func(id string) { delete(s.players, id) })
}

// outbox implements [lobby.Outbox] for this node's sockets.
type outbox struct{ *Server }

func (o outbox) SendLobby(conn lobby.ConnID, m hubwire.LobbyMessage) {
	if c := o.localClient(conn); c != nil {
		c.conn.Send(m.Encode())
	}
}

func (o outbox) SendGame(conn lobby.ConnID, m hubwire.GameMessage) {
	if c := o.localClient(conn); c != nil {
		c.conn.Send(m.Encode())
	}
}

func (o outbox) ConnBound(conn lobby.ConnID, kind lobby.ConnKind, id string) {
	c := o.localClient(conn)
	if c != nil {
		c.attachPlayer(id)
	}
	if kind == lobby.GameConn {
		o.routes.add(id, route{conn, c})
	} else if c != nil {
		c.subscribed, c.needsFullList = true, true
	}
}

func (o outbox) ConnUnbound(conn lobby.ConnID, id string, replaced bool) {
	o.routes.remove(id, conn)
	switch c := o.localClient(conn); {
	case c == nil:
	case replaced:
		c.closeAndDetach(hubwire.CloseReplaced, "replaced by a newer connection")
	default: // the other nodes declared this one dead
		c.closeAndDetach(websocket.CloseServiceRestart, reconnectReason)
	}
}

func (o outbox) AliasChanged(conn lobby.ConnID, id, alias string) {
	if c := o.localClient(conn); c != nil && c.player != nil {
		c.relayHeader.Store(new(hubwire.RelayedHeader(id, alias)))
	}
}
