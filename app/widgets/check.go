package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Check is Fyne's check box. While it has the focus, it leaves every key but Space to the window's buttons.
type Check struct{ widget.Check }

// NewCheck returns an unchecked box.
func NewCheck(label string, onChanged func(isChecked bool)) *Check {
	c := &Check{widget.Check{Text: label, OnChanged: onChanged}}
	c.ExtendBaseWidget(c)
	return c
}

// FocusGained implements fyne.Focusable.
func (c *Check) FocusGained() {
	c.Check.FocusGained()
	scrollTo(c)
}

// KeyDown implements desktop.Keyable.
func (c *Check) KeyDown(event *fyne.KeyEvent) {
	if event.Name != fyne.KeySpace {
		forwardKey(c, event.Name)
	}
}

// KeyUp implements desktop.Keyable.
func (c *Check) KeyUp(*fyne.KeyEvent) {}
