package app

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/sound"
	"hotpotato/app/widgets"
	"hotpotato/engine"
	"hotpotato/session/api"
)

// An alert is a pending request for the player's attention, whichever tab or player is displayed.
type alert struct {
	// key identifies the alert. The user is notified once for each new key.
	key string
	// title and text go to the desktop's notifier, which may evaluate them in a shell, so they must contain no
	// remote text. alias is remote text, and is shown in the window only.
	title, text, alias string
	// cue is empty if the table plays its own sound for the event.
	cue sound.Cue
	tab binding.Tab
	// sessionID is empty unless it is about one table.
	sessionID string
}

// listPendingAlerts returns the alerts for objects, highest priority first.
func listPendingAlerts(objects *api.Cache) (all []alert) {
	addAlarm := func(sessionID, key, title, text string) {
		all = append(all, alert{key: key + " " + sessionID, title: title, text: text, cue: sound.Alarm, tab: binding.GameTab, sessionID: sessionID})
	}
	dashboards := api.All[api.Dashboard](objects)
	const dangerTitle, dangerText = "Your money needs attention", "Open Hot Potato to see why."
	if safety, _ := api.Get[api.Safety](objects); safety.StorageError != "" {
		addAlarm("", "danger", dangerTitle, dangerText)
	}
	for _, dashboard := range dashboards {
		id := dashboard.Session
		if dashboard.Alarm != "" {
			addAlarm(id, "danger", dangerTitle, dangerText)
		}
		if dashboard.Awaited == engine.AwaitOurMove {
			table, _ := api.Find[api.Table](objects, id)
			if d := table.Deadline; d != nil && d.Urgent {
				addAlarm(id, "urgent "+strconv.Itoa(int(d.Height)), "Time is running out", "Move now, or lose the hand.")
			}
			addAlarm(id, "on chain "+table.State, "Your move, on chain", "Make it before the deadline, or lose the hand.")
		}
	}
	for _, notice := range api.All[api.Notice](objects) {
		if notice.Alarm {
			addAlarm(notice.SessionID, "notice "+notice.ID, "Your session needs attention", "There is a dispute or a fault. Keep Hot Potato running.")
		}
	}
	if who, challenged := findChallenger(objects); challenged {
		// All challenges share one key, so that a flood of them plays one sound.
		all = append(all, alert{
			key: "challenge", title: "You have a challenge", text: "Open Hot Potato to answer it.", alias: who, cue: sound.Challenge, tab: binding.HubTab,
		})
	}
	const waiting = "Your opponent is waiting."
	for _, table := range api.All[api.Table](objects) {
		if table.ActionRequired {
			all = append(all, alert{key: "turn " + table.State, title: "Your turn", text: waiting, tab: binding.GameTab, sessionID: table.Session})
		}
	}
	for _, between := range api.All[api.BetweenHands](objects) {
		if between.RemoteProposal != nil {
			all = append(all, alert{key: "offer " + between.State, title: "A hand is on offer", text: waiting, tab: binding.GameTab, sessionID: between.Session})
		}
	}
	return all
}

func findChallenger(objects *api.Cache) (alias string, exists bool) {
	for _, choice := range api.All[api.Choice](objects) {
		if choice.Topic == api.TopicConsent {
			return choice.Peer.Alias, true
		}
	}
	for _, challenge := range api.All[api.Challenge](objects) {
		if challenge.Incoming {
			return challenge.Peer.Alias, true
		}
	}
	return "", false
}

// watchAlerts notifies the user of each new alert of player, displayed or not, until player stops.
func (w *Window) watchAlerts(player api.Player) {
	objects := api.Watch(player,
		api.KindSafety, api.KindDashboard, api.KindTable, api.KindBetweenHands, api.KindNotice, api.KindChoice, api.KindChallenge)
	defer objects.Close()
	var previous []alert
	for {
		update, err := objects.Next(w.ctx)
		if err != nil {
			return
		}
		now := listPendingAlerts(objects)
		if slices.Equal(now, previous) {
			continue
		}
		newIndex := slices.IndexFunc(now, func(s alert) bool {
			return !slices.ContainsFunc(previous, func(old alert) bool { return old.key == s.key })
		})
		previous = now
		w.post(func() {
			if player == w.mainPlayer {
				w.alerts = now
				w.frame.drawAlertBanner()
			}
			if newIndex >= 0 && !update.Snapshot {
				w.notifyUser(now[newIndex])
			}
		})
	}
}

func (w *Window) notifyUser(s alert) {
	if s.cue != "" && w.frame != nil {
		w.frame.PlaySound(s.cue)
	}
	if !w.isFocused || w.isHiddenInTray {
		// Sending can block on the desktop.
		w.workers.Go(func() { w.fyneApp.SendNotification(fyne.NewNotification(s.title, s.text)) })
	}
}

func (w *Window) trackFocus() {
	w.fyneApp.Lifecycle().SetOnEnteredForeground(func() { w.isFocused = true })
	w.fyneApp.Lifecycle().SetOnExitedForeground(func() { w.isFocused = false })
}

func (f *frame) PlaySound(cue sound.Cue) {
	if volume := binding.Get[api.Settings](f.client).Volume; volume > 0 {
		f.window.options.Play(cue, volume)
	}
}

// newAlertBanner returns the banner that shows the main player's first alert during practice.
func (f *frame) newAlertBanner() *widgets.Banner {
	return widgets.NewBanner(nil, widgets.NewButton("Go there", func() {
		w, first := f.window, f.window.alerts[0]
		w.leavePractice()
		if _, hasTable := api.Find[api.Dashboard](w.frame.client.Objects, first.sessionID); hasTable {
			w.frame.client.SelectTable(first.sessionID)
		}
		w.frame.OpenTab(first.tab)
	}).Small().WithKey(fyne.KeyF7))
}

func (f *frame) drawAlertBanner() {
	if f.player == f.window.mainPlayer || len(f.window.alerts) == 0 {
		f.alertBanner.Set("", "", false)
		return
	}
	first := f.window.alerts[0]
	if first.alias != "" {
		first.title += " from " + first.alias
	}
	f.alertBanner.Set(first.title, "This is on your hub, not in practice. Your practice game will wait.", first.cue == sound.Alarm)
}
