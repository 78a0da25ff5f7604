package krunk

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games/krunk"
)

const (
	keyWidth     = 44
	wideKeyWidth = 69
	keyHeight    = 48
)

// A key is one of the on-screen keyboard's. It never takes the focus: the real keyboard has them all.
type key struct {
	widgets.Drawing
	screen *screen
	name   fyne.KeyName
}

func newKeyboard(s *screen) (rows [3][]*key) {
	add := func(row int, name fyne.KeyName) {
		k := &key{screen: s, name: name}
		k.Init(k, k.draw)
		rows[row] = append(rows[row], k)
	}
	add(2, fyne.KeyReturn)
	for row, letters := range []string{"QWERTYUIOP", "ASDFGHJKL", "ZXCVBNM"} {
		for _, letter := range letters {
			add(row, fyne.KeyName(letter))
		}
	}
	add(2, fyne.KeyBackspace)
	return rows
}

func (k *key) Tapped(*fyne.PointEvent) { k.screen.pressKey(k.name) }
func (k *key) Cursor() desktop.Cursor  { return desktop.PointerCursor }

func (k *key) width() float32 {
	if len(k.name) > 1 {
		return wideKeyWidth
	}
	return keyWidth
}

func (k *key) draw(p *widgets.Painter) {
	s, scale := k.screen, p.Bounds.H/keyHeight
	label, font, ground := string(k.name), theme.Heading, theme.Key
	switch k.name {
	case fyne.KeyBackspace:
		label, font = "Delete", theme.Caption.Bold().WithColor(theme.Text)
	case fyne.KeyReturn:
		label, font, ground = "Guess", theme.Strong.WithColor(theme.Panel), theme.Action
		if s.view.MayPick {
			label = "Pick"
		}
	default:
		mark, earned := bestMark(s.view.Mine.Rows[:min(s.revealedRowCount, len(s.view.Mine.Rows))], label[0])
		if earned && mark == krunk.Absent {
			font, ground = font.WithColor(theme.White.Fade(0.85)), theme.EliminatedKey
		} else if earned {
			drawMarked(p, p.Bounds, font.Sized(font.Size*scale), label, mark)
			return
		}
	}
	p.Fill(p.Bounds, tileRadius*scale, ground)
	p.Text(p.Bounds, font.Sized(font.Size*scale).Centered(), label)
}

// bestMark is the best that a letter has earned in these scored rows.
func bestMark(rows []krunk.Row, letter byte) (best krunk.Mark, earned bool) {
	for _, row := range rows {
		for i, mark := range row.Clue {
			if row.Word[i] == letter {
				best, earned = max(best, mark), true
			}
		}
	}
	return best, earned
}

func (s *screen) drawKeyboard(p *widgets.Painter) {
	for i, row := range s.keyboard {
		width := float32(-gap)
		for _, k := range row {
			width += k.width() + gap
		}
		area := widgets.At((table.Width-width)/2, lowerTop+float32(i)*(keyHeight+gap), width, keyHeight)
		for _, k := range row {
			p.Place(area.Cut(k.width()), k)
			area.Cut(gap)
		}
	}
}
