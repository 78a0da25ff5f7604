// Package wire defines the peer protocol's messages: a Hello each way, then Messages, all in
// canonical CBOR.
package wire

import (
	"bytes"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/engine/statekey"
)

// MaxSize is the most bytes of one message.
const MaxSize = 1 << 20

// MaxHelloSize is the most bytes of a hello, which is stored and is part of every backup.
const MaxHelloSize = 4096

// Terms are what both players agree to before a channel opens.
type Terms struct {
	// Stakes are the initiator's buy-in and the receiver's.
	Stakes [2]chia.Mojos `cbor:"1,keyasint"`
	// ChannelTimeout is the number of blocks that one step of the opening may take.
	ChannelTimeout uint32 `cbor:"2,keyasint"`
	// UnrollTimeout is the number of blocks in which a published state can be preempted.
	UnrollTimeout uint32 `cbor:"3,keyasint"`
}

// A Hello is each side's first message.
type Hello struct {
	Protocol string          `cbor:"1,keyasint"`
	Network  chia.Hash       `cbor:"2,keyasint"` // the genesis challenge
	Terms    Terms           `cbor:"3,keyasint"`
	Side     int             `cbor:"4,keyasint"`
	SpendKey chia.PublicKey  `cbor:"5,keyasint"`
	StateKey statekey.Public `cbor:"6,keyasint"`
	FrameKey [32]byte        `cbor:"7,keyasint"`
	Payout   chia.Hash       `cbor:"8,keyasint"`
	Nonce    [16]byte        `cbor:"9,keyasint"`

	// The first version has none of the following.

	// TowerKey can break the latch of the other side's unroll, and controls no money.
	TowerKey chia.PublicKey `cbor:"10,keyasint,omitzero"`
	// Games are those that the sender can play, in ascending order of name.
	Games []Game `cbor:"11,keyasint,omitempty"`
	// Features are the optional extensions that the sender has. An unknown one is ignored.
	Features []string `cbor:"12,keyasint,omitempty"`
}

// A Game identifies one game's rules.
type Game struct {
	_             struct{} `cbor:",toarray"`
	Name          string
	ValidatorHash chia.Hash
}

// A Message has exactly one field set.
type Message struct {
	// Start is the sender's signature on state 0.
	Start *statekey.Signature `cbor:"1,keyasint,omitempty"`
	// Ready tells the initiator that the receiver's payment is ready.
	Ready        bool                 `cbor:"2,keyasint,omitempty"`
	Contribution *FundingContribution `cbor:"3,keyasint,omitempty"`
	// Abort aborts an opening.
	Abort bool   `cbor:"4,keyasint,omitempty"`
	Batch *Batch `cbor:"5,keyasint,omitempty"`
	// PotatoRequest asks for the potato.
	PotatoRequest bool    `cbor:"6,keyasint,omitempty"`
	Reveal        *Reveal `cbor:"7,keyasint,omitempty"`
	// Close is the sender's signature on the closing spend: the offer, or the reply to it.
	Close *chia.Signature `cbor:"8,keyasint,omitempty"`
}

// A FundingContribution is one side's part of the funding. The other side rebuilds the spend from it.
type FundingContribution struct {
	Coin      chia.Coin      `cbor:"1,keyasint"`
	Fee       chia.Mojos     `cbor:"2,keyasint"`
	Expiry    uint32         `cbor:"3,keyasint"`
	Signature chia.Signature `cbor:"4,keyasint"`
	// Payment makes Coin, if the wallet left it unpushed.
	Payment *chia.SpendBundle `cbor:"5,keyasint,omitempty"`
}

// A Batch carries the potato, and the sender's signature on the state that its actions lead to.
type Batch struct {
	_         struct{} `cbor:",toarray"`
	Actions   []Action
	Signature statekey.Signature
}

// An ActionType is a kind of Action.
type ActionType uint8

