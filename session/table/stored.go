package table

import (
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// Setup is the stored part of a session that seldom changes.
type Setup struct {
	ID string `cbor:"1,keyasint"`
	// Invitation is the initiator's id for the session.
	Invitation string           `cbor:"2,keyasint"`
	Started    time.Time        `cbor:"3,keyasint"`
	Peer       api.Person       `cbor:"4,keyasint"`
	Side       engine.Side      `cbor:"5,keyasint"`
	Terms      api.SessionTerms `cbor:"6,keyasint"`
	Network    chia.Network     `cbor:"7,keyasint"`
	Payout     chia.Hash        `cbor:"8,keyasint"`
	// MinTimeout is the shortest timeout that the player accepts, in blocks.
	MinTimeout uint32 `cbor:"9,keyasint,omitempty"`
	// Wallet finds the session's chain source, even after the player has moved to another wallet.
	Wallet api.WalletChoice `cbor:"10,keyasint"`
	// MayHavePaid says that a wallet which sends by itself has been asked, and must never be again.
	MayHavePaid bool `cbor:"11,keyasint,omitempty"`
	// InHistory says that the history has a row for this session.
	InHistory bool `cbor:"12,keyasint,omitempty"`
	// Cause is why we ended the session, where we know better than the channel.
	Cause string `cbor:"13,keyasint,omitempty"`
	// EndRequested says that the player chose that ending, and so needs no notice of it.
	EndRequested bool `cbor:"14,keyasint,omitempty"`
	// Final stands in for the channel once that is archived.
	Final *engine.Status `cbor:"15,keyasint,omitempty"`
	// Revived says that the session was restored from the archive, and so has no transport state.
	Revived bool `cbor:"16,keyasint,omitempty"`
	// TableNumber is api.Dashboard's.
	TableNumber int `cbor:"24,keyasint,omitempty"`
	// SeedIndex derives the seed from the recovery key. It is nil in a session with a random seed.
	SeedIndex *uint32 `cbor:"20,keyasint,omitempty"`
	// ExpectedFingerprint is the key that the peer must prove, if any. Peer.Fingerprint and PeerRelation
	// are set once their proof is accepted.
	ExpectedFingerprint string       `cbor:"30,keyasint,omitempty"`
	PeerRelation        api.Relation `cbor:"31,keyasint,omitempty"`
	// FromBackup says that the session was unfinished in a backup of the profile that has been restored,
	// or came from RestoreBackup.
	FromBackup bool `cbor:"25,keyasint,omitempty"`
}

// Intent is what the player wants of a session. Actions change only this. What to propose, accept or
// cancel is derived from it, so crossed proposals and a restart are no special case. Keys 6 and 7 are retired.
type Intent struct {
	// NextHand is the hand that the player has said yes to. It stays until it is played or declined.
	NextHand    *api.HandTerms `cbor:"1,keyasint,omitempty"`
	KeepDealing bool           `cbor:"2,keyasint,omitempty"`
	HandLimit   int            `cbor:"3,keyasint,omitempty"`
	Leaving     bool           `cbor:"4,keyasint,omitempty"`
	// ChangeCount counts the changes to NextHand since the last hand, to detect a repeated action.
	ChangeCount int `cbor:"5,keyasint,omitempty"`
}

// Records are the stored parts of a session. From TakeRecords, those that have not changed are nil.
// Of an archived session, only Setup and Hands are kept.
type Records struct {
	Setup              *Setup
	Hands              *Hands
	Intent             *Intent
	Channel, Transport map[string][]byte
}

// Archived is all that Revive needs of a finished session. It is stored.
type Archived struct {
	Setup   Setup          `cbor:"1,keyasint"`
	Hands   Hands          `cbor:"2,keyasint"`
	Channel engine.Archive `cbor:"3,keyasint"`
}
