package apptest

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// Window is one running client.
type Window struct {
	*app.Window
	Process *Process
	desktop *Desktop
	t       *testing.T
	dir     string
	quit    func()
}

// Quit closes the window and its players, so that the profile can be launched again.
func (w *Window) Quit() { w.quit() }

// Again launches the program on the same profile.
func (w *Window) Again() *Window { return w.desktop.Launch(w.dir) }

// Restart quits, and launches again.
func (w *Window) Restart() *Window {
	w.Quit()
	return w.Again()
}

// Do sends action directly to the player, for steps that the test is not about.
func (w *Window) Do(action api.Action) {
	w.t.Helper()
	require.NoError(w.t, w.Player().Do(w.t.Context(), action))
}

// Until waits for a condition.
func (w *Window) Until(what string, done func() bool) {
	w.t.Helper()
	if !w.desktop.runUntil(done) {
		w.t.Fatalf("timed out waiting for %s; on screen: %q", what, w.Texts())
	}
}

// Await waits until the displayed player has an object that match accepts.
func Await[T api.Object](w *Window, match func(T) bool) (object T) {
	w.t.Helper()
	w.Until("a matching "+string(object.Key().Kind), func() bool {
		seen := api.Watch(w.Player(), object.Key().Kind)
		defer seen.Close()
		_, err := seen.Next(w.t.Context())
		require.NoError(w.t, err)
		for _, object = range api.All[T](seen) {
			if match(object) {
				return true
			}
		}
		return false
	})
	return object
}

// Texts lists the lines of text on screen. While a dialog is open, only its own count.
func (w *Window) Texts() []string { return TextsOn(w.Canvas()) }

// TextsOn is Texts for a canvas of any driver.
func TextsOn(screen fyne.Canvas) (texts []string) {
	for _, s := range listVisibleObjects(screen) {
		if text, is := s.object.(*canvas.Text); is && text.Text != "" {
			texts = append(texts, strings.TrimSpace(text.Text))
		}
	}
	return texts
}

// Shows reports whether text is on screen now, in one line or across several.
func (w *Window) Shows(text string) bool { return strings.Contains(strings.Join(w.Texts(), " "), text) }

// See waits until text is on screen.
func (w *Window) See(text string) {
	w.t.Helper()
	w.Until(text, func() bool { return w.Shows(text) })
}

// Find waits for the first line that is exactly text and can be used, and returns its middle.
func (w *Window) Find(text string) (middle fyne.Position) {
	w.t.Helper()
	w.Until(text+" to be usable", func() bool {
		for _, s := range listVisibleObjects(w.Canvas()) {
			if s.hasText(text) && s.target != nil && isReady(s.target) {
				middle = s.center()
				return true
			}
		}
		return false
	})
	return middle
}

// Tap clicks on a line of text, once the control that it is written on is ready.
func (w *Window) Tap(text string) {
	w.t.Helper()
	test.TapCanvas(w.Canvas(), w.Find(text))
}

// Press presses keys, with nothing focused.
func (w *Window) Press(keys ...fyne.KeyName) {
	for _, key := range keys {
		widgets.DispatchKey(w.Canvas(), key)
		if focused, isKeyable := w.Canvas().Focused().(desktop.Keyable); isKeyable {
			focused.KeyUp(&fyne.KeyEvent{Name: key})
		}
	}
}

// Shortcut presses a key with Ctrl, or Cmd on a Mac.
func (w *Window) Shortcut(key fyne.KeyName) { ShortcutOn(w.Canvas(), key) }

// ShortcutOn is Shortcut for a canvas of any driver.
func ShortcutOn(screen fyne.Canvas, key fyne.KeyName) {
	screen.(fyne.Shortcutable).TypedShortcut(&desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault})
}

// Fill replaces the text of the first field at or after a label or hint.
func (w *Window) Fill(label, text string) {
	w.t.Helper()
	type field interface {
		desktop.Keyable
		SetText(string)
	}
	w.Until("the field "+label, func() bool {
		labelled := false
		for _, s := range listVisibleObjects(w.Canvas()) {
			labelled = labelled || s.hasText(label)
			if entry, is := s.target.(field); is && labelled {
				entry.SetText("")
				test.Type(entry, text)
				entry.FocusLost()
				return true
			}
		}
		return false
	})
}

// FindDraggables returns the middle of each thing that can be dragged, from left to right.
func (w *Window) FindDraggables() (spots []fyne.Position) {
	for _, s := range listVisibleObjects(w.Canvas()) {
		if _, is := s.object.(fyne.Draggable); is {
			if _, tappable := s.object.(fyne.Tappable); tappable {
				spots = append(spots, s.center())
			}
		}
	}
	slices.SortFunc(spots, func(a, b fyne.Position) int { return int(a.X - b.X) })
	return spots
}

// A visibleObject is one visible object, where it is, and the innermost tappable widget that holds it.
type visibleObject struct {
	object, target fyne.CanvasObject
	position       fyne.Position
}

func (s visibleObject) hasText(line string) bool {
	text, is := s.object.(*canvas.Text)
	return is && strings.TrimSpace(text.Text) == line
}

func (s visibleObject) center() fyne.Position {
	return s.position.AddXY(s.object.Size().Width/2, s.object.Size().Height/2)
}

func isReady(target fyne.CanvasObject) bool {
	control, is := target.(interface{ Ready() bool })
	return !is || control.Ready()
}

func listVisibleObjects(screen fyne.Canvas) (seen []visibleObject) {
	var visit func(parent visibleObject, object fyne.CanvasObject)
	visit = func(parent visibleObject, object fyne.CanvasObject) {
		if !object.Visible() {
			return
		}
		s := visibleObject{object, parent.target, parent.position.Add(object.Position())}
		if _, tappable := object.(fyne.Tappable); tappable {
			s.target = object
		}
		seen = append(seen, s)
		var children []fyne.CanvasObject
		switch o := object.(type) {
		case *fyne.Container:
			children = o.Objects
		case fyne.Widget:
			children = test.WidgetRenderer(o).Objects()
		}
		for _, child := range children {
			visit(s, child)
		}
	}
	visit(visibleObject{}, widgets.InputRoot(screen))
	return seen
}
