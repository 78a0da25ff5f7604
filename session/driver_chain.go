package session

import (
	"context"
	"errors"
	"time"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/monitor"
	"hotpotato/session/present"
)

// A chainSubscription is a session's use of the monitor. The zero value is none.
type chainSubscription struct {
	*monitor.Subscription
	cancel  context.CancelFunc // drops the callbacks that have been posted and have not run
	watch   chia.Watch
	sources []failover.Health
	// isBusy is IsBusy as of the last callback that the loop has run.
	isBusy bool
}

// subscribe replaces the subscription with one to the source of the session's wallet.
func (d *driver) subscribe() {
	if d.unsubscribe(); d.session.IsArchived() {
		return
	}
	d.edit().HandleSourceChange()
	choice := accounts.Choice(d.session.Wallet)
	source, err := d.wallet.OpenSource(choice)
	if err != nil {
		d.session.HandleChainError(err, time.Now())
		return
	}
	ctx, cancel := context.WithCancel(d.loop.ctx)
	post := func(input func()) { d.loop.post(ctx, input) }
	d.chain.cancel, d.chain.isBusy = cancel, true
	d.chain.Subscription = d.monitor.Subscribe(monitor.Config{
		SourceKey: choice.Key(), Source: source, Network: d.session.Network,
		OnSnapshot: func(snapshot chia.Snapshot, peak chain.Peak) {
			post(func() { d.edit().HandleSnapshot(snapshot, peak.BlockTime, time.Now()) })
		},
		OnError:   func(err error) { post(func() { d.handleChainError(err) }) },
		OnSources: func(sources []failover.Health) { post(func() { d.handleSources(sources) }) },
		OnPushed:  func(result monitor.PushResult) { post(func() { d.logPush(result) }) },
		OnIdle: func() {
			post(func() {
				d.edit()
				d.chain.isBusy = d.chain.IsBusy()
			})
		},
	})
}

func (d *driver) unsubscribe() {
	if d.chain.Subscription != nil {
		d.chain.cancel()
		d.chain.Close()
	}
	d.chain = chainSubscription{}
}

func (d *driver) updateWatch(recheck bool) {
	c := &d.chain
	if c.Subscription == nil {
		return
	}
	watch := d.session.Watch()
	c.isBusy, c.watch = c.isBusy || recheck || !watch.Equal(c.watch), watch
	c.SetWatch(watch)
	if recheck {
		c.Recheck()
	}
}

func (d *driver) push(pushes []engine.Push) {
	if c := &d.chain; c.Subscription != nil && len(pushes) > 0 {
		c.isBusy = true
		c.Push(pushes)
	}
}

func (d *driver) handleChainError(err error) {
	if !errors.Is(err, monitor.ErrChainReplaced) {
		d.edit().HandleChainError(err, time.Now())
		return
	}
	if !d.session.Chain.Gone && d.wallet.Status().Network == d.session.Network {
		d.wallet.Reread(err) // none of its own calls may have failed
	}
	d.edit().HandleChainGone()
}

func (d *driver) handleSources(sources []failover.Health) {
	d.edit()
	d.chain.sources = sources
	if fallback := present.DescribeFallback(sources); fallback != "" {
		d.logf("%s", fallback)
	}
}

func (d *driver) logPush(result monitor.PushResult) {
	switch {
	case result.Err != nil:
		d.logf("could not push %s: %v", result.Purpose, result.Err)
	case result.Verdict.Cause == chain.DoubleSpend: // usual, since both players push a close
		d.logf("no need to push %s: its coins have been spent already", result.Purpose)
	default:
		d.logf("pushed %s with a fee of %d mojos: %s %s", result.Purpose, result.Fee, result.Verdict.Status, result.Verdict.Cause)
	}
}
