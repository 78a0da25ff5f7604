package session

import (
	"context"

	"hotpotato/internal/crash"
)

// maxTurnInputs bounds the inputs of one turn, so that a flood cannot delay the commit.
const maxTurnInputs = 64

// A loop carries work to and from the goroutine that owns a player's state.
type loop struct {
	inputs  chan func()
	ctx     context.Context
	stop    context.CancelCauseFunc
	workers crash.Group

	// afterCommit runs once the state is stored, and afterPublish at the end of the turn in any case.
	afterCommit, afterPublish callQueue
}

func newLoop() *loop {
	l := &loop{inputs: make(chan func(), maxTurnInputs)}
	l.ctx, l.stop = context.WithCancelCause(context.Background())
	return l
}

// post queues input, which is dropped if ctx has ended before it runs. That is how the late answers
// of a replaced wallet or chain source are ignored. It must not be called on the loop.
func (l *loop) post(ctx context.Context, input func()) bool {
	guarded := func() {
		if ctx.Err() == nil {
			input()
		}
	}
	select {
	case l.inputs <- guarded:
		return true
	case <-ctx.Done():
	case <-l.ctx.Done():
	}
	return false
}

// postLater is post for the loop itself. After a commit, a session takes input only in a later turn.
func (l *loop) postLater(input func()) { l.workers.Go(func() { l.post(l.ctx, input) }) }

// callOnLoop posts input, and waits until it has replied or either context has ended.
func callOnLoop[T any](ctx context.Context, l *loop, input func(reply func(T))) (result T, err error) {
	results := make(chan T, 1)
	if l.post(ctx, func() { input(func(value T) { results <- value }) }) {
		select {
		case result = <-results:
			return result, nil
		case <-ctx.Done():
		case <-l.ctx.Done():
		}
	}
	if l.ctx.Err() != nil {
		return result, context.Cause(l.ctx)
	}
	return result, ctx.Err()
}

type callQueue []func()

func (q *callQueue) add(call func()) { *q = append(*q, call) }

func (q *callQueue) runAll() {
	calls := *q
	*q = nil
	for _, call := range calls {
		call()
	}
}
