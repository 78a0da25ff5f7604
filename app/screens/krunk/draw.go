package krunk

import (
	"strings"
	"unicode/utf8"

	"hotpotato/app/binding"
	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games/krunk"
)

const (
	myTile, theirTile = 56, 40
	myLeft, theirLeft = 40, 484
	prizeWidth        = 100

	seatTop  = 16
	boardTop = 76
	// lowerTop is where the keyboard starts, and in its place the answer and the result.
	lowerTop = 390
)

func (s *screen) draw(p *widgets.Painter) {
	p.Panel(p.Bounds.Inset(12, 6), 20)
	s.displayedScene.Me.Draw(p, myLeft, seatTop)
	s.displayedScene.Them.Draw(p, theirLeft, seatTop)
	if s.scene.PlayMoney {
		const label = "Play money"
		between := widgets.At(myLeft+table.SeatWidth, seatTop, theirLeft-myLeft-table.SeatWidth, table.SeatHeight)
		p.Pill(between.Center(widgets.PillWidth(label), between.H), theme.PracticeFelt, theme.White, label)
	}
	if s.view.MayPick {
		s.drawPicking(p)
	} else {
		s.drawMine(p)
		s.drawTheirs(p)
	}
	mine := s.view.Mine
	if s.acceptsInput() || s.isLive() && (mine.ResultLabel == "" || s.revealedRowCount < len(mine.Rows) && s.isRunning()) {
		s.drawKeyboard(p)
	} else {
		s.drawEnding(p)
	}
}

func (s *screen) drawPicking(p *widgets.Painter) {
	const top = 140
	p.Text(widgets.At(40, top, table.Width-80, 40), theme.Title.Centered(), "Choose a word for "+s.scene.Them.Name+" to find")
	word := tileRow{word: s.maskSecret(s.letters), cursor: true}
	if len(s.pendingWords) > 0 {
		word.word = s.maskSecret(s.pendingWords[0])
	}
	word.draw(p, (table.Width-rowWidth(myTile))/2+s.shakeOffset, top+60, myTile)
	p.Paragraph(widgets.At(40, top+128, table.Width-80, 48), theme.Body.WithColor(theme.Muted).Centered(),
		"The longer it takes to find, the more of your "+s.client.FormatAmount(s.scene.Stake)+" you keep.")
}

func (s *screen) maskSecret(secret string) string {
	if s.secretHidden && s.isLive() && !s.view.Theirs.Revealed {
		return strings.Repeat("•", utf8.RuneCountInString(secret))
	}
	return secret
}

// buildLocalRows returns our rows as far as they are written: sent, queued, and the one being typed.
func (s *screen) buildLocalRows() (lines []tileRow) {
	mine := s.view.Mine
	for i, row := range mine.Rows {
		lines = append(lines, tileRow{word: row.Word, clue: row.Clue, flipProgress: func(column int) float32 { return s.tileProgress(i, column) }})
	}
	if !s.isLive() {
		return lines
	}
	for _, word := range mine.Queue {
		lines = append(lines, tileRow{word: word, queued: true})
	}
	for _, word := range s.pendingWords {
		lines = append(lines, tileRow{word: word})
	}
	if s.acceptsInput() {
		lines = append(lines, tileRow{word: s.letters, cursor: !s.isRunning() || s.letters != ""})
	}
	return lines
}

func (s *screen) drawMine(p *widgets.Painter) {
	s.drawBoard(p, s.buildLocalRows(), myLeft, myTile, min(s.revealedRowCount, findPrizeRow(s.view.Mine)))
}

func (s *screen) drawTheirs(p *widgets.Painter) {
	theirs := s.view.Theirs
	var lines []tileRow
	for _, row := range theirs.Rows {
		lines = append(lines, tileRow{word: row.Word, clue: row.Clue})
	}
	s.drawBoard(p, lines, theirLeft, theirTile, findPrizeRow(theirs))

	const top = boardTop + krunk.MaxGuesses*(theirTile+gap)
	caption := widgets.At(theirLeft, top+6, table.Width-theirLeft-24, 24)
	p.Text(caption.Cut(84), theme.Caption.Bold(), "Your word")
	s.drawResult(p, caption, theirs)
	tileRow{word: s.maskSecret(theirs.Secret)}.draw(p, theirLeft, top+34, theirTile)
}

// findPrizeRow is the row whose prize is being played for or was won. It is past the last if none is.
func findPrizeRow(b krunk.Board) int {
	if b.Revealed && !b.Missed() {
		return len(b.Rows) - 1
	}
	return countRevealableRows(b)
}

func (s *screen) drawBoard(p *widgets.Painter, lines []tileRow, left, side float32, playedFor int) {
	bold := theme.Strong
	for _, prize := range s.view.Prizes {
		bold = bold.ShrunkToFit(s.client.FormatNumber(prize.Amount), prizeWidth)
	}
	for i, prize := range s.view.Prizes {
		var row tileRow
		if i < len(lines) {
			row = lines[i]
		}
		x, y := left, boardTop+float32(i)*(side+gap)
		if row.cursor {
			x += s.shakeOffset
		}
		row.draw(p, x, y, side)

		font := theme.Body.WithColor(theme.Muted).Sized(bold.Size)
		if i == playedFor {
			font = bold
		}
		p.Text(widgets.At(left+rowWidth(side)+12, y, prizeWidth, side), font, s.client.FormatNumber(prize.Amount))
	}
}

// drawResult says how one game ended, and what that won or cost.
func (s *screen) drawResult(p *widgets.Painter, area widgets.Rect, b krunk.Board) {
	p.Text(area.Cut(theme.Strong.Width(b.ResultLabel)+10), theme.Strong, b.ResultLabel)
	if b.Net != 0 {
		net := s.client.FormatSigned(b.Net)
		p.Text(area, theme.Strong.WithColor(binding.NetColor(b.Net)).ShrunkToFit(net, area.W), net)
	}
}

// drawEnding takes the keyboard's place once we have no more to guess.
func (s *screen) drawEnding(p *widgets.Painter) {
	mine := s.view.Mine
	area := widgets.At(myLeft, lowerTop, theirLeft-myLeft, theirTile)
	if mine.Missed() {
		answer := tileRow{word: mine.Secret, answer: true, flipProgress: func(column int) float32 { return s.tileProgress(len(mine.Rows), column) }}
		answer.draw(p, area.X, area.Y, theirTile)
		area.Cut(rowWidth(theirTile) + 12)
	}
	if s.isRunning() {
		return
	}
	s.drawResult(p, area, mine)
	if s.scene.Outcome != nil {
		banner := widgets.At(myLeft-12, lowerTop+theirTile+10, table.Width-2*(myLeft-12), 104)
		felt := theme.Felt
		if s.scene.PlayMoney {
			felt = theme.PracticeFelt
		}
		p.Fill(banner, 14, felt)
		table.DrawResult(p, banner.Inset(16, 0), s.client, s.scene)
	}
}
