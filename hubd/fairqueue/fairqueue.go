// Package fairqueue protects an expensive HTTP handler from untrusted clients.
// It runs one request at a time, round-robin by address, so memory use is that
// of one request and no address can starve the others. Requests are read and
// responses written outside the queue, so a slow client delays only itself.
package fairqueue

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	maxRequestBytes = 256 << 10

	// Requests and responses over unbudgetedBytes are charged to a budget while
	// they are buffered. Those over maxRequestBytes have a separate budget, so
	// that a few cannot starve the rest.
	unbudgetedBytes = 2 << 10
	mediumBudget    = 32 << 20
	largeBudget     = 16 << 20
	// transferTimeout is for receiving a request, and again for sending its reply.
	transferTimeout = 15 * time.Second

	// A request that runs longer than slowCallThreshold delays its address's next
	// one by cooldownFactor times the excess.
	slowCallThreshold = 50 * time.Millisecond
	cooldownFactor    = 9
	maxCooldown       = 5 * time.Second
)

// A Queue is an [http.Handler].
type Queue struct {
	inner         http.Handler
	address       func(*http.Request) netip.Addr
	slot          *semaphore.Weighted // first come, first served
	medium, large *semaphore.Weighted

	mu        sync.Mutex
	addresses map[netip.Addr]*addressQueue
}

// addressQueue holds the requests of one address, which proceed one at a time.
type addressQueue struct {
	slot         *semaphore.Weighted
	requestCount int
}

// New wraps inner. address returns the key by which a request is queued.
func New(inner http.Handler, address func(*http.Request) netip.Addr) *Queue {
	return &Queue{
		inner: inner, address: address, addresses: map[netip.Addr]*addressQueue{},
		slot: semaphore.NewWeighted(1), medium: semaphore.NewWeighted(mediumBudget), large: semaphore.NewWeighted(largeBudget),
	}
}

func (q *Queue) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	from := q.address(r)
	c := q.enqueue(from)
	if c.slot.Acquire(r.Context(), 1) != nil {
		q.dequeue(from, c)
		return
	}
	var elapsed time.Duration
	defer func() { q.releaseAfter(from, c, min(cooldownFactor*(elapsed-slowCallThreshold), maxCooldown)) }()
	reply := bufferedResponse{ResponseWriter: w, status: http.StatusOK}
	// An unknown length is -1, and so counts as maxRequestBytes.
	q.withBudget(w, min(uint64(r.ContentLength), maxRequestBytes), func() {
		if !bufferBody(w, r) {
			return
		}
		elapsed = q.runInner(&reply, r)
		q.withBudget(w, uint64(reply.body.Len()), reply.send)
	})
}

// withBudget runs do while size bytes are charged, or answers 503 if the budget
// is exhausted.
func (q *Queue) withBudget(w http.ResponseWriter, size uint64, do func()) {
	if size > unbudgetedBytes {
		budget, charge := q.medium, int64(min(size, largeBudget))
		if size > maxRequestBytes {
			budget = q.large
		}
		if !budget.TryAcquire(charge) {
			http.Error(w, fmt.Sprintf("memory budget exhausted: cannot buffer %d bytes", size), http.StatusServiceUnavailable)
			return
		}
		defer budget.Release(charge)
	}
	do()
}

func (q *Queue) enqueue(from netip.Addr) *addressQueue {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.addresses[from] == nil {
		q.addresses[from] = &addressQueue{slot: semaphore.NewWeighted(1)}
	}
	q.addresses[from].requestCount++
	return q.addresses[from]
}

// releaseAfter ends a request from address from, and admits its next one after
// cooldown.
func (q *Queue) releaseAfter(from netip.Addr, c *addressQueue, cooldown time.Duration) {
	if cooldown > 0 {
		time.AfterFunc(cooldown, func() { q.releaseAfter(from, c, 0) })
		return
	}
	c.slot.Release(1)
	q.dequeue(from, c)
}

func (q *Queue) dequeue(from netip.Addr, c *addressQueue) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if c.requestCount--; c.requestCount == 0 {
		delete(q.addresses, from)
	}
}

// bufferBody reads the body of r into memory, or writes an error response to w.
func bufferBody(w http.ResponseWriter, r *http.Request) (complete bool) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(transferTimeout)) // fails if the caller has gone
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("a request is at most %d bytes", maxRequestBytes), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "incomplete request body", http.StatusRequestTimeout)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return err == nil
}

func (q *Queue) runInner(w *bufferedResponse, r *http.Request) (elapsed time.Duration) {
	if q.slot.Acquire(r.Context(), 1) != nil {
		w.status = http.StatusServiceUnavailable
		return 0
	}
	defer q.slot.Release(1)
	start := time.Now()
	q.inner.ServeHTTP(w, r)
	return time.Since(start)
}

// bufferedResponse passes headers through, and buffers the status and body.
type bufferedResponse struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *bufferedResponse) WriteHeader(status int)      { h.status = status }
func (h *bufferedResponse) Write(p []byte) (int, error) { return h.body.Write(p) }

func (h *bufferedResponse) send() {
	w := h.ResponseWriter
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout)) // fails if the caller has gone
	w.WriteHeader(h.status)
	_, _ = h.body.WriteTo(w) // a failure affects only this client
}
