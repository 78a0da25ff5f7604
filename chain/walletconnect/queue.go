package walletconnect

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// requestGap is the least time from an answer to the next request. Wallets on an SDK before 2.26.2
// can lose a request that closely follows an answer, after which they pause for a second anyway.
const requestGap = 1500 * time.Millisecond

// A requestQueue admits session requests one at a time, each requestGap after the last answer.
type requestQueue struct {
	semaphore    chan struct{}
	lastAnswerAt atomic.Pointer[time.Time]
}

func newRequestQueue() *requestQueue {
	q := &requestQueue{semaphore: make(chan struct{}, 1)}
	q.lastAnswerAt.Store(&time.Time{})
	return q
}

// acquire blocks until a request may be sent. release may be called more than once.
func (q *requestQueue) acquire(ctx context.Context) (release func(), err error) {
	select {
	case q.semaphore <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	release = sync.OnceFunc(func() { <-q.semaphore })
	if err := q.waitForGap(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// waitForGap blocks until requestGap has passed since the last answer.
func (q *requestQueue) waitForGap(ctx context.Context) error {
	for ctx.Err() == nil {
		remaining := requestGap - time.Since(*q.lastAnswerAt.Load())
		if remaining <= 0 {
			return nil
		}
		select {
		case <-time.After(remaining):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func (q *requestQueue) recordAnswer() { q.lastAnswerAt.Store(new(time.Now())) }
