package game

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/assets"
	"hotpotato/engine"
	"hotpotato/session/api"
)

// Going on chain has its own key, so that a late press meant for Cash out cannot start a dispute.
const (
	mainKey  = fyne.KeyF4
	chainKey = fyne.KeyF6
)

// dashboard is the row that shows a session's balances, phase and buttons.
type dashboard struct {
	*tableView
	box          fyne.CanvasObject
	statusStripe *widgets.Drawing
	summary      *widgets.Drawing
	buttons      *fyne.Container
	shownButtons []api.Button
	closeButton  *widgets.Button

	stallBanner        *widgets.Banner
	dismissedWaitStart time.Time // the WaitingSince for which stallBanner was dismissed

	namesakeBanner     *widgets.Banner
	dismissedSessionID string // the session for which namesakeBanner was dismissed
}

func newDashboard(t *tableView) *dashboard {
	d := &dashboard{tableView: t, buttons: widgets.Row(8)}
	d.statusStripe = widgets.NewDrawing(4, 0, func(p *widgets.Painter) { p.Fill(p.Bounds, 0, d.statusColor()) })
	d.summary = widgets.NewDrawing(0, 55, d.drawSummary)
	d.stallBanner = widgets.NewBanner(func() {
		d.dismissedWaitStart = d.WaitingSince
		d.draw()
	})
	d.namesakeBanner = widgets.NewBanner(func() {
		d.dismissedSessionID = d.Session
		d.draw()
	})
	d.closeButton = widgets.NewButton("Close table", func() { d.client.Do(api.CloseTable{Session: d.Session}) }).Small().WithKey(mainKey)
	d.box = widgets.Column(0,
		widgets.WithBackground(theme.Panel, widgets.Row(0, d.statusStripe, widgets.Grow(widgets.Pad(12, 0, widgets.Row(16, widgets.Grow(d.summary), widgets.Row(0, d.buttons, d.closeButton)))))),
		widgets.Separator(), d.namesakeBanner.Box, d.stallBanner.Box)
	return d
}

func (d *dashboard) newPressHandler(button api.ButtonID) func() {
	return func() { d.client.Do(api.Press{Session: d.Session, Button: button}) }
}

func (d *dashboard) draw() {
	d.statusStripe.Refresh()
	d.summary.Refresh()
	widgets.SetVisible(d.closeButton, d.Receipt != nil && len(d.Buttons) == 0)
	if d.ForceCloseText == "" || d.WaitingSince.Equal(d.dismissedWaitStart) {
		d.stallBanner.Set("", "", false)
	} else {
		d.stallBanner.Set(d.Peer.Alias+" has kept you waiting. You can wait, or press F6 to go on chain.", d.ForceCloseText, false)
	}
	if d.Relation != api.RelationNamesake || d.Session == d.dismissedSessionID {
		d.namesakeBanner.Set("", "", false)
	} else {
		d.namesakeBanner.Set("This is a stranger, not the "+d.Peer.Alias+" whom you know.", "They have proved another identity key.", false)
	}
	if slices.Equal(d.shownButtons, d.Buttons) {
		return
	}
	d.shownButtons = d.Buttons
	var buttons []fyne.CanvasObject
	for _, offered := range slices.Backward(d.shownButtons) {
		button := widgets.NewButton(offered.Label, d.newPressHandler(offered.ID)).Small()
		switch {
		case offered.Disabled:
			button.Disable()
		case offered.ID == api.GoOnChain:
			button.WithKey(chainKey)
		default:
			button.WithKey(mainKey)
		}
		buttons = append(buttons, button)
	}
	widgets.Replace(d.buttons, buttons...)
}

// statusColor encodes the phase and the peer's liveness, which the label and sentence also give as text.
func (d *dashboard) statusColor() theme.Color {
	switch {
	case d.Receipt != nil:
		return theme.Line
	case d.Liveness == api.PeerDead:
		return theme.Loss
	case d.Phase == engine.Active && d.Liveness != api.PeerDegraded:
		return theme.Gain
	}
	return theme.Action
}

