// Package spacepoker is the Space Poker table.
package spacepoker

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/table"
	"hotpotato/app/widgets"
	"hotpotato/games/spacepoker"
	"hotpotato/session/api"
)

// Registration is the game's entry among the screens.
var Registration = table.Registration{New: newScreen, TwoColumns: true}

// A card takes dealDuration to arrive, or runoutDuration when no bet is left to make. At the end the cards
// turn over or are thrown in, and only then does the pot move.
const (
	dealDuration   = 160 * time.Millisecond
	runoutDuration = 420 * time.Millisecond
	flipDuration   = 550 * time.Millisecond
	payDuration    = 450 * time.Millisecond
)

type screen struct {
	client *binding.Client
	scene  table.Scene
	view   spacepoker.View

	felt       *widgets.Drawing
	unitSwitch *unitSwitch
	controls   *controls

	dealing widgets.Animation
	// dealt is how many of our seven cards have arrived, with a fraction for one on its way. Once
	// the hand has ended it stands still, and the scene's Reveal brings the rest.
	dealt float32
	// handName describes the cards that have been dealt so far.
	handName string
}

func newScreen(c *binding.Client) table.Screen {
	s := &screen{client: c}
	s.felt = widgets.NewDrawing(0, 0, s.draw)
	s.felt.Design = fyne.NewSize(table.Width, table.Height)
	s.unitSwitch = newUnitSwitch(func() {
		s.controls.formatRaiseField()
		s.felt.Refresh()
	})
	s.controls = newControls(s)
	return s
}

func (s *screen) Table() fyne.CanvasObject    { return s.felt }
func (s *screen) Controls() fyne.CanvasObject { return s.controls.box }

func cardCount(v spacepoker.View) float32 { return float32(len(v.Mine.Cards) + len(v.Board)) }

func (s *screen) RevealTime(hand api.Hand) time.Duration {
	v := hand.View.(spacepoker.View)
	if v.Phase == spacepoker.Stopped {
		return 0
	}
	return time.Duration((cardCount(v)-s.dealt)*float32(runoutDuration)) + flipDuration + payDuration
}

func (s *screen) Show(scene table.Scene) {
	before, next := s.view, scene.View.(spacepoker.View)
	fresh := scene.Number != s.scene.Number || !slices.Equal(before.Mine.Cards, next.Mine.Cards) || cardCount(next) < cardCount(before)
	s.scene, s.view = scene, next
	if fresh {
		s.dealt, s.handName = 0, ""
	}
	if fresh || cardCount(next) != cardCount(before) || next.Phase.IsFinal() != before.Phase.IsFinal() {
		s.animateDeal()
	}
	s.unitSwitch.setBettingUnit(next.Unit)
	s.controls.update()
	s.felt.Refresh()
}

// animateDeal brings in the cards that are not on the table yet.
func (s *screen) animateDeal() {
	from, to, each := s.dealt, cardCount(s.view), dealDuration
	s.dealing.Finish()
	if s.dealt = from; s.view.Phase.IsFinal() {
		return
	}
	if s.view.Mine.Stack == 0 && from >= spacepoker.HoleSize {
		each = runoutDuration
	}
	s.dealing.Play(time.Duration((to-from)*float32(each)), func(progress float32) {
		s.dealt = to - (to-from)*(1-progress)
		s.felt.Refresh()
	})
	if !s.client.IsLiveUpdate || from == to {
		s.dealing.Finish()
	}
}

// An animationFrame is how far each part of the table has moved.
type animationFrame struct {
	dealt float32
	// turned and paid run from 0 to 1 as the hidden cards are shown or given up, and the pot is taken.
	turned, paid float32
}

func (s *screen) frame() animationFrame {
	count := cardCount(s.view)
	switch {
	case s.view.Phase == spacepoker.Showing && s.scene.OnChain && s.dealt == count:
		return animationFrame{dealt: count, turned: 1} // the payout may be many blocks away
	case !s.view.Phase.IsFinal():
		return animationFrame{dealt: s.dealt}
	case s.scene.Reveal >= 1:
		return animationFrame{count, 1, 1}
	}
	length := float32(s.RevealTime(s.scene.Hand))
	elapsed, left := s.scene.Reveal*length, (1-s.scene.Reveal)*length
	f := animationFrame{
		dealt:  min(count, s.dealt+elapsed/float32(runoutDuration)),
		turned: widgets.Ease(0, 1, (float32(flipDuration+payDuration)-left)/float32(flipDuration)),
		paid:   widgets.Ease(0, 1, 1-left/float32(payDuration)),
	}
	if s.scene.OnChain && s.dealt == count && s.view.Theirs.Cards != nil {
		f.turned = 1
	}
	return f
}
