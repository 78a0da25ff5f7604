package session

import "time"

const (
	// pauseThreshold is the gap between two turns that means the process was not running.
	pauseThreshold = 2 * tickPeriod
	// suspendThreshold is the gap between two ticks that means the system was suspended.
	suspendThreshold = 30 * time.Second
)

// A pauseDetector finds the periods in which the process did not run. It reads both clocks: the
// monotonic one may stop during a suspend, and the wall clock may be set back.
type pauseDetector struct{ lastTurnAt, lastTickAt time.Time }

func newPauseDetector(now time.Time) pauseDetector { return pauseDetector{now, now} }

// checkTurn returns the time of the previous turn, and whether a pause has followed it.
func (d *pauseDetector) checkTurn(now time.Time) (previous time.Time, paused bool) {
	previous, d.lastTurnAt = d.lastTurnAt, now
	return previous, measureGap(previous, now) >= pauseThreshold
}

// checkTick returns the time since the previous tick, and whether that was a suspend.
func (d *pauseDetector) checkTick(now time.Time) (gap time.Duration, suspended bool) {
	gap, d.lastTickAt = measureGap(d.lastTickAt, now), now
	return gap, gap >= suspendThreshold
}

func measureGap(from, to time.Time) time.Duration {
	return max(to.Sub(from), to.Round(0).Sub(from.Round(0)))
}
