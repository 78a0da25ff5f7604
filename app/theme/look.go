// Package theme is the client's palette and type scale, and the Fyne theme made of them.
package theme

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Color has a value for the light and the dark theme. The zero Color is transparent.
type Color struct{ Light, Dark color.NRGBA }

// The frame's colours.
var (
	Window = newThemedColor(0xF6F3EC, 0x12161C)
	Panel  = newThemedColor(0xFFFFFF, 0x1C222B)
	Line   = newThemedColor(0xD5CFC2, 0x343D4A)
	Text   = newThemedColor(0x1D232B, 0xECEFF3)
	Muted  = newThemedColor(0x5A6370, 0x9AA5B4)
	Action = newThemedColor(0xB4480B, 0xF5A04A)
	Gain   = newThemedColor(0x17703F, 0x5FD394)
	Loss   = newThemedColor(0xB3261E, 0xFF8A80)
)

// The table's colours. Gold means "look here".
var (
	Felt         = newThemedColor(0x1A6950, 0x14503F)
	PracticeFelt = newThemedColor(0x35589A, 0x27406F)
	Gold         = newFixedColor(0xFFD166)
	White        = newFixedColor(0xFFFFFF)
	Black        = newFixedColor(0x000000)
	Plate        = newFixedColor(0x12161C)
	Danger       = newFixedColor(0x8C1D18)
	CardFace     = newFixedColor(0xFFFDF8)
	CardBack     = newFixedColor(0x7A3410)
	Avatar       = newFixedColor(0xB4480B)
	Ink          = newFixedColor(0x1D232B)
	Hearts       = newFixedColor(0xC62828)
	Diamonds     = newFixedColor(0x1560BD)
	Clubs        = newFixedColor(0x1B7A3D)
)

// The colours of a letter's clue.
var (
	ClueCorrect   = newFixedColor(0x1B7A3D)
	ClueMisplaced = newFixedColor(0xF2B632)
	ClueAbsent    = newFixedColor(0x5A6370)
	// A key that is ruled out is darker than the rest, in either theme.
	Key           = newThemedColor(0xE6E2DA, 0x566171)
	EliminatedKey = newThemedColor(0x5A6370, 0x12161C)
)

func newFixedColor(rgb uint32) Color { return newThemedColor(rgb, rgb) }

func newThemedColor(light, dark uint32) Color { return Color{toOpaque(light), toOpaque(dark)} }

func toOpaque(rgb uint32) color.NRGBA {
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xFF}
}

// Fade returns c with its opacity multiplied by opacity.
func (c Color) Fade(opacity float32) Color {
	c.Light.A = uint8(float32(c.Light.A) * opacity)
	c.Dark.A = uint8(float32(c.Dark.A) * opacity)
	return c
}

// Resolve returns c's value in the current theme.
func (c Color) Resolve() color.NRGBA {
	settings := fyne.CurrentApp().Settings()
	current, _ := settings.Theme().(Theme)
	return c.forVariant(current.resolveVariant(settings.ThemeVariant()))
}

func (c Color) forVariant(variant fyne.ThemeVariant) color.NRGBA {
	if variant == theme.VariantLight {
		return c.Light
	}
	return c.Dark
}

// Font is a text size, style, colour and alignment.
type Font struct {
	Size  float32
	Style fyne.TextStyle
	Color Color
	Align fyne.TextAlign
}

// The type scale. On a screen of ordinary density Fyne cuts the tails off letters at size 15, and
// the underscore off code at 13.
var (
	Caption = Font{Size: 13, Color: Muted}
	Code    = Font{Size: 14, Color: Text, Style: fyne.TextStyle{Monospace: true}}
	Body    = Font{Size: 16, Color: Text}
	Strong  = Body.Bold()
	Heading = Font{Size: 18, Color: Text}.Bold()
	Title   = Font{Size: 28, Color: Text}.Bold()
)

// WithColor returns f in another colour.
func (f Font) WithColor(c Color) Font { f.Color = c; return f }

// Sized returns f at another size.
func (f Font) Sized(size float32) Font { f.Size = size; return f }

// Bold returns f in bold.
func (f Font) Bold() Font { f.Style.Bold = true; return f }

// Centered returns f centred in its box.
func (f Font) Centered() Font { f.Align = fyne.TextAlignCenter; return f }

// Trailing returns f set against the far end of its box.
func (f Font) Trailing() Font { f.Align = fyne.TextAlignTrailing; return f }

// Width measures one line of text.
func (f Font) Width(text string) float32 { return fyne.MeasureText(text, f.Size, f.Style).Width }

// LineHeight is the distance from one line to the next.
func (f Font) LineHeight() float32 { return float32(int(f.Size*1.4 + 0.5)) }

// ShrunkToFit returns f made smaller, if need be, so that text fits in width. An amount is never cut short.
func (f Font) ShrunkToFit(text string, width float32) Font {
	for f.Size > 1 && f.Width(text) > width {
		f.Size--
	}
	return f
}
