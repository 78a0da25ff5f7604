package widgets

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
)

// Button is a labelled Control that shows its key.
type Button struct {
	Control
	label, detail string
	filled, small bool
}

// NewButton returns an outlined button.
func NewButton(label string, press func()) *Button {
	b := &Button{label: label}
	b.OnPress = press
	b.Init(b, b.draw)
	b.GuardInput()
	return b
}

// Filled styles b as the primary action.
func (b *Button) Filled() *Button { b.filled = true; return b }

// Small makes b fit in a row of text.
func (b *Button) Small() *Button { b.small = true; return b }

// WithKey gives b a key.
func (b *Button) WithKey(key fyne.KeyName) *Button { b.Key = key; return b }

// WithDetail shows detail after the label, such as the amount that pressing b commits.
func (b *Button) WithDetail(detail string) *Button { b.detail = detail; return b }

// SetLabel rewords b. Call Settle too if its meaning has changed.
func (b *Button) SetLabel(label string) {
	if label != b.label {
		b.label = label
		b.Refresh()
		Relayout()
	}
}

// Show implements fyne.Widget.
func (b *Button) Show() {
	b.GuardInput()
	b.Control.Show()
}

func (b *Button) metrics() (font theme.Font, height, margin float32) {
	if b.small {
		return theme.Strong, 36, 14
	}
	if b.hasTwoLines() {
		return theme.Strong, 48, 14
	}
	return theme.Heading, 48, 22
}

const (
	keyGap, detailGap = 10, 6
	// maxInlineDetail is the widest detail that goes beside the label. A wider one goes under it.
	maxInlineDetail = 160
)

func (b *Button) hasTwoLines() bool {
	return b.detail != "" && theme.Heading.Width(b.detail) > maxInlineDetail
}

func (b *Button) textWidth(font theme.Font) float32 {
	switch {
	case b.detail == "":
		return font.Width(b.label)
	case b.hasTwoLines():
		return max(font.Width(b.label), font.Width(b.detail))
	}
	return font.Width(b.label) + detailGap + font.Width(b.detail)
}

func (b *Button) drawText(p *Painter, area Rect, font theme.Font) {
	switch {
	case b.detail == "":
		p.Text(area, font.ShrunkToFit(b.label, area.W+1), b.label)
		return
	case b.hasTwoLines():
		area = area.Inset(0, 4)
		p.Text(area.CutTop(area.H/2), font, b.label)
	default:
		p.Text(area.Cut(font.Width(b.label)+detailGap), font, b.label)
	}
	area.W++ // or rounding could truncate the text
	p.Text(area, font, b.detail)
}

func (b *Button) keyWidth() float32 {
	if b.Key == "" {
		return 0
	}
	return keyGap + keyCapWidth(b.Key)
}

// MinSize implements fyne.Widget.
func (b *Button) MinSize() fyne.Size {
	font, height, margin := b.metrics()
	return fyne.NewSize(b.textWidth(font)+b.keyWidth()+2*margin, height)
}

func (b *Button) draw(p *Painter) {
	font, height, _ := b.metrics()
	face := p.Bounds.Center(p.Bounds.W, height)
	switch {
	case b.disabled:
		font.Color = theme.Muted
		p.Fill(face, 8, theme.Line.Fade(0.4))
	case b.filled:
		font.Color = theme.Panel
		p.Fill(face, 8, theme.Action)
	default:
		p.Box(face, 8, theme.Panel, theme.Muted.Fade(0.7), 1)
	}
	if b.Hovered() {
		p.Fill(face, 8, theme.Text.Fade(0.08))
	}
	b.DrawFocus(p, face, 8)

	content := face.Center(min(b.textWidth(font)+b.keyWidth(), face.W-12), face.H)
	key := content.CutRight(b.keyWidth())
	b.drawText(p, content, font)
	if b.Key != "" {
		key.Cut(keyGap)
		p.Key(key, font.Color, b.Key)
	}
}

// NewCopyButton returns a small button that puts text on the clipboard, and says so until the
// pointer leaves it.
func NewCopyButton(text func() string) fyne.CanvasObject { return NewCopyButtonFor("Copy", text) }

// NewCopyButtonFor is NewCopyButton with a label that says what is copied.
func NewCopyButtonFor(label string, text func() string) fyne.CanvasObject {
	b := &copyButton{idleLabel: label}
	b.label, b.small = label, true
	b.OnPress = func() {
		fyne.CurrentApp().Clipboard().SetContent(text())
		b.SetLabel("Copied")
	}
	b.Init(b, b.draw)
	return Sized(max(84, b.MinSize().Width), 0, b)
}

type copyButton struct {
	Button
	idleLabel string
}

func (b *copyButton) MouseOut() {
	b.Button.MouseOut()
	b.SetLabel(b.idleLabel)
}
