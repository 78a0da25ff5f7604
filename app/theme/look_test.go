package theme

import (
	"image/color"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

// luminance is as WCAG 2 defines it.
func luminance(c color.NRGBA) float64 {
	linear := func(channel uint8) float64 {
		if share := float64(channel) / 255; share > 0.04045 {
			return math.Pow((share+0.055)/1.055, 2.4)
		}
		return float64(channel) / 255 / 12.92
	}
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}

func contrast(a, b color.NRGBA) float64 {
	ratio := (luminance(a) + 0.05) / (luminance(b) + 0.05)
	return max(ratio, 1/ratio)
}

func TestTextStandsOutFromItsGround(t *testing.T) {
	for _, c := range []struct{ inks, grounds []Color }{
		{[]Color{Text, Muted, Action, Gain, Loss}, []Color{Window, Panel}},
		{[]Color{White}, []Color{Felt, PracticeFelt, Plate, Danger, Avatar, ClueCorrect, ClueAbsent, EliminatedKey}},
		{[]Color{Gold}, []Color{Felt, PracticeFelt, Plate, Danger}},
		{[]Color{Ink, Hearts, Diamonds, Clubs}, []Color{CardFace}},
		{[]Color{Ink}, []Color{Gold, ClueMisplaced}},
		{[]Color{Text}, []Color{Key}},
	} {
		for _, ink := range c.inks {
			for _, ground := range c.grounds {
				assert.GreaterOrEqual(t, min(contrast(ink.Light, ground.Light), contrast(ink.Dark, ground.Dark)), 4.5, "%x on %x", ink, ground)
			}
		}
	}
}
