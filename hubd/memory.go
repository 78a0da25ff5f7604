package main

import (
	"os"
	"runtime/debug"
	"time"
)

const (
	// The relay makes little garbage, so collecting it early costs little and keeps memory near what is in use.
	gcPercent = 25
	// An idle hub allocates nothing, so without FreeOSMemory the runtime would
	// keep a burst's buffers for minutes.
	freeOSMemoryInterval = 20 * time.Second
)

func configureGC() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	go func() {
		for range time.Tick(freeOSMemoryInterval) {
			debug.FreeOSMemory()
		}
	}()
}
