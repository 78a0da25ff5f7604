package widgets

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"hotpotato/app/theme"
)

// inputGuardDuration is how long a control ignores input after it appears or changes meaning, so that a
// click or key meant for what was there before does nothing.
const inputGuardDuration = 300 * time.Millisecond

// Control is a Drawing that is pressed by a click, by its own key, or by Enter or Space while it has
// the focus. Buttons, tabs and options embed it.
type Control struct {
	Drawing
	// Key presses the control whenever it is visible.
	Key fyne.KeyName
	// OnPress is what the control does.
	OnPress func()
	// NoInputGuard is for a control that commits nothing, and so needs no delay after it appears.
	NoInputGuard bool

	hovered, focused, disabled bool
	inputEnabledAt             time.Time
}

// Ready reports whether a press would act.
func (c *Control) Ready() bool {
	return !c.disabled && (c.NoInputGuard || !time.Now().Before(c.inputEnabledAt))
}

// GuardInput makes the control ignore input for inputGuardDuration.
func (c *Control) GuardInput() { c.inputEnabledAt = time.Now().Add(inputGuardDuration) }

// GuardAllInput calls Settle on every visible control in root.
func GuardAllInput(root fyne.CanvasObject) {
	Walk(root, func(object fyne.CanvasObject) {
		if control, isControl := object.(interface{ GuardInput() }); isControl {
			control.GuardInput()
		}
	})
}

// Hovered reports whether the pointer is over a control that can be used.
func (c *Control) Hovered() bool { return c.hovered && !c.disabled }

// DrawFocus rings r if the control has the focus.
func (c *Control) DrawFocus(p *Painter, r Rect, radius float32) {
	if c.focused {
		drawFocusRing(p, r, radius)
	}
}

func drawFocusRing(p *Painter, r Rect, radius float32) { p.Outline(r, radius, theme.Text, 2) }

// SetEnabled says whether the control can be used.
func (c *Control) SetEnabled(enabled bool) { c.setFlag(&c.disabled, !enabled) }

func (c *Control) setFlag(state *bool, value bool) {
	*state = value
	c.Refresh()
}

// Enable implements fyne.Disableable.
func (c *Control) Enable() { c.SetEnabled(true) }

// Disable implements fyne.Disableable.
func (c *Control) Disable() { c.SetEnabled(false) }

// Disabled implements fyne.Disableable.
func (c *Control) Disabled() bool { return c.disabled }

// Tapped implements fyne.Tappable.
func (c *Control) Tapped(*fyne.PointEvent) {
	if c.Ready() {
		c.OnPress()
	}
}

// HandleKey implements KeyHandler.
func (c *Control) HandleKey(key fyne.KeyName) bool {
	if key != c.Key || key == "" || c.disabled {
		return false
	}
	c.Tapped(nil)
	return true
}

// KeyDown implements desktop.Keyable.
func (c *Control) KeyDown(event *fyne.KeyEvent) { handleFocusedKey(c.pen.owner, event.Name) }

// KeyUp implements desktop.Keyable.
func (c *Control) KeyUp(*fyne.KeyEvent) {}

// TypedKey implements fyne.Focusable. It repeats while a key is held, so KeyDown acts instead.
func (c *Control) TypedKey(*fyne.KeyEvent) {}

// TypedRune implements fyne.Focusable.
func (c *Control) TypedRune(rune) {}

// FocusGained implements fyne.Focusable.
func (c *Control) FocusGained() {
	c.setFlag(&c.focused, true)
	scrollTo(c.pen.owner)
}

// FocusLost implements fyne.Focusable.
func (c *Control) FocusLost() { c.setFlag(&c.focused, false) }

// MouseIn implements desktop.Hoverable.
func (c *Control) MouseIn(*desktop.MouseEvent) { c.setFlag(&c.hovered, true) }

// MouseMoved implements desktop.Hoverable.
func (c *Control) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (c *Control) MouseOut() { c.setFlag(&c.hovered, false) }

// MouseDown implements desktop.Mouseable. Fyne would leave the focus, and so the keys, in a field.
func (c *Control) MouseDown(*desktop.MouseEvent) { unfocus(c.pen.owner) }

// MouseUp implements desktop.Mouseable.
func (c *Control) MouseUp(*desktop.MouseEvent) {}

// Cursor implements desktop.Cursorable.
func (c *Control) Cursor() desktop.Cursor {
	if c.disabled {
		return desktop.DefaultCursor
	}
	return desktop.PointerCursor
}

// NewInputBlocker returns a transparent widget that absorbs pointer events.
func NewInputBlocker() fyne.CanvasObject {
	s := &inputBlocker{}
	s.Init(s, func(*Painter) {})
	return s
}

type inputBlocker struct{ Drawing }

func (*inputBlocker) Tapped(*fyne.PointEvent)        {}
func (*inputBlocker) Dragged(*fyne.DragEvent)        {}
func (*inputBlocker) DragEnd()                       {}
func (*inputBlocker) MouseIn(*desktop.MouseEvent)    {}
func (*inputBlocker) MouseMoved(*desktop.MouseEvent) {}
func (*inputBlocker) MouseOut()                      {}
