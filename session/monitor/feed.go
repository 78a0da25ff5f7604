package monitor

import (
	"context"
	"slices"
	"sync/atomic"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/engine/chia"
)

type feedKey struct {
	sourceKey string
	network   chia.Network
}

// A feed is one source on one network, and the state that its subscriptions share.
type feed struct {
	feedKey
	monitor *Monitor
	source  chain.Source
	ctx     context.Context
	cancel  context.CancelFunc
	ready   chan struct{} // closed once source may be called

	batcher     *batcher
	waits       *waitTable
	lookupSlots semaphore
	pushSlots   semaphore
	// switchCount counts the times that a failover source has changed its member in use.
	switchCount atomic.Uint64

	// Guarded by monitor.mutex.
	subscriptions map[*Subscription]struct{}
	health        []failover.Health
	memberIndex   int // of the last member in use, or -1
	rechecks      recheckQueue
}

// newFeed requires m.mutex.
func newFeed(m *Monitor, key feedKey, source chain.Source) *feed {
	f := &feed{
		feedKey:       key,
		monitor:       m,
		source:        source,
		ready:         make(chan struct{}),
		batcher:       newBatcher(&m.workers),
		lookupSlots:   make(semaphore, maxUnbatchedLookups),
		pushSlots:     make(semaphore, maxPushesPerSource),
		subscriptions: map[*Subscription]struct{}{},
		memberIndex:   -1,
	}
	f.ctx, f.cancel = context.WithCancel(m.ctx)
	f.waits = newWaitTable(f.ctx, &m.workers)
	m.startWorker(f.ctx, func() {
		defer close(f.ready)
		if members, ok := source.(*failover.Source); ok {
			members.SetExpectedNetwork(key.network, f.publishHealth) // blocks while a health check is in progress
		}
	})
	return f
}

// addSubscription requires monitor.mutex.
func (f *feed) addSubscription(config Config) *Subscription {
	s := newSubscription(f, config)
	f.subscriptions[s] = struct{}{}
	s.reportHealth()
	return s
}

// removeSubscription closes the feed with its last subscription. It requires monitor.mutex.
func (f *feed) removeSubscription(s *Subscription) {
	delete(f.subscriptions, s)
	if len(f.subscriptions) == 0 && f.monitor.feeds[f.feedKey] == f {
		delete(f.monitor.feeds, f.feedKey)
		f.cancel()
	}
}

// restart requires monitor.mutex.
func (f *feed) restart() {
	f.waits.detachAll()
	defer f.batcher.hold()()
	for s := range f.subscriptions {
		s.cancelPushes()
		s.reportHealth()
		s.restartRead()
	}
}

func (f *feed) publishHealth(health []failover.Health) {
	f.monitor.mutex.Lock()
	defer f.monitor.mutex.Unlock()
	if index := slices.IndexFunc(health, func(h failover.Health) bool { return h.InUse }); index >= 0 {
		if f.memberIndex >= 0 && f.memberIndex != index {
			f.switchCount.Add(1)
		}
		f.memberIndex = index
	}
	f.health = health
	for s := range f.subscriptions {
		s.reportHealth()
	}
}

// A semaphore bounds concurrent calls. Waiters are served in order of arrival.
type semaphore chan struct{}

func (s semaphore) acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s semaphore) release() { <-s }
