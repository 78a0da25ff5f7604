package monitor

import (
	"errors"
	"time"

	"hotpotato/chain"
)

const (
	// recheckInterval is the least time between two rounds of rechecks on one source.
	recheckInterval = 2 * time.Second
	// recheckReadTimeout is how long the read of one recheck is protected from the next recheck.
	recheckReadTimeout = 30 * time.Second
	// maxDistrustDelay caps the backoff of a subscription that keeps distrusting a shared source.
	// The backoff ends when the subscription has not called Recheck for distrustResetPeriod.
	maxDistrustDelay    = 5 * time.Minute
	distrustResetPeriod = time.Minute
)

var errCoinOmitted = errors.New("it omits a coin that must exist")

// recheckQueue holds a feed's rechecks until their round.
type recheckQueue struct {
	epoch         uint64 // the number of times that the source has been distrusted
	subscriptions []*Subscription
	isCoolingDown bool // a round has run within recheckInterval
}

// recheckState is a subscription's part in rechecks.
type recheckState struct {
	// cacheEpoch is the feed's epoch when the observer's cache was last empty. If it is not the current
	// epoch, a missing coin may be the fault of a member that has been distrusted already.
	cacheEpoch    uint64
	isQueued      bool
	requestedAt   time.Time
	readStartedAt time.Time // zero once the read has delivered a snapshot

	distrustedAt  time.Time
	distrustDelay time.Duration
}

// Recheck reports that the last snapshot omitted a coin that must exist. It drops the subscription's
// cache and reads again, from another member if the source is a [chain.Distruster].
//
// Rechecks of one source are run in rounds, at most one in recheckInterval. The member in use is
// distrusted only for a snapshot that was read entirely from it, so many reports of one fault cause
// one switch. Call Recheck again periodically for as long as the coin is missing.
func (s *Subscription) Recheck() {
	s.monitor.mutex.Lock()
	defer s.monitor.mutex.Unlock()
	state, queue := &s.recheck, &s.feed.rechecks
	if time.Since(state.requestedAt) >= distrustResetPeriod {
		state.distrustDelay = 0
	}
	state.requestedAt = time.Now()
	if s.ctx.Err() != nil || s.cancelRead == nil || state.isQueued || time.Since(state.readStartedAt) < recheckReadTimeout {
		return
	}
	state.isQueued, queue.subscriptions = true, append(queue.subscriptions, s)
	if !queue.isCoolingDown {
		s.feed.runRechecks()
	}
}

// runRechecks runs one round, and schedules the next. It requires monitor.mutex.
func (f *feed) runRechecks() {
	queued := f.rechecks.subscriptions
	f.rechecks.subscriptions, f.rechecks.isCoolingDown = nil, len(queued) > 0
	if len(queued) == 0 {
		return
	}
	f.distrustSource(queued)
	defer f.batcher.hold()()
	for _, s := range queued {
		s.recheck.isQueued, s.recheck.readStartedAt = false, time.Now()
		s.restartRead()
	}
	f.monitor.startWorker(f.ctx, func() {
		sleep(f.ctx, recheckInterval)
		f.monitor.mutex.Lock()
		defer f.monitor.mutex.Unlock()
		f.runRechecks()
	})
}

// distrustSource distrusts the member in use once, if any of reporters has evidence against it.
// A subscription whose coin no member shows backs off, so that it does not keep moving the other
// subscriptions to a faulty member.
func (f *feed) distrustSource(reporters []*Subscription) {
	source, ok := f.source.(chain.Distruster)
	if !ok {
		return
	}
	hasEvidence := false
	for _, s := range reporters {
		state := &s.recheck
		isBackingOff := len(f.subscriptions) > 1 && time.Since(state.distrustedAt) < state.distrustDelay
		if s.ctx.Err() == nil && state.cacheEpoch == f.rechecks.epoch && !isBackingOff {
			hasEvidence = true
			state.distrustedAt, state.distrustDelay = time.Now(), min(max(4*state.distrustDelay, recheckInterval), maxDistrustDelay)
		}
	}
	if hasEvidence {
		f.rechecks.epoch++
		source.Distrust(errCoinOmitted)
	}
}
