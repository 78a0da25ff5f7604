package binding

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/session/api"
)

// Unit is the unit in which the player reads and types amounts.
func (c *Client) Unit() chia.Unit { return Get[api.Settings](c).Unit }

// FormatNumber formats amount without its unit.
func (c *Client) FormatNumber(amount chia.Mojos) string { return amount.FormatIn(c.Unit()) }

// FormatAmount formats amount with its unit.
func (c *Client) FormatAmount(amount chia.Mojos) string {
	return c.FormatNumber(amount) + " " + c.Unit().String()
}

// FormatEvent formats the text of event with its amount, if it has one.
func (c *Client) FormatEvent(event games.Event) string {
	if event.Amount == 0 {
		return event.Text
	}
	return event.Text + " " + c.FormatNumber(event.Amount)
}

// NewMoneyBadge returns the badge for the wallet's network: play money, a test network or real money.
func (c *Client) NewMoneyBadge(inPractice bool) fyne.CanvasObject {
	play, test, xch := widgets.PlayMoneyBadge(), widgets.Badge("Test network", theme.Muted, theme.Panel), widgets.Badge("Real money", theme.Gold, theme.Ink)
	c.Watch(func() {
		wallet := Get[api.Wallet](c)
		widgets.SetVisible(play, inPractice || wallet.PlayMoney)
		widgets.SetVisible(test, wallet.Network != "" && !wallet.PlayMoney && !wallet.RealMoney)
		widgets.SetVisible(xch, wallet.RealMoney)
	}, api.KindWallet)
	return widgets.Row(0, play, test, xch)
}

// FormatSigned formats net with its sign and without its unit.
func (c *Client) FormatSigned(net int64) string {
	switch {
	case net > 0:
		return "+" + c.FormatNumber(chia.Mojos(net))
	case net < 0:
		return "–" + c.FormatNumber(chia.Mojos(-net)) // the text font has a dash but no minus sign
	default:
		return "0"
	}
}

// NetColor is the colour of a gain or a loss.
func NetColor(net int64) theme.Color {
	switch {
	case net > 0:
		return theme.Gain
	case net < 0:
		return theme.Loss
	default:
		return theme.Text
	}
}
