package session

import (
	"fmt"
	"time"

	"hotpotato/session/api"
	"hotpotato/session/contacts"
	"hotpotato/session/identity"
	"hotpotato/session/keyring"
	"hotpotato/session/store"
	"hotpotato/session/table"
)

const contactsGroup = "contacts"

// A contactStore keeps the player's [contacts.Book], and implements [table.Contacts].
type contactStore struct {
	*services
	book contacts.Book
	// onChange reports that any player in the lobby may have another relation or block.
	onChange func()
}

func (c *contactStore) load(groups map[string]store.Records) error {
	var stored map[string]contacts.Contact
	if records, isStored := groups[contactsGroup]; isStored {
		if err := decodeGroup(records, &stored); err != nil {
			return fmt.Errorf("reading the contacts: %w: %w", store.ErrDamaged, err)
		}
	}
	c.book = contacts.NewBook(stored)
	return nil
}

func (c *contactStore) IdentitySeed() *identity.Seed { return c.profile.IdentitySeed }

func (c *contactStore) Classify(peer api.Person) api.Relation { return c.book.Classify(peer) }

func (c *contactStore) IsBlocked(peer api.Person) bool {
	return c.book.IsBlocked(peer, c.profile.Settings.Blocked)
}

// computeLocalFingerprint returns "" while the player's key is unknown.
func (c *contactStore) computeLocalFingerprint() string {
	if seed := c.IdentitySeed(); seed != nil {
		return seed.ComputeFingerprint()
	}
	return ""
}

// applyEffects makes a stranger a contact only once their channel has opened, so that an impostor
// cannot become one for free. The id of a contact or of a blocked key is learned from any proof.
func (c *contactStore) applyEffects(s *table.Session, effects table.Effects, now time.Time) {
	peer, blocked := s.Peer, c.profile.Settings.Blocked
	switch proven := effects.ProvenFingerprint; {
	case effects.PeerConfirmed && peer.Fingerprint != "":
		c.book.Put(peer, blocked, now)
	case proven == "" || proven == c.book.FindFingerprint(peer.ID):
		return
	default:
		c.book.RemovePlayerID(peer.ID)
		if peer.Fingerprint = proven; c.book.Classify(peer) == api.RelationContact || c.IsBlocked(peer) {
			c.book.Put(peer, blocked, now)
		}
	}
	c.committer.putGroup(contactsGroup, encodeGroup(c.book.Contacts()))
	c.views.invalidate()
	c.onChange()
}

// storeIdentitySeed keeps the identity seed of key, so that a locked profile can finish an opening.
func (p *profile) storeIdentitySeed(key keyring.RecoveryKey) {
	if seed := identity.Seed(key.DeriveIdentitySeed()); p.IdentitySeed == nil || *p.IdentitySeed != seed {
		p.edit().IdentitySeed = &seed
	}
}

func (c configurator) setBlocked(action api.SetBlocked) error {
	if action.Player == "" {
		return api.RefuseField("player", "player must be a hub id")
	}
	settings := c.profile.Settings
	settings.Blocked = c.contacts.book.SetBlocked(c.getConditions().IdentifyPlayer(action.Player, ""), action.Blocked, settings.Blocked)
	return c.setSettings(settings)
}
