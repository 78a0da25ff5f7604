// Package lobby is a hub's state machine: connections, listed players and open
// challenges. It has no socket, clock, lock or randomness, and knows players
// only by public ID, so the same commands give the same lobby on every node of
// a cluster.
package lobby

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"hotpotato/internal/hubwire"
	"hotpotato/internal/shrink"
)

// DisconnectGrace is how long a player stays listed after its lobby socket
// drops.
const DisconnectGrace = 3 * time.Second

// Errors that reject a presence request.
var (
	ErrNoAlias       = errors.New("an alias is needed")
	ErrNotJoined     = errors.New("join the lobby first")
	ErrNotIdentified = errors.New("identify first")
	ErrFull          = fmt.Errorf("the lobby is full: limit is %d players", hubwire.MaxPlayers)
)

// Outbox receives the lobby's output. It is called with the ConnIDs of every
// node, and with the zero ConnID. It must not call the Lobby.
type Outbox interface {
	SendLobby(conn ConnID, m hubwire.LobbyMessage)
	SendGame(conn ConnID, m hubwire.GameMessage)
	// ConnBound reports that conn now belongs to player id.
	ConnBound(conn ConnID, kind ConnKind, id string)
	// ConnUnbound reports that conn has closed or, if replaced, that a newer
	// connection has taken over player id.
	ConnUnbound(conn ConnID, id string, replaced bool)
	// AliasChanged gives the alias for the header of the frames that conn relays.
	AliasChanged(conn ConnID, id, alias string)
}

// Lobby is the replicated state.
type Lobby struct {
	out                Outbox
	nodes              []string
	members            map[string]*member
	listed             map[string]*member
	unlistDeadlines    map[string]time.Time // when each disconnected player's DisconnectGrace ends
	establishedOffline ExpiryList
	transientOffline   ExpiryList
	changed            map[string]bool
	challenges         map[string]*challenge
}

// Presence is what the lobby knows of a player, apart from its challenges.
type Presence struct {
	ID            string                `json:"ID"`
	Alias         string                `json:"Alias"`
	Protocol      string                `json:"Protocol"`
	Network       string                `json:"Network"`
	Conns         [ConnKindCount]ConnID `json:"Seats"`
	ConnectedAt   time.Time             `json:"Arrived"` // when it last went from no socket to one
	Established   bool                  `json:"Regular"` // it has once stayed connected for EstablishedAfter
	Busy          bool                  `json:"Busy"`
	Opponent      string                `json:"Opponent"` // the alias from its last accepted challenge
	OpponentUntil time.Time             `json:"OpponentUntil"`
}

type member struct {
	Presence
	challenges []*challenge // sent and received, oldest first
}

// New returns an empty lobby.
func New(out Outbox) *Lobby { return Restore(Snapshot{}, out) }

func (l *Lobby) findOrAddMember(id string) *member {
	m := l.members[id]
	if m == nil {
		m = &member{ID: id}
		l.members[id] = m
	}
	return m
}

func (l *Lobby) markChanged(m *member) {
	if l.listed[m.ID] != nil {
		l.changed[m.ID] = true
	}
}

func (l *Lobby) alias(id string) string {
	if m := l.members[id]; m != nil {
		return m.Alias
	}
	return ""
}

// updateAlias sets the alias of m. alias must already be sanitized.
func (l *Lobby) updateAlias(m *member, alias string) {
	if m.Alias != alias {
		m.Alias = alias
		l.markChanged(m)
		l.out.AliasChanged(m.Conns[GameConn], m.ID, alias)
	}
}

// setAlias sanitizes alias and stores it for player id.
func (l *Lobby) setAlias(id, alias string, now time.Time) error {
	if alias = hubwire.CleanAlias(alias); alias == "" {
		return ErrNoAlias
	}
	m := l.findOrAddMember(id)
	l.updateAlias(m, alias)
	l.trackIfOffline(m, now)
	return nil
}

