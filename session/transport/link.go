// Package transport delivers messages between two players exactly once and in order, through a hub
// that may drop, repeat, reorder, reflect or forge frames.
//
// A Link is a pure state machine with no clock, socket or goroutine. Its owner loops:
//
//	Receive a frame, or Tick
//	take each Next message, and Send the replies
//	if MustSave, store what Save gives
//	put the frames of Flush on the wire
//
// The first message in each direction is the hello, which is not encrypted.
// Every other frame waits for SetKeys.
package transport

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// MaxMessageSize is the maximum size of a message in bytes.
const MaxMessageSize = 1 << 20

// Limits on each of reorderBuffer and earlyFrames. A frame that does not fit is
// dropped, and the peer retransmits it.
const (
	maxBufferedFrames = 64
	maxBufferedBytes  = 2 * MaxMessageSize
)

// maxUnacked is far more than an honest peer leaves unacknowledged, since each
// of its frames carries an ack. Without it, a peer that never acks could grow
// the records without bound.
const maxUnacked = 1024

const helloNumber = 1 // the number of the first message

var (
	// ErrNotAuthentic marks a frame that fails authentication. It is neither a
	// protocol violation nor evidence that the peer is alive.
	ErrNotAuthentic = errors.New("frame authentication failed")
	// ErrStateRollback means that an authentic frame refers to a message or an ack that
	// we have no record of sending: either our state was rolled back, or the peer
	// lies.
	ErrStateRollback = errors.New("state rollback")
)

// A Link is one player's end of a reliable, ordered, encrypted stream of
// messages.
type Link struct {
	keys   *keys
	nonces nonceGenerator

	sent             uint32   // the number of our last message
	unacked          [][]byte // our messages up to sent that the peer may lack
	received         uint32   // the number of the last message that Next returned
	peerNonceCounter uint64   // the highest nonce counter in any of the peer's frames
	peerSalt         []byte   // the salt of that frame, if it arrived since New or Restore

	reorderBuffer map[uint32][]byte // the peer's messages that Next has not returned yet
	earlyFrames   [][]byte          // frames received before SetKeys

	outgoingDatagrams map[DatagramType]Datagram
	incomingDatagram  []byte

	flushed              uint32 // the number of the last message put on the wire
	ackPending           bool
	keepalivePending     bool
	restartNoticePending bool // either end has restarted, so Flush sends a keepalive even with other frames
	mayResend            bool // a duplicate triggers at most one resend between ticks
	mustSave             bool
	unsaved              bool // there are changes that can be saved at the next Tick
}

// New returns a link with no messages sent or received.
func New(run Epoch) *Link {
	return &Link{nonces: nonceGenerator{counter: run.Clock, salt: run.Salt}, reorderBuffer: map[uint32][]byte{}, mayResend: true}
}

// SetKeys sets the keys that encrypt our frames (send) and decrypt the peer's
// (receive), which must differ. It decrypts the frames that arrived earlier, so
// Next may have more messages.
func (l *Link) SetKeys(send, receive [32]byte) error {
	keys, err := newKeys(send, receive)
	if err != nil {
		return err
	}
	l.keys, l.mustSave = keys, true
	early := l.earlyFrames
	l.earlyFrames = nil
	for _, frame := range early {
		// A forged frame is dropped, and a false ack recurs in the peer's next
		// frame.
		_, _ = l.Receive(frame)
	}
	return nil
}

// Send queues a message for Flush, and keeps it until the peer acknowledges it.
func (l *Link) Send(message []byte) error {
	if len(message) > MaxMessageSize {
		return fmt.Errorf("the message has %d bytes, over the limit of %d", len(message), MaxMessageSize)
	}
	if l.sent == math.MaxUint32 {
		return fmt.Errorf("message numbers exhausted at %d", l.sent)
	}
	if len(l.unacked) == maxUnacked {
		return fmt.Errorf("the opponent has left %d messages unacknowledged", maxUnacked)
	}
	l.sent++
	l.unacked = append(l.unacked, message)
	l.mustSave = true
	return nil
}

// Receive processes a frame from the hub. fresh means that it is authentic and
// newer than all before it: only then does it show that the peer is alive, and
// only then may the caller rebind the peer to the sender's ID. A hello is not
// authenticated, so the caller must check its sender.
//
// With ErrStateRollback the frame is authentic, and any message in it is dropped, but not a datagram.
func (l *Link) Receive(raw []byte) (fresh bool, err error) {
	f, err := parseFrame(raw)
	switch {
	case err != nil:
		return false, err
	case f.isHello():
		return false, l.receiveHello(f.body)
	case l.keys == nil:
		if len(l.earlyFrames) < maxBufferedFrames && totalSize(l.earlyFrames)+len(raw) <= maxBufferedBytes {
			l.earlyFrames = append(l.earlyFrames, bytes.Clone(raw))
		}
		return false, nil
	}
	message, err := l.keys.open(f)
	if err != nil {
		return false, err
	}
	if fresh = f.nonceCounter() > l.peerNonceCounter; fresh {
		l.recordFreshFrame(f)
	}
	if f.tag == tagDatagram {
		l.incomingDatagram = message
	}
	if err := l.checkRollback(f, message); err != nil {
		return fresh, err
	}
	l.dropAcked(f.ack)
	if f.tag == tagData {
		l.bufferMessage(f.number, message)
	}
	return fresh, nil
}

