package table

import (
	"image"
	"image/color"
	"strings"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
)

// The size that every table is drawn for.
const (
	Width  = 840
	Height = 562
)

// DrawFelt covers the table. Play money has its own colour, and says so.
func DrawFelt(p *widgets.Painter, playMoney bool) {
	if !playMoney {
		DrawFeltArea(p, p.Bounds.Inset(12, 12), theme.Felt)
		return
	}
	DrawFeltArea(p, p.Bounds.Inset(12, 12), theme.PracticeFelt)
	p.Pill(widgets.At(32, FarSeatTop, 0, SeatHeight), theme.Black.Fade(0.3), theme.White, "Play money")
}

// DrawFeltArea covers an area with bare felt.
func DrawFeltArea(p *widgets.Painter, area widgets.Rect, felt theme.Color) {
	p.Stretch(area, 28, getGradient(felt.Resolve()))
}

var gradientCache = map[color.NRGBA]image.Image{}

// getGradient returns a small square of a colour that darkens toward its edge.
func getGradient(c color.NRGBA) image.Image {
	if gradientCache[c] == nil {
		const side = 96
		square := image.NewRGBA(image.Rect(0, 0, side, side))
		for i := range side * side {
			x, y := float32(i%side)/(side/2)-1, float32(i/side)/(side/2)-1
			dim := func(channel uint8) uint8 { return uint8(float32(channel) * (1 - 0.16*(x*x+y*y))) }
			square.SetRGBA(i%side, i/side, color.RGBA{R: dim(c.R), G: dim(c.G), B: dim(c.B), A: 0xFF})
		}
		gradientCache[c] = square
	}
	return gradientCache[c]
}

// Seat is one player's plate.
type Seat struct {
	Name   string
	Money  string
	Status string // "Your turn", "Offline"
	ToAct  bool
	// Urgent says that the player's time is running out.
	Urgent bool
}

// Draw paints the seat with its top left corner at x, y.
func (s Seat) Draw(p *widgets.Painter, x, y float32) {
	plate := widgets.At(x, y, SeatWidth, SeatHeight)
	switch {
	case s.Urgent:
		p.Box(plate, plate.H/2, theme.Danger, theme.Gold, 4)
	case s.ToAct:
		p.Box(plate, plate.H/2, theme.Plate, theme.Gold, 2)
	default:
		p.Fill(plate, plate.H/2, theme.Plate)
	}
	DrawAvatar(p, plate.Cut(SeatHeight).Center(36, 36), s.Name)
	plate.CutRight(16)
	plate = plate.Inset(0, 5).Shift(0, -1)
	name := plate.CutTop(18)
	if s.Status != "" {
		font := theme.Caption.Bold().WithColor(theme.Gold).Trailing()
		p.Text(name.CutRight(font.Width(s.Status)+6), font, s.Status)
	}
	p.Text(name, theme.Caption.WithColor(theme.White.Fade(0.85)), s.Name)
	p.Text(plate, theme.Heading.WithColor(theme.White).ShrunkToFit(s.Money, plate.W), s.Money)
}

// The size of a seat, and where two face each other across the table.
const (
	SeatWidth   = 220
	SeatHeight  = 52
	SeatLeft    = (Width - SeatWidth) / 2
	FarSeatTop  = 22
	NearSeatTop = Height - FarSeatTop - SeatHeight
)

// DrawAvatar paints a disc with the initial of a name.
func DrawAvatar(p *widgets.Painter, disc widgets.Rect, name string) {
	p.Fill(disc, disc.H/2, theme.Avatar)
	for _, initial := range name {
		p.Text(disc, theme.Strong.Sized(disc.H*0.45).WithColor(theme.White).Centered(), strings.ToUpper(string(initial)))
		break
	}
}