func (d *dashboard) drawSummary(p *widgets.Painter) {
	area := p.Bounds.Inset(0, 5)
	top := area.CutTop(26)
	figure := func(name, amount string, c theme.Color) {
		label, value := theme.Body.WithColor(theme.Muted), theme.Heading.WithColor(c)
		nameWidth := min(label.Width(name), 110)
		if nameWidth+6+value.Width(amount) > top.W {
			top.W = 0 // an amount is never cut short, and the table shows the later ones too
			return
		}
		p.Text(top.Cut(nameWidth).Shift(0, 1), label, name)
		top.Cut(6)
		p.Text(top.Cut(value.Width(amount)), value, amount)
		top.Cut(20)
	}
	figure("Session", d.client.FormatSigned(d.Profit)+" "+d.client.Unit().String(), binding.NetColor(d.Profit))
	figure("You", d.client.FormatNumber(d.LocalBalance), theme.Text)
	figure(d.Peer.Alias, d.client.FormatNumber(d.RemoteBalance), theme.Text)
	if d.InPlay > 0 {
		figure("In play", d.client.FormatNumber(d.InPlay), theme.Text)
	}

	potato := area.Cut(18).Center(18, 18)
	if d.Potato {
		p.Picture(potato, assets.Potato, 1)
	} else {
		p.Picture(potato, assets.Potato, 0.2)
	}
	area.Cut(6)
	phase := theme.Caption.Bold().WithColor(theme.Text)
	p.Text(area.Cut(phase.Width(d.Label)+8), phase, d.Label)
	if d.CoverageLabel != "" {
		style := theme.Caption
		if d.Covered {
			style = style.WithColor(theme.Gain)
		}
		p.Text(area.Cut(min(style.Width(d.CoverageLabel+".")+8, area.W)), style, d.CoverageLabel+".")
	}
	p.Text(area, theme.Caption, d.StatusText)
}

// describeProgress is the label with the step that it has come to.
func (s *displayState) describeProgress() string {
	if s.StepCount == 0 {
		return s.Label
	}
	return fmt.Sprintf("%s: step %d of %d", s.Label, s.Step, s.StepCount)
}

// showCoins lists the session's terms, and its coins for looking up on the chain.
func (t *tableView) showCoins() {
	c, value := t.client, func(text string) fyne.CanvasObject { return widgets.NewLabel(theme.Body, text) }
	body := widgets.Column(8,
		widgets.LabeledRow("Opponent's id", value(t.Peer.ShortID())),
		widgets.LabeledRow("Opponent's key", widgets.NewLabel(theme.Code, cmp.Or(t.Peer.Fingerprint, "None proved"))),
		widgets.LabeledRow("Buy-ins", value("You "+c.FormatAmount(t.Terms.MyBuyIn)+", they "+c.FormatAmount(t.Terms.TheirBuyIn))),
		widgets.LabeledRow("Time to answer a cheat", value(widgets.FormatCount(t.Terms.UnrollTimeout, "block"))),
		widgets.Separator())
	if t.CoverageText != "" {
		body.Add(widgets.NewParagraph(theme.Body, t.CoverageText))
	}
	for _, line := range t.describeOnChainGames() {
		body.Add(widgets.NewParagraph(theme.Body, line))
	}
	if len(t.Coins) == 0 {
		body.Add(widgets.NewParagraph(theme.Body.WithColor(theme.Muted), "There is no coin yet."))
	}
	for _, coin := range t.Coins {
		const ends = 12
		id := coin.ID.String()
		body.Add(widgets.LabeledRow(coin.Label+" coin", widgets.NewLabel(theme.Code, id[:ends]+"…"+id[len(id)-ends:]), widgets.NewCopyButton(coin.ID.String)))
	}
	var dialog *widgets.Dialog
	dialog = widgets.OpenDialog(c.Canvas(), "This session on the chain", body,
		widgets.NewButton("Close", func() { dialog.Close() }).WithKey(fyne.KeyEscape))
}
