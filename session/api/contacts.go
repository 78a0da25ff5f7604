package api

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
)

// A Relation is what a person is to the player, judged by identity key.
type Relation string

// A namesake is a stranger with the alias of a contact, or a contact who has taken that of another.
const (
	RelationContact  Relation = "contact"
	RelationStranger Relation = "stranger"
	RelationNamesake Relation = "namesake"
)

// SetBlocked blocks or unblocks the player with this hub id, by their identity key if that is known.
type SetBlocked struct {
	Player  string `json:"player"`
	Blocked bool   `json:"blocked"`
}

func (SetBlocked) action() {}

const fingerprintSeparator = "~"

// Invitation is text to send to a friend: the hub's address, and after a #, the id and the
// fingerprint of the player who is waiting there.
func (h Hub) Invitation() string {
	return strings.TrimSuffix("Play me at Hot Potato: "+h.Address+"/#"+h.Me.ID+fingerprintSeparator+h.Me.Fingerprint, fingerprintSeparator)
}

// ParseInvitation finds an invitation in pasted text. It keeps a malformed fingerprint, so that a
// challenge that names it is refused.
func ParseInvitation(text string) (address string, sender Person, found bool) {
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if address, fragment, found := strings.Cut(word, "/#"); found {
			id, fingerprint, _ := strings.Cut(fragment, fingerprintSeparator)
			return address, Person{ID: id, Fingerprint: strings.ToLower(fingerprint)}, true
		}
	}
	return "", Person{}, false
}

// An Opponent is someone who has been played, as last seen, with the score against them.
type Opponent struct {
	Person
	Hands int
	Won   int64
}

// ListRecentOpponents sums up the latest finished sessions on a network by identity key, the latest
// opponent first. A session with no key counts for the key that its hub id has proved, or else for that id.
func ListRecentOpponents(ctx context.Context, history History, network string) (opponents []Opponent, err error) {
	sessions, err := history.Sessions(ctx, Query{Limit: 500})
	fingerprints := map[string]string{}
	for _, session := range sessions { // the oldest wins
		fingerprints[session.Peer.ID] = cmp.Or(session.Peer.Fingerprint, fingerprints[session.Peer.ID])
	}
	for _, session := range sessions {
		if session.Network != network || session.Receipt.End == "" {
			continue
		}
		peer := session.Peer
		peer.Fingerprint = cmp.Or(peer.Fingerprint, fingerprints[peer.ID])
		i := slices.IndexFunc(opponents, func(o Opponent) bool {
			return o.Fingerprint == peer.Fingerprint && (peer.Fingerprint != "" || o.ID == peer.ID)
		})
		if i < 0 {
			i, opponents = len(opponents), append(opponents, Opponent{Person: peer})
		}
		opponents[i].Hands += session.Receipt.Hands
		opponents[i].Won += session.Receipt.Won
	}
	return opponents, err
}
