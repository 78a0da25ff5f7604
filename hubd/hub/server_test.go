package hub

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hotpotato/internal/hubwire"
)

const testTimeout = 30 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type testHub struct {
	*Server
	t          *testing.T
	httpServer *httptest.Server
}

func startHub(t *testing.T, config Config) testHub {
	return startHubWithServer(t, config, httptest.NewServer)
}

func startHubWithServer(t *testing.T, config Config, serve func(http.Handler) *httptest.Server) testHub {
	s := New(config)
	h := testHub{s, t, serve(s)}
	t.Cleanup(h.httpServer.Close)
	t.Cleanup(s.Close)
	return h
}

// rawClient is a bare WebSocket, which can send what a real client would not.
type rawClient struct {
	t  *testing.T
	ws *websocket.Conn
	id string
}

func (h testHub) dial(path string, header http.Header) (_ *rawClient, status int) {
	dialer := websocket.Dialer{TLSClientConfig: h.httpServer.Client().Transport.(*http.Transport).TLSClientConfig}
	ws, response, err := dialer.Dial("ws"+strings.TrimPrefix(h.httpServer.URL, "http")+path, header)
	require.NotNil(h.t, response, "%v", err)
	defer response.Body.Close()
	if err == nil {
		h.t.Cleanup(func() { ws.Close() })
		require.NoError(h.t, ws.SetReadDeadline(time.Now().Add(testTimeout)))
	}
	return &rawClient{t: h.t, ws: ws}, response.StatusCode
}

func (h testHub) open(path string, firstFrame []byte) *rawClient {
	p, status := h.dial(path, nil)
	require.Equal(h.t, http.StatusSwitchingProtocols, status)
	p.send(firstFrame)
	return p
}

func (h testHub) identify(token string) *rawClient {
	p := h.open(hubwire.GamePath, hubwire.GameMessage{Type: hubwire.Identify, Token: token}.Encode())
	p.id = p.readGameMessage().PlayerID
	return p
}

func (h testHub) join(alias string, changesOnly bool) *rawClient {
	request := hubwire.LobbyRequest{Type: hubwire.Join, Token: "secret of " + alias, Alias: alias, ChangesOnly: changesOnly}
	p := h.open(hubwire.LobbyPath, request.Encode())
	p.id = p.readLobbyMessage().ID
	return p
}

func (p *rawClient) send(frame []byte) {
	require.NoError(p.t, p.ws.WriteMessage(websocket.BinaryMessage, frame))
}

func (p *rawClient) relay(to *rawClient, payload []byte) {
	p.send(append(hubwire.AddressedHeader(to.id), payload...))
}

func (p *rawClient) readFrame() []byte {
	_, frame, err := p.ws.ReadMessage()
	require.NoError(p.t, err)
	return frame
}

func (p *rawClient) readLobbyMessage() hubwire.LobbyMessage {
	m, err := hubwire.DecodeLobbyMessage(p.readFrame())
	require.NoError(p.t, err)
	return m
}

func (p *rawClient) readGameMessage() hubwire.GameMessage {
	m, err := hubwire.DecodeGameMessage(p.readFrame())
	require.NoError(p.t, err)
	return m
}

func (p *rawClient) readPayload() []byte {
	_, _, payload, err := hubwire.SplitRelayed(p.readFrame())
	require.NoError(p.t, err)
	return payload
}

func (p *rawClient) expectClose(code int) {
	for {
		if _, _, err := p.ws.ReadMessage(); err != nil {
			require.True(p.t, websocket.IsCloseError(err, code), "%v", err)
			return
		}
	}
}

func TestIncrementalChangesAreOptIn(t *testing.T) {
	h := startHub(t, Config{})
	plain := h.join("ann", false)
	require.Len(t, plain.readLobbyMessage().Players, 1)
	asking := h.join("bob", true)
	for _, p := range []*rawClient{plain, asking} {
		list := p.readLobbyMessage()
		require.Equal(t, hubwire.PlayerList, list.Type)
		require.Len(t, list.Players, 2)
	}
	plain.send([]byte(`{"type":"leave"}`))
	require.Equal(t, hubwire.LobbyMessage{Type: hubwire.PlayerChanges, Removed: []string{plain.id}}, asking.readLobbyMessage())
	require.Equal(t, []hubwire.Player{{ID: asking.id, Alias: "bob", Status: hubwire.Waiting}}, plain.readLobbyMessage().Players)
}

func TestBadInputGetsAnErrorAndKeepsItsSocket(t *testing.T) {
	h := startHub(t, Config{})
	lobby := h.open(hubwire.LobbyPath, []byte(`{"type":"keepalive"}`))
	for frame, cause := range map[string]string{
		`[`: "not a JSON object", `{"type":"join","session_id":"s","alias":7}`: "alias has the wrong type",
		`{"type":"join","alias":"a"}`: "session_id", `{"type":"change_alias","newAlias":"a"}`: "join the lobby",
		`{"type":"set_alias","session_id":"s","alias":"\u202e"}`: "alias is needed",
	} {
		lobby.send([]byte(frame))
		require.Contains(t, lobby.readLobbyMessage().Error, cause)
	}
	game := h.identify("token")
	for frame, cause := range map[string]string{
		"d": "bencodex", "\x00": "truncated", "du4:typei1ee": "wrong type",
		"du10:session_idu1:xu4:typeu8:identifye": "another session",
	} {
		game.send([]byte(frame))
		require.Contains(t, game.readGameMessage().Error, cause)
	}
	game.send(hubwire.GameMessage{Type: hubwire.Close}.Encode())
	require.Equal(t, hubwire.Closed, game.readGameMessage().Type)
}

func TestRelayOverTLS(t *testing.T) {
	h := startHubWithServer(t, Config{}, httptest.NewTLSServer)
	ann, bob := h.identify("ann"), h.identify("bob")
	payload := bytes.Repeat([]byte("potato"), 100_000)
	ann.relay(bob, payload)
	require.Equal(t, payload, bob.readPayload())
	h.identify("bob")
	bob.expectClose(hubwire.CloseReplaced)
}

func TestIdleSocketIsClosed(t *testing.T) {
	p, _ := startHub(t, Config{keepaliveInterval: 20 * time.Millisecond}).dial(hubwire.GamePath, nil)
	require.Equal(t, hubwire.Keepalive, p.readGameMessage().Type)
	p.expectClose(hubwire.CloseIdleTimeout)
}

func TestCloseNotifiesClientsAndLogsNoToken(t *testing.T) {
	var log bytes.Buffer
	h := startHub(t, Config{Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	lobby, game := h.join("ann", false), h.identify("secret of ann")
	require.Equal(t, lobby.id, game.id)
	require.HTTPSuccess(t, h.ServeHTTP, http.MethodGet, "/healthz", nil)
	h.Close()
	lobby.expectClose(websocket.CloseGoingAway)
	game.expectClose(websocket.CloseGoingAway)
	require.HTTPStatusCode(t, h.ServeHTTP, http.MethodGet, "/healthz", nil, http.StatusServiceUnavailable)
	require.Contains(t, log.String(), "socket closed")
	require.NotContains(t, log.String(), "secret")
}
