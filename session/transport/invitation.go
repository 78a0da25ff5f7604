package transport

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"hotpotato/engine/chia"
	"hotpotato/internal/bencodex"
	"hotpotato/internal/hubwire"
)

// maxInvitationSize bounds an encoded Proposal or Reject, which anyone on the
// hub may send.
const maxInvitationSize = 4096

const (
	typeProposal = "session_proposal"
	typeReject   = "session_reject"
)

// A Proposal invites a peer to a session. Zero timeouts and empty text are left out.
type Proposal struct {
	// ID is random, and names the session in a Reject.
	ID                              string
	Alias                           string
	ProposerAmount, ResponderAmount chia.Mojos
	ChannelTimeout, UnrollTimeout   uint32
	// Protocol and Network are empty from a client that speaks another protocol.
	Protocol, Network string
}

// A Reject declines a proposal, or aborts a session that is being opened.
type Reject struct {
	// ID is the proposal's, or empty from another client.
	ID     string
	Reason Reason
	// MinUnrollTimeout is the least unroll timeout that the sender would accept, with UnrollTimeoutTooShort.
	MinUnrollTimeout uint32
	// Protocol is the sender's, with ProtocolMismatch. A sender of protocol.V1 leaves it empty.
	Protocol string
}

// A Reason says why a session was rejected. It is a code, so that no peer's text reaches the player.
type Reason string

// A reason that is missing or unknown reads as Declined.
const (
	Declined              Reason = "declined"
	Busy                  Reason = "busy"
	Cancelled             Reason = "cancelled"
	ProtocolMismatch      Reason = "protocol"
	NetworkMismatch       Reason = "network"
	BadTerms              Reason = "terms"
	UnrollTimeoutTooShort Reason = "window"
	InsufficientFunds     Reason = "funds"
)

// ErrBadTerms marks a proposal that should be answered by a Reject with
// BadTerms.
var ErrBadTerms = errors.New("the proposed terms are not valid")

// Encode returns the payload to relay.
func (p Proposal) Encode() []byte {
	return encodeFields(map[string]string{
		"type": typeProposal, "game_session_id": p.ID, "from_alias": p.Alias, "protocol": p.Protocol, "network": p.Network,
		"proposer_amount": formatDecimal(p.ProposerAmount), "responder_amount": formatDecimal(p.ResponderAmount),
		"channel_timeout": formatDecimal(p.ChannelTimeout), "unroll_timeout": formatDecimal(p.UnrollTimeout),
	})
}

// Encode returns the payload to relay.
func (r Reject) Encode() []byte {
	return encodeFields(map[string]string{
		"type": typeReject, "game_session_id": r.ID, "reason": string(r.Reason), "window": formatDecimal(r.MinUnrollTimeout), "protocol": r.Protocol,
	})
}

func formatDecimal[N chia.Mojos | uint32](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatUint(uint64(n), 10)
}

func encodeFields(fields map[string]string) []byte {
	dict := bencodex.Dict{}
	for name, text := range fields {
		if text != "" {
			dict[name] = strings.ToValidUTF8(text, "\ufffd")
		}
	}
	payload, _ := bencodex.Encode(dict) // valid text always encodes
	return payload
}

// Decode parses a payload that is not a frame, and returns a Proposal or a
// Reject. With ErrBadTerms it also returns the Proposal, for its ID. The caller
// checks the timeouts against the network.
func Decode(payload []byte) (any, error) {
	if len(payload) > maxInvitationSize {
		return nil, fmt.Errorf("the peer's message has %d bytes, limit is %d", len(payload), maxInvitationSize)
	}
	value, err := bencodex.Decode(payload)
	if err != nil {
		return nil, fmt.Errorf("the peer's message cannot be read: %w", err)
	}
	dict, _ := value.(bencodex.Dict)
	switch f := messageFields(dict); f.text("type") {
	case typeProposal:
		return f.parseProposal()
	case typeReject:
		return f.parseReject(), nil
	}
	return nil, fmt.Errorf("the peer's message has unknown type %.40q", messageFields(dict).text("type"))
}

type messageFields bencodex.Dict

func (f messageFields) text(name string) string {
	text, _ := f[name].(string)
	return text
}

func (f messageFields) parseNumber(name string, maxValue uint64) (uint64, error) {
	n, err := strconv.ParseUint(f.text(name), 10, 64)
	if err != nil || n > maxValue || f.text(name)[0] == '0' {
		return 0, fmt.Errorf("%w: %s must be a whole number from 1 to %d", ErrBadTerms, name, maxValue)
	}
	return n, nil
}

func (f messageFields) parseBlocks(name string) (uint32, error) {
	if f[name] == nil {
		return 0, nil
	}
	n, err := f.parseNumber(name, math.MaxUint32)
	return uint32(n), err
}

func (f messageFields) parseProposal() (Proposal, error) {
	proposer, err1 := f.parseNumber("proposer_amount", hubwire.MaxAmount)
	responder, err2 := f.parseNumber("responder_amount", hubwire.MaxAmount)
	channel, err3 := f.parseBlocks("channel_timeout")
	unroll, err4 := f.parseBlocks("unroll_timeout")
	return Proposal{
		ID: f.text("game_session_id"), Alias: hubwire.CleanAlias(f.text("from_alias")),
		ProposerAmount: chia.Mojos(proposer), ResponderAmount: chia.Mojos(responder),
		ChannelTimeout: channel, UnrollTimeout: unroll,
		Protocol: f.text("protocol"), Network: f.text("network"),
	}, cmp.Or(err1, err2, err3, err4)
}

func (f messageFields) parseReject() Reject {
	window, _ := f.parseBlocks("window") // a rejection stands even if this is unreadable
	reject := Reject{ID: f.text("game_session_id"), Reason: Declined, MinUnrollTimeout: window, Protocol: f.text("protocol")}
	switch reason := Reason(f.text("reason")); reason {
	case Busy, Cancelled, ProtocolMismatch, NetworkMismatch, BadTerms, UnrollTimeoutTooShort, InsufficientFunds:
		reject.Reason = reason
	}
	return reject
}
