package widgets

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/theme"
)

// Dialog is a panel over the dimmed window that takes all input until it is closed.
type Dialog struct {
	canvas  fyne.Canvas
	overlay fyne.CanvasObject
}

// OpenDialog shows a title, a body and a row of buttons. A body too high for the window scrolls.
func OpenDialog(canvas fyne.Canvas, title string, body fyne.CanvasObject, buttons ...fyne.CanvasObject) *Dialog {
	actions := Row(10, append([]fyne.CanvasObject{Grow()}, buttons...)...)
	const gutter = 12 // for the scroll bar
	scroll := container.New(growLayout{contentSizeLayout{content: body}}, container.NewVScroll(Pad(gutter, 0, body)))
	panel := paddedPanel(14, 24, Column(16, Pad(gutter, 0, NewParagraph(theme.Heading.Sized(22), title)), scroll, Pad(gutter, 0, actions)))
	d := &Dialog{canvas, WithBackground(theme.Black.Fade(0.55), container.New(dialogLayout{}, panel))}
	canvas.Unfocus()
	d.overlay.Resize(canvas.Size())
	canvas.Overlays().Add(d.overlay)
	Relayout()
	return d
}

// dialogLayout centres a dialog, and keeps its buttons inside the window.
type dialogLayout struct{}

func (dialogLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (dialogLayout) Layout(objects []fyne.CanvasObject, window fyne.Size) {
	const width, margin = 560, 8
	area := At(0, 0, window.Width, window.Height).Center(width, min(objects[0].MinSize().Height, window.Height-2*margin))
	setBounds(objects[0], fyne.NewPos(round(area.X), round(area.Y)), fyne.NewSize(area.W, area.H))
}

// contentSizeLayout gives a scroll container the minimum size of content, so that it scrolls only when it gets
// less.
type contentSizeLayout struct {
	embeddedLayout
	content fyne.CanvasObject
}

func (a contentSizeLayout) MinSize([]fyne.CanvasObject) fyne.Size { return a.content.MinSize() }

// Close removes the dialog, and keeps any overlays above it. It does nothing if d is nil or closed.
func (d *Dialog) Close() {
	if d == nil {
		return
	}
	overlays := d.canvas.Overlays()
	open := slices.Clone(overlays.List())
	index := slices.Index(open, d.overlay)
	if index < 0 {
		return
	}
	overlays.Remove(d.overlay)
	for _, above := range open[index+1:] {
		overlays.Add(above)
	}
	Relayout()
}
