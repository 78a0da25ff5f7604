package monitor

import (
	"context"
	"slices"
	"time"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/internal/crash"
)

const (
	// pushTimeout keeps one slow call from holding up the subscription's next list.
	pushTimeout = 30 * time.Second
	// Concurrent pushes are bounded. One subscription can take only a fraction of its source's slots.
	maxPushesPerSource       = 64
	maxPushesPerSubscription = 8
)

// PushResult is the outcome of one push.
type PushResult struct {
	Purpose engine.Purpose
	Fee     chia.Mojos
	Verdict chain.PushResult // zero if Err is set
	Err     error            // the outcome is unknown
}

// Push offers the bundles to the source concurrently. While an earlier list is in progress, pushes
// waits for it and replaces any list that is already waiting. A failed push is not retried: a channel
// lists all that it needs pushed at each block.
func (s *Subscription) Push(pushes []engine.Push) {
	s.monitor.mutex.Lock()
	defer s.monitor.mutex.Unlock()
	s.nextPushes = slices.Clone(pushes)
	if s.cancelPushList == nil {
		s.startNextPushes()
	}
}

// startNextPushes requires monitor.mutex, and that no list is in progress.
func (s *Subscription) startNextPushes() {
	pushes := s.nextPushes
	if len(pushes) == 0 {
		return
	}
	ctx, cancel := context.WithCancel(s.ctx)
	s.nextPushes, s.cancelPushList = nil, cancel
	s.monitor.startWorker(ctx, func() {
		defer cancel()
		<-s.feed.ready
		s.pushAll(ctx, pushes)

		s.monitor.mutex.Lock()
		defer s.monitor.mutex.Unlock()
		s.cancelPushList = nil
		s.startNextPushes()
		s.reportIfIdle()
	})
}

// cancelPushes abandons the list in progress. It requires monitor.mutex.
func (s *Subscription) cancelPushes() {
	if s.cancelPushList != nil {
		s.cancelPushList()
	}
}

func (s *Subscription) pushAll(ctx context.Context, pushes []engine.Push) {
	var calls crash.Group
	defer calls.Wait()
	slots := make(semaphore, maxPushesPerSubscription)
	for _, push := range pushes {
		if slots.acquire(ctx) != nil {
			return
		}
		calls.Go(func() {
			verdict, err := s.feed.pushBundle(ctx, push.Bundle)
			slots.release()
			if s.config.OnPushed != nil {
				result := PushResult{Purpose: push.Purpose, Fee: push.Fee, Verdict: verdict, Err: err}
				s.deliver(ctx, func() { s.config.OnPushed(result) })
			}
		})
	}
}

func (f *feed) pushBundle(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	if err := f.pushSlots.acquire(ctx); err != nil {
		return chain.PushResult{}, err
	}
	defer f.pushSlots.release()
	ctx, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	return f.source.Push(ctx, bundle)
}
