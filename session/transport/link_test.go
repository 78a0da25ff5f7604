package transport

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var testKeys = [2][32]byte{{1}, {2}}

// newLinkPair returns two links that have exchanged and acknowledged their
// hellos.
func newLinkPair(t require.TestingT) (a, b *Link) {
	a, b = New(Epoch{Clock: 1000}), New(Epoch{Clock: 2000})
	require.NoError(t, a.Send([]byte("hello a")))
	require.NoError(t, b.Send([]byte("hello b")))
	require.Equal(t, []string{"hello a"}, flushTo(t, a, b))
	require.Equal(t, []string{"hello b"}, flushTo(t, b, a))
	require.NoError(t, a.SetKeys(testKeys[0], testKeys[1]))
	require.NoError(t, b.SetKeys(testKeys[1], testKeys[0]))
	flushTo(t, a, b)
	flushTo(t, b, a)
	require.Zero(t, a.UnackedCount()+b.UnackedCount())
	return a, b
}

func flushTo(t require.TestingT, from, to *Link) []string { return deliver(t, to, from.Flush()...) }

func deliver(t require.TestingT, to *Link, frames ...[]byte) (messages []string) {
	for _, frame := range frames {
		_, err := to.Receive(frame)
		require.NoError(t, err)
	}
	for message, ok := to.Next(); ok; message, ok = to.Next() {
		messages = append(messages, string(message))
	}
	return messages
}

func sendMessage(t require.TestingT, l *Link, message string) []byte {
	require.NoError(t, l.Send([]byte(message)))
	frames := l.Flush()
	return frames[len(frames)-1]
}

func saveRecords(l *Link) map[string][]byte {
	records := map[string][]byte{}
	l.Save(records)
	return records
}

func restoreLink(t require.TestingT, records map[string][]byte, run Epoch) *Link {
	l, err := Restore(records, run)
	require.NoError(t, err)
	return l
}

// An endpoint saves its link before sending, as the session does.
type endpoint struct {
	*Link
	side                           int
	disk                           map[string][]byte
	sentMessages, receivedMessages []string
	sentFrames                     [][]byte // every frame it ever sent
	fresh                          map[string]bool
}

func (e *endpoint) step(t *rapid.T) [][]byte {
	for message, ok := e.Next(); ok; message, ok = e.Next() {
		if e.receivedMessages = append(e.receivedMessages, string(message)); len(e.receivedMessages) == helloNumber {
			require.NoError(t, e.SetKeys(testKeys[e.side], testKeys[1-e.side]))
		}
	}
	if e.MustSave() {
		e.disk = saveRecords(e.Link)
	}
	frames := e.Flush()
	e.sentFrames = append(e.sentFrames, frames...)
	return frames
}

func (e *endpoint) sendNextMessage(t *rapid.T) {
	e.sentMessages = append(e.sentMessages, fmt.Sprintf("message %d from %d", len(e.sentMessages), e.side))
	require.NoError(t, e.Send([]byte(e.sentMessages[len(e.sentMessages)-1])))
}

func TestAHostileHubCannotDisturbDelivery(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ends [2]*endpoint
		for side := range ends {
			ends[side] = &endpoint{Link: New(Epoch{Clock: 5}), side: side, fresh: map[string]bool{}}
			ends[side].sendNextMessage(t)
			ends[side].step(t)
		}
		for range rapid.IntRange(0, 200).Draw(t, "steps") {
			side := rapid.IntRange(0, 1).Draw(t, "side")
			local, remote := ends[side], ends[1-side]
			applyRandomEvent(t, local, remote)
			local.step(t)
			require.True(t, slices.Equal(local.receivedMessages, remote.sentMessages[:len(local.receivedMessages)]))
		}
		for round := range 12 { // the hub now delivers reliably
			local, remote := ends[round%2], ends[1-round%2]
			local.Tick()
			for _, frame := range local.step(t) {
				_, err := remote.Receive(frame)
				require.NoError(t, err)
			}
		}
		for side, e := range ends {
			require.Equal(t, ends[1-side].sentMessages, e.receivedMessages)
			require.Zero(t, e.UnackedCount())
		}
	})
}

