package main

import (
	"sync"
	"time"

	"hotpotato/engine"
	"hotpotato/internal/cputime"
	"hotpotato/session/api"
)

// A playTimer measures wall and CPU time from the first dashboard with an open channel to the first
// with handCount finished hands.
type playTimer struct {
	handCount   int
	start, stop sync.Once

	startedAt  time.Time
	startedCPU time.Duration
	wall, cpu  time.Duration
}

func (t *playTimer) observe(dashboard api.Dashboard) {
	if dashboard.Phase == engine.Active || dashboard.Hands > 0 {
		t.start.Do(func() { t.startedAt, t.startedCPU = time.Now(), cputime.Used() })
	}
	if dashboard.Hands >= t.handCount {
		t.finish()
	}
}

// finish stops the timer if it is running.
func (t *playTimer) finish() {
	t.stop.Do(func() {
		if !t.startedAt.IsZero() {
			t.wall, t.cpu = time.Since(t.startedAt), cputime.Used()-t.startedCPU
		}
	})
}
