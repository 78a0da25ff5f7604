package app

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine"
	"hotpotato/session/api"
)

// interceptClose routes every close request that Fyne exposes to confirmQuit.
func (w *Window) interceptClose() {
	if tray, exists := w.fyneApp.(desktop.App); exists && w.options.HasTray() {
		w.hasTrayIcon = true
		quit := fyne.NewMenuItem("Quit", w.confirmQuit)
		quit.IsQuit = true
		tray.SetSystemTrayMenu(fyne.NewMenu("Hot Potato", fyne.NewMenuItem("Show Hot Potato", w.restoreFromTray), quit))
	}
	// With a tray, Fyne keeps a hidden window that quits when closed, and Cmd-Q on macOS closes all.
	for _, window := range w.fyneApp.Driver().AllWindows() {
		window.SetCloseIntercept(w.confirmQuit)
	}
}

// watchSafety posts each change of player's Safety to the window until player stops. It is not needed for
// practice, whose chain stops with the program.
func (w *Window) watchSafety(player api.Player) error {
	objects := api.Watch(player, api.KindSafety, api.KindDashboard)
	defer objects.Close()
	var previous api.Safety
	var previousUrgentIDs []string
	for {
		if _, err := objects.Next(w.ctx); err != nil {
			return err
		}
		safety, _ := api.Get[api.Safety](objects)
		var urgentIDs []string // session ids, and an empty one for the profile
		if safety.StorageError != "" {
			urgentIDs = append(urgentIDs, "")
		}
		for _, dashboard := range api.All[api.Dashboard](objects) {
			if dashboard.Alarm != "" || dashboard.Awaited == engine.AwaitOurMove {
				urgentIDs = append(urgentIDs, dashboard.Session)
			}
		}
		newlyNeeded := slices.ContainsFunc(urgentIDs, func(id string) bool { return !slices.Contains(previousUrgentIDs, id) })
		if newlyNeeded || safety != previous {
			w.post(func() { w.applySafety(safety, newlyNeeded) })
		}
		previous, previousUrgentIDs = safety, urgentIDs
	}
}

func (w *Window) applySafety(safety api.Safety, needsPlayer bool) {
	w.safety = safety
	switch {
	case w.isHiddenInTray && safety.GuardedCount == 0:
		w.fyneApp.SendNotification(fyne.NewNotification("Hot Potato has finished guarding", "Your money is back in your wallet."))
		w.quit()
	case w.isHiddenInTray && needsPlayer:
		w.restoreFromTray()
	}
}

func (w *Window) restoreFromTray() {
	w.isHiddenInTray = false
	w.Show()
}

// quit ends the program, which closing the window alone does not once there is a tray. Posting
// stops first: once Fyne's loop has ended, fyne.Do runs a call on the goroutine that made it.
func (w *Window) quit() {
	w.stop()
	w.fyneApp.Quit()
}

// Interrupt ends the program with no question. Any goroutine may call it, even after Fyne has quit.
func (w *Window) Interrupt() {
	w.stop()
	w.options.Dispatch(w.fyneApp.Driver().Quit)
}

// DescribeQuitRisk says what quitting leaves unguarded and for how long that is safe, or is empty.
func (w *Window) DescribeQuitRisk() string {
	if w.safety.GuardedCount == 0 {
		return ""
	}
	if w.safety.Covered {
		return "A watchtower guards your balance, so it is safe to close. " + describeReturnDeadline(w.safety.MaxCoveredDuration)
	}
	if w.safety.AtRisk == 0 && w.safety.Reversible > 0 {
		return fmt.Sprintf("Your payout is in your wallet, but is not final yet. Start Hot Potato again within %s, in case the chain undoes it.",
			formatDurationFloor(w.safety.MaxOfflineDuration))
	}
	if w.safety.AtRisk == 0 || w.safety.SafeToLeave {
		return "Some of your money has yet to return to your wallet. It is safe, but returns only while Hot Potato runs."
	}
	unit := api.Current[api.Settings](w.mainPlayer).Unit
	amount, remainder := w.safety.AtRisk, ""
	if covered := w.safety.CoveredAmount; covered > 0 && covered < amount {
		amount, remainder = amount-covered, " A watchtower guards the rest, for "+formatDurationFloor(w.safety.MaxCoveredDuration)+"."
	}
	return fmt.Sprintf("%s %s of yours is guarded only while Hot Potato runs. Start it again within %s, or your opponent may be able to take it.%s",
		amount.FormatIn(unit), unit, formatDurationFloor(w.safety.MaxOfflineDuration), remainder)
}

