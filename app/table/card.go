package table

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/assets"
)

// The size of a card, and how far it lifts under the pointer and when chosen.
const (
	CardWidth  = 88
	CardHeight = 124
	HoverLift  = 4
	ChosenLift = 16

	cardRadius = 8
)

// UnplayedOpacity is the opacity of a card that does not count.
const UnplayedOpacity = 0.55

// A Suit is a picture and the colour of the rank beside it.
type Suit struct {
	Picture fyne.Resource
	Color   theme.Color
}

// The suits, each in its own colour.
var (
	Spades   = Suit{assets.Spade, theme.Ink}
	Hearts   = Suit{assets.Heart, theme.Hearts}
	Diamonds = Suit{assets.Diamond, theme.Diamonds}
	Clubs    = Suit{assets.Club, theme.Clubs}
)

// A Face is what is printed on a card. One with no suit has its rank in the middle.
type Face struct {
	Rank string
	Suit Suit
}

// Draw paints the card face up.
func (f Face) Draw(p *widgets.Painter, card widgets.Rect, opacity float32) {
	drawCardBase(p, card, theme.CardFace, opacity)
	if f.Suit.Picture == nil {
		p.Text(card, theme.Title.Sized(52).WithColor(theme.Ink.Fade(opacity)).Centered(), f.Rank)
		return
	}
	p.Text(widgets.At(card.X+9, card.Y+4, card.W-9, 46), theme.Title.Sized(40).WithColor(f.Suit.Color.Fade(opacity)), f.Rank)
	p.Picture(widgets.At(card.X+card.W-56, card.Y+card.H-58, 48, 48), f.Suit.Picture, opacity)
}

// ChipWidth is the width of a card set in a line of text.
const ChipWidth = 36

// DrawChip paints the card small enough for a line of text.
func (f Face) DrawChip(p *widgets.Painter, area widgets.Rect) {
	chip := area.Center(ChipWidth, 20)
	p.Box(chip, 4, theme.CardFace, theme.Line, 1)
	font := theme.Caption.Bold().WithColor(f.Suit.Color)
	chip = chip.Center(font.Width(f.Rank)+13, chip.H)
	p.Picture(chip.CutRight(12).Center(12, 12), f.Suit.Picture, 1)
	p.Text(chip, font, f.Rank)
}

// DrawBack paints a card face down.
func DrawBack(p *widgets.Painter, card widgets.Rect) {
	drawCardBase(p, card, theme.CardFace, 1)
	p.Fill(card.Inset(4, 4), cardRadius-3, theme.CardBack)
	p.Outline(card.Inset(9, 9), 3, theme.CardFace.Fade(0.3), 1)
	p.Picture(card.Center(48, 48), assets.Potato, 1)
}

// DrawSlot outlines a place that holds no card.
func DrawSlot(p *widgets.Painter, card widgets.Rect) {
	p.Outline(card, cardRadius, theme.White.Fade(0.3), 1)
}

// DrawHalo paints the gold edge of a chosen card. It goes under the card.
func DrawHalo(p *widgets.Painter, card widgets.Rect, opacity float32) {
	p.Fill(card.Inset(-4, -4), cardRadius+4, theme.Gold.Fade(opacity))
}

func drawCardBase(p *widgets.Painter, card widgets.Rect, face theme.Color, opacity float32) {
	p.Fill(card.Shift(0, 3), cardRadius, theme.Black.Fade(0.25*opacity))
	p.Fill(card, cardRadius, face.Fade(opacity))
}
