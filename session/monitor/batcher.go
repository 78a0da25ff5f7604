package monitor

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"hotpotato/engine/chia"
	"hotpotato/internal/crash"
)

const (
	// maxBatchDelay is the longest that a batch waits for its next request.
	maxBatchDelay = 100 * time.Millisecond
	// maxBatchAge ends those waits, which hundreds of callers on a busy machine could otherwise add up.
	maxBatchAge = time.Second
)

// A batcher merges the concurrent requests of several callers. It flushes its queue as soon as every
// active caller has submitted a request, so a lone caller never waits. A caller that is maxBatchDelay
// later than the rest is no longer waited for until its next request.
//
// A request is always answered by a call that began after it was submitted, and no answer is cached.
// An observer depends on that to detect a reorg during its read.
type batcher struct {
	workers *crash.Group

	mutex          sync.Mutex
	awaited        map[*caller]struct{} // the active callers that have no request in queue
	queue          map[*caller]*request
	timer          *time.Timer // running if and only if queue is not empty
	timerStartedAt time.Time
}

// A caller submits one request at a time to a batcher.
type caller struct{ batcher *batcher }

// A batchKey is equal for requests that one call can answer.
type batchKey struct {
	method string
	height uint32
}

type request struct {
	ctx    context.Context
	key    batchKey
	hashes []chia.Hash
	// execute answers a batch of requests with this key. Only one request's is called.
	execute func(batch []*request)
	replies chan reply // has capacity for the one reply
}

type reply struct {
	value any
	err   error
	// isDisruptive says that this request made its batch fail, overflow or time out.
	isDisruptive bool
}

func newBatcher(workers *crash.Group) *batcher {
	return &batcher{workers: workers, awaited: map[*caller]struct{}{}, queue: map[*caller]*request{}}
}

// addCaller returns an active caller.
func (b *batcher) addCaller() *caller {
	c := &caller{batcher: b}
	c.join()
	return c
}

// hold defers the next flush until release is called, so that several callers can be added to it.
func (b *batcher) hold() (release func()) { return b.addCaller().leave }

// join makes the next flush wait for c.
func (c *caller) join() {
	b := c.batcher
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.awaited[c] = struct{}{}
}

// leave withdraws c's queued request, and stops flushes from waiting for c until its next one.
func (c *caller) leave() {
	b := c.batcher
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.awaited, c)
	delete(b.queue, c)
	b.scheduleFlush()
}

// submit queues r and waits for its reply, or for the end of r.ctx.
func (c *caller) submit(r *request) reply {
	if err := r.ctx.Err(); err != nil {
		return reply{err: err}
	}
	r.replies = make(chan reply, 1)
	b := c.batcher
	b.mutex.Lock()
	delete(b.awaited, c)
	b.queue[c] = r
	if b.timer != nil && time.Since(b.timerStartedAt) < maxBatchAge {
		b.timer.Reset(maxBatchDelay)
	}
	b.scheduleFlush()
	b.mutex.Unlock()

	select {
	case result := <-r.replies:
		return result
	case <-r.ctx.Done():
		c.leave()
		return reply{err: r.ctx.Err()}
	}
}

// scheduleFlush requires b.mutex.
func (b *batcher) scheduleFlush() {
	switch {
	case len(b.queue) == 0:
		b.stopTimer()
	case len(b.awaited) == 0:
		b.flush()
	case b.timer == nil:
		var timer *time.Timer
		timer = time.AfterFunc(maxBatchDelay, func() {
			b.mutex.Lock()
			defer b.mutex.Unlock()
			if b.timer == timer {
				b.flush()
			}
		})
		b.timer, b.timerStartedAt = timer, time.Now()
	}
}

// flush requires b.mutex.
func (b *batcher) flush() {
	b.stopTimer()
	clear(b.awaited)
	batches := map[batchKey][]*request{}
	for c, r := range b.queue {
		b.awaited[c] = struct{}{}
		batches[r.key] = append(batches[r.key], r)
	}
	clear(b.queue)
	for _, batch := range batches {
		b.workers.Go(func() { batch[0].execute(batch) })
	}
}

func (b *batcher) stopTimer() {
	if b.timer != nil {
		b.timer.Stop()
		b.timer = nil
	}
}

// newBatchContext returns a context that is done once the contexts of all requests in batch are.
func newBatchContext(batch []*request) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	var doneCount atomic.Int64
	stops := make([]func() bool, len(batch))
	for i, r := range batch {
		stops[i] = context.AfterFunc(r.ctx, func() {
			if doneCount.Add(1) == int64(len(batch)) {
				cancel()
			}
		})
	}
	return ctx, func() {
		cancel()
		for _, stop := range stops {
			stop()
		}
	}
}

func replyToAll(batch []*request, result reply) {
	for _, r := range batch {
		r.replies <- result
	}
}
