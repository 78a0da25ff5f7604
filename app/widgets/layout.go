package widgets

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"

	"hotpotato/app/theme"
)

// Row sets objects side by side, each as wide as it asks unless it is wrapped in Grow.
func Row(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(boxLayout{gap: gap, isHorizontal: true}, objects...)
}

// Column sets objects one under another, each as high as it asks unless it is wrapped in Grow.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(boxLayout{gap: gap}, objects...)
}

// WithHeader is a Column of top above rest, with top last in the focus order.
func WithHeader(top, rest fyne.CanvasObject) *fyne.Container {
	return container.New(headerLayout{}, Grow(rest), top)
}

type headerLayout struct{ boxLayout }

func (t headerLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	t.boxLayout.Layout([]fyne.CanvasObject{objects[1], objects[0]}, size)
}

// Grow stacks objects, and gives them an equal share of the free space in a Row or Column. With no objects it
// is a spacer.
func Grow(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(growLayout{layout.NewStackLayout()}, objects...)
}

// Pad leaves x at both sides of content, and y above and below.
func Pad(x, y float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(y, y, x, x), content)
}

// Sized asks for exactly this width and height for content. Zero leaves one as content has it.
func Sized(width, height float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(fixedSizeLayout{layout.NewStackLayout(), fyne.NewSize(width, height)}, content)
}

// Middle centres content in the height available.
func Middle(content fyne.CanvasObject) *fyne.Container { return Column(0, Grow(), content, Grow()) }

// Centered centres content in the width available.
func Centered(content fyne.CanvasObject) *fyne.Container { return Row(0, Grow(), content, Grow()) }

// WithBackground puts content on a flat colour.
func WithBackground(c theme.Color, content fyne.CanvasObject) *fyne.Container {
	return container.NewStack(NewDrawing(0, 0, func(p *Painter) { p.Fill(p.Bounds, 0, c) }), content)
}

// Panel puts content on a rounded, bordered background.
func Panel(content fyne.CanvasObject) *fyne.Container { return paddedPanel(20, 18, content) }

func paddedPanel(x, y float32, content fyne.CanvasObject) *fyne.Container {
	background := NewDrawing(0, 0, func(p *Painter) { p.Panel(p.Bounds, 12) })
	return container.NewStack(background, Pad(x, y, content))
}

// Separator is a hairline between the parts of a Row or Column.
func Separator() fyne.CanvasObject {
	return NewDrawing(1, 1, func(p *Painter) { p.Fill(p.Bounds, 0, theme.Line) })
}

// Page centres a column of the given width, which scrolls if the window is too low for it.
func Page(width float32, objects ...fyne.CanvasObject) fyne.CanvasObject {
	return container.NewVScroll(Pad(16, 24, Centered(Sized(width, 0, Column(16, objects...)))))
}

// SetVisible shows or hides an object, and makes room for it or closes the gap.
func SetVisible(object fyne.CanvasObject, shown bool) {
	if object.Visible() == shown {
		return
	}
	if shown {
		object.Show()
	} else {
		object.Hide()
	}
	Relayout()
}

// Replace changes what a container holds.
func Replace(holder *fyne.Container, objects ...fyne.CanvasObject) {
	if !slices.Equal(holder.Objects, objects) {
		holder.Objects = objects
		Relayout()
	}
}

// Relayout lays the windows out again after something changed size. Fyne would do so only by
// refreshing whole containers, and only once they have been painted.
func Relayout() {
	for _, window := range fyne.CurrentApp().Driver().AllWindows() {
		canvas := window.Canvas()
		dropHiddenFocus(canvas)
		for _, root := range append([]fyne.CanvasObject{canvas.Content()}, canvas.Overlays().List()...) {
			// Paragraphs learn their widths in the first pass, and get their heights in the second.
			Walk(root, applyLayout)
			Walk(root, applyLayout)
			if root != nil {
				canvas.Refresh(root)
			}
		}
	}
}

func applyLayout(object fyne.CanvasObject) {
	switch o := object.(type) {
	case *fyne.Container:
		if o.Layout != nil {
			o.Layout.Layout(o.Objects, o.Size())
		}
	case *container.Scroll:
		o.Content.Resize(o.Content.MinSize().Max(o.Size()))
	}
}

// Walk visits object and all that is visible in its containers, parents first.
func Walk(object fyne.CanvasObject, visit func(fyne.CanvasObject)) {
	if object == nil || !object.Visible() {
		return
	}
	visit(object)
	switch o := object.(type) {
	case *fyne.Container:
		for _, child := range o.Objects {
			Walk(child, visit)
		}
	case *container.Scroll:
		Walk(o.Content, visit)
	}
}

func setBounds(object fyne.CanvasObject, position fyne.Position, size fyne.Size) {
	if object.Position() != position {
		object.Move(position)
	}
	object.Resize(size)
}

// embeddedLayout lets a layout be embedded without its field hiding its Layout method.
type embeddedLayout = fyne.Layout

type growLayout struct{ embeddedLayout }

// Layout leaves out what is hidden, so that a tab is not drawn until it is opened.
func (growLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for _, object := range objects {
		if object.Visible() {
			setBounds(object, fyne.Position{}, size)
		}
	}
}

func isGrowing(object fyne.CanvasObject) bool {
	holder, isContainer := object.(*fyne.Container)
	if !isContainer {
		return false
	}
	_, isGrowing := holder.Layout.(growLayout)
	return isGrowing
}

type fixedSizeLayout struct {
	embeddedLayout
	size fyne.Size
}

func (s fixedSizeLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	if s.size.Width > 0 && s.size.Height > 0 {
		return s.size
	}
	natural := s.embeddedLayout.MinSize(objects)
	return fyne.NewSize(cmp.Or(s.size.Width, natural.Width), cmp.Or(s.size.Height, natural.Height))
}

// boxLayout lays out a column, or a row as a column with its axes swapped.
type boxLayout struct {
	gap          float32
	isHorizontal bool
}

func (l boxLayout) transpose(size fyne.Size) fyne.Size {
	if l.isHorizontal {
		return fyne.NewSize(size.Height, size.Width)
	}
	return size
}

func (l boxLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	total := fyne.NewSize(0, -l.gap)
	for _, object := range objects {
		if object.Visible() {
			size := l.transpose(object.MinSize())
			total = fyne.NewSize(max(total.Width, size.Width), total.Height+l.gap+size.Height)
		}
	}
	return l.transpose(total.Max(fyne.Size{}))
}

func (l boxLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	size = l.transpose(size)
	lengths := make([]float32, len(objects))
	spare, growers := size.Height+l.gap, float32(0)
	for i, object := range objects {
		if !object.Visible() {
			continue
		}
		if isGrowing(object) {
			growers++
		} else {
			lengths[i] = l.transpose(object.MinSize()).Height
		}
		spare -= lengths[i] + l.gap
	}
	var offset float32
	for i, object := range objects {
		if !object.Visible() {
			continue
		}
		if isGrowing(object) {
			lengths[i] = max(spare, 0) / growers
		}
		corner := l.transpose(fyne.NewSize(0, round(offset)))
		setBounds(object, fyne.NewPos(corner.Width, corner.Height), l.transpose(fyne.NewSize(size.Width, lengths[i])))
		offset += lengths[i] + l.gap
	}
}
