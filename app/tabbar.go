package app

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/settings"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/assets"
	"hotpotato/session/api"
)

const tabBarHeight = 43

// peerLinks is the state of the link to the opponent, as the Game tab's label shows it.
var peerLinks = map[api.Liveness]api.ConnectionState{
	api.PeerUnknown:   api.Connecting,
	api.PeerConnected: api.Connected,
	api.PeerDegraded:  api.Inactive,
}

func (f *frame) newTabBar(inPractice bool) fyne.CanvasObject {
	c := f.client
	bar := widgets.Row(0, widgets.NewDrawing(38, tabBarHeight, func(p *widgets.Painter) {
		p.Picture(p.Bounds.Cut(28).Center(28, 28), assets.Icon, 1)
	}))
	links := map[binding.Tab]func() api.ConnectionState{
		binding.WalletTab: func() api.ConnectionState { return binding.Get[api.Wallet](c).Link },
		binding.HubTab:    func() api.ConnectionState { return binding.Get[api.Hub](c).Link },
		binding.GameTab: func() api.ConnectionState {
			selected, _ := api.Find[api.Dashboard](c.Objects, c.SelectedTable())
			return peerLinks[selected.Liveness]
		},
	}
	for _, tab := range tabs {
		f.labels[tab] = newTabLabel(f, tab, links[tab])
		c.Watch(f.labels[tab].Refresh, api.KindWallet, api.KindHub, api.KindDashboard, binding.KindSelection)
		bar.Add(f.labels[tab])
	}

	mode := widgets.NewButton("Practice", f.EnterPractice)
	if inPractice {
		mode = widgets.NewButton("Leave practice", f.window.leavePractice)
	}
	bar.Add(widgets.Grow())
	bar.Add(widgets.Row(8, c.NewMoneyBadge(inPractice), mode.Small(), widgets.NewButton("Settings", func() { settings.Open(c) }).Small()))
	return widgets.Pad(12, 0, bar)
}

// tabLabel is a tab's name, with the state of its link before it and an unread mark after it.
type tabLabel struct {
	widgets.Control
	unread bool
}

func newTabLabel(f *frame, tab binding.Tab, link func() api.ConnectionState) *tabLabel {
	const margin, mark = 11, 18
	l := &tabLabel{}
	l.OnPress = func() { f.OpenTab(tab) }
	l.Min.Width = theme.Strong.Width(string(tab)) + 2*margin
	if link != nil {
		l.Min.Width += mark
	}
	l.Init(l, func(p *widgets.Painter) {
		area, font := p.Bounds.Inset(margin, 0), theme.Strong.WithColor(theme.Muted)
		if f.IsShowing(tab) {
			p.Fill(widgets.At(area.X-6, area.H-3, area.W+12, 3), 1, theme.Action)
		}
		if f.IsShowing(tab) || l.Hovered() || l.unread {
			font.Color = theme.Text
		}
		if link != nil {
			binding.DrawLink(p, area.Cut(mark).Shift(-3, 0), link())
		}
		p.Text(area, font, string(tab))
		if l.unread {
			p.Fill(widgets.At(area.X+area.W+1, 7, 9, 9), 4.5, theme.Action)
		}
		l.DrawFocus(p, p.Bounds.Inset(2, 5), 8)
	})
	return l
}
