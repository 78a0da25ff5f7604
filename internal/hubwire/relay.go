package hubwire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

var (
	errRelayHeader = errors.New("truncated relay frame header")

	// ErrPayloadTooLarge is returned for a payload over MaxPayloadBytes.
	ErrPayloadTooLarge = fmt.Errorf("the payload is longer than %d bytes", MaxPayloadBytes)
)

// AddressedHeader returns the header of a client's frame for the hub to relay
// to player to.
func AddressedHeader(to string) []byte { return appendField(nil, to) }

// RelayedHeader returns the header of a frame that the hub relays from player
// from.
func RelayedHeader(from, alias string) []byte { return appendField(appendField(nil, from), alias) }

// SplitAddressed parses a client's relay frame, without copying.
func SplitAddressed(frame []byte) (to, payload []byte, err error) {
	to, payload, err = cutField(frame)
	if len(payload) > MaxPayloadBytes {
		return nil, nil, ErrPayloadTooLarge
	}
	return to, payload, err
}

// SplitRelayed parses a hub's relay frame, without copying.
func SplitRelayed(frame []byte) (from, alias, payload []byte, err error) {
	from, rest, err := cutField(frame)
	if err != nil {
		return nil, nil, nil, err
	}
	alias, payload, err = SplitAddressed(rest)
	return from, alias, payload, err
}

// NodeFrame wraps header and payload for the cluster node that player to is
// connected to.
func NodeFrame(to, header, payload []byte) []byte {
	return slices.Concat(AddressedHeader(string(to)), header, payload)
}

// SplitNodeFrame parses the result of NodeFrame, without copying.
func SplitNodeFrame(nodeFrame []byte) (to, frame []byte, err error) { return cutField(nodeFrame) }

func appendField(out []byte, part string) []byte {
	return append(binary.BigEndian.AppendUint32(out, uint32(len(part))), part...)
}

func cutField(frame []byte) (part, rest []byte, err error) {
	if len(frame) < 4 {
		return nil, nil, fmt.Errorf("%w: %d bytes, the length prefix needs 4", errRelayHeader, len(frame))
	}
	size, rest := binary.BigEndian.Uint32(frame), frame[4:]
	if uint64(size) > uint64(len(rest)) {
		return nil, nil, fmt.Errorf("%w: field of %d bytes, %d remain", errRelayHeader, size, len(rest))
	}
	return rest[:size], rest[size:], nil
}
