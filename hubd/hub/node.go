package hub

import (
	"time"

	"github.com/gorilla/websocket"

	"hotpotato/hubd/hub/lobby"
	"hotpotato/internal/hubwire"
)

// Cluster is how a node reaches the others. It gives every node's [Replica] the
// same commands in the same order, with a lobby.Tick each TickInterval.
type Cluster interface {
	// Submit returns true once this node has applied the command. After false, it
	// may or may not have been applied.
	Submit(lobby.Command) bool
	// Forward sends a frame for player to to the Deliver of node, and reports
	// whether it was published.
	Forward(node string, to, header, payload []byte) bool
}

// Replica is the part of a Server that its Cluster calls.
type Replica struct{ *Server }

// singleNode is the Cluster of a hub with one node.
type singleNode struct{ Replica }

func (a *singleNode) Submit(command lobby.Command) bool {
	a.Apply(command, time.Now())
	return true
}

func (*singleNode) Forward(string, []byte, []byte, []byte) bool { return false }

func (a *singleNode) runTicker() {
	for ; a.ctx.Err() == nil; a.sleep(TickInterval) {
		a.Submit(lobby.Command{Op: lobby.Tick, Nodes: []string{a.name}})
	}
}

// Apply executes the cluster's next command.
func (r Replica) Apply(command lobby.Command, now time.Time) {
	r.withLock(func() {
		err := r.lobby.Apply(command, now)
		if c := r.localClient(command.Conn); c != nil && err != nil {
			c.sendError(command.Request.Type, err)
		}
	})
}

// Snapshot copies the lobby for a node that has missed commands.
func (r Replica) Snapshot() (snapshot lobby.Snapshot) {
	r.withLock(func() { snapshot = r.lobby.Snapshot() })
	return snapshot
}

// Restore replaces the lobby with snapshot. It closes each socket whose
// player's state differs, since a reconnecting client resynchronizes in both
// directions.
func (r Replica) Restore(snapshot lobby.Snapshot) {
	restored := lobby.Restore(snapshot, outbox(r))
	r.withLock(func() {
		for _, c := range r.clients {
			if c.player != nil && !restored.SamePlayerState(r.lobby, c.player.id, c.kind) {
				c.closeAndDetach(websocket.CloseServiceRestart, reconnectReason)
			}
			c.needsFullList = true
		}
		r.lobby = restored
		all := map[string]route{}
		for id, conn := range restored.Conns(lobby.GameConn) {
			all[id] = route{connID: conn}
			if c := r.localClient(conn); c != nil && c.player != nil {
				all[id] = route{conn, c}
			}
		}
		r.routes.replace(all)
		r.wakeBroadcaster()
	})
}

// Deliver queues frame, which another node forwarded, for player to.
func (r Replica) Deliver(to, frame []byte) {
	if c := r.routes.find(to).local; c != nil && c.conn.Queue(nil, frame) {
		c.usedClusterRelay.Store(true)
		c.conn.Flush()
		return
	}
	if hubwire.IsControl(frame) {
		return // an undeliverable delivery_failure is dropped
	}
	if from, _, _, err := hubwire.SplitRelayed(frame); err == nil {
		if node := r.routes.find(from).connID.Node; node != "" {
			r.cluster.Forward(node, from, nil, r.deliveryFailure(to))
		}
	}
}

// HandleRelayInterruption is called when frames between nodes may have been
// lost. It closes the sockets that relayed across nodes, so that their players
// reconnect and retransmit.
func (r Replica) HandleRelayInterruption() {
	for _, c := range r.allClients() {
		if c.usedClusterRelay.Load() {
			c.conn.Close(websocket.CloseServiceRestart, reconnectReason)
		}
	}
}

// localClient returns the client with ID conn, or nil if this node does not
// have it.
func (s *Server) localClient(conn lobby.ConnID) *client {
	if conn.Node != s.name {
		return nil
	}
	return s.clients[conn.Socket]
}

// removeStaleConns resubmits the Disconnect commands that the cluster lost.
func (s *Server) removeStaleConns() {
	var disconnects []lobby.Command
	s.withLock(func() {
		for kind := range lobby.ConnKindCount {
			for id, conn := range s.lobby.Conns(kind) {
				if conn.Node == s.name && s.localClient(conn) == nil {
					disconnects = append(disconnects, lobby.Command{Op: lobby.Disconnect, Conn: conn, Player: id})
				}
			}
		}
	})
	for _, disconnect := range disconnects {
		if !s.cluster.Submit(disconnect) {
			return
		}
	}
}
