package game

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/screens"
	"hotpotato/app/sound"
	"hotpotato/app/table"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// resultDisplayTime is how long a result stays on screen when the next hand starts automatically.
const resultDisplayTime = 2 * time.Second

// displayState is what a tableView shows. It lags behind the player while a hand's end is being revealed, so
// that no balance or list gives the result away before the cards do.
type displayState struct {
	api.Dashboard
	hand           api.Hand // its Number is zero before the first
	recent         []api.Outcome
	between        *api.BetweenHands
	offer          *api.Choice // the peer's proposal
	revealProgress float32
}

// tableView shows one session. It follows the player whether or not it is selected.
type tableView struct {
	parent *tab
	client *binding.Client
	displayState

	isRevealing      bool // displayState is frozen
	motion           widgets.Animation
	displayedResult  *api.Hand // shown for resultDisplayTime
	isClockScheduled bool

	screens     map[string]table.Screen
	idleTable   *widgets.Drawing
	tableHolder *fyne.Container
	dashboard   *dashboard
	bar         *actionBar
	rematchBar  *rematchBar
	sidebar     *sidebar
	box         fyne.CanvasObject
}

func newTableView(c *binding.Client, parent *tab) *tableView {
	t := &tableView{parent: parent, client: c, screens: map[string]table.Screen{}}
	t.idleTable, t.dashboard, t.bar, t.sidebar = newIdleTable(t), newDashboard(t), newActionBar(t), newSidebar(t)
	t.tableHolder, t.rematchBar = container.NewStack(t.idleTable), newRematchBar(t)
	// This watches ahead of the notices, so that it can hold back one that gives a result away.
	c.Watch(t.syncState, api.KindDashboard, api.KindTable, api.KindBetweenHands, api.KindChoice, binding.KindSelection)
	t.box = widgets.Column(0,
		widgets.Hotkey(t.skipReveal), t.dashboard.box, c.NewNoticeBanner(api.GameQueue),
		widgets.Grow(t.sidebar.layOutWith(t.tableHolder, widgets.Column(0, t.rematchBar.box, t.bar.box))))
	c.Watch(t.bar.draw, api.KindSafety)
	c.WatchIn(binding.GameTab, t.scheduleClockTick)
	return t
}

func (t *tableView) isSelected() bool { return t.client.SelectedTable() == t.client.SessionID() }

// findOwn returns the object of type T that belongs to t's session, or the zero value.
func findOwn[T api.Object](t *tableView) T {
	object, _ := api.Find[T](t.client.Objects, t.client.SessionID())
	return object
}

// syncState copies the session's objects into displayState. If the displayed hand has just finished, it first
// reveals the result.
func (t *tableView) syncState() {
	if !t.isSelected() {
		t.deactivate()
	}
	next := displayState{Dashboard: findOwn[api.Dashboard](t), revealProgress: 1}
	if t.isRevealing {
		t.KeepDealing = next.KeepDealing
		t.sidebar.draw()
		return
	}
	played := findOwn[api.Table](t)
	next.hand, next.recent = played.Hand, played.Recent
	if between := findOwn[api.BetweenHands](t); between.Session != "" {
		next.between = &between
	}
	for _, choice := range api.All[api.Choice](t.client.Objects) {
		if choice.Topic == api.TopicProposal && choice.SessionID == next.Session {
			next.offer = &choice
		}
	}
	isNews := t.parent.client.IsLiveUpdate
	if isNews && (t.hasNewPrompt(next) || next.Phase != t.Phase) {
		t.client.MarkUnread(binding.GameTab)
	}
	if ended := t.findJustFinishedHand(played); ended != nil && t.isSelected() {
		t.revealResult(*ended)
		return
	}
	if isNews {
		t.playSounds(next)
	}
	shown := t.displayState
	t.displayState = next
	if t.isScreenAnimating() {
		t.Dashboard, t.hand.Log = shown.Dashboard, shown.hand.Log
	}
	t.draw()
}

// isScreenAnimating reports whether the screen is still animating an update that the balances or the event log
// would disclose.
func (t *tableView) isScreenAnimating() bool {
	if t.hand.Number == 0 {
		return false
	}
	animator, isAnimator := t.currentScreen().(table.MidHandAnimator)
	if isAnimator {
		t.drawTable()
	}
	return isAnimator && animator.IsAnimating(t.syncState)
}

