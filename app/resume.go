package app

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// offerResume asks, once, what to do with the sessions that were unfinished at launch. They are
// guarded whatever the answer.
func (f *frame) offerResume() {
	c := f.client
	if !binding.Get[api.Safety](c).Resumed || f.window.resumeOffered[f.player] {
		return
	}
	f.window.resumeOffered[f.player] = true
	var dialog *widgets.Dialog
	// The dialog covers the table and the alarm banner, so it repeats their deadlines and alarms.
	warning := widgets.NewBanner(nil)
	open := func(title, text string, buttons ...fyne.CanvasObject) {
		dialog.Close()
		dialog = widgets.OpenDialog(c.Canvas(), title, widgets.Column(12, warning.Box, widgets.NewParagraph(theme.Body, text)), buttons...)
	}
	resume := func() {
		dialog.Close()
		if due := sortByDeadline(api.All[api.Dashboard](c.Objects)); len(due) > 0 {
			c.SelectTable(due[0].Session)
			f.OpenTab(binding.GameTab)
		}
	}
	confirm := func() {
		label := "End the session"
		if len(binding.ListUnfinished(c.Objects)) > 1 {
			label = "End every session"
		}
		open("Start over?", describeStartOver(c),
			widgets.NewButton(label, func() { dialog.Close(); f.startOver() }),
			widgets.NewButton("Resume", resume).Filled().WithKey(fyne.KeyReturn))
	}
	update := func() {
		if !binding.Get[api.Safety](c).Resumed {
			dialog.Close()
		}
		dashboards := api.All[api.Dashboard](c.Objects)
		warning.Set(describeDeadlines(dashboards), describeAlarms(dashboards), true)
	}
	update()
	open("Welcome back", describeUnfinished(c),
		widgets.NewButton("Start over", confirm), widgets.NewButton("Resume", resume).Filled().WithKey(fyne.KeyReturn))
	c.Watch(update, api.KindSafety, api.KindDashboard)
}

func describeUnfinished(c *binding.Client) string {
	unfinished := binding.ListUnfinished(c.Objects)
	if len(unfinished) > 1 {
		return fmt.Sprintf("Your sessions with %s are unfinished, with %s of yours in them.", binding.JoinAliases(unfinished), formatAmountAtRisk(c))
	}
	return fmt.Sprintf("Your session with %s is unfinished, with %s of yours in it.", binding.JoinAliases(unfinished), formatAmountAtRisk(c))
}

// formatAmountAtRisk writes what is at risk in the sessions at the tables.
func formatAmountAtRisk(c *binding.Client) string {
	var earlier chia.Mojos
	for _, session := range api.All[api.BackgroundSession](c.Objects) {
		earlier += session.AtRisk
	}
	amount := c.FormatAmount(binding.Get[api.Safety](c).AtRisk - earlier)
	if !slices.ContainsFunc(api.All[api.Dashboard](c.Objects), func(d api.Dashboard) bool { return !d.PlayMoney }) {
		amount += " (play money)"
	}
	return amount
}

func describeStartOver(c *binding.Client) string {
	unfinished := binding.ListUnfinished(c.Objects)
	text, hands := "The table is cleared and the session goes on chain.", "the hand"
	if len(unfinished) > 1 {
		text, hands = fmt.Sprintf("The tables are cleared and all %d sessions go on chain.", len(unfinished)), "their hands"
	}
	text += fmt.Sprintf(" Up to %s is brought home in the background, as long as Hot Potato keeps running.", formatAmountAtRisk(c))
	var inPlay chia.Mojos
	for _, dashboard := range unfinished {
		inPlay += dashboard.InPlay
	}
	if inPlay > 0 {
		text += fmt.Sprintf(" You make no more moves in %s, and may lose the %s in play.", hands, c.FormatAmount(inPlay))
	}
	return text
}

func (f *frame) startOver() {
	f.client.DoThen(api.StartOver{}, func(err error) {
		if f.ShowError(err); err == nil {
			f.client.StoreUIState(initializedKey, "yes") // or the next launch would reset the unit
			f.OpenTab(binding.HubTab)
		}
	})
}

// newBackgroundSessionsBanner lists the sessions that have no table and whose funds have not yet returned.
func newBackgroundSessionsBanner(c *binding.Client) fyne.CanvasObject {
	var discardableID string
	discard := widgets.NewButton("Discard", func() { c.Do(api.Press{Session: discardableID, Button: api.Discard}) }).Small()
	banner := widgets.NewBanner(nil, discard)
	c.Watch(func() {
		var lines []string
		discardableID = ""
		for _, session := range api.All[api.BackgroundSession](c.Objects) {
			if session.CanDiscard && discardableID == "" {
				discardableID = session.Session
				lines = append(lines, fmt.Sprintf("Your session with %s cannot go on. %s", session.Peer.Alias, session.StatusText))
			} else if session.Receipt == nil && !session.CanDiscard {
				lines = append(lines, fmt.Sprintf("Bringing home up to %s from your session with %s. %s",
					c.FormatAmount(session.AtRisk), session.Peer.Alias, session.StatusText))
			}
		}
		widgets.SetVisible(discard, discardableID != "")
		banner.Set("", strings.Join(lines, " "), false)
	}, api.KindBackgroundSession)
	return banner.Box
}
