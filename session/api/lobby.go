package api

import "hotpotato/engine/chia"

// Hub is the connection to a hub.
type Hub struct {
	Address string          `json:"address,omitempty"`
	Saved   []string        `json:"saved,omitempty"` // latest first
	Link    ConnectionState `json:"link"`
	Problem string          `json:"problem,omitempty"`
	Me      Person          `json:"me"`
	// UnavailableReason says why no session can start now. It is empty when one can.
	UnavailableReason string `json:"busy,omitempty"`
}

// A Person is someone on a hub. The alias is their own text, and proves nothing.
type Person struct {
	ID    string `json:"id" cbor:"id"`
	Alias string `json:"alias" cbor:"alias"`
	// Fingerprint names their identity key. In a session it has been proved. Before one, it is what they
	// will have to prove, and is empty for a stranger.
	Fingerprint string `json:"fingerprint,omitempty" cbor:"fingerprint,omitempty"`
}

// ShortID is enough of the id to tell two people with one alias apart.
func (p Person) ShortID() string {
	const length = 6
	id := []rune(p.ID)
	return string(id[max(0, len(id)-length):])
}

// LobbyPlayer is someone else in the lobby.
type LobbyPlayer struct {
	Person
	Status   string `json:"status"`             // "waiting", "playing" or "busy"
	Opponent string `json:"opponent,omitempty"` // an alias
	// UnavailableReason says why they cannot be challenged. It is empty when they can.
	UnavailableReason string   `json:"obstacle,omitempty"`
	Blocked           bool     `json:"blocked,omitempty"`
	Relation          Relation `json:"relation,omitempty"`
}

// SessionTerms are what two players agree before they lock money. Timeouts are in blocks.
type SessionTerms struct {
	MyBuyIn        chia.Mojos `json:"my_buy_in,string" cbor:"my_buy_in"`
	TheirBuyIn     chia.Mojos `json:"their_buy_in,string" cbor:"their_buy_in"`
	ChannelTimeout uint32     `json:"channel_timeout,omitempty" cbor:"channel_timeout,omitempty"`
	UnrollTimeout  uint32     `json:"unroll_timeout,omitempty" cbor:"unroll_timeout,omitempty"`
}

// A Challenge is an open offer of a session, theirs or ours.
type Challenge struct {
	ID       string       `json:"id"`
	Incoming bool         `json:"incoming"`
	Peer     Person       `json:"peer"`
	Relation Relation     `json:"relation,omitempty"`
	Terms    SessionTerms `json:"terms"`
	// Cost is what leaves the wallet: buy-in, fee reserve and fee.
	Cost chia.Mojos `json:"cost,string"`
}

// Key implements Object.
func (Hub) Key() Key { return Key{Kind: KindHub} }

// Key implements Object.
func (p LobbyPlayer) Key() Key { return Key{KindPlayer, p.ID} }

// Key implements Object.
func (c Challenge) Key() Key { return Key{KindChallenge, c.ID} }
