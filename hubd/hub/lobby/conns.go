package lobby

import (
	"iter"
	"maps"
	"slices"
	"time"
)

// How long the alias of an offline player is kept. Tokens are free to generate,
// so only a player that has stayed connected for EstablishedAfter gets the
// longer TTL, and a flood of new tokens cannot evict it.
const (
	EstablishedAfter = time.Minute
	EstablishedTTL   = 24 * time.Hour
	TransientTTL     = time.Minute
)

// ConnKind distinguishes a player's two connections.
type ConnKind uint8

// The kinds of connection, and their count.
const (
	LobbyConn ConnKind = iota
	GameConn
	ConnKindCount
)

// A ConnID identifies one socket of one node. The zero value means none.
type ConnID struct {
	Node   string `json:"Node"`
	Socket uint64 `json:"Socket"`
}

func (m *member) isOnline() bool { return m.Conns != [ConnKindCount]ConnID{} }

func (m *member) hasGameConn() bool { return m.Conns[GameConn] != ConnID{} }

// bindConn makes conn the connection of player id for kind, replacing any
// other.
func (l *Lobby) bindConn(id string, kind ConnKind, conn ConnID, now time.Time) *member {
	m := l.findOrAddMember(id)
	if !m.isOnline() {
		m.ConnectedAt = now
		l.expiryListOf(m).Remove(id)
	}
	old := m.Conns[kind]
	m.Conns[kind] = conn
	l.out.ConnBound(conn, kind, id)
	if old != conn {
		l.out.ConnUnbound(old, id, true)
	}
	return m
}

// findBoundMember returns player id if conn is still its connection for kind,
// or nil.
func (l *Lobby) findBoundMember(id string, kind ConnKind, conn ConnID) *member {
	if m := l.members[id]; m != nil && m.Conns[kind] == conn {
		return m
	}
	return nil
}

// unbindConns clears each connection of m for which isClosed returns true.
func (l *Lobby) unbindConns(m *member, isClosed func(ConnID) bool, now time.Time) {
	for kind, conn := range m.Conns {
		if conn == (ConnID{}) || !isClosed(conn) {
			continue
		}
		m.Conns[kind] = ConnID{}
		m.Established = m.Established || now.Sub(m.ConnectedAt) >= EstablishedAfter
		l.out.ConnUnbound(conn, m.ID, false)
		if ConnKind(kind) == LobbyConn && l.listed[m.ID] != nil {
			l.unlistDeadlines[m.ID] = now.Add(DisconnectGrace)
		}
		l.trackIfOffline(m, now)
	}
}

// setNodes unbinds the connections of every node that is not in nodes.
func (l *Lobby) setNodes(nodes []string, now time.Time) {
	if slices.Equal(nodes, l.nodes) {
		return
	}
	l.nodes = nodes
	// Sorted, so that every node expires offline players in the same order.
	for _, id := range slices.Sorted(maps.Keys(l.members)) {
		if m := l.members[id]; m != nil {
			l.unbindConns(m, func(conn ConnID) bool { return !slices.Contains(nodes, conn.Node) }, now)
		}
	}
}

func (l *Lobby) trackIfOffline(m *member, now time.Time) {
	switch {
	case m.isOnline():
	case m.Alias == "":
		l.deleteMember(m.ID)
	default:
		l.expiryListOf(m).Add(m.ID, now)
		l.expireOffline(now)
	}
}

func (l *Lobby) expiryListOf(m *member) *ExpiryList {
	if m.Established {
		return &l.establishedOffline
	}
	return &l.transientOffline
}

func (l *Lobby) expireOffline(now time.Time) {
	l.establishedOffline.Trim(now.Add(-EstablishedTTL), l.deleteMember)
	l.transientOffline.Trim(now.Add(-TransientTTL), l.deleteMember)
}

func (l *Lobby) deleteMember(id string) {
	l.leave(id)
	delete(l.members, id)
}

// Conns yields the ID and connection of each player that has one of this kind.
func (l *Lobby) Conns(kind ConnKind) iter.Seq2[string, ConnID] {
	return func(yield func(string, ConnID) bool) {
		for id, m := range l.members {
			if m.Conns[kind] != (ConnID{}) && !yield(id, m.Conns[kind]) {
				return
			}
		}
	}
}
