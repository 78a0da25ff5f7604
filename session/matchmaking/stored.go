package matchmaking

import (
	"time"

	"hotpotato/engine"
	"hotpotato/session/api"
)

// State is what a Matchmaker keeps across a restart. A hub ends all of a player's challenges when one
// is accepted, so there is at most one consent of each kind.
type State struct {
	// Sent is our challenge, and Accepted one that we have accepted.
	Sent, Accepted *Consent
	// Offers await the player's yes, at most one for each peer.
	Offers []*Offer
	// Rematches wait to become Sent or Accepted, at most one for each peer.
	Rematches []*Rematch
}

// A Consent is the player's yes to a session with one peer on exact terms.
type Consent struct {
	Peer  api.Person       `cbor:"1,keyasint"`
	Terms api.SessionTerms `cbor:"2,keyasint"`
	First *api.HandTerms   `cbor:"3,keyasint,omitempty"`
	// Agreed is when the other side said yes too. It is zero while our challenge is open.
	Agreed time.Time `cbor:"4,keyasint,omitzero"`
	// Rematch is the request that our challenge came from, if any.
	Rematch *Rematch `cbor:"5,keyasint,omitempty"`

	attemptCount int
	needsRetry   bool
}

func (c *Consent) isWith(peerID string) bool { return c != nil && c.Peer.ID == peerID }

func (c *Consent) covers(offer *Offer) bool { return c.isWith(offer.Peer.ID) && c.Terms == offer.Terms }

// An Offer is a session that could start now.
type Offer struct {
	Peer  api.Person       `cbor:"1,keyasint"`
	Terms api.SessionTerms `cbor:"2,keyasint"`
	Side  engine.Side      `cbor:"3,keyasint"`
	// Invitation is the initiator's id for the session, if that is the peer.
	Invitation string         `cbor:"4,keyasint,omitempty"`
	First      *api.HandTerms `cbor:"5,keyasint,omitempty"`
	Network    string         `cbor:"6,keyasint"`
	// ChoiceID is that of the question that asks for consent.
	ChoiceID string `cbor:"7,keyasint,omitempty"`
	// Changed says that the player had agreed to other terms.
	Changed bool `cbor:"8,keyasint,omitempty"`

	// Hello is the peer's first frame, which does not wait for our answer.
	Hello []byte `cbor:"-"`
	// peerProtocol is set if the peer's proposal named another protocol than ours.
	peerProtocol string
}
