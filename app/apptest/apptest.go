// Package apptest drives the window with no display, as a player would: it finds things by the text
// on screen, and clicks whatever lies at that spot. The players behind it are real.
//
//	w := apptest.NewDesktop(t).Launch(t.TempDir())
//	w.Tap("Start practice")
//	w.Tap("Play")
//	w.See("Your turn")
//	w.Press("1", "2", "3", "4")
//	w.Tap("Give these 4 away")
//
// Every call waits for what it needs, running the windows' queued work meanwhile, and on failure
// prints what was on screen. Fyne's app is global, so these tests cannot run in parallel.
package apptest

import (
	"cmp"
	"sync"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/sound"
	"hotpotato/session"
	"hotpotato/session/api"
)

const (
	waitTimeout = time.Minute
	// pollInterval is how often a wait rechecks with nothing queued, since a button's input guard expires with
	// no event.
	pollInterval = 20 * time.Millisecond
)

// Desktop stands in for the main goroutine of any number of windows.
type Desktop struct {
	// HasTray gives it a system tray.
	HasTray bool
	// Players is the options for each player. Launch sets Dir, and MaxTables defaults to the window's.
	Players session.Options
	// EditObject, if set, replaces each object on its way from a player to the window. It is for
	// layouts of states that are hard to reach by playing.
	EditObject func(api.Object) api.Object

	t       *testing.T
	program fyne.App
	wakeup  chan struct{}
	drain   func() // runs before each look at a window

	mu    sync.Mutex
	queue []func()
}

// NewDesktop returns a desktop that lasts as long as the test.
func NewDesktop(t *testing.T) *Desktop {
	d := &Desktop{t: t, program: test.NewTempApp(t), wakeup: make(chan struct{}, 1)}
	d.drain = func() { d.runQueued() }
	return d
}

// Launch does what starting the program on a profile does.
func (d *Desktop) Launch(dir string) *Window {
	w := &Window{desktop: d, t: d.t, dir: dir, Process: &Process{App: d.program}}
	options := d.Players
	options.Dir, options.MaxTables = dir, cmp.Or(options.MaxTables, app.MaxTables)
	w.Window = app.New(w.Process, app.Options{
		Open: func() (api.Player, error) {
			player, err := session.Open(options)
			if err != nil || d.EditObject == nil {
				return player, err
			}
			return &editedPlayer{player, d.EditObject}, nil
		},
		Dir: dir, Dispatch: d.dispatch, HasTray: func() bool { return d.HasTray },
		Play: func(cue sound.Cue, _ float32) { w.Process.Heard = append(w.Process.Heard, cue) },
	})
	w.quit = sync.OnceFunc(func() {
		w.Close()
		require.NoError(d.t, w.Stop())
	})
	d.t.Cleanup(w.quit)
	return w
}

func (d *Desktop) dispatch(call func()) {
	d.mu.Lock()
	d.queue = append(d.queue, call)
	d.mu.Unlock()
	select {
	case d.wakeup <- struct{}{}:
	default:
	}
}

// runQueued does the work that is queued now, and reports whether there was any.
func (d *Desktop) runQueued() bool {
	d.mu.Lock()
	queue := d.queue
	d.queue = nil
	d.mu.Unlock()
	for _, call := range queue {
		call()
	}
	return len(queue) > 0
}

// runUntil does queued work until done reports true, and reports whether it ever did.
func (d *Desktop) runUntil(done func() bool) bool {
	for deadline := time.Now().Add(waitTimeout); time.Now().Before(deadline); {
		d.drain()
		if done() {
			return true
		}
		select {
		case <-d.wakeup:
		case <-time.After(pollInterval):
		}
	}
	return false
}
