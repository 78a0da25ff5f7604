package hubclient

import (
	"net/http"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"hotpotato/internal/hubwire"
)

// scriptedHub passes each socket to the test, which acts as a third-party hub.
type scriptedHub struct {
	t       *testing.T
	sockets map[string]chan *websocket.Conn
}

type scriptedConn struct {
	t  *testing.T
	ws *websocket.Conn
}

func startScriptedHub(t *testing.T) (*scriptedHub, Address) {
	h := &scriptedHub{t, map[string]chan *websocket.Conn{
		hubwire.GamePath: make(chan *websocket.Conn), hubwire.LobbyPath: make(chan *websocket.Conn),
	}}
	return h, startServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ws, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			defer ws.Close()
			select {
			case h.sockets[r.URL.Path] <- ws:
			case <-t.Context().Done():
			}
			<-t.Context().Done()
		}
	}))
}

func (h *scriptedHub) accept(path, firstMessage string) scriptedConn {
	s := scriptedConn{h.t, <-h.sockets[path]}
	require.Contains(h.t, s.receive(), firstMessage)
	return s
}

func (h *scriptedHub) completeHandshakes() (game, lobby scriptedConn) {
	game = h.accept(hubwire.GamePath, "identify")
	game.send("du9:player_idu2:meu4:typeu10:registerede")
	lobby = h.accept(hubwire.LobbyPath, `"join"`)
	lobby.send(`{"type":"joined","id":"me","alias":"ann"}`)
	return game, lobby
}

func (s scriptedConn) send(frame string) {
	require.NoError(s.t, s.ws.WriteMessage(websocket.BinaryMessage, []byte(frame)))
}

func (s scriptedConn) receive() string {
	require.NoError(s.t, s.ws.SetReadDeadline(time.Now().Add(testTimeout)))
	_, frame, err := s.ws.ReadMessage()
	require.NoError(s.t, err)
	return string(frame)
}

func startScript(t *testing.T) (u *testClient, game, lobby scriptedConn) {
	h, address := startScriptedHub(t)
	u = connectClient(t, Config{Address: address, Alias: "ann"})
	game, lobby = h.completeHandshakes()
	return u, game, lobby
}

func TestFullListsBecomeDiffs(t *testing.T) {
	u, _, lobby := startScript(t)
	lobby.send(`{"type":"hub_update","players":[{"id":"me"},{"id":"b","alias":"\u202ebob\n","status":"waiting"},
		{"id":"b","alias":"twin"},{"id":"not an id"},{"id":"c","alias":"cy","status":"dancing"}]}`)
	require.Equal(t, LobbyChanged{Added: []Player{
		{ID: "b", Alias: "bob", Status: hubwire.Waiting}, {ID: "c", Alias: "cy", Status: hubwire.Busy},
	}}, waitForEvent[LobbyChanged](u))

	lobby.send(`{"type":"hub_update","players":[{"id":"b","alias":"bob","status":"waiting"},{"id":"c","alias":"cy","status":"busy"}]}`)
	lobby.send(`{"type":"hub_update","players":[{"id":"c","alias":"cy","status":"waiting"}]}`)
	require.Equal(t, LobbyChanged{
		Updated: []Player{{ID: "c", Alias: "cy", Status: hubwire.Waiting}}, Removed: []string{"b"},
	}, waitForEvent[LobbyChanged](u))
}

func TestBadTermsNeverReachThePlayer(t *testing.T) {
	u, game, lobby := startScript(t)
	lobby.send(`{"type":"challenge_received","challenge_id":"x","from_id":"b","challenger_amount":"1","target_amount":"-1"}`)
	require.JSONEq(t, `{"type":"challenge_decline","challenge_id":"x"}`, lobby.receive())
	require.ErrorContains(t, waitForEvent[Failure](u).Err, "buy-in")

	terms := Terms{ChallengerAmount: 1, TargetAmount: 1, ChannelTimeout: 1}
	game.send(string(hubwire.GameMessage{Type: hubwire.Advisory, PeerID: "b", Terms: terms.Text()}.Encode()))
	require.ErrorContains(t, waitForEvent[Failure](u).Err, "channel timeout")
	game.send("\x00\x00\x00\x09b")
	require.ErrorContains(t, waitForEvent[Failure](u).Err, "truncated")

	lobby.send(`{"type":"challenge_received","challenge_id":"y","from_id":"b","challenger_amount":"1","target_amount":"1"}`)
	require.Equal(t, "y", waitForEvent[ChallengeReceived](u).ID)
	require.NoError(t, lobby.ws.Close())
	require.Equal(t, ChallengeResolved{ID: "y", Incoming: true}, waitForEvent[ChallengeResolved](u))
}

func TestSendsAreRateLimitedForAHubWithoutThrottling(t *testing.T) {
	u, game, _ := startScript(t)
	burst := u.game.limiter.Burst()
	const beyond = 8
	start := time.Now()
	for i := range burst + beyond {
		require.NoError(t, u.Send("b", []byte{byte(i)}))
	}
	for i := range burst + beyond {
		require.Equal(t, append(hubwire.AddressedHeader("b"), byte(i)), []byte(game.receive()))
	}
	require.GreaterOrEqual(t, time.Since(start).Seconds(), (beyond-1)/float64(u.game.limiter.Limit()))
	require.ErrorIs(t, u.Send("b", make([][]byte, 2*maxPendingMessages)...), ErrSendQueueFull)
}

func TestIdleHubIsInactiveAndThenRedialled(t *testing.T) {
	h, address := startScriptedHub(t)
	u := connectClient(t, Config{Address: address, keepaliveInterval: 30 * time.Millisecond})
	require.Equal(t, "du4:typeu9:keepalivee", h.accept(hubwire.GamePath, "identify").receive())
	for _, state := range []Liveness{Connected, Inactive, Reconnecting, Connected} {
		require.Equal(t, state, waitForEvent[Liveness](u))
	}
	require.ErrorContains(t, waitForEvent[Failure](u).Err, errIdleTimeout.Error())
}
