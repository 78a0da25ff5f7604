package spacepoker

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/spacepoker"
	"hotpotato/session/api"
)

// controls is the action bar. Its three buttons keep their places from turn to turn.
type controls struct {
	*screen
	box, buttons           fyne.CanvasObject
	presetRow, track       *fyne.Container
	presets                []*widgets.Button
	fold, checkOrCall, bet *widgets.Button
	sizing, planning       fyne.CanvasObject
	slider                 *slider
	raiseField             *widgets.Field
	inAdvance              *widgets.Option

	decision decisionKey
	// raise is what the bet button would put on top of a call, unless inputErr is set.
	raise      chia.Mojos
	inputErr   error
	savedRaise chia.Mojos // the raise that a restart would bring back
	// armed is the button that has been pressed once for all-in.
	armed *widgets.Button
}

// A decisionKey identifies the decision that the controls are for. They reset when it changes.
type decisionKey struct {
	state string
	asked bool
}

func newControls(s *screen) *controls {
	c := &controls{screen: s}
	c.fold = widgets.NewButton("Fold", func() { c.play(spacepoker.Fold) }).WithKey(fyne.KeyF)
	c.checkOrCall = widgets.NewButton("", func() { c.confirmAndPlay(c.checkOrCall, c.view.CheckOrCall(), c.view.ToCall == c.view.Mine.Stack) }).Filled().WithKey(fyne.KeyC)
	c.bet = widgets.NewButton("", func() { c.confirmAndPlay(c.bet, spacepoker.Raise(c.raise), c.raise == c.view.MaxRaise) }).WithKey(fyne.KeyR)

	c.slider = newSlider(func(position float64) {
		stepCount := (c.view.MaxRaise - c.view.MinRaise) / c.view.Unit
		c.setRaise(c.view.MinRaise + c.view.Unit*chia.Mojos(math.Round(position*float64(stepCount))))
	})
	c.raiseField = widgets.NewField("", "Amount")
	c.raiseField.OnChange, c.raiseField.OnSubmit = c.parseRaiseField, func() { c.bet.Tapped(nil) }
	c.presetRow = widgets.Row(6)
	preset := func(label string, key fyne.KeyName, raise func() chia.Mojos) {
		button := widgets.NewButton(label, func() { c.setRaise(raise()) }).Small().WithKey(key)
		c.presets = append(c.presets, button)
		c.presetRow.Add(widgets.Grow(button))
	}
	preset("½ pot", fyne.KeyH, func() chia.Mojos { return c.view.PotRaise(50) })
	preset("Pot", fyne.KeyP, func() chia.Mojos { return c.view.PotRaise(100) })
	preset("All-in", fyne.KeyA, func() chia.Mojos { return c.view.MaxRaise })
	c.track = widgets.Grow(c.slider)
	c.sizing = widgets.Middle(widgets.Column(3, c.presetRow, widgets.Row(6, c.track, widgets.Sized(fieldWidth, 0, c.raiseField.Input()))))

	c.inAdvance = widgets.NewOption("Check in advance", func() {
		c.play(map[bool]referee.Action{false: spacepoker.Check, true: spacepoker.Wait}[c.inAdvance.IsOn()])
	}).WithKey(fyne.KeyC)
	c.planning = widgets.Middle(widgets.Column(0, c.inAdvance, widgets.Pad(6, 0, widgets.NewLabel(theme.Caption, "If they bet, you choose again."))))

	c.buttons = widgets.Row(8, widgets.Sized(104, 0, c.fold), widgets.Grow(c.checkOrCall), widgets.Grow(c.bet))
	c.box = container.New(barLayout{c}, widgets.Hotkey(c.handleKey), c.buttons, c.sizing, c.planning)
	return c
}

const (
	fieldWidth = 150
	sideWidth  = 312
	// narrowBar is the least width that has room for the presets and the slider. Their keys work without them.
	narrowBar = 720
)

// barLayout puts the buttons at the left, and beside them the amount or the check in advance.
type barLayout struct{ *controls }

