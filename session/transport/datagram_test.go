package transport

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDatagramReachesALinkThatHasLostItsCounters(t *testing.T) {
	a, b := newLinkPair(t)
	lost := New(Epoch{})
	require.NoError(t, lost.SetKeys([32]byte(b.keys.raw), [32]byte(b.keys.raw[32:])))
	expected := Datagram{Type: DatagramCloseOffer, Number: 7, Body: []byte("signature")}
	a.SendDatagram(Datagram{Type: DatagramCloseOffer, Number: 6})
	a.SendDatagram(expected)
	frames := a.Flush()
	require.Len(t, frames, 1)

	_, err := lost.Receive(frames[0])
	require.ErrorIs(t, err, ErrStateRollback)
	datagram, _ := lost.TakeDatagram()
	require.Equal(t, expected, datagram)

	frames[0][len(frames[0])-1] ^= 1
	_, err = lost.Receive(frames[0])
	require.ErrorIs(t, err, ErrNotAuthentic)
	_, ok := lost.TakeDatagram()
	require.False(t, ok)
}

// FuzzTakeDatagram gives it any plaintext that a peer could seal.
func FuzzTakeDatagram(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x00\x00\x00\x00\x00\x07body"))
	f.Fuzz(func(t *testing.T, plaintext []byte) {
		a, b := newLinkPair(t)
		_, err := b.Receive(a.seal(tagDatagram, 0, plaintext))
		require.NoError(t, err)
		datagram, ok := b.TakeDatagram()
		require.Equal(t, len(plaintext) >= datagramHeaderSize, ok)
		require.Len(t, datagram.Body, max(0, len(plaintext)-datagramHeaderSize))
	})
}
