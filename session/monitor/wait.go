package monitor

import (
	"context"
	"sync"

	"hotpotato/chain"
	"hotpotato/internal/crash"
)

// A waitKey identifies an event: the block after peak, or the next retry.
type waitKey struct {
	peak    chain.Peak
	isRetry bool
}

// A waitTable runs one wait for all the callers that await the same event, and puts them in the same
// batch when it ends.
type waitTable struct {
	ctx     context.Context
	workers *crash.Group

	mutex sync.Mutex
	waits map[waitKey]*sharedWait
}

type sharedWait struct {
	callers map[*caller]struct{}
	cancel  context.CancelFunc
	done    chan struct{}
	err     error // set before done is closed
}

func newWaitTable(ctx context.Context, workers *crash.Group) *waitTable {
	return &waitTable{ctx: ctx, workers: workers, waits: map[waitKey]*sharedWait{}}
}

// wait returns the result of the wait for key, which it starts with block if there is none. It
// returns nil when ctx is done. The wait is cancelled when its last caller has returned.
func (t *waitTable) wait(ctx context.Context, c *caller, key waitKey, block func(context.Context) error) error {
	t.mutex.Lock()
	if ctx.Err() != nil {
		t.mutex.Unlock()
		return nil
	}
	w := t.waits[key]
	if w == nil {
		w = t.startWait(key, block)
	}
	w.callers[c] = struct{}{}
	t.mutex.Unlock()

	select {
	case <-w.done:
		return w.err
	case <-ctx.Done():
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if delete(w.callers, c); len(w.callers) == 0 {
		t.removeWait(key, w)
	}
	return nil
}

// startWait requires t.mutex.
func (t *waitTable) startWait(key waitKey, block func(context.Context) error) *sharedWait {
	ctx, cancel := context.WithCancel(t.ctx)
	w := &sharedWait{callers: map[*caller]struct{}{}, cancel: cancel, done: make(chan struct{})}
	t.waits[key] = w
	t.workers.Go(func() {
		w.err = block(ctx)
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.removeWait(key, w)
		for c := range w.callers {
			c.join()
		}
		close(w.done)
	})
	return w
}

// removeWait requires t.mutex.
func (t *waitTable) removeWait(key waitKey, w *sharedWait) {
	w.cancel()
	if t.waits[key] == w {
		delete(t.waits, key)
	}
}

// detachAll makes later callers start new waits. Each running wait ends with its last caller.
func (t *waitTable) detachAll() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	clear(t.waits)
}