func (barLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (l barLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	narrow, side := size.Width < narrowBar, float32(sideWidth)
	l.presetRow.Hidden, l.track.Hidden = narrow, narrow
	if narrow {
		if side = fieldWidth; l.planning.Visible() {
			side = l.planning.MinSize().Width
		}
	}
	l.buttons.Resize(size.SubtractWidthHeight(side+12, 0))
	for _, beside := range []fyne.CanvasObject{l.sizing, l.planning} {
		beside.Move(fyne.NewPos(size.Width-side, 0))
		beside.Resize(fyne.NewSize(side, size.Height))
	}
}

func (c *controls) isAvailable(action referee.Action) bool {
	return slices.ContainsFunc(c.scene.Actions, func(offer games.AvailableAction) bool { return offer.Name == action.Name })
}

func (c *controls) canRaise() bool { return c.view.MaxRaise > 0 }

// canSizeRaise is false when the only raise is all-in.
func (c *controls) canSizeRaise() bool { return c.view.MinRaise < c.view.MaxRaise }

func (c *controls) update() {
	if now := (decisionKey{c.scene.State, c.scene.ActionRequired}); now != c.decision {
		c.decision = now
		for _, control := range []interface{ GuardInput() }{c.fold, c.checkOrCall, c.bet, c.inAdvance} {
			control.GuardInput()
		}
		c.savedRaise = c.loadRaiseDraft()
		c.setRaise(c.savedRaise)
	}
	c.inAdvance.SetOn(c.isAvailable(spacepoker.Wait))
	widgets.SetVisible(c.planning, !c.scene.ActionRequired && len(c.scene.Actions) > 0)
	widgets.SetVisible(c.sizing, c.canSizeRaise())
}

const draftKey = "spacepoker.raise"

// loadRaiseDraft returns the raise that was saved for this decision before a restart, or the minimum.
func (c *controls) loadRaiseDraft() chia.Mojos {
	var state string
	var raise uint64
	if _, err := fmt.Sscan(c.client.LoadDraft(draftKey), &state, &raise); err != nil || state != c.scene.State {
		return c.view.MinRaise
	}
	return chia.Mojos(raise)
}

func (c *controls) saveRaiseDraft() {
	if c.canRaise() && c.raise != c.savedRaise {
		c.savedRaise = c.raise
		c.client.StoreDraft(draftKey, fmt.Sprint(c.scene.State, " ", uint64(c.raise)))
	}
}

func (c *controls) setRaise(raise chia.Mojos) {
	c.raise = max(min(raise, c.view.MaxRaise), c.view.MinRaise, c.view.Unit)
	c.formatRaiseField()
}

// formatRaiseField rewrites the field from the raise.
func (c *controls) formatRaiseField() {
	c.raiseField.SetText(c.unitSwitch.formatAmount(c.view.Theirs.Bet + c.raise))
	c.parseRaiseField()
}

func (c *controls) parseRaiseField() {
	total, err := c.unitSwitch.parseAmount(c.raiseField.Text())
	var raise chia.Mojos
	if err == nil {
		raise, err = c.view.RaiseTo(total)
	}
	if errors.Is(err, spacepoker.ErrFractionalUnit) {
		err = fmt.Errorf("%w of %s", spacepoker.ErrFractionalUnit, c.unitSwitch.formatAmount(c.view.Unit))
	}
	if c.armed, c.inputErr = nil, nil; err == nil {
		c.raise = raise
		c.saveRaiseDraft()
	} else if c.canRaise() && c.raiseField.Text() != "" {
		c.inputErr = err
	}
	c.bet.SetEnabled(err == nil)
	c.updateLabels()
	c.felt.Refresh()
}

func (c *controls) updateLabels() {
	v := c.view
	stay, bet := "Check", "Bet"
	if v.ToCall > 0 {
		stay, bet = "Call "+c.unitSwitch.formatAmount(v.ToCall), "Raise"
	}
	switch total := c.unitSwitch.formatAmount(v.Theirs.Bet + c.raise); {
	case c.bet.Disabled():
	case c.raise == v.MaxRaise:
		bet = "All-in " + total
	case v.ToCall > 0:
		bet += " to " + total
	default:
		bet += " " + total
	}
	c.checkOrCall.SetLabel(stay)
	c.bet.SetLabel(bet)
	if c.armed != nil {
		c.armed.SetLabel("Confirm all-in")
	}
	c.fold.SetEnabled(c.isAvailable(spacepoker.Fold))
	c.checkOrCall.SetEnabled(c.scene.ActionRequired)
	if c.canRaise() {
		c.slider.set(float64(c.raise-v.Unit) / float64(max(v.MaxRaise-v.Unit, 1)))
	}
}

// confirmAndPlay takes a button's action, but for all-in only on the second press.
func (c *controls) confirmAndPlay(button *widgets.Button, action referee.Action, allIn bool) {
	if allIn && c.armed != button {
		c.armed = button
		button.GuardInput()
		c.updateLabels()
		return
	}
	c.play(action)
}

func (c *controls) play(action referee.Action) {
	for _, button := range []*widgets.Button{c.fold, c.checkOrCall, c.bet} {
		button.GuardInput() // a second click must not follow the first
	}
	c.client.Canvas().Unfocus()
	c.client.Do(api.Play{State: c.scene.State, Action: action})
}

func (c *controls) handleKey(key fyne.KeyName) bool {
	c.dealing.Finish()
	switch {
	case key == fyne.KeyU:
		c.unitSwitch.Tapped(nil)
	case key == fyne.KeyEscape && c.scene.ActionRequired:
		c.client.Canvas().Unfocus()
		c.formatRaiseField()
	case !c.canSizeRaise():
		return false
	case key == fyne.KeyRight || key == fyne.KeyUp:
		c.setRaise(c.raise + c.view.Unit)
	case key == fyne.KeyLeft || key == fyne.KeyDown:
		c.setRaise(c.raise - c.view.Unit)
	case len(key) == 1 && key >= fyne.Key0 && key <= fyne.Key9, key == fyne.KeyPeriod:
		// The digit itself follows as a typed character, and finds the field waiting.
		c.raiseField.SetText("")
		c.raiseField.Focus(c.client.Canvas())
	default:
		return slices.ContainsFunc(c.presets, func(preset *widgets.Button) bool { return preset.HandleKey(key) })
	}
	return true
}
