package widgets

import (
	"image"
	"math"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"hotpotato/app/theme"
)

// Painter draws one Drawing, back to front.
type Painter struct {
	// Bounds is the whole area to draw in.
	Bounds Rect

	owner   fyne.Widget
	origin  fyne.Position
	scale   float32
	changed bool
	objects []fyne.CanvasObject
	boxes   pool[canvas.Rectangle]
	texts   pool[canvas.Text]
	images  pool[canvas.Image]
}

// pool returns the same canvas objects in the same order on every render.
type pool[T any] struct {
	all  []*T
	used int
}

func (p *pool[T]) next() *T {
	if p.used == len(p.all) {
		p.all = append(p.all, new(T))
	}
	p.used++
	return p.all[p.used-1]
}

// render draws, and reports whether the result differs from the last.
func (p *Painter) render(draw func(*Painter), design fyne.Size, origin fyne.Position, scale float32) bool {
	before := p.objects
	p.Bounds, p.origin, p.scale = Rect{W: design.Width, H: design.Height}, origin, scale
	p.objects, p.changed = make([]fyne.CanvasObject, 0, len(before)), false
	p.boxes.used, p.texts.used, p.images.used = 0, 0, 0
	draw(p)
	return p.changed || !slices.Equal(before, p.objects)
}

func setIfChanged[T comparable](changed *bool, field *T, value T) {
	if *field != value {
		*field, *changed = value, true
	}
}

func round(x float32) float32 { return float32(math.Round(float64(x))) }

// addObject adds an object on whole pixels, which keeps edges and text sharp.
func (p *Painter) addObject(r Rect, object fyne.CanvasObject) {
	p.objects = append(p.objects, object)
	setBounds(object,
		fyne.NewPos(round(p.origin.X+r.X*p.scale), round(p.origin.Y+r.Y*p.scale)),
		fyne.NewSize(round(r.W*p.scale), round(r.H*p.scale)))
}

// Place adds another widget.
func (p *Painter) Place(r Rect, child fyne.Widget) {
	p.addObject(r, child)
	child.Refresh()
}

// Fill paints a rectangle with rounded corners.
func (p *Painter) Fill(r Rect, radius float32, fill theme.Color) {
	p.Box(r, radius, fill, theme.Color{}, 0)
}

// Outline paints the border of a rectangle with rounded corners.
func (p *Painter) Outline(r Rect, radius float32, border theme.Color, width float32) {
	p.Box(r, radius, border.Fade(0), border, width)
}

// Box paints a rectangle with rounded corners and a border.
func (p *Painter) Box(r Rect, radius float32, fill, border theme.Color, width float32) {
	box := p.boxes.next()
	setIfChanged(&p.changed, &box.FillColor, resolveColor(fill))
	setIfChanged(&p.changed, &box.StrokeColor, resolveColor(border))
	setIfChanged(&p.changed, &box.StrokeWidth, width*p.scale)
	setIfChanged(&p.changed, &box.CornerRadius, radius*p.scale)
	p.addObject(r, box)
}

// Panel paints a bordered ground. Only its ends are drawn as rounded shapes, since each pixel of
// those is slow where there is no graphics card.
func (p *Painter) Panel(r Rect, radius float32) {
	end := min(2*radius, r.H)
	p.Box(At(r.X, r.Y, r.W, end), radius, theme.Panel, theme.Line, 1)
	p.Box(At(r.X, r.Y+r.H-end, r.W, end), radius, theme.Panel, theme.Line, 1)
	middle := r.Inset(0, end/2)
	p.Fill(middle.Cut(1), 0, theme.Line)
	p.Fill(middle.CutRight(1), 0, theme.Line)
	p.Fill(middle, 0, theme.Panel)
}

