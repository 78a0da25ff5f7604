// Package monitor holds the chain observers and push workers that all sessions share.
//
// Each [Subscription] has a [chain.Observer] of its own, so its snapshots, cache and size limits are
// those of a session that is observed alone. What subscriptions share is the source beneath: they wait
// for a block together, and their concurrent calls are merged into one call of each method. An idle
// block therefore costs the same calls for any number of subscriptions. Only spends and mempool items,
// which a node serves one coin at a time, cost a call each.
package monitor

import (
	"context"
	"errors"
	"sync"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/engine/chia"
	"hotpotato/internal/crash"
)

// ErrChainReplaced reports that the source of a play-money network now serves another such chain.
var ErrChainReplaced = errors.New("the practice chain has been replaced")

// Config describes one subscription.
//
// The callbacks are optional. They run on the monitor's goroutines with no lock held, one at a time
// and in order for one subscription, and may block briefly. None is dispatched once
// [Subscription.Close] has begun, but Close does not wait for one that was dispatched before.
type Config struct {
	// SourceKey identifies Source. Subscriptions with the same SourceKey and Network share one source.
	SourceKey string
	// Source is used if no open subscription has the same SourceKey and Network. The monitor calls
	// Expect on a [failover.Source], so nothing else may.
	Source  chain.Source
	Network chia.Network

	// OnSnapshot receives a read-only snapshot for each new watch and each new peak.
	OnSnapshot func(chia.Snapshot, chain.Peak)
	// OnError receives the error of each failed read: the source's, a stall, or [ErrChainReplaced].
	OnError func(error)
	// OnSources receives the read-only health of a [failover.Source], at first and on each change.
	OnSources func([]failover.Health)
	// OnPushed receives the result of each push.
	OnPushed func(PushResult)
	// OnIdle reports that [Subscription.IsBusy] has become false.
	OnIdle func()
}

// Monitor reads chains and pushes bundles for its subscriptions. It is safe for concurrent use, and
// several players in a process can share one.
type Monitor struct {
	ctx     context.Context
	cancel  context.CancelFunc
	workers crash.Group

	mutex sync.Mutex // guards feeds, and the mutable fields of every feed and subscription
	feeds map[feedKey]*feed
}

// New returns a monitor with no subscriptions.
func New() *Monitor {
	ctx, cancel := context.WithCancel(context.Background())
	return &Monitor{ctx: ctx, cancel: cancel, feeds: map[feedKey]*feed{}}
}

// Close stops every subscription and waits for all goroutines, including running callbacks.
func (m *Monitor) Close() {
	m.mutex.Lock()
	m.cancel()
	m.mutex.Unlock()
	m.workers.Wait()
}

// Restart cancels all calls in progress, drops all caches and reads every watch again. Call it after
// a system suspend.
func (m *Monitor) Restart() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, f := range m.feeds {
		f.restart()
	}
}

// Subscribe returns a subscription, which reads nothing until [Subscription.SetWatch] is called.
// After [Monitor.Close], the subscription is already closed.
func (m *Monitor) Subscribe(config Config) *Subscription {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	key := feedKey{sourceKey: config.SourceKey, network: config.Network.InferGenesis()}
	if m.feeds[key] == nil {
		m.feeds[key] = newFeed(m, key, config.Source)
	}
	return m.feeds[key].addSubscription(config)
}

// startWorker runs work in a goroutine that Close waits for, unless ctx is done. ctx must derive
// from m.ctx, and m.mutex must be held.
func (m *Monitor) startWorker(ctx context.Context, work func()) {
	if ctx.Err() == nil {
		m.workers.Go(work)
	}
}
