// Package relaytest is a WalletConnect relay for tests, which both our client and WalletConnect's
// own can use.
package relaytest

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/btcsuite/btcd/btcutil/base58"
	"github.com/golang-jwt/jwt/v5"
	"github.com/gorilla/websocket"
)

// The relay accepts only ProjectID. It knows ForbiddenProjectID, but does not allow its use.
const (
	ProjectID          = "0123456789abcdef0123456789abcdef"
	ForbiddenProjectID = "ffffffffffffffffffffffffffffffff"
)

// maxIssuedAtLead is how far a token's iat may be ahead of the relay's clock.
const maxIssuedAtLead = 120 * time.Second

// Relay keeps each message until it is delivered to a client other than its
// sender.
type Relay struct {
	URL string
	// NetDial reaches a relay from StartInMemory, and is otherwise nil.
	NetDial func(ctx context.Context, network, address string) (net.Conn, error)

	mu          sync.Mutex
	clients     map[*client]bool
	undelivered []storedMessage
	clockOffset time.Duration
	handshakes  []Handshake
}

// A Handshake is one attempt to connect.
type Handshake struct {
	Time    time.Time
	Request *http.Request
}

type client struct {
	*websocket.Conn
	id     string
	topics map[string]bool
}

type storedMessage struct {
	Topic   string `json:"topic"`
	Message string `json:"message"`
	sender  string
}

// Start runs a relay on loopback for as long as the test.
func Start(t testing.TB) *Relay {
	r := &Relay{clients: map[*client]bool{}}
	server := httptest.NewServer(r)
	r.URL = "ws" + strings.TrimPrefix(server.URL, "http")
	t.Cleanup(func() {
		r.DropConnections()
		server.Close()
	})
	return r
}

// StartInMemory runs a relay that only its NetDial can reach, for a test in a synctest bubble.
func StartInMemory(t testing.TB) *Relay {
	r := &Relay{URL: "ws://127.0.0.1", clients: map[*client]bool{}}
	r.NetDial = httptest.NewTestServer(t, r).Client().Transport.(*http.Transport).DialContext
	t.Cleanup(r.DropConnections)
	return r
}

// SetClockOffset puts the relay's clock ahead of its clients' by offset.
func (r *Relay) SetClockOffset(offset time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clockOffset = offset
}

// Handshakes returns every attempt to connect so far.
func (r *Relay) Handshakes() []Handshake {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.handshakes)
}

// CloseConnections sends every client a close frame with the given code.
func (r *Relay) CloseConnections(code int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.clients {
		_ = c.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, "")) // it may have left already
		delete(r.clients, c)
	}
}

// DropConnections closes every connection without a close frame.
func (r *Relay) DropConnections() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.clients {
		c.Close()
		delete(r.clients, c)
	}
}

func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.handshakes = append(r.handshakes, Handshake{Time: time.Now(), Request: request})
	now := time.Now().Add(r.clockOffset)
	r.mu.Unlock()
	w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
	id, err := r.authenticate(request.URL.Query().Get("auth"), now)
	switch projectID := request.URL.Query().Get("projectId"); {
	case err == nil && projectID == ForbiddenProjectID:
		w.WriteHeader(http.StatusForbidden)
		return
	case err != nil || projectID != ProjectID:
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, request, nil)
	if err != nil {
		return
	}
	c := &client{Conn: conn, id: id, topics: map[string]bool{}}
	r.mu.Lock()
	r.clients[c] = true
	r.mu.Unlock()
	for next := new(rpcRequest); conn.ReadJSON(next) == nil; next = new(rpcRequest) {
		if next.Method != "" {
			r.handleRequest(c, next)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	conn.Close()
	delete(r.clients, c)
}

func (r *Relay) authenticate(token string, now time.Time) (string, error) {
	parsed, err := jwt.Parse(token, func(token *jwt.Token) (any, error) {
		issuer, _ := token.Claims.GetIssuer()
		public := base58.Decode(strings.TrimPrefix(issuer, "did:key:z"))
		if len(public) != 2+ed25519.PublicKeySize || public[0] != 0xed || public[1] != 1 {
			return nil, errors.New("not an Ed25519 did:key")
		}
		return ed25519.PublicKey(public[2:]), nil
	}, jwt.WithAudience(r.URL), jwt.WithExpirationRequired(), jwt.WithIssuedAt(),
		jwt.WithLeeway(maxIssuedAtLead), jwt.WithTimeFunc(func() time.Time { return now }))
	if err != nil {
		return "", err
	}
	return parsed.Claims.GetIssuer()
}

type rpcRequest struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Topic, Message string
		Topics         []string

		PairingTopic, SessionTopic                        string
		SessionProposalResponse, SessionSettlementRequest string
	}
}

func (r *Relay) handleRequest(c *client, request *rpcRequest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var result any = true
	switch p := request.Params; request.Method {
	case "irn_subscribe":
		c.topics[p.Topic], result = true, p.Topic
	case "irn_batchSubscribe":
		for _, topic := range p.Topics {
			c.topics[topic] = true
		}
		result = p.Topics
	case "irn_unsubscribe":
		delete(c.topics, p.Topic)
	case "irn_batchFetchMessages":
		result = map[string]any{"messages": []storedMessage{}}
	case "irn_publish":
		r.undelivered = append(r.undelivered, storedMessage{p.Topic, p.Message, c.id})
	case "wc_approveSession":
		c.topics[p.SessionTopic] = true
		r.undelivered = append(r.undelivered, storedMessage{p.PairingTopic, p.SessionProposalResponse, c.id}, storedMessage{p.SessionTopic, p.SessionSettlementRequest, c.id})
	}
	_ = c.WriteJSON(map[string]any{"id": request.ID, "jsonrpc": "2.0", "result": result}) // a disconnected client retries
	r.undelivered = slices.DeleteFunc(r.undelivered, r.deliver)
}

// deliver sends each message twice, as a relay may.
func (r *Relay) deliver(l storedMessage) (delivered bool) {
	notice := map[string]any{
		"id": "1790000000000000001", "jsonrpc": "2.0", "method": "irn_subscription", "params": map[string]any{"id": l.Topic, "data": l},
	}
	for c := range r.clients {
		if c.topics[l.Topic] && c.id != l.sender {
			delivered = errors.Join(c.WriteJSON(notice), c.WriteJSON(notice)) == nil || delivered
		}
	}
	return delivered
}
