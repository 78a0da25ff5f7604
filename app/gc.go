package app

import (
	"os"
	"runtime/debug"
	"time"
)

// TuneGarbageCollector lowers the GC percentage after startup, unless GOGC is set. The heap is mostly fonts,
// which need no scanning, and the default percentage would double it.
func TuneGarbageCollector() {
	const launching, settled, launchTime = 200, 25, 2 * time.Second
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(launching)
		time.AfterFunc(launchTime, func() {
			debug.SetGCPercent(settled)
			debug.FreeOSMemory()
		})
	}
}