// applyRandomEvent applies one event to local. Frames are picked from all that
// were ever sent, which drops, repeats and reorders them.
func applyRandomEvent(t *rapid.T, local, remote *endpoint) {
	pick := func(from *endpoint) []byte {
		return bytes.Clone(from.sentFrames[len(from.sentFrames)-1-rapid.IntRange(0, len(from.sentFrames)-1).Draw(t, "age")])
	}
	requireIgnored := func(frame []byte) {
		before := saveRecords(local.Link)
		fresh, _ := local.Receive(frame)
		require.False(t, fresh)
		require.Equal(t, before, saveRecords(local.Link))
	}
	switch rapid.SampledFrom([]string{"relay", "relay", "relay", "say", "tick", "reflect", "forge", "restart"}).Draw(t, "event") {
	case "relay":
		frame := pick(remote)
		fresh, err := local.Receive(frame)
		require.NoError(t, err)
		require.False(t, fresh && local.fresh[string(frame)], "a replayed frame was reported as fresh")
		local.fresh[string(frame)] = true
	case "say":
		local.sendNextMessage(t)
	case "tick":
		local.Tick()
	case "reflect":
		requireIgnored(pick(local))
	case "forge":
		frame := pick(remote)
		frame[rapid.IntRange(0, len(frame)-1).Draw(t, "byte")] ^= rapid.ByteMin(1).Draw(t, "bits")
		if f, _ := parseFrame(frame); !f.isHello() || len(local.receivedMessages) > 0 { // only the engine can judge a hello
			requireIgnored(frame)
		}
	case "restart":
		local.Link = restoreLink(t, local.disk, Epoch{Clock: rapid.Uint64Max(1<<40).Draw(t, "clock")})
		clear(local.fresh)
	}
}

func TestReplayedFrameIsNotFreshEvenAfterRestart(t *testing.T) {
	a, b := newLinkPair(t)
	a.Tick()
	keepalive := a.Flush()[0]
	require.EqualValues(t, tagKeepalive, keepalive[0])
	fresh, err := b.Receive(keepalive)
	require.NoError(t, err)
	require.True(t, fresh)
	require.False(t, b.MustSave())
	b.Tick()
	require.True(t, b.MustSave())

	for _, b := range []*Link{b, restoreLink(t, saveRecords(b), Epoch{})} {
		fresh, err = b.Receive(keepalive)
		require.NoError(t, err)
		require.False(t, fresh)
	}
	fresh, err = b.Receive(restoreLink(t, saveRecords(a), Epoch{Clock: 1}).Flush()[0])
	require.NoError(t, err)
	require.True(t, fresh, "the peer restarted with its clock turned back")
}

func TestRollbackReusesNoNonceAndIsDetected(t *testing.T) {
	a, b := newLinkPair(t)
	backup := saveRecords(a)
	nonces := map[string]bool{}
	for i, run := range []Epoch{{Clock: 1 << 50}, {Clock: 1 << 51}, {Salt: [4]byte{1}}, {Salt: [4]byte{2}}} {
		frame := sendMessage(t, restoreLink(t, backup, run), fmt.Sprint("another second message ", i))
		f, err := parseFrame(frame)
		require.NoError(t, err)
		require.False(t, nonces[string(f.nonce)])
		nonces[string(f.nonce)] = true
		deliver(t, b, frame)
	}
	old := restoreLink(t, backup, Epoch{})
	fresh, err := old.Receive(sendMessage(t, b, "a reply to what the old copy never said"))
	require.ErrorIs(t, err, ErrStateRollback)
	require.True(t, fresh)
	require.Empty(t, deliver(t, old))
}

func TestRollbackOfAnAckIsDetected(t *testing.T) {
	a, b := newLinkPair(t)
	backup := saveRecords(a)
	deliver(t, a, sendMessage(t, b, "seen once, and never sent again"))
	flushTo(t, a, b)

	old := restoreLink(t, backup, Epoch{Salt: [4]byte{1}})
	flushTo(t, old, b)
	answer := b.Flush()
	require.Len(t, answer, 1)
	_, err := old.Receive(answer[0])
	require.ErrorIs(t, err, ErrStateRollback)
}

func TestTwoRestartedLinksResyncAndGoIdle(t *testing.T) {
	a, b := newLinkPair(t)
	sendMessage(t, b, "lost")
	a, b = restoreLink(t, saveRecords(a), Epoch{Salt: [4]byte{1}}), restoreLink(t, saveRecords(b), Epoch{Salt: [4]byte{2}})
	b.Flush() // lost, since the peer was still down
	flushTo(t, a, b)
	require.Equal(t, []string{"lost"}, flushTo(t, b, a))
	flushTo(t, a, b)
	require.Empty(t, b.Flush())
	require.Empty(t, a.Flush())
}

