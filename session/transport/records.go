package transport

import (
	"encoding/binary"
	"fmt"
	"strconv"
)

const (
	countersRecord = "link"
	keysRecord     = "link/keys"
)

// nonceCounterMargin exceeds the number of frames that a process can send after
// its last save. It keeps the nonce counter rising if the clock has gone back.
const nonceCounterMargin = 1 << 32

type counters struct {
	Sent, Acked, Received          uint32
	NonceCounter, PeerNonceCounter uint64
}

func messageRecordName(number uint32) string { return "link/" + strconv.FormatUint(uint64(number), 10) }

// Save adds the link's whole state to records, under names that begin with "link".
func (l *Link) Save(records map[string][]byte) {
	acked := l.acked()
	// Append fails only for a type of no fixed size.
	records[countersRecord], _ = binary.Append(nil, binary.BigEndian, counters{l.sent, acked, l.received, l.nonces.counter, l.peerNonceCounter})
	if l.keys != nil {
		records[keysRecord] = l.keys.raw
	}
	for i, message := range l.unacked {
		records[messageRecordName(acked+1+uint32(i))] = message
	}
}

// Restore returns the link that Save wrote to records. Its first Flush
// retransmits the unacknowledged messages, or else sends a keepalive.
func Restore(records map[string][]byte, run Epoch) (*Link, error) {
	var saved counters
	if _, err := binary.Decode(records[countersRecord], binary.BigEndian, &saved); err != nil || saved.Acked > saved.Sent {
		return nil, fmt.Errorf("the link's saved counters are damaged: %d bytes, %d messages sent, %d acknowledged", len(records[countersRecord]), saved.Sent, saved.Acked)
	}
	run.Clock = max(run.Clock, saved.NonceCounter+nonceCounterMargin)
	l := New(run)
	l.sent, l.received, l.peerNonceCounter = saved.Sent, saved.Received, saved.PeerNonceCounter
	l.keepalivePending, l.mustSave = true, true
	for number := saved.Acked; number < saved.Sent; number++ {
		message, ok := records[messageRecordName(number+1)]
		if !ok {
			return nil, fmt.Errorf("the link's saved message %d is missing", number+1)
		}
		l.unacked = append(l.unacked, message)
	}
	raw, ok := records[keysRecord]
	if !ok {
		return l, nil
	}
	if len(raw) != 64 {
		return nil, fmt.Errorf("the link's saved keys are damaged: %d bytes, expected 64", len(raw))
	}
	return l, l.SetKeys([32]byte(raw[:32]), [32]byte(raw[32:]))
}
