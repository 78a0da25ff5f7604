package hubclient

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"hotpotato/internal/hubwire"
	"hotpotato/internal/socket"
)

const (
	connectTimeout = 10 * time.Second
	// Idle time is counted in keepalive intervals.
	inactiveAfterIntervals = 3
	redialAfterIntervals   = 4

	maxPendingMessages = 4096     // messages delayed by the rate limiter
	socketBudgetBytes  = 96 << 20 // enough for the largest frames, both ways
)

var defaultBackoff = []time.Duration{
	time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second, 15 * time.Second, 30 * time.Second,
}

// socketHandler is the behaviour that differs between the two sockets. Only
// onLiveness is called from more than one goroutine.
type socketHandler interface {
	// waitUntilReady blocks until the socket should be opened.
	waitUntilReady()
	// firstMessage returns the message to send on connecting, or nil. The
	// client's lock is held.
	firstMessage() []byte
	handleFrame(frame []byte) error
	onLiveness(Liveness)
	onDisconnect()
}

// reconnectingSocket keeps one WebSocket open.
type reconnectingSocket struct {
	client         *Client
	handler        socketHandler
	name, url      string
	kind           socket.Kind
	readLimit      int
	keepaliveFrame []byte
	// limiter keeps sends below the rate at which some hubs close a socket.
	limiter *rate.Limiter

	mu              sync.Mutex
	conn            *socket.Conn // nil while down
	limiterDisabled bool
	pending         []pendingMessage
	sendTimer       *time.Timer // non-nil while pending is not empty
}

type pendingMessage struct{ header, body []byte }

func (l *reconnectingSocket) run() {
	ctx, backoff := l.client.ctx, l.client.config.Backoff
	for attempt := 0; ; attempt++ {
		l.handler.waitUntilReady()
		opened, err := l.connectAndServe()
		if ctx.Err() != nil {
			return
		}
		if opened {
			attempt = 0
		}
		if websocket.IsCloseError(err, hubwire.CloseReplaced) {
			// Reconnecting at once would only replace the other connection in turn.
			attempt = len(backoff)
			err = errors.New("this player connected from somewhere else")
		}
		l.client.emitFailure("no "+l.name+" connection to the hub", err)
		select {
		case <-time.After(jitter(backoff[min(attempt, len(backoff)-1)])):
		case <-ctx.Done():
			return
		}
	}
}

func jitter(d time.Duration) time.Duration {
	return time.Duration(float64(d) * (0.75 + rand.Float64()/2))
}

func (l *reconnectingSocket) connectAndServe() (opened bool, err error) {
	c := l.client
	dialCtx, cancel := context.WithTimeout(c.ctx, connectTimeout)
	conn, err := socket.Dial(dialCtx, l.url, l.kind, socket.NewBudget(socketBudgetBytes))
	cancel()
	if err != nil {
		return false, err
	}

	c.mu.Lock()
	l.setConn(conn, l.handler.firstMessage())
	c.mu.Unlock()
	l.handler.onLiveness(Connected)

	serveCtx, stop := context.WithCancel(c.ctx)
	watch := &watchdog{socket: l, conn: conn}
	var watchdogDone sync.WaitGroup
	watchdogDone.Go(func() { watch.run(serveCtx) })
	err = l.readLoop(conn, watch)
	stop()
	watchdogDone.Wait()

	l.setConn(nil, nil)
	if c.ctx.Err() == nil {
		l.handler.onDisconnect()
		l.handler.onLiveness(Reconnecting)
	}
	return true, err
}

func (l *reconnectingSocket) readLoop(conn *socket.Conn, watch *watchdog) error {
	defer conn.Release()
	for {
		frame, err := conn.Read(l.readLimit)
		if err != nil {
			return watch.wrapReadError(err)
		}
		watch.recordActivity()
		if err := l.handler.handleFrame(frame); err != nil {
			l.client.emitFailure("the hub sent a bad message", err)
		}
	}
}

// setConn makes conn the current socket, discards pending messages, and sends
// firstMessage if it is not nil.
func (l *reconnectingSocket) setConn(conn *socket.Conn, firstMessage []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sendTimer != nil {
		l.sendTimer.Stop()
	}
	l.conn, l.limiterDisabled, l.pending, l.sendTimer = conn, false, nil, nil
	if firstMessage != nil {
		conn.Send(firstMessage)
	}
}

func (l *reconnectingSocket) disableLimiter() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limiterDisabled = true
}

// sendState sends state that the next firstMessage would repeat. If the queue
// is full it closes the socket, so that reconnecting resynchronizes the hub.
func (l *reconnectingSocket) sendState(state []byte) {
	if errors.Is(l.send(nil, state), ErrSendQueueFull) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.conn != nil {
			l.conn.Close(websocket.CloseGoingAway, "")
		}
	}
}

func (l *reconnectingSocket) send(header []byte, bodies ...[]byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn == nil {
		return ErrOffline
	}
	defer l.conn.Flush()
	for _, body := range bodies {
		switch {
		case len(l.pending) == 0 && l.allowSend():
			if !l.conn.Queue(header, body) {
				return ErrSendQueueFull
			}
		case len(l.pending) == maxPendingMessages:
			return ErrSendQueueFull
		default:
			l.pending = append(l.pending, pendingMessage{header, bytes.Clone(body)})
			l.schedulePending()
		}
	}
	return nil
}

func (l *reconnectingSocket) allowSend() bool { return l.limiterDisabled || l.limiter.Allow() }

func (l *reconnectingSocket) schedulePending() {
	if l.sendTimer == nil && len(l.pending) > 0 {
		l.sendTimer = time.AfterFunc(time.Duration(float64(time.Second)/float64(l.limiter.Limit())), l.sendPending)
	}
}

func (l *reconnectingSocket) sendPending() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.pending) > 0 && l.allowSend() && l.conn.Queue(l.pending[0].header, l.pending[0].body) {
		l.pending = l.pending[1:]
		l.conn.Flush()
	}
	l.sendTimer = nil
	l.schedulePending()
}
