package calpoker

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/assets"
	"hotpotato/games"
	"hotpotato/games/calpoker"
)

const (
	slotWidth = table.CardWidth + 10
	rowLeft   = (table.Width - rowLength*slotWidth + 10) / 2

	theirRowTop = 84
	myRowTop    = 336
)

// The showdown: their four light up, the eight cross over, and the unplayed fade.
const (
	highlightDuration = 300 * time.Millisecond
	swapDuration      = 800 * time.Millisecond
	fadeDuration      = 250 * time.Millisecond
	showdownDuration  = highlightDuration + swapDuration + fadeDuration
)

var middle = widgets.At(rowLeft, theirRowTop+table.CardHeight, table.Width-2*rowLeft, myRowTop-theirRowTop-table.CardHeight)

func slotAt(position, top float32) widgets.Rect {
	return widgets.At(rowLeft+position*slotWidth, top, table.CardWidth, table.CardHeight)
}

// A cardLayout is where and how one card lies in this frame.
type cardLayout struct {
	card    calpoker.Card
	area    widgets.Rect
	halo    float32
	opacity float32
	layer   int
}

func (s *screen) draw(p *widgets.Painter) {
	table.DrawFelt(p, s.scene.PlayMoney)
	s.scene.Them.Draw(p, table.SeatLeft, table.FarSeatTop)
	s.scene.Me.Draw(p, table.SeatLeft, table.NearSeatTop)
	s.drawMiddle(p)
	if s.view.Mine.Dealt == nil {
		for slot := range rowLength {
			table.DrawBack(p, slotAt(float32(slot), theirRowTop))
			table.DrawBack(p, slotAt(float32(slot), myRowTop))
		}
		return
	}
	if s.dragging || s.view.Phase == calpoker.Showdown && s.scene.Reveal < 1 {
		for slot := range rowLength {
			table.DrawSlot(p, slotAt(float32(slot), theirRowTop))
			table.DrawSlot(p, slotAt(float32(slot), myRowTop))
		}
	}
	layouts := s.layoutCards()
	slices.SortStableFunc(layouts, func(a, b cardLayout) int { return cmp.Compare(a.layer, b.layer) })
	for _, pose := range layouts {
		if pose.halo > 0 {
			table.DrawHalo(p, pose.area, pose.halo)
		}
		face(pose.card).Draw(p, pose.area, pose.opacity)
	}
	s.drawArrows(p, layouts)
	if s.isChoosing() {
		s.drawChoosing(p)
	}
	if s.view.Phase == calpoker.Showdown && s.scene.Outcome != nil {
		s.drawResult(p, table.FarSeatTop, games.Them, s.view.Theirs)
		s.drawResult(p, table.NearSeatTop, games.Us, s.view.Mine)
	}
}

// phaseProgress is the progress of the part of the showdown that starts at start and lasts for length.
func (s *screen) phaseProgress(start, length time.Duration) float32 {
	if s.view.Phase != calpoker.Showdown {
		return 0
	}
	return widgets.Ease(0, 1, (s.scene.Reveal*float32(showdownDuration)-float32(start))/float32(length))
}

func (s *screen) givenCards() []calpoker.Card {
	if s.isChoosing() {
		return s.Chosen
	}
	return s.view.Mine.Given
}

func (s *screen) layoutCards() []cardLayout {
	var layouts []cardLayout
	ends := map[calpoker.Card]widgets.Rect{}
	spread := func(position float32) float32 { return widgets.Ease((rowLength-1)/2.0, position, s.dealProgress) }
	for i, card := range s.view.Theirs.Dealt {
		theirs := cardLayout{card: card, area: slotAt(spread(float32(i)), theirRowTop), opacity: 1}
		if s.view.Theirs.Held != nil {
			ends[s.view.Theirs.Held[i]] = theirs.area
		}
		if slices.Contains(s.view.Theirs.Given, card) {
			theirs.halo, theirs.layer = s.phaseProgress(0, highlightDuration), 1
			theirs.area.Y += table.ChosenLift * theirs.halo
		}
		layouts = append(layouts, theirs)
	}
	for i, card := range s.view.Mine.Dealt {
		mine := cardLayout{card: card, area: slotAt(spread(s.cardPosition(card)), myRowTop), opacity: 1}
		if s.view.Mine.Held != nil {
			ends[s.view.Mine.Held[i]] = mine.area
		}
		if slices.Contains(s.givenCards(), card) {
			mine.halo, mine.layer = 1, 1
			mine.area.Y -= table.ChosenLift
		} else if s.isChoosing() && s.hovered != nil && s.Order[s.hovered.slot] == card {
			mine.area.Y -= table.HoverLift
		}
		if s.dragging && card == s.dragged {
			mine.layer = 2
		}
		layouts = append(layouts, mine)
	}
	if s.view.Phase == calpoker.Showdown {
		s.animateSwap(layouts, ends)
	}
	return layouts
}

