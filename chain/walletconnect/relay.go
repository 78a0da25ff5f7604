package walletconnect

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/btcsuite/btcd/btcutil/base58"
	"github.com/golang-jwt/jwt/v5"
	"github.com/gorilla/websocket"

	"hotpotato/chain"
	"hotpotato/internal/cli"
)

const (
	maxRelayMessage  = 1 << 20
	relayTimeout     = 15 * time.Second
	subscribeTimeout = time.Minute
	pingPeriod       = 30 * time.Second
	// The relay refuses a token issued over 120 s ahead of its clock, so ours is backdated.
	tokenBackdate = time.Hour
	tokenTTL      = 24 * time.Hour
	// bundleID is the name by which a project's allowlist can admit this program.
	bundleID = "app.hotpotato.client"
)

// relayClient is a client of a relay, which stores encrypted messages by topic
// for their subscribers.
type relayClient struct {
	address   *url.URL
	projectID string
	identity  ed25519.PrivateKey
	netDial   func(ctx context.Context, network, address string) (net.Conn, error)
	// onMessage is called from one goroutine, and must not block.
	onMessage func(topic, message string)
	pending   pendingCalls

	mu   sync.Mutex
	conn *relayConn // nil while reconnecting
	// failure is why conn is nil. changed is closed, and replaced, when either
	// changes.
	failure error
	changed chan struct{}
	topics  map[string]bool
}

// A relayConn is one connection to the relay.
type relayConn struct {
	*websocket.Conn
	writeMu sync.Mutex
	closed  chan struct{}
}

func (l *relayConn) send(p rpcMessage) error {
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	return errors.Join(l.SetWriteDeadline(time.Now().Add(relayTimeout)), l.WriteMessage(websocket.TextMessage, mustMarshal(p)))
}

func (r *relayClient) configure(config Config) error {
	address, err := url.Parse(config.Relay)
	if err != nil || address.Host == "" || address.Scheme != "wss" && address.Scheme != "ws" {
		return fmt.Errorf("%.80q is not a relay's address, such as %s", config.Relay, DefaultRelay)
	}
	r.address, r.projectID, r.identity, r.netDial = address, config.ProjectID, ed25519.NewKeyFromSeed(config.Seed[:]), config.NetDial
	return nil
}

// connect returns once the first connection is made, and keeps one until ctx ends.
func (r *relayClient) connect(ctx context.Context, workers *sync.WaitGroup) error {
	r.changed, r.topics = make(chan struct{}), map[string]bool{}
	conn, err := r.dial(ctx)
	if err != nil {
		return err
	}
	workers.Go(func() {
		policy := newReconnectPolicy()
		for {
			connectedAt := time.Now()
			if err == nil {
				err = r.readLoop(ctx, conn, workers)
			}
			r.mu.Lock()
			r.setState(nil, err)
			r.mu.Unlock()
			select {
			case <-ctx.Done():
				return
			case <-time.After(policy.nextDelay(err, time.Since(connectedAt))):
			}
			conn, err = r.dial(ctx)
		}
	})
	return nil
}

// setState wakes the calls in progress. The caller must hold r.mu.
func (r *relayClient) setState(l *relayConn, failure error) {
	close(r.changed)
	r.conn, r.failure, r.changed = l, failure, make(chan struct{})
}

// outage returns why there is no connection to the relay, or nil if there is one.
func (r *relayClient) outage() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failure
}

func (r *relayClient) dial(ctx context.Context) (*websocket.Conn, error) {
	token, err := r.signAuthToken()
	if err != nil {
		return nil, err
	}
	address := *r.address
	query := address.Query()
	query.Set("auth", token)
	query.Set("projectId", r.projectID)
	query.Set("bundleId", bundleID)
	query.Set("ua", "wc-2/hotpotato-"+cli.Version()+"/"+runtime.GOOS) // protocol/client/system
	address.RawQuery = query.Encode()
	dialer := websocket.Dialer{NetDialContext: r.netDial, Proxy: http.ProxyFromEnvironment, HandshakeTimeout: relayTimeout}
	conn, response, err := dialer.DialContext(ctx, address.String(), http.Header{"User-Agent": {"HotPotato/" + cli.Version()}})
	if response != nil {
		response.Body.Close()
		if refusal := explainHandshakeResponse(response); refusal != nil {
			return nil, refusal
		}
		if err != nil {
			err = fmt.Errorf("HTTP %d: %w", response.StatusCode, err)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the WalletConnect relay: %w", err)
	}
	return conn, nil
}

// signAuthToken returns the JWT that identifies this client to the relay.
func (r *relayClient) signAuthToken() (string, error) {
	var subject [32]byte
	rand.Read(subject[:])
	public := append([]byte{0xed, 0x01}, r.identity.Public().(ed25519.PublicKey)...)
	audience := url.URL{Scheme: r.address.Scheme, Host: r.address.Host, Path: strings.TrimRight(r.address.Path, "/")}
	issuedAt := time.Now().Add(-tokenBackdate)
	return jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{
		"iss": "did:key:z" + base58.Encode(public), "sub": hex.EncodeToString(subject[:]), "aud": audience.String(),
		"iat": issuedAt.Unix(), "exp": issuedAt.Add(tokenTTL).Unix(),
	}).SignedString(r.identity)
}

