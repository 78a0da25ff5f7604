package socket

import (
	"net"
	"slices"
	"sync"
	"time"
)

const (
	// The peer must read drainChunk bytes every stallTimeout, or the socket is
	// closed.
	drainChunk   = 64 << 10
	stallTimeout = 30 * time.Second
	maxBacklog   = 12 << 20 // fits the largest relayed payload
	// sendReserve is the capacity that Queue leaves for Send while there is a
	// backlog.
	sendReserve = 4 << 10

	idleReadBuffer  = 512
	burstReadBuffer = 4 << 10

	// lingerTimeout is how long a closed socket may go on draining.
	lingerTimeout = time.Second
)

// queuedConn is the connection under a WebSocket, with writes held in a queue.
// A flush does one non-blocking write, and starts a goroutine only for the
// remainder.
type queuedConn struct {
	net.Conn
	immediate  immediateWriter
	memory     account
	beforeRead func(consumed int)
	lastRead   int
	readAhead  *buffer // buffered input; nil when there is none
	readOffset int     // bytes of readAhead already consumed

	mu       sync.Mutex
	queue    *buffer // nil when empty
	draining int     // bytes that a goroutine is writing
	closed   bool
}

func newQueuedConn(conn net.Conn, budget *Budget) *queuedConn {
	w := &queuedConn{Conn: conn}
	w.memory.budget = budget
	w.immediate.attach(conn)
	return w
}

// Read borrows a large buffer only while input comes in bursts, so that a busy
// socket makes few system calls and an idle one stays small.
func (w *queuedConn) Read(p []byte) (int, error) {
	if w.readAhead == nil {
		if w.lastRead < idleReadBuffer || len(p) >= burstReadBuffer {
			return w.readConn(p)
		}
		ahead := getBuffer(burstReadBuffer)
		n, err := w.readConn(ahead.data[:burstReadBuffer])
		if n == 0 {
			return 0, err
		}
		ahead.data = ahead.data[:n]
		w.readAhead, w.readOffset = ahead, 0
	}
	n := copy(p, w.readAhead.data[w.readOffset:])
	if w.readOffset += n; w.readOffset == len(w.readAhead.data) {
		w.readAhead.recycle()
		w.readAhead = nil
	}
	return n, nil
}

// readConn flushes first, so that handshakes and pongs need no explicit Flush.
func (w *queuedConn) readConn(p []byte) (n int, err error) {
	w.flush()
	if w.beforeRead != nil {
		w.beforeRead(w.lastRead)
	}
	w.lastRead, err = w.Conn.Read(p)
	return w.lastRead, err
}

// Write always queues all of p, since a partial message would corrupt the
// stream. Callers check hasCapacity first.
func (w *queuedConn) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return 0, net.ErrClosed
	}
	if size := w.queue.len() + len(p); w.queue == nil || size > cap(w.queue.data) {
		w.queue = w.memory.grow(w.queue, size)
	}
	w.queue.data = append(w.queue.data, p...)
	return len(p), nil
}

// SetWriteDeadline does nothing, as Write never waits.
func (w *queuedConn) SetWriteDeadline(time.Time) error { return nil }

func (w *queuedConn) hasCapacity(size, reserve int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.fitsLocked(size, reserve) {
		w.flushLocked()
		return w.fitsLocked(size, reserve)
	}
	return true
}

func (w *queuedConn) fitsLocked(size, reserve int) bool {
	size += w.queue.len()
	if w.draining > 0 {
		size += reserve
	}
	return !w.closed && w.draining+size <= maxBacklog &&
		(w.queue != nil && size <= cap(w.queue.data) || w.memory.canAllocate(size))
}

func (w *queuedConn) hasBacklog() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.draining > 0
}

func (w *queuedConn) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flushLocked()
}

func (w *queuedConn) flushLocked() {
	if w.queue == nil || w.draining > 0 {
		return
	}
	batch := w.queue
	w.queue = nil
	sent := w.immediate.write(batch.data)
	if w.draining = batch.len() - sent; w.draining > 0 {
		go w.drain(batch, sent)
	} else {
		w.memory.free(batch)
	}
}

// drain writes the rest of a batch, and then whatever has been queued meanwhile.
func (w *queuedConn) drain(batch *buffer, sent int) {
	err := w.writeAll(batch.data[sent:])
	w.memory.free(batch)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.draining = 0
	if err != nil {
		w.memory.free(w.queue)
		w.queue, w.closed = nil, true
	}
	w.flushLocked()
	if w.closed && w.draining == 0 {
		go w.abort()
	}
}

func (w *queuedConn) writeAll(data []byte) error {
	for chunk := range slices.Chunk(data, drainChunk) {
		if err := w.Conn.SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
			return err
		}
		if _, err := w.Conn.Write(chunk); err != nil {
			return err
		}
	}
	return w.Conn.SetWriteDeadline(time.Time{})
}

func (w *queuedConn) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil
	}
	w.closed = true
	w.flushLocked()
	if w.draining > 0 {
		time.AfterFunc(lingerTimeout, w.abort)
	} else {
		go w.abort() // closing TLS can block
	}
	return nil
}

func (w *queuedConn) abort() { w.Conn.Close() }
