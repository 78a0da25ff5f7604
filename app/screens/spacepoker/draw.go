package spacepoker

import (
	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/spacepoker"
)

const (
	slotWidth = table.CardWidth + 10
	boardTop  = 182
	seatLeft  = 64
	noteLeft  = table.Width/2 + slotWidth + 14
	noteRight = table.Width - 32
)

// A seatLayout is the position of one player's cards, seat and bet.
type seatLayout struct {
	side                      games.Side
	cardsTop, seatTop, betTop float32
	// bar is how far from a card's top the mark of a played card goes.
	bar float32
}

var (
	far  = seatLayout{games.Them, 34, 74, 136, -10}
	near = seatLayout{games.Us, 408, 444, 406, table.CardHeight + 7}

	potArea    = widgets.At(24, boardTop, 148, table.CardHeight)
	statusArea = widgets.At(40, boardTop+table.CardHeight+14, table.Width-80, 80)
)

// slot is the place of a card in a centred row.
func slot(index, of int, top float32) widgets.Rect {
	return widgets.At((table.Width-float32(of)*slotWidth+10)/2+float32(index)*slotWidth, top, table.CardWidth, table.CardHeight)
}

func (at seatLayout) hole(index int) widgets.Rect {
	return slot(index, spacepoker.HoleSize, at.cardsTop)
}

func (at seatLayout) bet() widgets.Rect {
	return widgets.At(seatLeft+10, at.betTop, table.SeatWidth, 28)
}

func boardSlot(index int) widgets.Rect { return slot(index, spacepoker.BoardSize, boardTop) }

func interpolateRect(from, to widgets.Rect, progress float32) widgets.Rect {
	return from.Shift((to.X-from.X)*progress, (to.Y-from.Y)*progress)
}

func (s *screen) draw(p *widgets.Painter) {
	f := s.frame()
	if f.dealt == cardCount(s.view) {
		s.handName = s.view.Mine.Hand
	}
	table.DrawFelt(p, s.scene.PlayMoney)
	p.Place(widgets.At(noteRight-switchWidth, 28, switchWidth, switchHeight), s.unitSwitch)
	s.drawBoard(p, f)
	s.drawPot(p, f)
	s.drawPlayer(p, f, far, s.scene.Them, s.view.Theirs)
	s.drawPlayer(p, f, near, s.scene.Me, s.view.Mine)
	s.drawStatus(p)
}

func (s *screen) drawBoard(p *widgets.Painter, f animationFrame) {
	for i := range spacepoker.BoardSize {
		table.DrawSlot(p, boardSlot(i))
	}
	for i, rank := range s.view.Board {
		if arrived := f.dealt - float32(spacepoker.HoleSize+i); arrived > 0 {
			played := isCardPlayed(s.view.Mine, spacepoker.HoleSize+i) || s.view.Theirs.Played != nil && s.view.Theirs.Played[spacepoker.HoleSize+i]
			drawFlippingCard(p, boardSlot(i), rank.Face(), arrived, opacity(played, f))
		}
	}
}

// isCardPlayed reports whether a card counts for a player. Before the river is called, all do.
func isCardPlayed(row spacepoker.Row, index int) bool { return row.Played == nil || row.Played[index] }

func opacity(played bool, f animationFrame) float32 {
	if played {
		return 1
	}
	return widgets.Ease(1, table.UnplayedOpacity, f.paid)
}

// drawFlippingCard paints a card on its way from face down, at 0, to face up, at 1.
func drawFlippingCard(p *widgets.Painter, card widgets.Rect, rank string, turned, opacity float32) {
	width := widgets.Ease(-1, 1, turned) * card.W
	switch {
	case width < -0.7*card.W:
		table.DrawBack(p, card.Center(-width, card.H))
	case width < 0:
		p.Fill(card.Center(-width, card.H), 4, theme.CardBack)
	case width < 0.8*card.W:
		table.Face{}.Draw(p, card.Center(width, card.H), opacity)
	default:
		table.Face{Rank: rank}.Draw(p, card.Center(width, card.H), opacity)
	}
}

func (s *screen) drawPlayer(p *widgets.Painter, f animationFrame, at seatLayout, seat table.Seat, row spacepoker.Row) {
	stack := row.Stack
	if outcome := s.scene.Outcome; outcome != nil {
		stack = chia.Mojos(int64(s.scene.Stake) + map[games.Side]int64{games.Us: outcome.Net, games.Them: -outcome.Net}[at.side])
	}
	if seat.Money = s.unitSwitch.formatAmount(stack); stack == 0 && s.scene.Outcome == nil {
		seat.Money = "All-in"
	}
	seat.Draw(p, seatLeft, at.seatTop)
	switch {
	case f.paid > 0:
	case row.Bet > 0:
		s.drawChips(p, at.bet(), row.Bet)
	case row.Checked && row.Stack > 0:
		p.Pill(at.bet(), theme.Black.Fade(0.35), theme.White, "Check")
	}
	s.drawHole(p, f, at, row)
	s.drawNotes(p, f, at, row)
	if f.paid > 0 && row.Cards != nil {
		drawBars(p, f, at, row)
	}
}

