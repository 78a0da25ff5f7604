package krunk

import (
	"math"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games/krunk"
)

const (
	gap        = 6
	tileRadius = 5
)

var (
	markBackgrounds = [...]theme.Color{krunk.Absent: theme.ClueAbsent, krunk.Misplaced: theme.ClueMisplaced, krunk.Correct: theme.ClueCorrect}
	markForegrounds = [...]theme.Color{krunk.Absent: theme.White, krunk.Misplaced: theme.Ink, krunk.Correct: theme.White}
)

// A tileRow is a row of tiles. Without a clue they are outlines.
type tileRow struct {
	word string
	clue *krunk.Clue
	// queued is for a guess that has not been sent, and cursor for the word being written.
	queued, cursor bool
	// answer is for a missed word, whose letters are not seen until they turn.
	answer bool
	// flipProgress, if set, says how far each tile has flipped to its mark.
	flipProgress func(column int) float32
}

func rowWidth(side float32) float32 { return krunk.WordSize*(side+gap) - gap }

func (l tileRow) draw(p *widgets.Painter, x, y, side float32) {
	letters, font := []rune(l.word), theme.Title.Sized(side/2)
	for column := range krunk.WordSize {
		tile, turned, letter := widgets.At(x+float32(column)*(side+gap), y, side, side), float32(1), ""
		if l.flipProgress != nil {
			turned = l.flipProgress(column)
		}
		upright := float32(math.Abs(math.Cos(math.Pi * float64(turned))))
		tile = tile.Center(side, max(2, side*upright))
		if column < len(letters) && upright > 0.6 { // text cannot be squashed
			letter = string(letters[column])
		}
		switch {
		case l.answer && turned > 0.5:
			p.Fill(tile, tileRadius, theme.Text)
			p.Text(tile, font.WithColor(theme.Panel).Centered(), letter)
		case l.clue != nil && turned > 0.5:
			drawMarked(p, tile, font, letter, l.clue[column])
		case l.cursor && column == len(letters):
			p.Outline(tile, tileRadius, theme.Action, 2)
		case l.answer || column >= len(letters):
			p.Outline(tile, tileRadius, theme.Line, 2)
		case l.queued:
			p.Box(tile, tileRadius, theme.Line.Fade(0.3), theme.Line, 2)
			p.Text(tile, font.WithColor(theme.Muted).Centered(), letter)
		default:
			p.Outline(tile, tileRadius, theme.Muted, 2)
			p.Text(tile, font.Centered(), letter)
		}
	}
}

// drawMarked paints a tile or key in its mark's colour.
func drawMarked(p *widgets.Painter, tile widgets.Rect, font theme.Font, letter string, mark krunk.Mark) {
	p.Fill(tile, tileRadius, markBackgrounds[mark])
	if letter != "" {
		size := tile.W * 0.18
		drawMarkSymbol(p, widgets.At(tile.X+tile.W-size*1.35, tile.Y+size*0.35, size, size), mark)
		p.Text(tile, font.WithColor(markForegrounds[mark]).Centered(), letter)
	}
}

// drawMarkSymbol paints the dot or ring that tells a mark without colour.
func drawMarkSymbol(p *widgets.Painter, area widgets.Rect, mark krunk.Mark) {
	switch mark {
	case krunk.Correct:
		p.Fill(area, area.W/2, markForegrounds[mark])
	case krunk.Misplaced:
		p.Outline(area, area.W/2, markForegrounds[mark], 1.5)
	}
}
