package wallet

import (
	"cmp"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

const (
	activityRowHeight   = 48
	activityListHeight  = 390
	latestActivityCount = 4
)

var activityLabels = map[api.ActivityKind]string{
	api.ActivityDeposit:    "Deposit",
	api.ActivityPayout:     "Payout",
	api.ActivityBuyIn:      "Buy-in and fee reserve",
	api.ActivityTopUp:      "Fee reserve top-up",
	api.ActivityWithdrawal: "Withdrawal",
}

// newActivityPanel shows the built-in wallet's latest transfers. The whole list is in a dialog, since a
// list inside the page would take the scroll wheel from it.
func newActivityPanel(c *binding.Client) fyne.CanvasObject {
	var latest []api.Activity
	rows := widgets.NewDrawing(0, 0, func(p *widgets.Painter) {
		area := p.Bounds
		for _, activity := range latest {
			drawActivity(p, area.CutTop(activityRowHeight), c, activity)
		}
	})
	list := widgets.NewList(activityRowHeight, func(p *widgets.Painter, activity api.Activity) { drawActivity(p, p.Bounds.Inset(12, 0), c, activity) })
	list.OnActivate = func(activity api.Activity) { showActivity(c, activity) }
	showAll := widgets.NewButton("Show all", func() {
		var dialog *widgets.Dialog
		dialog = widgets.OpenDialog(c.Canvas(), "Activity", widgets.Sized(0, activityListHeight, list),
			widgets.NewButton("Close", func() { dialog.Close() }).WithKey(fyne.KeyEscape))
	}).Small()
	panel := widgets.Panel(widgets.Column(8, widgets.Row(0, widgets.NewLabel(theme.Heading, "Activity"), widgets.Grow(), showAll), rows))
	c.WatchIn(binding.WalletTab, func() {
		activities, previousCount := findAccountInUse(c.Objects).Activity, len(latest)
		list.SetItems(activities)
		latest = activities[:min(len(activities), latestActivityCount)]
		rows.Min.Height = float32(len(latest) * activityRowHeight)
		rows.Refresh()
		if widgets.SetVisible(panel, len(latest) > 0); len(latest) != previousCount {
			widgets.Relayout()
		}
	}, api.KindWalletAccount)
	return panel
}

func drawActivity(p *widgets.Painter, area widgets.Rect, c *binding.Client, activity api.Activity) {
	bottom := area.Inset(0, 3)
	top := bottom.CutTop(23)
	net := int64(activity.Amount)
	if !activity.Kind.IsIncoming() {
		net = -net
	}
	amount, amountColor, stateColor := c.FormatSigned(net)+" "+c.Unit().String(), binding.NetColor(max(net, 0)), theme.Muted
	if activity.State == api.ActivityFailed {
		amountColor = theme.Muted
	}
	if activity.Problem != "" {
		stateColor = theme.Loss
	}
	amountArea := top.CutRight(theme.Strong.Width(amount) + 12)
	p.Text(top, theme.Body, activityLabels[activity.Kind])
	p.Text(amountArea, theme.Strong.WithColor(amountColor).Trailing(), amount)
	if activity.Fee > 0 {
		fee := "Fee " + c.FormatAmount(activity.Fee)
		p.Text(bottom.CutRight(theme.Caption.Width(fee)+12), theme.Caption.Trailing(), fee)
	}
	p.Text(bottom, theme.Caption.WithColor(stateColor), describeActivityState(activity))
}

func describeActivityState(activity api.Activity) string {
	text := widgets.Capitalize(string(activity.State))
	if !activity.Time.IsZero() {
		text += ", " + activity.Time.Local().Format("2 Jan 2006 15:04")
	}
	if detail := cmp.Or(activity.Problem, activity.Address); detail != "" {
		text += ": " + detail
	}
	return text
}

// showActivity shows a transfer whose row may have cut its address or problem short.
func showActivity(c *binding.Client, activity api.Activity) {
	var dialog *widgets.Dialog
	dialog = widgets.OpenDialog(c.Canvas(), activityLabels[activity.Kind], widgets.Column(8,
		newAmountRow(c, "Amount", activity.Amount), newAmountRow(c, "Fee", activity.Fee),
		widgets.LabeledRow("State", widgets.NewLabel(theme.Body, widgets.Capitalize(string(activity.State)))),
		widgets.NewParagraph(addressFont, formatAddress(activity.Address)), widgets.NewParagraph(theme.Body.WithColor(theme.Loss), widgets.Capitalize(activity.Problem))),
		widgets.NewButton("Close", func() { dialog.Close() }).WithKey(fyne.KeyEscape))
}
