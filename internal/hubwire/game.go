package hubwire

import (
	"fmt"
	"strings"

	"hotpotato/internal/bencodex"
)

// Requests on the game socket.
const (
	Identify Type = "identify"
	SetBusy  Type = "set_busy"
	Close    Type = "close"
)

// What a hub sends on the game socket.
const (
	Registered      Type = "registered"
	Advisory        Type = "advisory_start"
	DeliveryFailure Type = "delivery_failure"
	Attention       Type = "hub_attention"
	Closed          Type = "closed"
)

// GameMessage is any control message on the game socket, in either direction.
type GameMessage struct {
	Type Type

	Token, Alias string // Identify, SetBusy
	Busy         bool

	PlayerID string // Registered
	// Throttles means that the hub applies backpressure to a fast sender, so that
	// the client needs no rate limiter of its own.
	Throttles bool

	PeerID, PeerAlias string    // Advisory, which goes to a challenge's target
	Terms             TermsText // Advisory

	To    string // DeliveryFailure
	Error string // Error
}

type textField struct {
	key   string
	value *string
}

func (m *GameMessage) textFields() []textField {
	return []textField{
		{"type", (*string)(&m.Type)},
		{"session_id", &m.Token},
		{"alias", &m.Alias},
		{"player_id", &m.PlayerID},
		{"peer_id", &m.PeerID},
		{"peer_alias", &m.PeerAlias},
		{"my_amount", &m.Terms.TargetAmount},
		{"their_amount", &m.Terms.ChallengerAmount},
		{"channel_timeout", &m.Terms.ChannelTimeout},
		{"unroll_timeout", &m.Terms.UnrollTimeout},
		{"to", &m.To},
		{"error", &m.Error},
	}
}

// Encode returns the message's frame.
func (m GameMessage) Encode() []byte {
	dict := bencodex.Dict{}
	for _, field := range m.textFields() {
		if *field.value != "" {
			dict[field.key] = strings.ToValidUTF8(*field.value, "\ufffd")
		}
	}
	switch m.Type {
	case Identify, SetBusy:
		dict["busy"] = m.Busy
	case Registered:
		dict["throttles"] = m.Throttles
	}
	return must(bencodex.Encode(dict))
}

// IsControl reports whether frame is a GameMessage and not a relay frame.
func IsControl(frame []byte) bool { return len(frame) > 0 && frame[0] == 'd' }

// DecodeGameMessage parses a control frame. Unknown fields are ignored.
func DecodeGameMessage(frame []byte) (GameMessage, error) {
	if len(frame) > MaxControlBytes {
		return GameMessage{}, fmt.Errorf("message of %d bytes is longer than the limit of %d", len(frame), MaxControlBytes)
	}
	value, err := bencodex.Decode(frame)
	if err != nil {
		return GameMessage{}, err
	}
	dict, ok := value.(bencodex.Dict)
	if !ok {
		return GameMessage{}, fmt.Errorf("the message is a %T, not a dictionary", value)
	}
	var m GameMessage
	for _, field := range m.textFields() {
		if err := readField(dict, field.key, field.value); err != nil {
			return GameMessage{}, err
		}
	}
	if err := readField(dict, "busy", &m.Busy); err != nil {
		return GameMessage{}, err
	}
	return m, readField(dict, "throttles", &m.Throttles)
}

// readField treats null like a missing field.
func readField[T any](dict bencodex.Dict, key string, into *T) error {
	value, ok := dict[key].(T)
	if !ok && dict[key] != nil {
		return newWrongTypeError(key)
	}
	*into = value
	return nil
}
