// Package widgets holds the widgets and layouts that every part of the window shares. It knows nothing
// of players or games. Like all of Fyne, it belongs to the main goroutine.
package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

// Drawing is a widget described by one function that draws all of it. Refresh runs the function
// again, and only the shapes that came out differently are touched.
type Drawing struct {
	widget.BaseWidget

	// Min is the smallest size that a layout may give the drawing.
	Min fyne.Size
	// Design, if set, is the size that the function draws for. The result is scaled to fit, as one
	// piece, and centred.
	Design fyne.Size

	draw func(*Painter)
	pen  Painter
}

// NewDrawing returns a drawing that needs the given room.
func NewDrawing(width, height float32, draw func(*Painter)) *Drawing {
	d := &Drawing{Min: fyne.NewSize(width, height)}
	d.Init(d, draw)
	return d
}

// Init prepares a Drawing that is embedded in self.
func (d *Drawing) Init(self fyne.Widget, draw func(*Painter)) {
	d.draw = draw
	d.pen.owner = self
	d.ExtendBaseWidget(self)
}

// Scale is the length on screen of one unit of the design.
func (d *Drawing) Scale() float32 {
	if d.Design.IsZero() {
		return 1
	}
	return min(d.Size().Width/d.Design.Width, d.Size().Height/d.Design.Height)
}

// CreateRenderer implements fyne.Widget.
func (d *Drawing) CreateRenderer() fyne.WidgetRenderer { return drawingRenderer{d} }

type drawingRenderer struct{ d *Drawing }

func (r drawingRenderer) Destroy()                     {}
func (r drawingRenderer) Layout(fyne.Size)             { r.Refresh() }
func (r drawingRenderer) MinSize() fyne.Size           { return r.d.Min }
func (r drawingRenderer) Objects() []fyne.CanvasObject { return r.d.pen.objects }

func (r drawingRenderer) Refresh() {
	d, size := r.d, r.d.Size()
	if size.Width <= 0 || size.Height <= 0 {
		return
	}
	design := d.Design
	if design.IsZero() {
		design = size
	}
	scale := d.Scale()
	origin := fyne.NewPos((size.Width-design.Width*scale)/2, (size.Height-design.Height*scale)/2)
	if d.pen.render(d.draw, design, origin, scale) {
		canvas.Refresh(d.pen.owner)
	}
}

// Rect is an area of a drawing.
type Rect struct{ X, Y, W, H float32 }

// At returns a rectangle by its corner and size.
func At(x, y, w, h float32) Rect { return Rect{x, y, w, h} }

// Inset returns r shrunk by x at both sides, and by y at the top and bottom.
func (r Rect) Inset(x, y float32) Rect { return Rect{r.X + x, r.Y + y, r.W - 2*x, r.H - 2*y} }

// Shift returns r moved.
func (r Rect) Shift(x, y float32) Rect { return Rect{r.X + x, r.Y + y, r.W, r.H} }

// Center returns a rectangle of the given size in the middle of r.
func (r Rect) Center(w, h float32) Rect { return r.Inset((r.W-w)/2, (r.H-h)/2) }

// Cut takes a strip off the left of r, and returns the strip.
func (r *Rect) Cut(width float32) Rect {
	strip := Rect{r.X, r.Y, width, r.H}
	r.X, r.W = r.X+width, r.W-width
	return strip
}

// CutRight takes a strip off the right of r, and returns the strip.
func (r *Rect) CutRight(width float32) Rect {
	r.W -= width
	return Rect{r.X + r.W, r.Y, width, r.H}
}

// CutTop takes a strip off the top of r, and returns the strip.
func (r *Rect) CutTop(height float32) Rect {
	strip := Rect{r.X, r.Y, r.W, height}
	r.Y, r.H = r.Y+height, r.H-height
	return strip
}