// The ways in which the potato's holder may change the state.
const (
	Propose ActionType = iota + 1
	Accept
	Cancel
	Move
	Settle
)

// An Action is one change, to the proposal or game named by ID.
type Action struct {
	Type  ActionType     `cbor:"1,keyasint"`
	ID    uint64         `cbor:"2,keyasint"`
	Terms *referee.Terms `cbor:"3,keyasint,omitempty"`
	Move  *referee.Move  `cbor:"4,keyasint,omitempty"`
	// Reason explains a Cancel, and [Action.MinTimeoutBlocks] is the timeout that would have been accepted.
	Reason           Reason `cbor:"5,keyasint,omitempty"`
	MinTimeoutBlocks uint32 `cbor:"6,keyasint,omitempty"`
}

// A Reason is why a proposal was cancelled.
type Reason uint8

// The reasons for which a proposal is cancelled.
const (
	// Declined is a player's own refusal, or the proposer's withdrawal.
	Declined Reason = iota
	TimeoutTooShort
	CannotPay
	TooManyGames
	TooManyProposals
	// ChannelClosing means that the channel is closing or going on chain.
	ChannelClosing
)

// A Reveal shows something of a game early. It changes no state.
type Reveal struct {
	_    struct{} `cbor:",toarray"`
	Game uint64
	Data []byte
}

var (
	encoder, _ = cbor.EncOptions{NilContainers: cbor.NilContainerAsEmpty}.EncMode()
	decoder, _ = cbor.DecOptions{MaxNestedLevels: 8, MaxArrayElements: 1024, MaxMapPairs: 16}.DecMode()
)

// Encode serialises the hello.
func (h Hello) Encode() []byte { return encode(h) }

// Encode serialises the message.
func (m Message) Encode() []byte { return encode(m) }

func encode(value any) []byte {
	data, err := encoder.Marshal(value)
	if err != nil {
		panic(err) // every type here can be encoded
	}
	return data
}

// DecodeHello reads a hello, which must name expectedProtocol.
func DecodeHello(data []byte, expectedProtocol string) (Hello, error) {
	var version struct {
		Protocol string `cbor:"1,keyasint"`
	}
	if decoder.Unmarshal(data, &version) == nil && version.Protocol != expectedProtocol {
		if version.Protocol == "" {
			return Hello{}, fmt.Errorf("hello has no protocol, expected %q", expectedProtocol)
		}
		return Hello{}, fmt.Errorf("protocol is %.32q, expected %q", version.Protocol, expectedProtocol)
	}
	if len(data) > MaxHelloSize {
		return Hello{}, fmt.Errorf("hello has %d bytes, over the limit of %d", len(data), MaxHelloSize)
	}
	return decode[Hello](data)
}

// Decode reads a message.
func Decode(data []byte) (Message, error) {
	m, err := decode[Message](data)
	if err != nil {
		return Message{}, err
	}
	parts := 0
	for _, set := range []bool{
		m.Start != nil, m.Ready, m.Contribution != nil, m.Abort, m.Batch != nil, m.PotatoRequest, m.Reveal != nil, m.Close != nil,
	} {
		if set {
			parts++
		}
	}
	if parts != 1 {
		return Message{}, fmt.Errorf("a message has %d parts, not one", parts)
	}
	return m, nil
}

// decode accepts only what encode would have written. The library alone would pad or cut a key
// of the wrong length, and pass over unknown fields.
func decode[T any](data []byte) (T, error) {
	var value, zero T
	if len(data) > MaxSize {
		return zero, fmt.Errorf("a message has %d bytes, over the limit of %d", len(data), MaxSize)
	}
	if err := decoder.Unmarshal(data, &value); err != nil {
		return zero, fmt.Errorf("a message is malformed: %w", err)
	}
	if !bytes.Equal(encode(value), data) {
		return zero, fmt.Errorf("a message of %d bytes is not canonical: it has a value of the wrong length, or an unexpected field", len(data))
	}
	return value, nil
}
