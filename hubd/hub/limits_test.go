package hub

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"hotpotato/internal/hubwire"
)

func TestConnectionLimits(t *testing.T) {
	statuses := func(config Config, forwarded ...string) (all []int) {
		h := startHub(t, config)
		for _, hops := range forwarded {
			_, status := h.dial(hubwire.GamePath, http.Header{"X-Forwarded-For": {hops}})
			all = append(all, status)
		}
		return all
	}
	require.Equal(t, []int{101, 503}, statuses(Config{MaxConnectionsPerIP: 1}, "192.0.2.1", "192.0.2.2"))
	require.Equal(t, []int{101, 503, 101, 503, 101, 503}, statuses(
		Config{MaxConnectionsPerIP: 1, MaxConnections: 3, TrustProxy: true},
		"192.0.2.1", "192.0.2.9, 192.0.2.1", "2001:db8::1", "2001:db8::2", "192.0.2.2", "192.0.2.3"))
}

func TestAFastSenderIsSlowedAndReconnectingDoesNotHelp(t *testing.T) {
	const allowed, window = 20, 500 * time.Millisecond
	h := startHub(t, Config{GameMessages: allowed, RateWindowMS: uint32(window.Milliseconds())})
	bob := h.identify("bob")
	start := time.Now()
	for range 2 {
		ann := h.identify("ann")
		for i := range byte(allowed) {
			ann.relay(bob, []byte{i})
			require.Equal(t, []byte{i}, bob.readPayload())
		}
	}
	require.GreaterOrEqual(t, time.Since(start), window)
}

func TestContinuouslyThrottledSenderIsClosed(t *testing.T) {
	h := startHub(t, Config{LobbyBytes: 100, RateWindowMS: 20})
	h.open(hubwire.LobbyPath, make([]byte, 1000)).expectClose(hubwire.CloseRateLimited)
}

func TestDefaultLimitsDoNotThrottleABot(t *testing.T) {
	h := startHub(t, Config{})
	ann, bob := h.identify("ann"), h.identify("bob")
	for i := range uint64(3000) {
		ann.relay(bob, binary.BigEndian.AppendUint64(make([]byte, 300), i))
		require.Equal(t, i, binary.BigEndian.Uint64(bob.readPayload()[300:]))
	}
}

func TestAnOversizedFrameIsRefusedByItsHeader(t *testing.T) {
	p := startHub(t, Config{}).identify("ann")
	header := binary.BigEndian.AppendUint64([]byte{0x82, 0xff}, 90<<20)
	_, err := p.ws.NetConn().Write(append(header, "mask"...))
	require.NoError(t, err)
	p.expectClose(websocket.CloseMessageTooBig)
}

func TestStalledReaderDoesNotBlockOthers(t *testing.T) {
	config := Unlimited()
	config.MaxBufferedBytes = 4 << 20
	h := startHub(t, config)
	ann, bob, stuck := h.identify("ann"), h.identify("bob"), h.identify("stuck")
	for range 300 {
		ann.relay(stuck, make([]byte, 100_000))
	}
	require.Equal(t, hubwire.GameMessage{Type: hubwire.DeliveryFailure, To: stuck.id}, ann.readGameMessage())
	ann.relay(bob, []byte("your move"))
	require.Equal(t, "your move", string(bob.readPayload()))

	// Closing the socket frees its buffers, so large frames pass again.
	require.NoError(t, stuck.ws.Close())
	large := make([]byte, 300_000)
	require.Eventually(t, func() bool { return h.memory.Used() == 0 }, testTimeout, time.Millisecond)
	ann.relay(bob, large)
	require.Equal(t, large, bob.readPayload())
}

func TestUnfinishedFramesCannotKeepTheMemory(t *testing.T) {
	config := Unlimited()
	config.MaxBufferedBytes = 1 << 20
	h := startHub(t, config)
	header := binary.BigEndian.AppendUint64([]byte{0x82, 0xff}, 1<<20)
	for i := range 7 {
		_, err := h.identify(fmt.Sprint(i)).ws.NetConn().Write(slices.Concat(header, make([]byte, 100_000)))
		require.NoError(t, err)
	}
	require.Eventually(t, func() bool {
		stats := h.Stats()
		return stats.OutOfMemory > 0 && stats.BufferedBytes <= 512<<10
	}, testTimeout, time.Millisecond)
}

func TestOfflinePlayersRateLimitersExpire(t *testing.T) {
	h := startHub(t, Config{RateWindowMS: 1, keepaliveInterval: 50 * time.Millisecond})
	require.NoError(t, h.identify("ann").ws.Close())
	require.Eventually(t, func() (forgotten bool) {
		h.withLock(func() { forgotten = len(h.players)+len(h.addresses) == 0 })
		return forgotten
	}, testTimeout, time.Millisecond)
}
