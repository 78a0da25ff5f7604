package transport

import "slices"

// A Link carries two streams in one order. A message of the protocol stream is CBOR, which never starts
// with controlPrefix. A message of the control stream is that byte, a ControlType and a body.
const controlPrefix = 0xff

// A ControlType says what a control message holds. An unknown one is ignored.
type ControlType byte

// ControlIdentity holds an identity proof.
const ControlIdentity ControlType = 1

// EncodeControl returns a message of the control stream, for Link.Send.
func EncodeControl(controlType ControlType, body []byte) []byte {
	return slices.Concat([]byte{controlPrefix, byte(controlType)}, body)
}

// ParseControl splits a message from Link.Next, and reports whether it is of the control stream.
func ParseControl(message []byte) (controlType ControlType, body []byte, isControl bool) {
	if len(message) < 2 || message[0] != controlPrefix {
		return 0, nil, false
	}
	return ControlType(message[1]), message[2:], true
}

// IsAfterHello reports whether the next message given to Send will be the first sealed one.
func (l *Link) IsAfterHello() bool { return l.sent == helloNumber }
