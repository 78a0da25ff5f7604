package bot

import "time"

const (
	// checkInterval is the longest that a bot blocks while it waits for the peer. A gap of
	// pauseThreshold between two checks therefore means that the process was not running.
	checkInterval  = 500 * time.Millisecond
	pauseThreshold = 2 * checkInterval
	// reconnectAllowance is the least that remains of the timeout after a pause, which may have
	// broken the connection to the hub.
	reconnectAllowance = 30 * time.Second
)

// A peerTimer times a wait for the peer, and excludes time that the process spent suspended or
// stopped. In its methods, since is when the wait began, or zero if there is none.
type peerTimer struct {
	timeout       time.Duration // zero never expires
	earliestStart time.Time     // no wait counts from before this
	checkedAt     time.Time
}

// restart gives the peer the whole timeout from now.
func (t *peerTimer) restart(now time.Time) { t.earliestStart, t.checkedAt = now, now }

// checkExpired reports whether the timeout has passed. Call it again by nextCheck.
func (t *peerTimer) checkExpired(since, now time.Time) bool {
	// The monotonic clock may stop during a suspend, and the wall clock may be set back.
	if max(now.Sub(t.checkedAt), now.Round(0).Sub(t.checkedAt.Round(0))) >= pauseThreshold {
		var elapsed time.Duration
		if t.isRunning(since) {
			elapsed = max(0, min(t.checkedAt.Sub(t.startTime(since)), t.timeout-reconnectAllowance))
		}
		t.earliestStart = now.Add(-elapsed)
	}
	t.checkedAt = now
	return t.isRunning(since) && now.Sub(t.startTime(since)) >= t.timeout
}

// nextCheck is when checkExpired is due again, or zero if the timer is not running.
func (t *peerTimer) nextCheck(since time.Time) time.Time {
	if !t.isRunning(since) {
		return time.Time{}
	}
	return earliest(t.checkedAt.Add(checkInterval), t.startTime(since).Add(t.timeout))
}

func (t *peerTimer) isRunning(since time.Time) bool { return t.timeout != 0 && !since.IsZero() }

func (t *peerTimer) startTime(since time.Time) time.Time {
	if since.Before(t.earliestStart) {
		return t.earliestStart
	}
	return since
}

// earliest returns the earlier of two deadlines. A zero deadline never expires.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
