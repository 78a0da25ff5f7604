package transport

import (
	"crypto/cipher"
	"encoding/binary"
	"errors"

	"golang.org/x/crypto/chacha20poly1305"
)

// The frames, with numbers in big-endian order:
//
//	hello      01 00000001 message
//	data       01 number(4) ack(4) nonce(12) ciphertext mac(16)
//	ack        02           ack(4) nonce(12)            mac(16)
//	keepalive  03           ack(4) nonce(12) ciphertext mac(16)
//	datagram   04           ack(4) nonce(12) ciphertext mac(16)
//
// The MAC covers the whole frame. A keepalive's ciphertext is the highest ack
// that its sender has received.
const (
	tagData      = 1
	tagAck       = 2
	tagKeepalive = 3
	tagDatagram  = 4
	// tagReturnedBackup starts a payload that is not a frame.
	tagReturnedBackup = 5
)

const (
	numberSize = 4
	nonceSize  = chacha20poly1305.NonceSize
	macSize    = chacha20poly1305.Overhead
	maxHeader  = 1 + 2*numberSize + nonceSize
)

// IsFrame reports whether payload is a frame and not a Proposal, a Reject or a
// returned backup, which use the same relay.
func IsFrame(payload []byte) bool {
	return len(payload) > 0 && payload[0] >= tagData && payload[0] <= tagDatagram
}

// IsHello reports whether payload is a hello, the only frame that is not
// authenticated.
func IsHello(payload []byte) bool {
	f, err := parseFrame(payload)
	return err == nil && f.isHello()
}

type frame struct {
	tag           byte
	number, ack   uint32
	header, nonce []byte
	body          []byte
}

func (f frame) isHello() bool        { return f.number == helloNumber }
func (f frame) nonceCounter() uint64 { return binary.BigEndian.Uint64(f.nonce) }
func (f frame) salt() []byte         { return f.nonce[8:] }

func parseFrame(raw []byte) (frame, error) {
	if !IsFrame(raw) || len(raw) < 1+numberSize {
		return frame{}, ErrNotAuthentic
	}
	f, rest := frame{tag: raw[0]}, raw[1:]
	if f.tag == tagData {
		f.number, rest = binary.BigEndian.Uint32(rest), rest[numberSize:]
	}
	if f.isHello() && len(rest) <= MaxMessageSize {
		f.body = rest
		return f, nil
	}
	if length := len(rest) - numberSize - nonceSize - macSize; f.isHello() || length < 0 || length > MaxMessageSize {
		return frame{}, ErrNotAuthentic
	}
	f.ack, rest = binary.BigEndian.Uint32(rest), rest[numberSize:]
	f.nonce, f.body = rest[:nonceSize], rest[nonceSize:]
	f.header = raw[:len(raw)-len(f.body)]
	return f, nil
}

func encodeHelloFrame(message []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{tagData}, helloNumber), message...)
}

// An Epoch distinguishes one process's use of a Link from every other, even one
// restored from an outdated copy of its records.
type Epoch struct {
	// Clock is the time of starting, in nanoseconds since 1970.
	Clock uint64
	// Salt is fresh randomness.
	Salt [4]byte
}

// nonceGenerator makes nonces from a counter and a salt. The counter starts at
// the Clock given to New, so it rises across restarts and the peer can detect a
// replayed frame. The salt keeps nonces unique if the clock is also turned
// back.
type nonceGenerator struct {
	counter uint64
	salt    [4]byte
}

func (n *nonceGenerator) next() (nonce [nonceSize]byte) {
	n.counter++
	binary.BigEndian.PutUint64(nonce[:], n.counter)
	copy(nonce[8:], n.salt[:])
	return nonce
}

type keys struct {
	raw           []byte
	send, receive cipher.AEAD
}

func newKeys(send, receive [32]byte) (*keys, error) {
	if send == receive {
		return nil, errors.New("the send and receive keys must differ")
	}
	sealer, sendErr := chacha20poly1305.New(send[:])
	opener, receiveErr := chacha20poly1305.New(receive[:])
	return &keys{raw: append(send[:], receive[:]...), send: sealer, receive: opener}, errors.Join(sendErr, receiveErr)
}

func (k *keys) seal(tag byte, number, ack uint32, nonce [nonceSize]byte, message []byte) []byte {
	header := append(make([]byte, 0, maxHeader+len(message)+macSize), tag)
	if tag == tagData {
		header = binary.BigEndian.AppendUint32(header, number)
	}
	header = append(binary.BigEndian.AppendUint32(header, ack), nonce[:]...)
	return k.send.Seal(header, header[len(header)-nonceSize:], message, header)
}

// SealAck returns an authentic frame that acknowledges ack, for testing how a
// peer handles a false acknowledgement.
func SealAck(send, receive [32]byte, ack uint32) ([]byte, error) {
	k, err := newKeys(send, receive)
	if err != nil {
		return nil, err
	}
	return k.seal(tagAck, 0, ack, [nonceSize]byte{}, nil), nil // nonceGenerator never yields this nonce
}

func (k *keys) open(f frame) ([]byte, error) {
	message, err := k.receive.Open(nil, f.nonce, f.body, f.header)
	if err != nil {
		return nil, ErrNotAuthentic
	}
	return message, nil
}