// join lists player id, under its stored alias if r has none, and resends its
// incoming challenges. A rejected join does not replace an older connection.
func (l *Lobby) join(id string, conn ConnID, r hubwire.LobbyRequest, now time.Time) error {
	alias := cmp.Or(hubwire.CleanAlias(r.Alias), l.alias(id))
	switch {
	case alias == "":
		return ErrNoAlias
	case l.listed[id] == nil && len(l.listed) >= hubwire.MaxPlayers:
		return ErrFull
	}
	m := l.bindConn(id, LobbyConn, conn, now)
	l.updateAlias(m, alias)
	m.Protocol, m.Network = hubwire.CleanLabel(r.Protocol), hubwire.CleanLabel(r.Network)
	l.listed[id] = m
	delete(l.unlistDeadlines, id)
	l.markChanged(m)
	l.out.SendLobby(conn, hubwire.LobbyMessage{Type: hubwire.Joined, ID: id, Alias: alias})
	for _, c := range m.challenges {
		if c.target == m {
			l.notifyTarget(c)
		}
	}
	return nil
}

// leave takes a player off the list and ends its challenges.
func (l *Lobby) leave(id string) {
	if m := l.listed[id]; m != nil {
		l.cancelAll(m)
		l.markChanged(m)
		delete(l.listed, id)
		delete(l.unlistDeadlines, id)
	}
}

// applyStatus records the status from m's game socket. alias is used only if m
// has none. Becoming busy cancels m's challenges.
func (l *Lobby) applyStatus(m *member, alias string, busy bool, now time.Time) {
	l.updateAlias(m, cmp.Or(m.Alias, hubwire.CleanAlias(alias)))
	if m.Busy == busy {
		return
	}
	m.Busy = busy
	if !busy || now.After(m.OpponentUntil) {
		m.Opponent = ""
	}
	if busy {
		l.cancelAll(m)
	}
	l.markChanged(m)
}

// expire removes the disconnected players, challenges and offline aliases whose
// deadlines have passed at now.
func (l *Lobby) expire(now time.Time) {
	for id, deadline := range l.unlistDeadlines {
		if !now.Before(deadline) {
			l.leave(id)
		}
	}
	for _, c := range l.challenges {
		if !now.Before(c.Expires) {
			l.resolve(c, false)
		}
	}
	l.expireOffline(now)
}

// Size returns the number of known players, online or offline.
func (l *Lobby) Size() int { return len(l.members) }

// Shrink frees the unused capacity of the lobby's maps.
func (l *Lobby) Shrink() {
	shrink.Map(&l.members)
	shrink.Map(&l.listed)
	shrink.Map(&l.unlistDeadlines)
	shrink.Map(&l.changed)
	shrink.Map(&l.challenges)
	l.establishedOffline.Shrink()
	l.transientOffline.Shrink()
}

// Counts returns how many nodes, listed players and open challenges there are.
func (l *Lobby) Counts() (nodes, players, challenges int) {
	return max(len(l.nodes), 1), len(l.listed), len(l.challenges)
}

// Players returns the list, in no particular order.
func (l *Lobby) Players() []hubwire.Player {
	players := make([]hubwire.Player, 0, len(l.listed))
	for _, m := range l.listed {
		players = append(players, m.toPlayer())
	}
	return players
}

// HasChanges reports whether TakeChanges would return any.
func (l *Lobby) HasChanges() bool { return len(l.changed) > 0 }

// TakeChanges returns the rows that are new or different since the last call,
// and the ids that have gone.
func (l *Lobby) TakeChanges() (present []hubwire.Player, removed []string) {
	for id := range l.changed {
		if m := l.listed[id]; m != nil {
			present = append(present, m.toPlayer())
		} else {
			removed = append(removed, id)
		}
	}
	clear(l.changed)
	return present, removed
}

func (m *member) toPlayer() hubwire.Player {
	row := hubwire.Player{ID: m.ID, Alias: m.Alias, Status: hubwire.Waiting, Protocol: m.Protocol, Network: m.Network}
	switch {
	case m.Busy && m.Opponent != "":
		row.Status, row.OpponentAlias = hubwire.Playing, m.Opponent
	case m.Busy:
		row.Status = hubwire.Busy
	}
	return row
}
