package table

import (
	"strings"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games"
)

// EventLineHeight is the height of one line of a hand's event log.
const EventLineHeight = 24

// DrawEvent sets one event of a hand at the top of area, and returns its height. A nil pen only measures.
func (r Registration) DrawEvent(p *widgets.Painter, area widgets.Rect, font theme.Font, c *binding.Client, event games.Event) float32 {
	var draw func(*widgets.Painter, widgets.Rect)
	if r.EventDrawer != nil {
		draw = r.EventDrawer(event)
	}
	switch {
	case draw == nil && !r.TwoColumns:
		segments := event.Segments
		if segments == nil {
			segments = []games.Segment{{Label: c.FormatEvent(event)}}
		}
		return r.drawSegments(p, area, font, segments)
	case p == nil:
	case draw != nil:
		draw(p, area.CutTop(EventLineHeight))
	default:
		drawOnSide(p, area.CutTop(EventLineHeight), font, event.Who, c.FormatEvent(event))
	}
	return EventLineHeight
}

// drawSegments wraps the words and cards of segments into area, and returns their height.
func (r Registration) drawSegments(p *widgets.Painter, area widgets.Rect, font theme.Font, segments []games.Segment) float32 {
	at, afterCard := widgets.At(area.X, area.Y, 0, EventLineHeight), false
	allocate := func(width float32, isCard bool) widgets.Rect {
		// A run of cards has a line of its own.
		if at.W = width; at.X+width > area.X+area.W || isCard != afterCard && at.X > area.X {
			at.X, at.Y = area.X, at.Y+EventLineHeight
		}
		cell := at
		at.X, afterCard = at.X+width+4, isCard
		return cell
	}
	for _, segment := range segments {
		for word := range strings.FieldsSeq(segment.Label) {
			if cell := allocate(font.Width(word), false); p != nil {
				p.Text(cell, font, word)
			}
		}
		for _, card := range segment.Cards {
			if cell := allocate(ChipWidth, true); p != nil {
				r.Card(card).DrawChip(p, cell)
			}
		}
	}
	return at.Y + EventLineHeight + 4 - area.Y
}

func drawOnSide(p *widgets.Painter, line widgets.Rect, font theme.Font, who games.Side, text string) {
	switch who {
	case games.Them:
		font = font.Trailing()
	case games.Nobody:
		font = font.Bold().Centered()
		p.Fill(line.Inset(0, 2), 6, theme.Line.Fade(0.45))
	}
	p.Text(line, font.ShrunkToFit(text, line.W), text)
}
