package game

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine"
	"hotpotato/session/api"
)

const (
	sidebarWidth = 260
	// Under collapseBelowWidth the sidebar collapses to its buttons, unless the rules are open.
	collapseBelowWidth = 1000
	collapsedWidth     = 72

	rulesKey       = fyne.KeyF1
	keepDealingKey = fyne.KeyF2
	coinsKey       = fyne.KeyF3
)

// sidebar is the column beside the table: this hand in words and past results, or the rules.
type sidebar struct {
	*tableView
	box, collapsed fyne.CanvasObject
	eventLog       *widgets.Drawing
	rules          *rulesPanel

	rulesButton          *widgets.Button
	keepDealing          *widgets.Option
	keepDealingCollapsed fyne.CanvasObject
}

func newSidebar(t *tableView) *sidebar {
	r := &sidebar{tableView: t}
	r.eventLog, r.rules = widgets.NewDrawing(0, 0, r.drawEventLog), newRulesPanel(t, r.showRules)
	toggleRules := func() { r.showRules(!r.rules.box.Visible()) }
	toggleDealing := func() { t.client.Do(api.KeepDealing{Session: t.Session, On: !t.KeepDealing}) }

	r.rulesButton = widgets.NewButton("Rules", toggleRules).Small().WithKey(rulesKey)
	r.keepDealing = widgets.NewOption("Keep dealing", toggleDealing).WithKey(keepDealingKey)
	foot := widgets.Column(2, r.keepDealing, widgets.Row(8, widgets.Grow(r.rulesButton), widgets.Grow(widgets.NewButton("Coins", t.showCoins).Small().WithKey(coinsKey))))
	r.box = widgets.WithBackground(theme.Panel, widgets.Row(0, widgets.Separator(), widgets.Grow(widgets.Column(0,
		widgets.Grow(r.eventLog, r.rules.box), widgets.Separator(), widgets.Sized(0, barHeight-1, widgets.Pad(10, 0, widgets.Middle(foot)))))))

	r.keepDealingCollapsed = newCollapsedButton("Keep dealing", keepDealingKey, toggleDealing, &t.KeepDealing)
	r.collapsed = widgets.Pad(0, 10, widgets.Column(6,
		newCollapsedButton("Rules", rulesKey, toggleRules, new(false)), newCollapsedButton("Coins", coinsKey, t.showCoins, new(false)), r.keepDealingCollapsed))
	return r
}

// newCollapsedButton returns a button of the collapsed sidebar, with key drawn above name.
func newCollapsedButton(name string, key fyne.KeyName, press func(), on *bool) fyne.CanvasObject {
	b := &widgets.Control{Key: key, OnPress: press}
	b.Min.Height = 72
	b.Init(b, func(p *widgets.Painter) {
		face, font := widgets.At(0, 0, p.Bounds.W-8, p.Bounds.H), theme.Caption.WithColor(theme.Text).Centered()
		if *on {
			font.Color = theme.Panel
			p.Fill(face, 8, theme.Action)
		} else {
			p.Box(face, 8, theme.Panel, theme.Line, 1)
		}
		if b.Hovered() {
			p.Fill(face, 8, theme.Text.Fade(0.08))
		}
		b.DrawFocus(p, face, 8)
		face = face.Inset(4, 5)
		p.Key(face.CutTop(26), font.Color, key)
		p.Paragraph(face, font, name)
	})
	return b
}

// layOutWith returns a container with stage above bar, and the sidebar at their right.
func (r *sidebar) layOutWith(stage, bar fyne.CanvasObject) fyne.CanvasObject {
	return container.New(sidebarLayout{r, stage, bar}, stage, bar, r.box, r.collapsed)
}

type sidebarLayout struct {
	sidebar    *sidebar
	stage, bar fyne.CanvasObject
}

func (l sidebarLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

// Layout leaves the bar the whole width of a narrow window, since its controls cannot shrink.
func (l sidebarLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	stage := size.SubtractWidthHeight(sidebarWidth, l.bar.MinSize().Height)
	side, unused, sideHeight, barWidth := l.sidebar.box, l.sidebar.collapsed, size.Height, stage.Width
	if size.Width < collapseBelowWidth {
		sideHeight, barWidth = stage.Height, size.Width
		if !l.sidebar.rules.box.Visible() {
			side, unused, stage.Width = unused, side, size.Width-collapsedWidth
		}
	}
	unused.Hide()
	side.Show()
	side.Move(fyne.NewPos(stage.Width, 0))
	side.Resize(fyne.NewSize(size.Width-stage.Width, sideHeight))
	l.stage.Resize(stage)
	l.bar.Move(fyne.NewPos(0, stage.Height))
	l.bar.Resize(fyne.NewSize(barWidth, size.Height-stage.Height))
}

func (r *sidebar) draw() {
	r.eventLog.Refresh()
	r.keepDealing.SetOn(r.KeepDealing)
	r.keepDealingCollapsed.Refresh()
	widgets.SetVisible(r.keepDealing, r.Phase == engine.Active)
	widgets.SetVisible(r.keepDealingCollapsed, r.Phase == engine.Active)
	r.rules.draw()
}

func (r *sidebar) showRules(shown bool) {
	r.rules.autoOpenedHand = 0
	widgets.SetVisible(r.eventLog, !shown)
	widgets.SetVisible(r.rules.box, shown)
	if shown {
		r.rules.load()
		r.rulesButton.SetLabel("Hide")
	} else {
		r.rulesButton.SetLabel("Rules")
	}
}
