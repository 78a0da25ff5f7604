package monitor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

const (
	// retryPeriod is the longest delay between a failed read and the next.
	retryPeriod = 2 * time.Second
	// stallTimeout is a gap between blocks that a real network almost never has: about 22 are expected.
	stallTimeout = 7 * time.Minute
)

// A reader observes the chain for one subscription. It is not safe for concurrent use.
type reader struct {
	feed     *feed
	source   *batchedSource
	observer *chain.Observer
}

// A readListener receives the result of each read.
type readListener interface {
	deliverSnapshot(ctx context.Context, snapshot chia.Snapshot, peak chain.Peak)
	deliverError(ctx context.Context, err error)
}

func newReader(f *feed) *reader {
	source := &batchedSource{feed: f}
	return &reader{feed: f, source: source, observer: chain.NewObserver(source, f.network)}
}

// run reads watch at each new peak until ctx is done.
func (r *reader) run(ctx context.Context, c *caller, watch chia.Watch, listener readListener) {
	r.source.caller = c
	var lastPeak chain.Peak
	var stallsAt time.Time
	for ctx.Err() == nil {
		snapshot, peak, err := r.observe(ctx, watch)
		if err == nil && peak != lastPeak {
			lastPeak, stallsAt = peak, time.Now().Add(stallTimeout)
		}
		if err == nil && r.feed.network.HasMainnetRules() && !time.Now().Before(stallsAt) {
			err = fmt.Errorf("the chain source has been stuck at height %d for over %.0f minutes", peak.Height, stallTimeout.Minutes())
		}
		if err == nil {
			c.leave()
			listener.deliverSnapshot(ctx, snapshot, peak)
			err = r.waitForBlock(ctx, c, peak)
		}
		if err != nil && ctx.Err() == nil {
			err = r.diagnoseError(ctx, err)
			c.leave()
			listener.deliverError(ctx, err)
			r.waitForRetry(ctx, c)
		}
	}
}

// observe starts again whenever a failover source changes its member during the read.
func (r *reader) observe(ctx context.Context, watch chia.Watch) (chia.Snapshot, chain.Peak, error) {
	for {
		r.source.switchCount = r.feed.switchCount.Load()
		snapshot, peak, err := r.observer.Observe(ctx, watch)
		if !errors.Is(err, errMemberSwitched) {
			return snapshot, peak, err
		}
	}
}

// waitForBlock returns nil once the peak is no longer last, or after stallTimeout.
func (r *reader) waitForBlock(ctx context.Context, c *caller, last chain.Peak) error {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	return r.feed.waits.wait(ctx, c, waitKey{peak: last}, func(ctx context.Context) error {
		return chain.WaitForBlock(ctx, r.feed.source, last)
	})
}

// waitForRetry shares one timer among all failed readers, so that their retries are batched.
func (r *reader) waitForRetry(ctx context.Context, c *caller) {
	_ = r.feed.waits.wait(ctx, c, waitKey{isRetry: true}, func(ctx context.Context) error { // never fails
		sleep(ctx, retryPeriod)
		return nil
	})
}

// diagnoseError returns ErrChainReplaced if that is the cause of err, and otherwise err.
func (r *reader) diagnoseError(ctx context.Context, err error) error {
	expected := r.feed.network
	if !errors.Is(err, chain.ErrWrongNetwork) || expected.IsRealMoney() {
		return err
	}
	if served, networkErr := r.source.Network(ctx); networkErr == nil && !served.IsRealMoney() && served.Genesis != expected.Genesis {
		return ErrChainReplaced
	}
	return err
}

// sleep returns after duration, or when ctx is done.
func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
