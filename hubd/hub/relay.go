package hub

import (
	"sync"

	"hotpotato/hubd/hub/lobby"
	"hotpotato/internal/hubwire"
	"hotpotato/internal/shrink"
)

// relay is the hot path: it takes no lock that the lobby holds, and allocates
// nothing.
func (c *client) relay(frame []byte) {
	header := c.relayHeader.Load()
	to, payload, err := hubwire.SplitAddressed(frame)
	if header == nil {
		err = lobby.ErrNotIdentified
	}
	if err != nil {
		c.sendError("", err)
		return
	}
	target := c.server.routes.find(to)
	if target == (route{}) {
		target = c.syncAndFindRoute(to)
	}
	if target.local != c.unflushedTarget {
		c.flushRelayed()
		c.unflushedTarget = target.local
	}
	var sent bool
	if target.local != nil {
		sent = target.local.conn.Queue(*header, payload)
	} else if node := target.connID.Node; node != "" && node != c.connID.Node {
		c.usedClusterRelay.Store(true)
		sent = c.server.cluster.Forward(node, to, *header, payload)
	}
	if !sent {
		c.conn.Send(c.server.deliveryFailure(to))
		return
	}
	c.relayed.frames++
	c.relayed.bytes += uint64(len(payload))
}

// syncAndFindRoute looks up player id after a cluster sync, since it may just
// have connected to another node. A sync costs every node, so it is
// rate-limited by address.
func (c *client) syncAndFindRoute(id []byte) route {
	c.flushRelayed()
	if c.address.syncLimiter.Allow() {
		c.server.cluster.Submit(lobby.Command{Op: lobby.Sync})
	}
	return c.server.routes.find(id)
}

func (s *Server) deliveryFailure(to []byte) []byte {
	s.counts.undelivered.Add(1)
	return hubwire.GameMessage{Type: hubwire.DeliveryFailure, To: string(to[:min(len(to), hubwire.MaxIDLength)])}.Encode()
}

func (c *client) flushRelayed() {
	if c.unflushedTarget != nil {
		c.unflushedTarget.conn.Flush()
		c.unflushedTarget = nil
	}
	if c.relayed.frames > 0 {
		c.server.counts.frames.Add(c.relayed.frames)
		c.server.counts.bytes.Add(c.relayed.bytes)
		c.relayed.frames, c.relayed.bytes = 0, 0
	}
}

// A route locates a player's game socket. The zero value means none.
type route struct {
	connID lobby.ConnID
	local  *client // nil on another node
}

type routeTable struct {
	mu   sync.RWMutex
	byID map[string]route
}

// add stores the route of player id and sends Registered under one lock, so
// that no relayed frame precedes Registered, and a player that has received it
// is reachable.
func (r *routeTable) add(id string, to route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byID[id] = to
	if to.local != nil {
		to.local.conn.Send(hubwire.GameMessage{Type: hubwire.Registered, PlayerID: id, Throttles: true}.Encode())
	}
}

func (r *routeTable) remove(id string, conn lobby.ConnID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID[id].connID == conn {
		delete(r.byID, id)
	}
}

func (r *routeTable) replace(all map[string]route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byID = all
}

func (r *routeTable) shrink() {
	r.mu.Lock()
	defer r.mu.Unlock()
	shrink.Map(&r.byID)
}

func (r *routeTable) find(id []byte) route {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byID[string(id)]
}
