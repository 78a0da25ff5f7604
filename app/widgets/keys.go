package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"

	"hotpotato/app/theme"
)

// KeyHandler is a widget that answers keys whenever it is visible, with no need for the focus.
type KeyHandler interface {
	// HandleKey reports whether it used the key.
	HandleKey(fyne.KeyName) bool
}

// ListenForKeys sends a canvas's keys to its KeyHandlers. A key that is held down counts once.
func ListenForKeys(canvas fyne.Canvas) {
	if keyboard, exists := canvas.(desktop.Canvas); exists {
		keyboard.SetOnKeyDown(func(event *fyne.KeyEvent) { DispatchKey(canvas, event.Name) })
	}
}

// DispatchKey offers a key to the visible KeyHandlers of a canvas, in reading order, until one uses it.
func DispatchKey(canvas fyne.Canvas, key fyne.KeyName) {
	if driver, exists := fyne.CurrentApp().Driver().(desktop.Driver); exists &&
		driver.CurrentKeyModifiers()&^fyne.KeyModifierShift != 0 {
		return
	}
	if key == fyne.KeyEnter {
		key = fyne.KeyReturn
	}
	var handlers []KeyHandler
	Walk(InputRoot(canvas), func(object fyne.CanvasObject) {
		if handler, is := object.(KeyHandler); is {
			handlers = append(handlers, handler)
		}
	})
	defer ignoreActivatingKey(canvas, canvas.Focused())
	for _, handler := range handlers {
		if handler.HandleKey(key) {
			return
		}
	}
}

// InputRoot returns what takes a canvas's input: the top dialog, or else the content.
func InputRoot(canvas fyne.Canvas) fyne.CanvasObject {
	if top := canvas.Overlays().Top(); top != nil {
		return top
	}
	return canvas.Content()
}

// findVisibleCanvas returns the canvas on which an object can be seen and used, or nil. Fyne leaves the
// focus with a widget that has been hidden.
func findVisibleCanvas(object fyne.CanvasObject) fyne.Canvas {
	for _, window := range fyne.CurrentApp().Driver().AllWindows() {
		if containsObject(InputRoot(window.Canvas()), object) {
			return window.Canvas()
		}
	}
	return nil
}

func containsObject(root, object fyne.CanvasObject) (found bool) {
	Walk(root, func(o fyne.CanvasObject) { found = found || o == object })
	return found
}

// scrollTo scrolls object into view, which Fyne does not do when Tab focuses it.
func scrollTo(object fyne.CanvasObject) {
	const margin = 24
	canvas, driver := findVisibleCanvas(object), fyne.CurrentApp().Driver()
	if canvas == nil {
		return
	}
	Walk(InputRoot(canvas), func(o fyne.CanvasObject) {
		if scroll, is := o.(*container.Scroll); is && containsObject(scroll, object) {
			top := driver.AbsolutePositionForObject(object).Y - driver.AbsolutePositionForObject(scroll).Y
			above, below := margin-top, top+object.Size().Height+margin-scroll.Size().Height
			scroll.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, max(above, 0)-max(below, 0))})
		}
	})
}

// handleFocusedKey handles a key that went to a focused widget which has no use for typing.
func handleFocusedKey(focused fyne.CanvasObject, key fyne.KeyName) {
	canvas := findVisibleCanvas(focused)
	if target, tappable := focused.(fyne.Tappable); tappable && isActivationKey(key) && canvas != nil {
		defer ignoreActivatingKey(canvas, canvas.Focused())
		target.Tapped(nil)
	} else {
		forwardKey(focused, key)
	}
}

// ignoreActivatingKey must follow the handling of a key, before which previous had the focus. If that
// has focused a field, Fyne would go on to type the key's character into it.
func ignoreActivatingKey(canvas fyne.Canvas, previous fyne.Focusable) {
	if focused, isEntry := canvas.Focused().(*entry); isEntry && focused != previous {
		focused.ignoresRunes = true
	}
}

func isActivationKey(key fyne.KeyName) bool {
	return key == fyne.KeyReturn || key == fyne.KeyEnter || key == fyne.KeySpace
}

func forwardKey(focused fyne.CanvasObject, key fyne.KeyName) {
	if canvas := fyne.CurrentApp().Driver().CanvasForObject(focused); canvas != nil {
		DispatchKey(canvas, key)
	}
}

func unfocus(object fyne.CanvasObject) {
	if canvas := fyne.CurrentApp().Driver().CanvasForObject(object); canvas != nil {
		canvas.Unfocus()
	}
}

// dropHiddenFocus unfocuses the focused widget if it is hidden.
func dropHiddenFocus(canvas fyne.Canvas) {
	if focused, exists := canvas.Focused().(fyne.CanvasObject); exists && findVisibleCanvas(focused) == nil {
		canvas.Unfocus()
	}
}

func keyCapWidth(key fyne.KeyName) float32 { return max(22, theme.Caption.Width(keyLabel(key))+12) }

// Key draws a key's cap in the middle of r.
func (p *Painter) Key(r Rect, foreground theme.Color, key fyne.KeyName) {
	p.Outline(r.Center(keyCapWidth(key), 22), 5, foreground.Fade(0.5), 1)
	p.Text(r, theme.Caption.WithColor(foreground).Centered(), keyLabel(key))
}

func keyLabel(key fyne.KeyName) string {
	switch key {
	case fyne.KeyReturn:
		return "Enter"
	case fyne.KeyEscape:
		return "Esc"
	default:
		return string(key)
	}
}

// Hotkey returns a widget that takes no room and answers keys for as long as its parent is visible.
func Hotkey(handle func(fyne.KeyName) bool) fyne.CanvasObject {
	h := &hotkey{handle: handle}
	h.Init(h, func(*Painter) {})
	return h
}

type hotkey struct {
	Drawing
	handle func(fyne.KeyName) bool
}

func (h *hotkey) HandleKey(key fyne.KeyName) bool { return h.handle(key) }
