package monitor

import (
	"context"
	"time"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
)

// Subscription is one session's use of a [Monitor]. Its methods are safe for concurrent use, also
// from its callbacks, and none blocks.
type Subscription struct {
	config  Config
	monitor *Monitor
	feed    *feed
	ctx     context.Context
	cancel  context.CancelFunc
	reader  *reader // used by one read loop at a time

	// Guarded by monitor.mutex.
	watch         chia.Watch
	isWatchUnread bool               // no snapshot has been delivered since the read loop started
	cancelRead    context.CancelFunc // nil before the first SetWatch
	readDone      chan struct{}      // closed when the latest read loop has returned
	recheck       recheckState

	cancelPushList context.CancelFunc // nil unless a list is being pushed
	nextPushes     []engine.Push

	callbacks     []callback
	isDispatching bool
}

// A callback is a queued call to the subscriber. It is dropped if ctx is done before its turn.
type callback struct {
	ctx context.Context
	run func()
}

func newSubscription(f *feed, config Config) *Subscription {
	s := &Subscription{config: config, monitor: f.monitor, feed: f, reader: newReader(f), readDone: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(f.ctx)
	s.recheck.cacheEpoch = f.rechecks.epoch
	close(s.readDone)
	return s
}

// SetWatch selects the coins that snapshots hold, and reads them at once unless watch equals the
// current one. A snapshot of the previous watch is dropped if it has not been dispatched. The caller
// must not modify watch afterwards.
func (s *Subscription) SetWatch(watch chia.Watch) {
	s.monitor.mutex.Lock()
	defer s.monitor.mutex.Unlock()
	if s.cancelRead == nil || !s.watch.Equal(watch) {
		s.watch = watch
		s.startRead(false)
	}
}

// IsBusy reports whether a push is queued or in progress, or the current watch has had no snapshot
// since it was set, rechecked or restarted. It stays true until OnPushed or OnSnapshot has returned.
func (s *Subscription) IsBusy() bool {
	s.monitor.mutex.Lock()
	defer s.monitor.mutex.Unlock()
	return s.isBusy()
}

func (s *Subscription) isBusy() bool {
	return s.ctx.Err() == nil && (s.isWatchUnread || s.recheck.isQueued || s.cancelPushList != nil)
}

// Close cancels the subscription's reads, pushes and queued callbacks.
func (s *Subscription) Close() {
	s.cancel()
	s.monitor.mutex.Lock()
	defer s.monitor.mutex.Unlock()
	s.feed.removeSubscription(s)
}

// restartRead reads the current watch, if there is one, with an empty cache. It requires monitor.mutex.
func (s *Subscription) restartRead() {
	if s.cancelRead != nil {
		s.recheck.cacheEpoch = s.feed.rechecks.epoch
		s.startRead(true)
	}
}

// startRead replaces the read loop with one for s.watch. It requires monitor.mutex.
func (s *Subscription) startRead(resetCache bool) {
	if s.ctx.Err() != nil {
		return
	}
	if s.cancelRead != nil {
		s.cancelRead()
	}
	ctx, cancel := context.WithCancel(s.ctx)
	watch, previousDone, done := s.watch, s.readDone, make(chan struct{})
	s.cancelRead, s.readDone, s.isWatchUnread = cancel, done, true

	caller := s.feed.batcher.addCaller()
	s.monitor.workers.Go(func() {
		defer close(done)
		defer caller.leave()
		<-s.feed.ready
		<-previousDone
		if resetCache {
			s.reader.observer.Reset()
		}
		s.reader.run(ctx, caller, watch, s)
	})
}

func (s *Subscription) deliverSnapshot(ctx context.Context, snapshot chia.Snapshot, peak chain.Peak) {
	s.deliver(ctx, func() {
		if s.config.OnSnapshot != nil {
			s.config.OnSnapshot(snapshot, peak)
		}
		s.monitor.mutex.Lock()
		defer s.monitor.mutex.Unlock()
		if ctx.Err() == nil && s.isWatchUnread {
			s.isWatchUnread, s.recheck.readStartedAt = false, time.Time{}
			s.reportIfIdle()
		}
	})
}

func (s *Subscription) deliverError(ctx context.Context, err error) {
	if s.config.OnError != nil {
		s.deliver(ctx, func() { s.config.OnError(err) })
	}
}

// reportHealth requires monitor.mutex.
func (s *Subscription) reportHealth() {
	if health := s.feed.health; health != nil && s.config.OnSources != nil {
		s.enqueueCallback(s.ctx, func() { s.config.OnSources(health) })
	}
}

// reportIfIdle is called when some work has finished. It requires monitor.mutex.
func (s *Subscription) reportIfIdle() {
	if !s.isBusy() && s.config.OnIdle != nil {
		s.enqueueCallback(s.ctx, s.config.OnIdle)
	}
}

// deliver runs a callback in its turn, and returns when it has run or ctx is done.
func (s *Subscription) deliver(ctx context.Context, run func()) {
	done := make(chan struct{})
	s.monitor.mutex.Lock()
	s.enqueueCallback(ctx, func() {
		defer close(done)
		run()
	})
	s.monitor.mutex.Unlock()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// enqueueCallback requires monitor.mutex. ctx must derive from s.ctx.
func (s *Subscription) enqueueCallback(ctx context.Context, run func()) {
	s.callbacks = append(s.callbacks, callback{ctx, run})
	if !s.isDispatching {
		s.isDispatching = true
		s.monitor.startWorker(s.ctx, s.dispatchCallbacks)
	}
}

func (s *Subscription) dispatchCallbacks() {
	for {
		s.monitor.mutex.Lock()
		callbacks := s.callbacks
		s.callbacks, s.isDispatching = nil, len(callbacks) > 0
		s.monitor.mutex.Unlock()
		if len(callbacks) == 0 {
			return
		}
		for _, c := range callbacks {
			if s.ctx.Err() == nil && c.ctx.Err() == nil {
				c.run()
			}
		}
	}
}
