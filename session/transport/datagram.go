package transport

import (
	"encoding/binary"
	"maps"
	"slices"
)

// A DatagramType says what a Datagram holds. An unknown one is ignored.
type DatagramType byte

// The datagrams, with their Number and Body.
const (
	// DatagramBackup has a sequence number, and the sender's sealed backup of that state.
	DatagramBackup DatagramType = iota + 1
	// DatagramBackupAck has the sequence number of the backup that the sender has stored.
	DatagramBackupAck
	// DatagramCloseRequest has the sequence number that the sender has restored.
	DatagramCloseRequest
	// DatagramCloseOffer has the recipient's balance, and the sender's signature on that close.
	DatagramCloseOffer
	// DatagramCloseAcceptance has the sender's balance, and its signature on that close.
	DatagramCloseAcceptance
)

const datagramHeaderSize = 1 + 8

// A Datagram is sealed like a message, but has no message number, so it reaches a peer that has lost its
// counters. It may be lost, repeated or reordered.
type Datagram struct {
	Type   DatagramType
	Number uint64
	Body   []byte
}

// SendDatagram queues datagram for Flush, in place of any of its type.
func (l *Link) SendDatagram(datagram Datagram) {
	if l.outgoingDatagrams == nil {
		l.outgoingDatagrams = map[DatagramType]Datagram{}
	}
	l.outgoingDatagrams[datagram.Type] = datagram
}

// TakeDatagram returns the datagram that the last Receive has opened, if any.
func (l *Link) TakeDatagram() (Datagram, bool) {
	plaintext := l.incomingDatagram
	if l.incomingDatagram = nil; len(plaintext) < datagramHeaderSize {
		return Datagram{}, false
	}
	return Datagram{Type: DatagramType(plaintext[0]), Number: binary.BigEndian.Uint64(plaintext[1:]), Body: plaintext[datagramHeaderSize:]}, true
}

func (l *Link) appendDatagramFrames(frames [][]byte) [][]byte {
	if len(l.outgoingDatagrams) == 0 {
		return frames
	}
	for _, datagramType := range slices.Sorted(maps.Keys(l.outgoingDatagrams)) {
		datagram := l.outgoingDatagrams[datagramType]
		header := binary.BigEndian.AppendUint64([]byte{byte(datagramType)}, datagram.Number)
		frames = append(frames, l.seal(tagDatagram, 0, append(header, datagram.Body...)))
	}
	clear(l.outgoingDatagrams)
	return frames
}

// HasRestarted reports whether a frame since the last Flush has shown that either end has restarted.
func (l *Link) HasRestarted() bool { return l.restartNoticePending }

// EncodeReturnedBackup returns the payload that gives a sealed backup back to its owner. It is no frame,
// since the owner may have lost the link's keys.
func EncodeReturnedBackup(sealed []byte) []byte {
	return slices.Concat([]byte{tagReturnedBackup}, sealed)
}

// ParseReturnedBackup reverses EncodeReturnedBackup, and reports false for any other payload.
func ParseReturnedBackup(payload []byte) (sealed []byte, ok bool) {
	if len(payload) == 0 || payload[0] != tagReturnedBackup {
		return nil, false
	}
	return payload[1:], true
}
