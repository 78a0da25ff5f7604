// Package contacts remembers opponents by identity key. Hub ids and aliases are only hints: a hub
// assigns the first, and anyone can choose the second.
package contacts

import (
	"maps"
	"slices"
	"strings"
	"time"

	"hotpotato/session/api"
)

// Limits of a Book. The least recently seen contact or id is evicted first, unless it is blocked.
const (
	MaxContactCount  = 1000
	MaxPlayerIDCount = 8
)

// A Contact is what is stored of one identity key.
type Contact struct {
	Alias string `cbor:"1,keyasint"`
	// PlayerIDs are the hub ids that have proved the key, the latest last.
	PlayerIDs []string  `cbor:"2,keyasint,omitempty"`
	SeenAt    time.Time `cbor:"3,keyasint"`
}

// A Book holds a player's contacts. The zero value is empty. Its methods take the entries of
// [api.Settings.Blocked] as blocked.
type Book struct {
	contacts      map[string]Contact // by fingerprint
	fingerprints  map[string]string  // by hub id
	countsByAlias map[string]int     // by foldAlias
}

// NewBook returns a book that owns contacts, which are keyed by fingerprint.
func NewBook(contacts map[string]Contact) Book {
	b := Book{contacts: contacts}
	b.rebuildIndexes()
	return b
}

// Contacts returns what NewBook takes, for reading.
func (b Book) Contacts() map[string]Contact { return b.contacts }

func (b *Book) rebuildIndexes() {
	b.fingerprints, b.countsByAlias = map[string]string{}, map[string]int{}
	for fingerprint, contact := range b.contacts {
		b.countsByAlias[foldAlias(contact.Alias)]++
		for _, id := range contact.PlayerIDs {
			b.fingerprints[id] = fingerprint
		}
	}
}

func foldAlias(alias string) string { return strings.ToLower(alias) }

// Contains reports whether fingerprint is a contact's.
func (b Book) Contains(fingerprint string) bool {
	_, found := b.contacts[fingerprint]
	return found
}

// FindFingerprint returns the key that playerID last proved, or "".
func (b Book) FindFingerprint(playerID string) string { return b.fingerprints[playerID] }

// Classify says what person is to the player. A contact who takes another's alias is a namesake too.
func (b Book) Classify(person api.Person) api.Relation {
	contact, isContact := b.contacts[person.Fingerprint]
	alias := foldAlias(person.Alias)
	switch {
	case isContact && foldAlias(contact.Alias) == alias:
		return api.RelationContact
	case b.countsByAlias[alias] > 0:
		return api.RelationNamesake
	case isContact:
		return api.RelationContact
	}
	return api.RelationStranger
}

// IsBlocked reports whether blocked has person's id, their key, or any id that has proved that key.
func (b Book) IsBlocked(person api.Person, blocked []string) bool {
	return slices.ContainsFunc(blocked, func(entry string) bool { return b.isEntryFor(entry, person) })
}

// SetBlocked returns a copy of blocked in which person is blocked, by key if that is known, or is not.
func (b Book) SetBlocked(person api.Person, isBlocked bool, blocked []string) []string {
	blocked = slices.DeleteFunc(slices.Clone(blocked), func(entry string) bool { return b.isEntryFor(entry, person) })
	switch {
	case !isBlocked:
		return blocked
	case person.Fingerprint == "":
		return append(blocked, person.ID)
	}
	return append(blocked, person.Fingerprint)
}

func (b Book) isEntryFor(entry string, person api.Person) bool {
	return entry == person.ID || person.Fingerprint != "" && (entry == person.Fingerprint || b.fingerprints[entry] == person.Fingerprint)
}

// Put records that person has proved their key, under their present id and alias.
func (b *Book) Put(person api.Person, blocked []string, now time.Time) {
	if b.contacts == nil {
		b.contacts = map[string]Contact{}
	}
	if !b.Contains(person.Fingerprint) && len(b.contacts) >= MaxContactCount {
		b.evictContact(blocked)
	}
	b.RemovePlayerID(person.ID)
	ids := b.contacts[person.Fingerprint].PlayerIDs
	if len(ids) >= MaxPlayerIDCount {
		index := max(0, slices.IndexFunc(ids, func(id string) bool { return !slices.Contains(blocked, id) }))
		ids = slices.Delete(ids, index, index+1)
	}
	b.contacts[person.Fingerprint] = Contact{Alias: person.Alias, PlayerIDs: append(ids, person.ID), SeenAt: now}
	b.rebuildIndexes()
}

// RemovePlayerID stops taking playerID for the contact whose key it once proved.
func (b *Book) RemovePlayerID(playerID string) {
	if fingerprint, found := b.fingerprints[playerID]; found {
		delete(b.fingerprints, playerID)
		if contact, found := b.contacts[fingerprint]; found {
			contact.PlayerIDs = slices.DeleteFunc(contact.PlayerIDs, func(id string) bool { return id == playerID })
			b.contacts[fingerprint] = contact
		}
	}
}

func (b *Book) evictContact(blocked []string) {
	candidates := slices.DeleteFunc(slices.Collect(maps.Keys(b.contacts)), func(fingerprint string) bool {
		return b.IsBlocked(api.Person{Fingerprint: fingerprint}, blocked)
	})
	if len(candidates) > 0 {
		delete(b.contacts, slices.MinFunc(candidates, func(x, y string) int { return b.contacts[x].SeenAt.Compare(b.contacts[y].SeenAt) }))
	}
}
