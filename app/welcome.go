package app

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/assets"
)

// newWelcome returns the page that a new profile opens on.
func newWelcome(c *binding.Client) fyne.CanvasObject {
	step := func(title, text string) fyne.CanvasObject {
		return widgets.Grow(widgets.Panel(widgets.Column(4, widgets.NewLabel(theme.Strong, title), widgets.NewParagraph(theme.Body.WithColor(theme.Muted), text))))
	}
	return widgets.Page(760,
		widgets.NewDrawing(0, 236, drawWelcome),
		widgets.Pad(0, 8, widgets.Column(10,
			widgets.Centered(widgets.Row(12,
				widgets.NewButton("Start practice", c.EnterPractice).Filled().WithKey(fyne.KeyReturn),
				widgets.NewButton("Play someone", func() { c.OpenTab(binding.HubTab) }).WithKey(fyne.KeyP),
				widgets.NewButton("Set up a wallet", func() { c.OpenTab(binding.WalletTab) }).WithKey(fyne.KeyW))),
			widgets.NewParagraph(theme.Caption.Centered(), "Practice uses play money, and needs no wallet and no network. For XCH, a wallet is built in."))),
		widgets.Row(12,
			step("1. Buy in", "You and your opponent lock money in a channel on the Chia chain."),
			step("2. Play", "Moves go from player to player, at once and with no fee."),
			step("3. Cash out", "The chain pays you both, and referees if one of you cheats or leaves.")))
}

func drawWelcome(p *widgets.Painter) {
	table.DrawFeltArea(p, p.Bounds, theme.Felt)
	area := p.Bounds.Inset(44, 0)
	hand := area.CutRight(3*62+table.CardWidth).Center(3*62+table.CardWidth, table.CardHeight)
	hand.W = table.CardWidth
	table.DrawBack(p, hand.Shift(0, 12))
	for i, face := range []table.Face{{Rank: "Q", Suit: table.Clubs}, {Rank: "K", Suit: table.Diamonds}, {Rank: "A", Suit: table.Hearts}} {
		card := hand.Shift(62*float32(i+1), 6-6*float32(i))
		p.Fill(card.Shift(-2, 0), 8, theme.Black.Fade(0.25))
		face.Draw(p, card, 1)
	}
	area.CutRight(30)
	area = area.Center(area.W, 124)
	name := area.CutTop(64)
	p.Picture(name.Cut(60).Center(60, 60), assets.Potato, 1)
	p.Text(name.Inset(10, 0), theme.Title.Sized(44).WithColor(theme.White), "Hot Potato")
	p.Paragraph(area, theme.Body.Sized(18).WithColor(theme.White), "Two-player games for Chia, with no house to trust.")
}