func TestAPeerThatNeverAcksCannotGrowTheRecords(t *testing.T) {
	a, _ := newLinkPair(t)
	for range maxUnacked {
		require.NoError(t, a.Send(nil))
	}
	require.ErrorContains(t, a.Send(nil), "unacknowledged")
}

func TestFramesBeforeTheKeysAreKept(t *testing.T) {
	a, b := New(Epoch{}), New(Epoch{})
	require.NoError(t, a.SetKeys(testKeys[0], testKeys[1]))
	require.NoError(t, a.Send([]byte("hello")))
	require.NoError(t, a.Send([]byte("secret")))
	frames := a.Flush()
	require.NotContains(t, string(frames[1]), "secret")
	require.Equal(t, []string{"hello"}, deliver(t, b, frames[1], frames[0]))
	require.NoError(t, b.SetKeys(testKeys[1], testKeys[0]))
	require.Equal(t, []string{"secret"}, deliver(t, b))
	require.Error(t, b.SetKeys(testKeys[0], testKeys[0]))
}

func TestDuplicateIsAckedAgainAndTriggersOneResend(t *testing.T) {
	a, b := newLinkPair(t)
	frame := sendMessage(t, a, "question")
	deliver(t, b, frame)
	sendMessage(t, b, "a lost answer")

	require.Empty(t, deliver(t, b, frame))
	require.Equal(t, []string{"a lost answer"}, flushTo(t, b, a))
	require.Empty(t, deliver(t, b, frame))
	again := b.Flush()
	require.Len(t, again, 1)
	require.EqualValues(t, tagAck, again[0][0])
}

func TestLimits(t *testing.T) {
	a, b := newLinkPair(t)
	largest := string(make([]byte, MaxMessageSize))
	require.ErrorContains(t, a.Send([]byte(largest+"x")), "over the limit")
	_, err := b.Receive(a.seal(tagData, 2, []byte(largest+"x")))
	require.ErrorIs(t, err, ErrNotAuthentic)
	_, err = New(Epoch{}).Receive(encodeHelloFrame([]byte(largest + "x")))
	require.ErrorIs(t, err, ErrNotAuthentic)

	sendMessage(t, a, "lost")
	keyless := New(Epoch{})
	for i := range 3 * maxBufferedFrames {
		message := "small"
		if i < 4 {
			message = largest
		}
		frame := sendMessage(t, a, message)
		deliver(t, b, frame)
		deliver(t, keyless, frame)
	}
	require.Len(t, b.reorderBuffer, 2)
	require.Len(t, keyless.earlyFrames, maxBufferedFrames)
	require.LessOrEqual(t, totalSize(keyless.earlyFrames), maxBufferedBytes)

	a.Resend()
	var actual []string
	for _, frame := range a.Flush() {
		actual = append(actual, deliver(t, b, frame)...)
	}
	require.Len(t, actual, 1+3*maxBufferedFrames)
}

func TestAHandFitsItsBudget(t *testing.T) {
	a, b := newLinkPair(t)
	total := 0
	for range 7 {
		frame := sendMessage(t, a, string(make([]byte, 130)))
		deliver(t, b, frame)
		ack := b.Flush() // at worst, each ack travels alone
		deliver(t, a, ack...)
		total += len(frame) + totalSize(ack)
		a, b = b, a
	}
	require.Equal(t, 7*(130+37+33), total)
	require.Len(t, saveRecords(a), 2)
}

func TestRestoreReportsCorruptRecords(t *testing.T) {
	a, _ := newLinkPair(t)
	sendMessage(t, a, "pending")
	for _, name := range []string{countersRecord, keysRecord} {
		records := saveRecords(a)
		records[name] = records[name][1:]
		_, err := Restore(records, Epoch{})
		require.ErrorContains(t, err, "damaged")
	}
	records := saveRecords(a)
	delete(records, messageRecordName(2))
	_, err := Restore(records, Epoch{})
	require.ErrorContains(t, err, "message 2 is missing")
}

func FuzzReceive(f *testing.F) {
	a, _ := newLinkPair(f)
	genuine := sendMessage(f, a, "genuine")
	for _, seed := range [][]byte{nil, {3}, {2, 0, 0, 0, 9}, encodeHelloFrame(nil), genuine, genuine[:len(genuine)-1]} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		_, b := newLinkPair(t)
		fresh, _ := b.Receive(frame)
		_, delivered := b.Next()
		require.Equal(t, bytes.Equal(frame, genuine), fresh)
		require.Equal(t, fresh, delivered)
	})
}
