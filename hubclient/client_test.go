package hubclient

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hotpotato/hubd/hub"
	"hotpotato/internal/hubwire"
)

const testTimeout = 30 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func startServer(t testing.TB, handler http.Handler) Address {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, err := ParseAddress(server.URL)
	require.NoError(t, err)
	return address
}

// startHub runs a real hub, which restart replaces with an empty one.
func startHub(t testing.TB, config hub.Config) (_ Address, restart func()) {
	t.Helper()
	var current atomic.Pointer[hub.Server]
	current.Store(hub.New(config))
	t.Cleanup(func() { current.Load().Close() })
	address := startServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) }))
	return address, func() { current.Swap(hub.New(config)).Close() }
}

// testClient is a Client with the events that its test has not read yet.
type testClient struct {
	*Client
	t      testing.TB
	id     string
	unread []Event
}

func connectClient(t testing.TB, config Config) *testClient {
	config.Token, config.Backoff = rand.Text(), []time.Duration{5 * time.Millisecond}
	u := &testClient{Client: Connect(config), t: t}
	t.Cleanup(u.Close)
	return u
}

func joinLobby(t testing.TB, address Address, alias string) *testClient {
	u := connectClient(t, Config{Address: address, Alias: alias, Protocol: "potato/1", Network: "simulator"})
	u.id = waitForEvent[Joined](u).ID
	return u
}

// waitForEvent returns the oldest unread event of type E.
func waitForEvent[E Event](u *testClient) E {
	u.t.Helper()
	for i := 0; ; i++ {
		if i == len(u.unread) {
			select {
			case event, open := <-u.Events():
				require.True(u.t, open, "the client closed")
				u.unread = append(u.unread, event)
			case <-time.After(testTimeout):
				require.Failf(u.t, "no event", "expected a %T; have %v", *new(E), u.unread)
			}
		}
		if event, ok := u.unread[i].(E); ok {
			u.unread = slices.Delete(u.unread, i, i+1)
			return event
		}
	}
}

func (u *testClient) waitForPlayer(row Player) {
	u.t.Helper()
	row.Protocol, row.Network = "potato/1", "simulator"
	for {
		if change := waitForEvent[LobbyChanged](u); slices.Contains(append(change.Added, change.Updated...), row) {
			return
		}
	}
}

func TestFromChallengeToPlay(t *testing.T) {
	address, _ := startHub(t, hub.Config{})
	ann, bob := joinLobby(t, address, " ann "), joinLobby(t, address, "bob")
	ann.waitForPlayer(Player{ID: bob.id, Alias: "bob", Status: hubwire.Waiting})

	terms := Terms{ChallengerAmount: 100, TargetAmount: 250, UnrollTimeout: 9}
	require.NoError(t, ann.Challenge(bob.id, terms))
	challenge := waitForEvent[ChallengeReceived](bob)
	require.Equal(t, ChallengeReceived{challenge.ID, ann.id, "ann", terms}, challenge)
	require.NoError(t, bob.Accept(challenge.ID))
	require.Equal(t, ChallengeResolved{challenge.ID, true, false}, waitForEvent[ChallengeResolved](ann))
	require.Equal(t, ChallengeResolved{challenge.ID, true, true}, waitForEvent[ChallengeResolved](bob))
	require.Equal(t, Advisory{ann.id, "ann", terms}, waitForEvent[Advisory](bob))

	bob.SetBusy(true)
	ann.waitForPlayer(Player{ID: bob.id, Alias: "bob", Status: hubwire.Playing, OpponentAlias: "ann"})
	payloads := [][]byte{[]byte("ack"), {}, make([]byte, hubwire.MaxPayloadBytes)}
	require.NoError(t, bob.Send(ann.id, payloads...))
	for _, payload := range payloads {
		require.Equal(t, Frame{bob.id, "bob", payload}, waitForEvent[Frame](ann))
	}

	bob.Close()
	require.Equal(t, []string{bob.id}, waitForEvent[LobbyChanged](ann).Removed)
	for waitForEvent[Liveness](bob) != Disconnected {
		continue
	}
	require.ErrorIs(t, bob.Send(ann.id, nil), ErrOffline)
}

func TestRefusalsAreReported(t *testing.T) {
	address, _ := startHub(t, hub.Config{})
	ann, bob := joinLobby(t, address, "ann"), joinLobby(t, address, "bob")
	terms := Terms{ChallengerAmount: 1, TargetAmount: 1}
	require.ErrorContains(t, ann.Challenge(bob.id, Terms{}), "buy-in")
	require.ErrorIs(t, ann.Send(bob.id, make([]byte, hubwire.MaxPayloadBytes+1)), hubwire.ErrPayloadTooLarge)

	require.NoError(t, ann.Challenge(ann.id, terms))
	refusal := waitForEvent[Failure](ann)
	require.True(t, refusal.Rejected)
	require.EqualError(t, refusal.Err, "the hub refused: you cannot challenge yourself")
	require.Equal(t, ChallengeResolved{}, waitForEvent[ChallengeResolved](ann))

	require.NoError(t, ann.Send("nobody", nil))
	require.Equal(t, DeliveryFailure{"nobody"}, waitForEvent[DeliveryFailure](ann))

	for _, end := range []func(string) error{bob.Decline, func(string) error { return ann.CancelChallenges() }} {
		require.NoError(t, ann.Challenge(bob.id, terms))
		id := waitForEvent[ChallengeReceived](bob).ID
		require.NoError(t, end(id))
		require.Equal(t, ChallengeResolved{ID: id}, waitForEvent[ChallengeResolved](ann))
	}
}

func TestPlayersOutliveARestart(t *testing.T) {
	address, restart := startHub(t, hub.Config{})
	ann, bob := joinLobby(t, address, "ann"), joinLobby(t, address, "bob")
	bob.SetAlias("robert")
	bob.SetBusy(true)
	restart()

	waitForEvent[LobbyDisconnected](ann)
	require.Equal(t, Joined{ann.id, "ann"}, waitForEvent[Joined](ann))
	require.Equal(t, Joined{bob.id, "robert"}, waitForEvent[Joined](bob))
	for _, state := range []Liveness{Connected, Reconnecting, Connected} {
		require.Equal(t, state, waitForEvent[Liveness](bob))
	}
	joinLobby(t, address, "cy").waitForPlayer(Player{ID: bob.id, Alias: "robert", Status: hubwire.Busy})
	require.NoError(t, ann.Send(bob.id, []byte("still here")))
	require.Equal(t, "still here", string(waitForEvent[Frame](bob).Payload))
}

func TestPlayerJoinsAfterSetAlias(t *testing.T) {
	address, _ := startHub(t, hub.Config{})
	u := connectClient(t, Config{Address: address})
	id := waitForEvent[Registered](u).ID
	u.SetAlias("late")
	require.Equal(t, Joined{id, "late"}, waitForEvent[Joined](u))
}

func TestNonHubServerReportsHTTPStatus(t *testing.T) {
	u := connectClient(t, Config{Address: startServer(t, http.NotFoundHandler())})
	require.EqualError(t, waitForEvent[Failure](u).Err, "no game connection to the hub: the server answered HTTP 404 Not Found")
}

// BenchmarkFrame times one frame through two clients and a hub.
func BenchmarkFrame(b *testing.B) {
	address, _ := startHub(b, hub.Unlimited())
	from, to := joinLobby(b, address, "ann"), joinLobby(b, address, "bob")
	payload := make([]byte, 300)
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, from.Send(to.id, payload))
		for arrived := false; !arrived; {
			_, arrived = (<-to.Events()).(Frame)
		}
		from, to = to, from
	}
}