// animateSwap carries each card toward the position where it ends the hand.
func (s *screen) animateSwap(layouts []cardLayout, ends map[calpoker.Card]widgets.Rect) {
	crossed, faded := s.phaseProgress(highlightDuration, swapDuration), s.phaseProgress(highlightDuration+swapDuration, fadeDuration)
	for i := range layouts {
		pose, end := &layouts[i], ends[layouts[i].card]
		pose.area = pose.area.Shift((end.X-pose.area.X)*crossed, (end.Y-pose.area.Y)*crossed)
		pose.halo *= 1 - faded
		if !slices.Contains(s.view.Mine.Played, pose.card) && !slices.Contains(s.view.Theirs.Played, pose.card) {
			pose.opacity -= (1 - table.UnplayedOpacity) * faded
		}
	}
}

// drawArrows points each chosen card toward the player who will get it.
func (s *screen) drawArrows(p *widgets.Painter, layouts []cardLayout) {
	if s.phaseProgress(highlightDuration, swapDuration) > 0 || s.scene.Outcome != nil {
		return
	}
	for _, pose := range layouts {
		arrow, reach := pose.area.Center(16, 16), float32(table.CardHeight/2+14)
		switch {
		case pose.halo == 0:
		case slices.Contains(s.givenCards(), pose.card):
			p.Picture(arrow.Shift(0, -reach), assets.ArrowUp, 1)
		default:
			p.Picture(arrow.Shift(0, reach), assets.ArrowDown, pose.halo)
		}
	}
}

func (s *screen) drawMiddle(p *widgets.Painter) {
	if s.scene.Outcome != nil {
		table.DrawResult(p, middle, s.client, s.scene)
		return
	}
	area := middle.Center(middle.W, 52).Shift(0, -8)
	p.Text(area.CutTop(28), theme.Heading.WithColor(theme.White).Centered(), "Pot "+s.client.FormatAmount(s.scene.Pot))
	p.Text(area, theme.Body.WithColor(theme.White).Centered(), s.scene.Status)
}

func (s *screen) drawChoosing(p *widgets.Painter) {
	for slot, grip := range s.dragHandles {
		area := slotAt(float32(slot), myRowTop)
		p.Text(widgets.At(area.X, area.Y+area.H+5, area.W, 18), theme.Caption.WithColor(theme.White).Centered(), strconv.Itoa(slot+1))
		p.Place(area.Inset(0, -table.ChosenLift-4), grip)
	}
	if len(s.Chosen) == calpoker.GiveSize {
		kept := slices.DeleteFunc(slices.Clone(s.Order), func(c calpoker.Card) bool { return slices.Contains(s.Chosen, c) })
		drawCaption(p, table.NearSeatTop, "You keep: "+calpoker.Describe(kept))
	}
}

// drawResult puts a badge on one side of a seat, and what its five cards make on the other.
func (s *screen) drawResult(p *widgets.Painter, seatTop float32, side games.Side, row calpoker.Row) {
	drawCaption(p, seatTop, row.Hand)
	if s.scene.Outcome.Badge != "" {
		return // the cards did not decide
	}
	verdict, ground, ink := "Beaten", theme.Black.Fade(0.3), theme.White
	switch s.view.Winner {
	case side:
		verdict, ground, ink = "Winner", theme.Gold, theme.Ink
	case games.Nobody:
		verdict = "Tie"
	}
	p.Pill(widgets.At(table.SeatLeft-12-widgets.PillWidth(verdict), seatTop, 0, table.SeatHeight), ground, ink, verdict)
}

func drawCaption(p *widgets.Painter, seatTop float32, text string) {
	const left = table.SeatLeft + table.SeatWidth + 14
	p.WordwiseParagraph(widgets.At(left, seatTop, table.Width-rowLeft-left, table.SeatHeight), theme.Body.WithColor(theme.White), text)
}
