package app

import (
	"slices"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/tabs/game"
	"hotpotato/app/tabs/history"
	"hotpotato/app/tabs/hub"
	"hotpotato/app/tabs/log"
	"hotpotato/app/tabs/wallet"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/practice"
	"hotpotato/session/api"
)

const lastTabKey = "window.tab"

var tabs = []binding.Tab{binding.WalletTab, binding.HubTab, binding.GameTab, binding.HistoryTab, binding.LogTab}

// frame is the window's content for one player: the tab bar, the banners and the tabs' pages.
type frame struct {
	window *Window
	player api.Player
	client *binding.Client
	box    fyne.CanvasObject

	currentTab         binding.Tab // empty on the welcome page
	pages              map[binding.Tab]fyne.CanvasObject
	labels             map[binding.Tab]*tabLabel
	isShown            bool
	isEnteringPractice bool

	errorBanner  *widgets.Banner
	alertBanner  *widgets.Banner
	openChoice   api.Choice
	choiceDialog *widgets.Dialog
}

func newFrame(w *Window, environment *practice.Practice) *frame {
	f := &frame{window: w, player: w.mainPlayer, labels: map[binding.Tab]*tabLabel{}}
	if environment != nil {
		f.player = practicePlayer{environment, w.mainPlayer}
	}
	c := binding.New(f.player, f, w.post)
	f.client = c
	f.errorBanner = widgets.NewBanner(func() { f.ShowError(nil) })
	f.alertBanner = f.newAlertBanner()
	f.pages = map[binding.Tab]fyne.CanvasObject{
		"":                 newWelcome(c),
		binding.WalletTab:  wallet.New(c, environment == nil),
		binding.GameTab:    game.New(c),
		binding.HistoryTab: history.New(c),
		binding.LogTab:     log.New(c),
	}
	if environment == nil {
		f.pages[binding.HubTab] = hub.New(c)
	} else {
		f.pages[binding.HubTab] = hub.NewPractice(c, environment)
	}
	pages := widgets.Grow()
	for _, page := range f.pages {
		page.Hide()
		pages.Add(page)
	}
	f.box = widgets.Sized(MinSize.Width, MinSize.Height, widgets.WithHeader(f.newTabBar(environment != nil), widgets.Column(0,
		widgets.Separator(), f.newAlarmBanner(), f.alertBanner.Box, newLockBanner(c), f.errorBanner.Box,
		c.NewNoticeBanner(api.ChannelQueue), newBackgroundSessionsBanner(c), pages)))

	c.Watch(f.showOldestChoice, api.KindChoice, binding.KindSelection)
	c.Watch(f.applySettings, api.KindSettings)
	c.Start()
	f.initializeSettings()
	f.drawAlertBanner()
	f.OpenTab(f.chooseInitialTab())
	return f
}

func (f *frame) chooseInitialTab() binding.Tab {
	if last := binding.Tab(f.client.LoadUIState(lastTabKey)); slices.Contains(tabs, last) {
		return last
	}
	if binding.Get[api.Hub](f.client).Address != "" {
		return binding.HubTab
	}
	return ""
}

func (f *frame) Window() fyne.Window            { return f.window.Window }
func (f *frame) ProfileDir() string             { return f.window.options.Dir }
func (f *frame) ChooseBackup()                  { f.window.chooseBackup() }
func (f *frame) Canvas() fyne.Canvas            { return f.window.Canvas() }
func (f *frame) IsShowing(tab binding.Tab) bool { return f.currentTab == tab }
func (f *frame) EnterPractice()                 { f.window.enterPractice() }
func (f *frame) ShowError(err error)            { f.errorBanner.Set("", widgets.FormatError(err), true) }

func (f *frame) OpenTab(tab binding.Tab) {
	if tab != f.currentTab {
		f.client.StoreUIState(lastTabKey, string(tab))
	}
	if f.Canvas().Overlays().Top() == nil {
		f.Canvas().Unfocus() // or a tab's label would keep Enter from the page
	}
	f.pages[f.currentTab].Hide()
	f.currentTab = tab
	for name, label := range f.labels {
		label.unread = label.unread && name != tab
		label.Refresh()
	}
	widgets.SetVisible(f.pages[tab], true)
	f.client.NotifyTabOpened(tab)
}

func (f *frame) MarkUnread(tab binding.Tab) {
	f.labels[tab].unread = tab != f.currentTab
	f.labels[tab].Refresh()
}

// newAlarmBanner returns the warning that stays for as long as money is in danger.
func (f *frame) newAlarmBanner() fyne.CanvasObject {
	alarm := widgets.NewBanner(nil)
	f.client.Watch(func() {
		if frozen := binding.Get[api.Safety](f.client).StorageError; frozen != "" {
			alarm.Set(widgets.Capitalize(frozen), "Play has stopped until the disk can be written, and then carries on by itself. A cheat is still answered, but you can make no new move on chain.", true)
		} else {
			alarm.Set(describeAlarms(api.All[api.Dashboard](f.client.Objects)), "", true)
		}
	}, api.KindSafety, api.KindDashboard)
	return alarm.Box
}

// showOldestChoice opens a dialog for the oldest choice. It skips proposals, which the action bar shows, and
// the choices of unselected tables.
func (f *frame) showOldestChoice() {
	var oldest api.Choice
	for _, choice := range slices.Backward(api.All[api.Choice](f.client.Objects)) {
		if choice.Topic != api.TopicProposal && f.client.IsSelected(choice.SessionID) {
			oldest = choice
		}
	}
	if oldest.ID == f.openChoice.ID && oldest.Text == f.openChoice.Text {
		return
	}
	f.openChoice = oldest
	f.choiceDialog.Close()
	if oldest.ID != "" {
		no, yes := f.client.NewChoiceButtons(oldest, binding.ConfirmKey)
		f.choiceDialog = widgets.OpenDialog(f.Canvas(), oldest.Title, widgets.NewParagraph(theme.Body, oldest.Text), no, yes)
	}
}