// readLoop reads one connection until it is lost, and returns the cause.
func (r *relayClient) readLoop(ctx context.Context, conn *websocket.Conn, workers *sync.WaitGroup) error {
	l := &relayConn{Conn: conn, closed: make(chan struct{})}
	defer close(l.closed)
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	extendDeadline := func(string) error { return conn.SetReadDeadline(time.Now().Add(pingPeriod + relayTimeout)) }
	conn.SetReadLimit(maxRelayMessage)
	conn.SetPongHandler(extendDeadline)
	workers.Go(l.runPingLoop)

	r.mu.Lock()
	r.setState(l, nil)
	for topic := range r.topics {
		_ = l.send(newSubscribeRequest(topic)) // a broken connection fails the next read
	}
	r.mu.Unlock()

	for {
		_ = extendDeadline("") // a broken connection fails the read
		_, data, err := conn.ReadMessage()
		if err != nil {
			return explainDisconnect(err)
		}
		r.handleRelayMessage(l, data)
	}
}

func (l *relayConn) runPingLoop() {
	for {
		select {
		case <-l.closed:
			return
		case <-time.After(pingPeriod):
			_ = l.WriteControl(websocket.PingMessage, nil, time.Now().Add(relayTimeout)) // a missing pong fails the read
		}
	}
}

func (r *relayClient) handleRelayMessage(l *relayConn, data []byte) {
	var p rpcMessage
	var delivery struct {
		Data struct{ Topic, Message string }
	}
	switch {
	case json.Unmarshal(data, &p) != nil:
	case p.Method == "":
		r.pending.deliver(p)
	case p.Method == "irn_subscription" && json.Unmarshal(p.Params, &delivery) == nil:
		r.onMessage(delivery.Data.Topic, delivery.Data.Message)
		_ = l.send(p.successResponse()) // without the ack, the relay only repeats the message
	}
}

// call repeats its request on each new connection until it is answered, or the relay refuses the
// client. Wallets drop duplicates.
func (r *relayClient) call(ctx context.Context, request rpcMessage) error {
	response, unregister := r.pending.register(request)
	defer unregister()
	for {
		r.mu.Lock()
		l, failure, changed := r.conn, r.failure, r.changed
		r.mu.Unlock()
		if errors.Is(failure, chain.ErrRetryLater) {
			return failure
		}
		if l != nil && l.send(request) != nil {
			l.Close()
		}
		select {
		case reply := <-response:
			if reply.Error != nil {
				return fmt.Errorf("the WalletConnect relay answered %s", reply.Error.Error()) // not wrapped, so that it is not taken for the wallet's error
			}
			return nil
		case <-changed:
		case <-ctx.Done():
			if failure != nil {
				return fmt.Errorf("%w: %w", failure, context.Cause(ctx))
			}
			return fmt.Errorf("the WalletConnect relay did not answer: %w", context.Cause(ctx))
		}
	}
}

func newSubscribeRequest(topic string) rpcMessage {
	return newRequest("irn_subscribe", map[string]any{"topic": topic})
}

func (r *relayClient) subscribe(ctx context.Context, topic string) error {
	r.mu.Lock()
	r.topics[topic] = true
	r.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, subscribeTimeout)
	defer cancel()
	return r.call(ctx, newSubscribeRequest(topic))
}

func (r *relayClient) publish(ctx context.Context, topic, message string, tag int, ttl time.Duration) error {
	return r.call(ctx, newRequest("irn_publish", map[string]any{"topic": topic, "message": message, "tag": tag, "ttl": int(ttl.Seconds())}))
}
