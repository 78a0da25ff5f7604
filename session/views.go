package session

import (
	"fmt"
	"strconv"
	"time"

	"hotpotato/session/api"
	"hotpotato/session/bus"
)

const maxLogLines = 2000

// views is the bus as most parts of a player use it. The [publisher] builds the objects.
type views struct {
	bus *bus.Bus
	// isOutdated says that an object which belongs to no one session may have changed.
	isOutdated   bool
	logLineCount uint64
}

func (v *views) invalidate() { v.isOutdated = true }

func (v *views) logf(format string, args ...any) {
	v.logLineCount++
	v.bus.Put(api.LogLine{Number: v.logLineCount, Time: time.Now(), Text: fmt.Sprintf(format, args...)})
	if v.logLineCount > maxLogLines {
		v.bus.Remove(api.Key{Kind: api.KindLog, ID: strconv.FormatUint(v.logLineCount-maxLogLines, 10)})
	}
}
