package calpoker

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"hotpotato/app/widgets"
	"hotpotato/games/calpoker"
)

// dragThreshold is how far the pointer must travel for a press to be a drag and not a click.
const dragThreshold = 4

// dragState is the player's own row while it is being rearranged. Positions are measured in slots.
type dragState struct {
	dragging bool
	dragged  calpoker.Card
	dragAt   float32

	sliding  widgets.Animation
	slidFrom map[calpoker.Card]float32
	slid     float32
}

// cardPosition is where one of the player's cards is now, which may be between two slots.
func (s *screen) cardPosition(card calpoker.Card) float32 {
	if s.dragging && card == s.dragged {
		return s.dragAt
	}
	slot := float32(slices.Index(s.Order, card))
	if from, moving := s.slidFrom[card]; moving {
		return from + (slot-from)*fyne.AnimationEaseOut(s.slid)
	}
	return slot
}

// animateReorder lets every card glide from where it is to where change puts it.
func (s *screen) animateReorder(change func()) {
	from := map[calpoker.Card]float32{}
	for _, card := range s.Order {
		from[card] = s.cardPosition(card)
	}
	change()
	s.slidFrom = from
	s.sliding.Play(slideDuration, func(progress float32) {
		s.slid = progress
		s.felt.Refresh()
	})
}

func (s *screen) dragTo(position float32) {
	s.dragAt = min(max(position, 0), rowLength-1)
	from, to := slices.Index(s.Order, s.dragged), int(s.dragAt+0.5)
	if from != to {
		s.animateReorder(func() { s.Order = slices.Insert(slices.Delete(s.Order, from, from+1), to, s.dragged) })
	}
	s.felt.Refresh()
}

// A dragHandle is the invisible widget that receives pointer events over one slot of the player's row.
type dragHandle struct {
	widgets.Drawing
	screen *screen
	slot   int
	travel fyne.Delta
}

func newDragHandle(s *screen, slot int) *dragHandle {
	g := &dragHandle{screen: s, slot: slot}
	g.Init(g, func(*widgets.Painter) {})
	return g
}

func (g *dragHandle) Tapped(*fyne.PointEvent) { g.screen.toggleCard(g.slot) }

func (g *dragHandle) Dragged(event *fyne.DragEvent) {
	s := g.screen
	g.travel = fyne.NewDelta(g.travel.DX+event.Dragged.DX, g.travel.DY+event.Dragged.DY)
	if !s.dragging && s.isChoosing() && math.Hypot(float64(g.travel.DX), float64(g.travel.DY)) >= dragThreshold {
		s.dragging, s.dragged, s.hovered = true, s.Order[g.slot], nil
	}
	if s.dragging {
		s.dragTo(float32(g.slot) + g.travel.DX/s.felt.Scale()/slotWidth)
	}
}

func (g *dragHandle) DragEnd() {
	s := g.screen
	g.travel = fyne.Delta{}
	if !s.dragging {
		s.toggleCard(g.slot)
		return
	}
	s.animateReorder(func() { s.dragging = false })
	s.saveDraft()
}

func (g *dragHandle) MouseIn(*desktop.MouseEvent)    { g.hover(g) }
func (g *dragHandle) MouseOut()                      { g.hover(nil) }
func (g *dragHandle) MouseMoved(*desktop.MouseEvent) {}
func (g *dragHandle) Cursor() desktop.Cursor         { return desktop.PointerCursor }

func (g *dragHandle) hover(over *dragHandle) {
	g.screen.hovered = over
	g.screen.felt.Refresh()
}
