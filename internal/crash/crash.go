// Package crash writes a panic report that contains no secrets.
//
// The runtime's own report shows the arguments of every call, and some of those are keys. This one
// names only functions and lines.
package crash

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hotpotato/internal/cli"
)

const (
	maxFrames = 100
	exitPanic = 2 // as the runtime's
)

var reportDirectory atomic.Pointer[string]

// SetReportDirectory sets the directory for reports. Until it is called, Catch does not
// recover.
func SetReportDirectory(dir string) { reportDirectory.Store(&dir) }

// RecoverAndExit must be deferred. It writes a panic to a report and exits the process
// without any cleanup, since state that has panicked must not be saved.
func RecoverAndExit() {
	dir := reportDirectory.Load()
	if dir == nil {
		return
	}
	cause := recover()
	if cause == nil {
		return
	}
	text := formatReport(cause)
	if path, err := writeReport(*dir, text); err == nil {
		text = fmt.Sprintf("Hot Potato has crashed, and left a report in %s\n", path)
	}
	fmt.Fprintf(os.Stderr, "%sStart it again: an open channel is unguarded until you do.\n", text)
	os.Exit(exitPanic)
}

func formatReport(cause any) string {
	switch cause.(type) {
	case error, string:
	default:
		cause = fmt.Sprintf("a value of type %T", cause) // the value itself could contain a key
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Hot Potato %s, %s, %s/%s\npanic: %v\n\n", cli.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, cause)
	callers := make([]uintptr, maxFrames)
	const ownFrames = 3
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Fprintf(&text, "%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	return text.String()
}

func writeReport(dir, text string) (path string, err error) {
	file, err := os.CreateTemp(dir, "crash-"+time.Now().Format(time.DateOnly)+"-*.txt")
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = file.WriteString(text)
	return file.Name(), err
}

// A Group is a [sync.WaitGroup] whose goroutines report their panics.
type Group struct{ group sync.WaitGroup }

// Go runs work in a new goroutine.
func (g *Group) Go(work func()) {
	g.group.Go(func() {
		defer RecoverAndExit()
		work()
	})
}

// Wait blocks until every goroutine has returned.
func (g *Group) Wait() { g.group.Wait() }
