// Package socket is a WebSocket whose writes never block, for hubs and their
// clients. Messages queued together leave in one system call, and an idle
// socket holds no write buffer and no writing goroutine.
package socket

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// Kind is the type of a socket's outgoing messages.
type Kind int

// The two kinds of WebSocket message.
const (
	Text   Kind = websocket.TextMessage
	Binary Kind = websocket.BinaryMessage
)

// ErrOverBudget ends a read for which the Budget has no memory left.
var ErrOverBudget = errors.New("memory budget exhausted by a large message")

// Conn is one WebSocket. One goroutine reads; any may call the other methods.
type Conn struct {
	ws        *websocket.Conn
	transport *queuedConn
	kind      Kind

	writeMu sync.Mutex

	message  *buffer // what Read last returned
	sizeHint int     // the buffer size that the last message needed
}

var writeBuffers sync.Pool

var upgrader = websocket.Upgrader{
	ReadBufferSize:  idleReadBuffer,
	WriteBufferPool: &writeBuffers,
	// Browser clients come from any origin, and a hub uses no cookies.
	CheckOrigin: func(*http.Request) bool { return true },
}

// Accept upgrades a request, or answers it with an HTTP error.
func Accept(w http.ResponseWriter, r *http.Request, kind Kind, budget *Budget) (*Conn, error) {
	hijacker := &queuedConnHijacker{ResponseWriter: w, budget: budget}
	ws, err := upgrader.Upgrade(hijacker, r, nil)
	if err != nil {
		return nil, err
	}
	c := &Conn{transport: hijacker.conn, kind: kind}
	c.attach(ws)
	return c, nil
}

// attach sets a ping handler that answers only while the queue has capacity, so
// that pongs cannot fill it.
func (c *Conn) attach(ws *websocket.Conn) {
	c.ws = ws
	ws.SetPingHandler(func(data string) error {
		if c.transport.hasCapacity(len(data), sendReserve) {
			_ = ws.WriteControl(websocket.PongMessage, []byte(data), time.Time{}) // fails if already closed
		}
		return nil
	})
}

type queuedConnHijacker struct {
	http.ResponseWriter
	budget *Budget
	conn   *queuedConn
}

func (h *queuedConnHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.conn = newQueuedConn(conn, h.budget)
	return h.conn, buffered, nil
}

// Dial opens a socket to url. ctx bounds only the handshake.
func Dial(ctx context.Context, url string, kind Kind, budget *Budget) (*Conn, error) {
	c := &Conn{kind: kind}
	stopAbort := func() bool { return true }
	dialer := websocket.Dialer{
		Proxy: http.ProxyFromEnvironment,
		NetDialContext: func(dialCtx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialCtx, network, address)
			if err != nil {
				return nil, err
			}
			c.transport = newQueuedConn(conn, budget)
			stopAbort = context.AfterFunc(ctx, c.transport.abort)
			return c.transport, nil
		},
	}
	ws, response, err := dialer.DialContext(ctx, url, nil) //nolint:bodyclose // the dialer owns the body
	switch {
	case !stopAbort():
		return nil, ctx.Err()
	case err != nil && response != nil:
		return nil, fmt.Errorf("the server answered HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case err != nil:
		return nil, err
	}
	c.attach(ws)
	return c, nil
}

// BeforeRead registers f to run on the reading goroutine before each network
// read, with the number of bytes consumed by the previous one. Use it to flush
// output and charge rate limits once per burst.
func (c *Conn) BeforeRead(f func(consumed int)) { c.transport.beforeRead = f }

// Read returns the next message, valid until the following call. A message
// longer than limit is rejected by its header. Any error is final.
func (c *Conn) Read(limit int) ([]byte, error) {
	c.Release()
	c.ws.SetReadLimit(int64(limit))
	_, r, err := c.ws.NextReader()
	if err != nil {
		return nil, err
	}
	// Start at the previous message's size, since growing means copying.
	memory := &c.transport.memory
	if !memory.canAllocate(c.sizeHint) {
		c.sizeHint = 0
	}
	c.message = memory.grow(nil, c.sizeHint)
	for {
		data := c.message.data
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		c.message.data = data
		switch {
		case err == io.EOF:
			c.sizeHint = min(len(data)+1, mediumBuffer)
			return data, nil
		case err != nil:
			return nil, err
		case len(data) < cap(data):
		case memory.canAllocate(len(data) + 1):
			c.message = memory.grow(c.message, len(data)+1)
		default:
			return nil, ErrOverBudget
		}
	}
}

// Release frees the last message's buffer. The reader calls it when done.
func (c *Conn) Release() {
	c.transport.memory.free(c.message)
	c.message = nil
}

// Queue adds header and body, as one message, to what the next Flush sends. It
// returns false if the socket is closed or its backlog is full. It leaves
// sendReserve bytes for Send, so that a flood of queued messages cannot get the
// socket closed.
func (c *Conn) Queue(header, body []byte) bool {
	if len(header) > 0 {
		if !c.transport.hasCapacity(len(header)+len(body), sendReserve) {
			return false // before the copy, which may be large
		}
		joined := getBuffer(len(header) + len(body))
		defer joined.recycle()
		body = append(append(joined.data, header...), body...)
	}
	return c.write(body, sendReserve)
}

// Send sends a message that must not be dropped: if the backlog is full, it
// closes the socket, and the peer must reconnect.
func (c *Conn) Send(message []byte) {
	if c.write(message, 0) {
		c.Flush()
	} else {
		c.transport.Close()
	}
}

func (c *Conn) write(message []byte, reserve int) bool {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	return c.transport.hasCapacity(len(message), reserve) && c.ws.WriteMessage(int(c.kind), message) == nil
}

// Flush starts sending what is queued.
func (c *Conn) Flush() { c.transport.flush() }

// HasBacklog reports whether earlier messages are still being written.
func (c *Conn) HasBacklog() bool { return c.transport.hasBacklog() }

// BufferedBytes returns how much of the Budget the socket holds.
func (c *Conn) BufferedBytes() int64 { return c.transport.memory.used.Load() }

// Abort closes the connection immediately and discards the queue.
func (c *Conn) Abort() { go c.transport.abort() }

// Close sends the queue and a close frame with code and reason, then closes the
// connection, which also ends Read. A backlog gets lingerTimeout to drain.
func (c *Conn) Close(code int, reason string) {
	_ = c.ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Time{}) // fails if already closed
	c.transport.Close()
}
