package hub

import (
	"context"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/practice"
	"hotpotato/session/api"
)

// NewPractice builds the tab as it is in practice: the house's bots, each one click from a hand.
func NewPractice(c *binding.Client, house *practice.Practice) fyne.CanvasObject {
	seats, busy := widgets.Column(12), widgets.NewParagraph(theme.Body, "")
	toTable := widgets.NewButton("Back to the table", func() { c.OpenTab(binding.GameTab) }).Filled().WithKey(fyne.KeyReturn)
	playing := widgets.Panel(widgets.Row(16, widgets.Grow(busy), toTable))
	c.Watch(func() {
		unfinished := binding.ListUnfinished(c.Objects)
		busy.Set("You are playing " + binding.JoinAliases(unfinished) + ".")
		widgets.SetVisible(playing, len(unfinished) > 0)
	}, api.KindDashboard)
	for i, bot := range practice.ListBots() {
		play := newPlayButton(c, house, bot.Alias).WithKey(fyne.KeyName(strconv.Itoa(i + 1)))
		if i == 0 {
			play.Filled()
		}
		avatar := widgets.NewDrawing(48, 48, func(p *widgets.Painter) { table.DrawAvatar(p, p.Bounds.Center(48, 48), bot.Alias) })
		seats.Add(widgets.Panel(widgets.Row(16, avatar, widgets.Grow(widgets.Middle(widgets.Column(0,
			widgets.NewLabel(theme.Heading, bot.Alias), widgets.NewParagraph(theme.Body.WithColor(theme.Muted), bot.About),
		))), play)))
	}
	return widgets.Page(720,
		widgets.Column(4,
			widgets.NewLabel(theme.Title, "Pick an opponent"),
			widgets.NewParagraph(theme.Body.WithColor(theme.Muted),
				"The hub, the chain and these players all run on this computer. The money is pretend, and the rest is the real thing.")),
		playing, seats)
}

// newPlayButton returns a button that can be used while its bot is in the lobby and free.
func newPlayButton(c *binding.Client, house *practice.Practice, alias string) *widgets.Button {
	var bot api.LobbyPlayer
	play := widgets.NewButton("Play", func() {
		opponent := bot
		c.Go(func(ctx context.Context) error { return house.Play(ctx, opponent) }, c.ShowError)
	})
	c.Watch(func() {
		lobby := api.All[api.LobbyPlayer](c.Objects)
		at := slices.IndexFunc(lobby, func(p api.LobbyPlayer) bool { return p.Alias == alias })
		if at >= 0 {
			bot = lobby[at]
		}
		play.SetEnabled(at >= 0 && bot.UnavailableReason == "")
	}, api.KindPlayer)
	return play
}
