package krunk

import (
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games"
	"hotpotato/games/krunk"
)

// renderEvent draws a guess as five small squares and its word. It returns nil for other events.
func renderEvent(event games.Event) func(*widgets.Painter, widgets.Rect) {
	if event.Kind != games.EventGuess {
		return nil
	}
	return func(p *widgets.Painter, area widgets.Rect) {
		const side = 16
		for _, mark := range event.Clue {
			square := area.Cut(side+3).Center(side, side)
			p.Fill(square, 3, markBackgrounds[mark])
			drawMarkSymbol(p, square.Center(8, 8), krunk.Mark(mark))
		}
		area.Cut(8)
		p.Text(area, theme.Caption.Bold().WithColor(theme.Text), event.Word)
	}
}
