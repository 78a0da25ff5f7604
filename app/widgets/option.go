package widgets

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
)

// Option is something that is on or off, alone or as one of a set. Pressing it only reports; its
// owner decides and calls SetOn.
type Option struct {
	Control
	label   string
	on      bool
	isRadio bool
}

const optionMarkSize = 20

// NewOption returns an option that is off.
func NewOption(label string, press func()) *Option {
	o := &Option{label: label}
	o.OnPress = press
	o.Min = fyne.NewSize(optionMarkSize+theme.Body.Width(label)+20, 36)
	o.Init(o, o.draw)
	return o
}

// WithKey gives o a key.
func (o *Option) WithKey(key fyne.KeyName) *Option {
	o.Key = key
	o.Min.Width += keyGap + keyCapWidth(key)
	return o
}

// AsRadio draws o round, as is usual for options that exclude each other.
func (o *Option) AsRadio() *Option { o.isRadio = true; return o }

// IsOn reports whether the option is on.
func (o *Option) IsOn() bool { return o.on }

// SetOn turns the option on or off.
func (o *Option) SetOn(on bool) { o.setFlag(&o.on, on) }

// KeyDown implements desktop.Keyable. Enter is left to the button that shows it.
func (o *Option) KeyDown(event *fyne.KeyEvent) {
	if event.Name == fyne.KeySpace {
		o.Control.KeyDown(event)
	} else {
		forwardKey(o, event.Name)
	}
}

func (o *Option) draw(p *Painter) {
	area := p.Bounds.Center(p.Bounds.W, o.Min.Height)
	o.DrawFocus(p, area, 8)
	mark := area.Cut(optionMarkSize+12).Center(optionMarkSize, optionMarkSize)
	border := theme.Muted
	if o.on || o.Hovered() {
		border = theme.Action
	}
	radius := float32(6)
	if o.isRadio {
		radius = optionMarkSize / 2
	}
	p.Box(mark, radius, theme.Panel, border, 2)
	if o.on {
		p.Fill(mark.Inset(5, 5), radius-5, theme.Action)
	}
	p.Text(area.Cut(theme.Body.Width(o.label)+keyGap), theme.Body, o.label)
	if o.Key != "" {
		p.Key(area.Cut(keyCapWidth(o.Key)), theme.Text, o.Key)
	}
}
