// Package krunk is the Krunk table.
package krunk

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games/krunk"
	"hotpotato/session/api"
)

// Registration is the game's entry among the screens.
var Registration = table.Registration{New: newScreen, EventDrawer: renderEvent}

const secretHiddenKey = "krunk.hiding"

type screen struct {
	client *binding.Client
	scene  table.Scene
	view   krunk.View
	// displayedScene is the latest scene that the tiles have caught up with. The seats and the status line
	// come from it, since they would tell how a row will turn out.
	displayedScene table.Scene
	secretHidden   bool
	flipAnimation
	wordInput

	panel           *widgets.Drawing
	status          *widgets.Drawing
	table, controls fyne.CanvasObject
	keyboard        [3][]*key
	suggest, hide   *widgets.Button
}

func newScreen(c *binding.Client) table.Screen {
	s := &screen{client: c, secretHidden: c.LoadUIState(secretHiddenKey) != ""}
	s.changed = s.redraw
	s.panel = widgets.NewDrawing(0, 0, s.draw)
	s.panel.Design = fyne.NewSize(table.Width, table.Height)
	s.table = container.NewStack(widgets.Hotkey(s.handleKey), s.panel)
	s.keyboard = newKeyboard(s)
	s.status = widgets.NewDrawing(0, 0, s.drawStatus)
	s.suggest = widgets.NewButton("Random word", s.suggestSecret).WithKey(fyne.KeyF8)
	s.hide = widgets.NewButton("", s.toggleSecretHidden).WithKey(fyne.KeyF9)
	s.controls = widgets.Row(10, widgets.Grow(s.status), s.suggest, widgets.Sized(236, 0, s.hide))
	return s
}

func (s *screen) Table() fyne.CanvasObject    { return s.table }
func (s *screen) Controls() fyne.CanvasObject { return s.controls }

func (s *screen) RevealTime(api.Hand) time.Duration { return s.remainingDuration() }

func (s *screen) Show(scene table.Scene) {
	first, moved := s.scene.Number == 0, scene.State != s.scene.State
	s.scene, s.view = scene, scene.View.(krunk.View)
	if moved {
		s.handleNewStep()
	}
	if first {
		s.loadDraft()
	}
	if !s.acceptsInput() {
		s.letters, s.errorText = "", ""
	}
	s.revealRows(countRevealableRows(s.view.Mine), !first && s.isLive() && s.client.IsLiveUpdate && scene.Outcome == nil)
}

// IsAnimating implements table.MidHandAnimator.
func (s *screen) IsAnimating(told func()) bool {
	if s.isRunning() {
		s.done = func() { s.client.After(0, told) }
	}
	return s.isRunning()
}

// isLive is false in a replay.
func (s *screen) isLive() bool { return s.scene.State != "" }

func (s *screen) redraw() {
	if !s.isRunning() {
		s.displayedScene = s.scene
	} else if s.displayedScene.Them.ToAct { // their clock would stand still
		s.displayedScene.Them.ToAct, s.displayedScene.Them.Status = false, ""
	}
	widgets.SetVisible(s.suggest, s.view.MayPick)
	if s.secretHidden {
		s.hide.SetLabel("Show my word")
	} else {
		s.hide.SetLabel("Hide my word")
	}
	s.status.Refresh()
	s.panel.Refresh()
}

func (s *screen) toggleSecretHidden() {
	s.secretHidden = !s.secretHidden
	s.client.StoreUIState(secretHiddenKey, map[bool]string{true: "yes"}[s.secretHidden])
	s.redraw()
}

func (s *screen) drawStatus(p *widgets.Painter) {
	switch {
	case s.errorText != "":
		p.Paragraph(p.Bounds, theme.Heading.WithColor(theme.Loss), s.errorText)
	case s.isRunning():
		p.Text(p.Bounds, theme.Heading.WithColor(theme.Muted), "Scoring your guess")
	default:
		p.Paragraph(p.Bounds, theme.Heading, s.displayedScene.Status)
	}
}
