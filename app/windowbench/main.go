// Windowbench times the real window, on the display that it is given, and prints the figures in
// Go's benchmark format. `make bench` runs it under Xvfb.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/container"

	"hotpotato/app"
	"hotpotato/app/apptest"
	"hotpotato/app/sound"
	"hotpotato/app/widgets"
	"hotpotato/session"
	"hotpotato/session/api"
)

const waitTimeout = time.Minute

var (
	started = time.Now()
	ctx     = context.Background()
)

func main() {
	dir := must(os.MkdirTemp("", "windowbench-"))
	defer os.RemoveAll(dir)
	program := fyneapp.NewWithID(app.ID + ".bench")
	w := launch(newLoop(program), dir+"/practice", nil)
	go func() {
		w = benchmarkPractice(w)
		w = benchmarkMoves(w, dir+"/one-table", "Move", 1)
		w = benchmarkMoves(w, dir+"/four-tables", "FourTables", 4)
		w = benchmarkHistory(w, dir+"/history")
		benchmarkLobby(w, dir+"/lobby").runOnMain(program.Quit)
	}()
	program.Run()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func report[T int64 | float64 | time.Duration](name string, value T, unit string) {
	fmt.Printf("Benchmark%s 1 %f %s\n", name, float64(value), unit)
}

// A window is driven from outside the main goroutine.
type window struct {
	*app.Window
	*loop
	dir           string
	afterDispatch func() // follows all that runs on the main goroutine, while a text is awaited
}

// launch opens a window on a profile. open replaces the usual way to start its player.
func launch(l *loop, dir string, open func() (api.Player, error)) *window {
	if open == nil {
		open = func() (api.Player, error) { return session.Open(session.Options{Dir: dir}) }
	}
	app.TuneGarbageCollector()
	w := &window{loop: l, dir: dir}
	w.Window = app.New(l.program, app.Options{
		Open: open, Dir: dir, Dispatch: w.post, HasTray: func() bool { return false }, Play: func(sound.Cue, float32) {},
	})
	w.Show()
	return w
}

// replace stops the window's players and opens another. It also gives the time that that began.
func (w *window) replace(dir string, open func() (api.Player, error)) (next *window, began time.Time) {
	w.runOnMain(func() {
		check(w.Stop())
		w.SetContent(container.NewStack()) // or the next window's theme would be applied to this one too
		began = time.Now()
		next = launch(w.loop, dir, open)
		w.Close()
	})
	return next, began
}

func (w *window) post(call func()) {
	w.dispatch(func() {
		if call(); w.afterDispatch != nil {
			w.afterDispatch()
		}
	})
}

func (w *window) runOnMain(call func()) {
	done := make(chan struct{})
	w.post(func() {
		call()
		close(done)
	})
	<-done
}

// waitForText waits until a frame with text is painted. Meanwhile it repeats keys, since new buttons ignore
// input for 300 ms.
func (w *window) waitForText(text string, keys ...fyne.KeyName) {
	w.waitForTextAfter(func() {}, text, keys...)
}

func (w *window) waitForTextAfter(change func(), text string, keys ...fyne.KeyName) {
	painted, timeout := make(chan struct{}), time.After(waitTimeout)
	w.runOnMain(func() {
		change()
		w.afterDispatch = func() {
			if strings.Contains(strings.Join(apptest.TextsOn(w.Canvas()), "\n"), text) {
				w.afterDispatch = nil
				w.afterNextFrame(w.Canvas(), func() { close(painted) })
			}
		}
	})
	for {
		select {
		case <-painted:
			return
		case <-timeout:
			w.runOnMain(func() { log.Fatalf("timed out waiting for %q among %q", text, apptest.TextsOn(w.Canvas())) })
		case <-time.After(20 * time.Millisecond):
			w.post(func() {
				for _, key := range keys {
					if w.afterDispatch != nil {
						widgets.DispatchKey(w.Canvas(), key)
					}
				}
			})
		}
	}
}

// measure reports how long it takes from a change to the painting of a text.
func (w *window) measure(name string, change func(), text string) {
	began := time.Now()
	w.waitForTextAfter(change, text)
	report(name, time.Since(began), "ns/op")
}

// findVisible gives the visible objects of a type.
func findVisible[T any](w *window) (found []T) {
	widgets.Walk(w.Content(), func(object fyne.CanvasObject) {
		if match, is := object.(T); is {
			found = append(found, match)
		}
	})
	return found
}