func describeReturnDeadline(span time.Duration) string {
	text := "Start Hot Potato again within " + formatDurationFloor(span)
	if span >= 2*day {
		text += ", by " + time.Now().Add(span).Format("2 January 2006")
	}
	return text + "."
}

const day = 24 * time.Hour

func formatDurationFloor(span time.Duration) string {
	switch {
	case span >= 2*day:
		return widgets.FormatCount(int(span/day), "day")
	case span >= 2*time.Hour:
		return widgets.FormatCount(int(span.Hours()), "hour")
	case span >= 2*time.Minute:
		return widgets.FormatCount(int(span.Minutes()), "minute")
	}
	return widgets.FormatCount(int(span.Seconds()), "second")
}

func (w *Window) confirmQuit() {
	risk := w.DescribeQuitRisk()
	if risk == "" {
		w.quit()
		return
	}
	if w.isHiddenInTray {
		w.restoreFromTray()
	}
	stay := func() { w.quitDialog.Close() }
	stay()
	dashboards, warning := listDashboards(w.mainPlayer), widgets.NewBanner(nil)
	warning.Set(describeDeadlines(dashboards), describeAlarms(dashboards), true)
	body := widgets.Column(14, warning.Box, widgets.NewParagraph(theme.Body, risk))
	addOption := func(button *widgets.Button, about string) {
		body.Add(widgets.Separator())
		body.Add(widgets.Row(16, widgets.Grow(widgets.Middle(widgets.NewParagraph(theme.Body.WithColor(theme.Muted), about))), widgets.Sized(200, 0, button)))
	}
	if presses, about := planCashOut(dashboards); about != "" {
		addOption(widgets.NewButton("Cash out", func() {
			stay()
			for _, press := range presses {
				w.frame.client.Do(press)
			}
			w.frame.OpenTab(binding.GameTab)
		}).WithKey(fyne.KeyC), about)
	}
	if w.hasTrayIcon && w.options.HasTray() {
		addOption(widgets.NewButton("Keep guarding", func() {
			stay()
			w.isHiddenInTray = true
			w.Hide()
		}).WithKey(fyne.KeyG), "The window closes, and Hot Potato keeps watch from the tray.")
	} else if !w.safety.Covered {
		body.Add(widgets.Separator())
		body.Add(widgets.NewParagraph(theme.Body.WithColor(theme.Muted), "This desktop has no tray to guard from. To keep guarding, minimise the window."))
	}
	title, quitLabel := "Your money is not home yet", "Quit anyway"
	if w.safety.Covered {
		title, quitLabel = "It is safe to close", "Quit"
	}
	w.quitDialog = widgets.OpenDialog(w.Canvas(), title, body,
		widgets.NewButton(quitLabel, w.quit), widgets.NewButton("Stay", stay).Filled().WithKey(fyne.KeyEscape))
}

// cashOutEffects describes each button that ends a session cleanly.
var cashOutEffects = map[api.ButtonID]string{
	api.Cancel:         "The session is called off.",
	api.CashOut:        "The session ends now.",
	api.LeaveAfterHand: "The session ends after this hand.",
}

// planCashOut returns a press for each session that can end cleanly, and describes their effect.
// Both are empty if there is no such session.
func planCashOut(dashboards []api.Dashboard) (presses []api.Press, effect string) {
	for _, dashboard := range dashboards {
		if i := slices.IndexFunc(dashboard.Buttons, func(b api.Button) bool { return cashOutEffects[b.ID] != "" }); i >= 0 {
			presses = append(presses, api.Press{Session: dashboard.Session, Button: dashboard.Buttons[i].ID})
		}
	}
	switch {
	case len(presses) == 0:
		return nil, ""
	case len(dashboards) == 1:
		effect = cashOutEffects[presses[0].Button]
	default:
		effect = "Every session that is still in play ends, after its hand if one is under way."
	}
	return presses, effect + " Close the window once the money is home."
}
