package session_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"hotpotato/hubd/hub"
)

func TestFromChallengeToPayoutOverSockets(t *testing.T) {
	w := newWorld(t, 2*time.Minute)
	serveOverSockets(t, w)
	fromChallengeToPayout(t, w)
}

// The hub shortens the name of a network, and this one's is over its limit.
func TestPlayersMeetOnANetworkWithALongName(t *testing.T) {
	w := newMainnetWorld(t, time.Minute)
	serveOverSockets(t, w)
	a, b := w.joinPair()
	openSession(a, b, nil)
}

func serveOverSockets(t *testing.T, w *world) {
	relay := hub.New(hub.Config{})
	routes := http.NewServeMux()
	routes.Handle("/", relay)
	routes.Handle("/rpc/", w.chain)
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		relay.Close()
		server.Close()
	})
	w.hub, w.address = nil, server.URL
}
