package lobby

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A Snapshot is a copy of a lobby, for a node that has missed commands. It
// shares no mutable state.
type Snapshot struct {
	Nodes           []string             `json:"Nodes"`
	Members         []Presence           `json:"Members"`
	Listed          []string             `json:"Listed"`
	UnlistDeadlines map[string]time.Time `json:"Departing"`
	Offline         []ExpiryEntry        `json:"Absent"`
	Challenges      []ChallengeRecord    `json:"Challenges"`
}

// Snapshot copies the lobby.
func (l *Lobby) Snapshot() Snapshot {
	s := Snapshot{Nodes: l.nodes, Listed: slices.Collect(maps.Keys(l.listed)), UnlistDeadlines: maps.Clone(l.unlistDeadlines)}
	s.Offline = slices.Concat(l.establishedOffline.listEntries(), l.transientOffline.listEntries())
	for _, m := range l.members {
		s.Members = append(s.Members, m.Presence)
	}
	for _, c := range l.challenges {
		s.Challenges = append(s.Challenges, c.ChallengeRecord)
	}
	slices.SortFunc(s.Challenges, func(a, b ChallengeRecord) int { return cmp.Or(a.Expires.Compare(b.Expires), cmp.Compare(a.ID, b.ID)) })
	return s
}

// Restore builds the lobby that s describes, without calling out.
func Restore(s Snapshot, out Outbox) *Lobby {
	l := &Lobby{
		out:             out,
		nodes:           s.Nodes,
		members:         map[string]*member{},
		listed:          map[string]*member{},
		unlistDeadlines: map[string]time.Time{},
		changed:         map[string]bool{},
		challenges:      map[string]*challenge{},
	}
	for _, p := range s.Members {
		l.findOrAddMember(p.ID).Presence = p
	}
	for _, id := range s.Listed {
		l.listed[id] = l.findOrAddMember(id)
	}
	maps.Copy(l.unlistDeadlines, s.UnlistDeadlines)
	for _, entry := range s.Offline {
		l.expiryListOf(l.findOrAddMember(entry.ID)).Add(entry.ID, entry.Since)
	}
	for _, record := range s.Challenges {
		l.addChallenge(record)
	}
	return l
}

// SamePlayerState reports whether l and other agree on everything that the
// connection of this kind of player id has sent or received.
func (l *Lobby) SamePlayerState(other *Lobby, id string, kind ConnKind) bool {
	a, b := l.members[id], other.members[id]
	if a == nil || b == nil {
		return false
	}
	return a.Conns[kind] == b.Conns[kind] && a.Alias == b.Alias && a.Network == b.Network && a.Busy == b.Busy &&
		(l.listed[id] == nil) == (other.listed[id] == nil) &&
		slices.EqualFunc(a.challenges, b.challenges, func(x, y *challenge) bool { return x.ID == y.ID })
}