// deactivate ends the reveal and closes the dialogs of a table that has left the screen.
func (t *tableView) deactivate() {
	t.bar.composeDialog.Close()
	t.bar.confirmationDialog.Close()
	if t.isRevealing {
		t.isRevealing, t.displayedResult = false, nil
		t.motion.Finish()
		t.client.HoldNotices(false)
	}
}

// playSounds plays the cues for the change from the displayed state to next. revealResult plays those of a
// hand's end. An unselected table plays only sound.Turn.
func (t *tableView) playSounds(next displayState) {
	switch {
	case !t.isSelected():
	case next.hand.Number > t.hand.Number:
		t.client.PlaySound(sound.Deal)
	case next.hand.Pot > t.hand.Pot:
		t.client.PlaySound(sound.Chip)
	}
	if t.hasNewPrompt(next) {
		t.client.PlaySound(sound.Turn)
	}
}

func (t *tableView) hasNewPrompt(next displayState) bool {
	return next.hand.ActionRequired && (!t.hand.ActionRequired || next.hand.State != t.hand.State) || next.offer != nil && t.offer == nil ||
		next.hasIncomingRematch() && !t.hasIncomingRematch()
}

func (s *displayState) hasIncomingRematch() bool {
	return s.Rematch != nil && s.Rematch.IsIncoming && !s.Rematch.IsRequested
}

// findJustFinishedHand returns the displayed hand with its outcome, if played is the first update to have one.
func (t *tableView) findJustFinishedHand(played api.Table) *api.Hand {
	if t.hand.Number == 0 || t.hand.Outcome != nil {
		return nil
	}
	for _, hand := range []*api.Hand{&played.Hand, played.Previous} {
		if hand != nil && hand.Number == t.hand.Number && hand.Outcome != nil {
			return hand
		}
	}
	return nil
}

func (t *tableView) revealResult(ended api.Hand) {
	withoutOutcome := ended
	withoutOutcome.Outcome, withoutOutcome.Log = nil, t.hand.Log
	t.isRevealing, t.hand, t.revealProgress = true, withoutOutcome, 0
	t.StatusText, t.ForceCloseText = ended.Status, ""
	t.client.HoldNotices(true)
	t.draw()
	t.motion.Play(t.currentScreen().RevealTime(ended), func(progress float32) {
		if !t.isRevealing {
			return
		}
		if t.revealProgress = progress; progress < 1 {
			t.currentScreen().Show(t.buildScene())
			return
		}
		t.hand = ended
		if ended.Outcome.Net > 0 {
			t.client.PlaySound(sound.Win)
		} else {
			t.client.PlaySound(sound.Chip)
		}
		if !t.KeepDealing && findOwn[api.Table](t).Number == ended.Number {
			t.endReveal()
			return
		}
		t.draw()
		t.displayedResult = &ended
		t.client.After(resultDisplayTime, func() {
			if t.displayedResult == &ended {
				t.endReveal()
			}
		})
	})
}

// skipReveal ends the reveal on any key. It returns false, so that other handlers get the key too.
func (t *tableView) skipReveal(fyne.KeyName) bool {
	if !t.motion.Finish() && t.displayedResult != nil {
		t.endReveal()
	}
	return false
}

func (t *tableView) endReveal() {
	t.isRevealing, t.displayedResult = false, nil
	t.client.HoldNotices(false)
	t.syncState()
}

func (t *tableView) draw() {
	t.drawTable()
	t.dashboard.draw()
	t.bar.draw()
	t.rematchBar.draw()
	t.sidebar.draw()
	t.parent.strip.refresh()
	t.scheduleClockTick()
}

func (t *tableView) drawTable() {
	var shown fyne.CanvasObject = t.idleTable
	if t.hand.Number != 0 {
		t.currentScreen().Show(t.buildScene())
		shown = t.currentScreen().Table()
	}
	widgets.Replace(t.tableHolder, shown)
	t.idleTable.Refresh()
}

func (t *tableView) currentScreen() table.Screen {
	game := t.hand.Game
	if t.screens[game] == nil {
		t.screens[game] = screens.ByGame[game].New(t.client)
	}
	return t.screens[game]
}