func (s *screen) drawHole(p *widgets.Painter, f animationFrame, at seatLayout, row spacepoker.Row) {
	folded := s.view.Phase == spacepoker.Folded && s.view.Winner != at.side
	for i := range spacepoker.HoleSize {
		table.DrawSlot(p, at.hole(i))
	}
	for i := range spacepoker.HoleSize {
		arrived := f.dealt - float32(i)
		card := interpolateRect(boardSlot(2), at.hole(i), widgets.Ease(0, 1, arrived))
		switch {
		case arrived <= 0:
		case folded && at == near:
			drawFlippingCard(p, card, row.Cards[i].Face(), 1, widgets.Ease(1, table.UnplayedOpacity, f.turned))
		case folded:
			if f.turned < 1 {
				drawFlippingCard(p, card.Inset(0, card.H/2*f.turned), "", f.turned/2, 1)
			}
		case row.Cards == nil:
			table.DrawBack(p, card)
		case at == near:
			drawFlippingCard(p, card, row.Cards[i].Face(), arrived, opacity(isCardPlayed(row, i), f))
		default:
			drawFlippingCard(p, card, row.Cards[i].Face(), f.turned, opacity(isCardPlayed(row, i), f))
		}
	}
}

// drawBars marks a player's five: the opponent's above the cards, and ours below.
func drawBars(p *widgets.Painter, f animationFrame, at seatLayout, row spacepoker.Row) {
	color := theme.White
	if at == near {
		color = theme.Gold
	}
	for i, played := range row.Played {
		card := boardSlot(i - spacepoker.HoleSize)
		if i < spacepoker.HoleSize {
			card = at.hole(i)
		}
		if played {
			p.Fill(widgets.At(card.X+8, card.Y+at.bar, card.W-16, 5), 2.5, color.Fade(f.paid))
		}
	}
}

// drawNotes writes beside a player's cards what they make, and how the hand ended for them.
func (s *screen) drawNotes(p *widgets.Painter, f animationFrame, at seatLayout, row spacepoker.Row) {
	area := widgets.At(noteLeft, at.cardsTop+32, noteRight-noteLeft, 74)
	pills, hand, visible := area.CutTop(28), s.handName, f.dealt >= spacepoker.HoleSize
	if at == far {
		hand, visible = row.Hand, f.turned == 1
	}
	if verdict, background, foreground := s.describeResult(at.side); verdict != "" {
		pills.Cut(p.Pill(pills, background, foreground, verdict) + 8)
	}
	if !visible {
		return
	}
	if row.Boost {
		p.Pill(pills, theme.Gold, theme.Ink, "+ Boost")
	}
	p.WordwiseParagraph(area, theme.Body.WithColor(theme.White), hand)
}

func (s *screen) describeResult(side games.Side) (text string, background, foreground theme.Color) {
	switch {
	case s.scene.Outcome == nil || s.scene.Outcome.Badge != "": // the play did not decide
	case s.view.Winner == side:
		return "Winner", theme.White, theme.Ink
	case s.view.Winner == games.Nobody:
		text = "Tie"
	default:
		text = map[spacepoker.Phase]string{spacepoker.Folded: "Folded", spacepoker.Conceded: "Conceded", spacepoker.Showdown: "Beaten"}[s.view.Phase]
	}
	return text, theme.Black.Fade(0.35), theme.White
}

func (s *screen) drawPot(p *widgets.Painter, f animationFrame) {
	area := potArea.Center(potArea.W, 96)
	pile, amount := area.CutTop(28).Center(chipWidth, 28), s.unitSwitch.formatAmount(s.view.Pot)
	p.Text(area.CutTop(22), theme.Body.WithColor(theme.White).Centered(), "Pot")
	p.Text(area.CutTop(28), theme.Heading.Sized(22).WithColor(theme.White).Centered().ShrunkToFit(amount, area.W), amount)
	p.Text(area, theme.Caption.WithColor(theme.White).Centered(), s.unitSwitch.name())
	switch winner, won := map[games.Side]seatLayout{games.Us: near, games.Them: far}[s.view.Winner]; {
	case won && f.paid > 0:
		s.drawChips(p, interpolateRect(widgets.At(pile.X, pile.Y, table.SeatWidth, pile.H), winner.bet(), f.paid), s.view.Pot)
	default:
		drawPile(p, pile)
	}
}

const chipWidth = 38

func drawPile(p *widgets.Painter, area widgets.Rect) {
	for _, color := range []theme.Color{theme.Clubs, theme.Hearts} {
		chip := widgets.At(area.X, area.Y, area.H, area.H)
		p.Box(chip, chip.H/2, color, theme.White, 2)
		p.Outline(chip.Inset(7, 7), chip.H/2-7, theme.White.Fade(0.7), 1)
		area.Cut(chipWidth - area.H)
	}
}

func (s *screen) drawChips(p *widgets.Painter, area widgets.Rect, amount chia.Mojos) {
	drawPile(p, area.Cut(chipWidth+8))
	text := s.unitSwitch.formatAmount(amount)
	p.Text(area, theme.Heading.WithColor(theme.White).ShrunkToFit(text, area.W), text)
}

func (s *screen) drawStatus(p *widgets.Painter) {
	if s.scene.Outcome != nil {
		table.DrawResult(p, statusArea, s.client, s.scene)
		return
	}
	status, font := s.scene.Status, theme.Body.WithColor(theme.White).Centered()
	if s.scene.ActionRequired {
		font = theme.Heading.WithColor(theme.Gold).Centered()
		if s.view.ToCall > 0 {
			status = "Your turn: " + s.unitSwitch.formatAmount(s.view.ToCall) + " to call"
		}
		if s.view.MinRaise > s.view.Unit {
			status += ", or go all-in"
		}
	}
	p.Text(statusArea, font, status)
	if problem := s.controls.inputErr; problem != nil && s.scene.ActionRequired {
		text := widgets.FormatError(problem)
		width := min(theme.Caption.Width(text)+24, table.Width-80)
		note := widgets.At(noteRight-width, table.Height-48, width, 28)
		p.Fill(note, 8, theme.Panel)
		p.Paragraph(note.Inset(10, 0), theme.Caption.WithColor(theme.Loss), text)
	}
}