// checkRollback returns ErrStateRollback if the authentic frame f, whose plaintext is
// message, refers to something that we have no record of sending.
func (l *Link) checkRollback(f frame, message []byte) error {
	if f.ack > l.sent {
		return fmt.Errorf("%w: peer acknowledged message %d, last sent is %d", ErrStateRollback, f.ack, l.sent)
	}
	if f.tag == tagKeepalive && len(message) == numberSize {
		if ourAck := binary.BigEndian.Uint32(message); ourAck > l.received {
			return fmt.Errorf("%w: peer has our ack of message %d, last received is %d", ErrStateRollback, ourAck, l.received)
		}
	}
	return nil
}

// recordFreshFrame records f as the peer's latest frame. The first frame after
// a peer's restart is answered at once, because that peer signs nothing until
// it learns that its state is current.
func (l *Link) recordFreshFrame(f frame) {
	if !bytes.Equal(f.salt(), l.peerSalt) {
		if l.peerNonceCounter != 0 {
			l.restartNoticePending = true
			l.Resend()
		}
		l.peerSalt = bytes.Clone(f.salt())
	}
	l.peerNonceCounter, l.unsaved = f.nonceCounter(), true
}

func (l *Link) receiveHello(message []byte) error {
	if l.acked() == 0 && l.sent >= helloNumber && bytes.Equal(message, l.unacked[0]) {
		return ErrNotAuthentic // our own, reflected
	}
	l.bufferMessage(helloNumber, bytes.Clone(message))
	return nil
}

func (l *Link) bufferMessage(number uint32, message []byte) {
	if number <= l.received {
		// The peer missed our ack, and perhaps what we sent with it.
		l.ackPending = true
		if l.mayResend {
			l.mayResend = false
			l.Resend()
		}
		return
	}
	bufferedBytes := len(message)
	for _, other := range l.reorderBuffer {
		bufferedBytes += len(other)
	}
	if distance := number - l.received; distance == 1 || distance <= maxBufferedFrames && bufferedBytes <= maxBufferedBytes {
		l.reorderBuffer[number] = message
	}
}

func (l *Link) dropAcked(ack uint32) {
	if acked := l.acked(); ack > acked {
		clear(l.unacked[:ack-acked])
		l.unacked = l.unacked[ack-acked:]
		l.unsaved = true
	}
}

func (l *Link) acked() uint32 { return l.sent - uint32(len(l.unacked)) }

// Next returns the peer's next message, if it has arrived. The message then
// counts as delivered.
func (l *Link) Next() (message []byte, ok bool) {
	if message, ok = l.reorderBuffer[l.received+1]; ok {
		l.received++
		delete(l.reorderBuffer, l.received)
		l.ackPending, l.mustSave = true, true
	}
	return message, ok
}

// UnackedCount is the number of our messages that the peer has yet to acknowledge.
func (l *Link) UnackedCount() int { return len(l.unacked) }

// Resend makes the next Flush repeat every unacknowledged message. Call it after a reconnection.
func (l *Link) Resend() { l.flushed = 0 }

// Tick makes the next Flush retransmit the unacknowledged messages or, if there
// are none, send a keepalive. Call it at the keepalive interval.
func (l *Link) Tick() {
	l.Resend()
	l.keepalivePending, l.mayResend = true, true
	l.mustSave = l.mustSave || l.unsaved
}

// MustSave reports whether the link has changes that must be stored before
// Flush. An ack or a keepalive alone needs no save until the next Tick: losing
// one in a crash only causes a retransmission.
func (l *Link) MustSave() bool { return l.mustSave }

// Flush returns the frames to send. Every encrypted frame carries our ack, so a
// separate ack frame is made only when there is no other.
func (l *Link) Flush() [][]byte {
	if l.mustSave { // then it has just been saved
		l.mustSave, l.unsaved = false, false
	}
	var frames [][]byte
	acked := l.acked()
	if l.flushed = max(l.flushed, acked); l.flushed == 0 && l.sent >= helloNumber {
		frames = append(frames, encodeHelloFrame(l.unacked[0]))
		l.flushed = helloNumber
	}
	if l.keys == nil {
		return frames
	}
	if l.restartNoticePending {
		frames = append(frames, l.keepaliveFrame())
		l.restartNoticePending, l.ackPending, l.keepalivePending = false, false, false
	}
	switch {
	case l.flushed < l.sent:
		for _, message := range l.unacked[l.flushed-acked:] {
			l.flushed++
			frames = append(frames, l.seal(tagData, l.flushed, message))
		}
	case l.ackPending:
		frames = append(frames, l.seal(tagAck, 0, nil))
	case l.keepalivePending:
		frames = append(frames, l.keepaliveFrame())
	}
	l.ackPending, l.keepalivePending = false, false
	return l.appendDatagramFrames(frames)
}

// keepaliveFrame encodes the peer's highest ack, from which a peer detects its
// own state rollback.
func (l *Link) keepaliveFrame() []byte {
	return l.seal(tagKeepalive, 0, binary.BigEndian.AppendUint32(nil, l.acked()))
}

func (l *Link) seal(tag byte, number uint32, message []byte) []byte {
	return l.keys.seal(tag, number, l.received, l.nonces.next(), message)
}

func totalSize(frames [][]byte) (total int) {
	for _, frame := range frames {
		total += len(frame)
	}
	return total
}