// Text sets one line in the middle of r's height, cut short if it is wider than r.
func (p *Painter) Text(r Rect, font theme.Font, line string) {
	if line == "" {
		return
	}
	font = p.scaleFont(font)
	text := p.texts.next()
	line = truncate(font, line, r.W*p.scale+1)
	width, margin := font.Width(line)/p.scale, float32(0)
	if strings.HasPrefix(line, "J") { // Fyne would cut off the hook, which reaches back past the start
		line, margin = " "+line, font.Width(" ")*0.7
	}
	setIfChanged(&p.changed, &text.Text, line)
	setIfChanged(&p.changed, &text.Color, resolveColor(font.Color))
	setIfChanged(&p.changed, &text.TextSize, font.Size)
	setIfChanged(&p.changed, &text.TextStyle, font.Style)
	size := text.MinSize()
	r = r.Center(r.W, size.Height/p.scale)
	switch font.Align {
	case fyne.TextAlignCenter:
		r = r.Center(width, r.H)
	case fyne.TextAlignTrailing:
		r = r.CutRight(width)
	}
	r.W = size.Width / p.scale
	p.addObject(r.Shift(-margin/p.scale, -0.75), text) // the font sits a little low in its line
}

func (p *Painter) scaleFont(font theme.Font) theme.Font {
	return font.Sized(max(1, float32(int(font.Size*p.scale+0.25))))
}

// WordwiseParagraph is Paragraph for text that differs in every hand. Fyne caches a texture for each string for a minute,
// so Phrase draws word by word, which reuses the textures.
func (p *Painter) WordwiseParagraph(r Rect, font theme.Font, text string) {
	lines, width := Wrap(font, text, r.W), func(text string) float32 { return p.scaleFont(font).Width(text) / p.scale }
	centered := font.Align == fyne.TextAlignCenter
	r, font.Align = r.Center(r.W, font.LineHeight()*float32(len(lines))), fyne.TextAlignLeading
	for _, line := range lines {
		row := r.CutTop(font.LineHeight())
		if centered {
			row = row.Center(width(line), row.H)
		}
		for word := range strings.FieldsSeq(line) {
			p.Text(row.Cut(width(word)+width(" ")), font, word)
		}
	}
}

// Paragraph sets text wrapped to r's width, in the middle of its height.
func (p *Painter) Paragraph(r Rect, font theme.Font, text string) {
	p.drawLines(r, font, Wrap(font, text, r.W))
}

func (p *Painter) drawLines(r Rect, font theme.Font, lines []string) {
	r = r.Center(r.W, font.LineHeight()*float32(len(lines)))
	for _, line := range lines {
		p.Text(r.CutTop(font.LineHeight()), font, line)
	}
}

// Pill sets a short text on a rounded ground at the left of r, and returns the width it took.
func (p *Painter) Pill(r Rect, background, foreground theme.Color, text string) float32 {
	r = r.Cut(PillWidth(text))
	p.Fill(r.Center(r.W, 24), 12, background)
	p.Text(r, theme.Caption.Bold().WithColor(foreground).Centered(), text)
	return r.W
}

// PillWidth is the width that Pill takes.
func PillWidth(text string) float32 { return theme.Caption.Bold().Width(text) + 22 }

// Picture draws an SVG resource.
func (p *Painter) Picture(r Rect, picture fyne.Resource, opacity float32) {
	p.drawImage(r, picture, nil, 0, opacity)
}

// Stretch fills a rounded rectangle with a small bitmap, such as a gradient.
func (p *Painter) Stretch(r Rect, radius float32, bitmap image.Image) {
	p.drawImage(r, nil, bitmap, radius, 1)
}

func (p *Painter) drawImage(r Rect, picture fyne.Resource, bitmap image.Image, radius, opacity float32) {
	img, reload := p.images.next(), false
	setIfChanged(&reload, &img.Resource, picture)
	if bitmap != nil {
		setIfChanged(&reload, &img.Image, bitmap)
	}
	setIfChanged(&p.changed, &img.Translucency, float64(1-opacity))
	setIfChanged(&p.changed, &img.CornerRadius, radius*p.scale)
	img.ScaleMode = canvas.ImageScaleFastest
	p.addObject(r, img)
	if reload {
		img.Refresh()
	}
}
