// Package table is what every game's screen is made of: the contract with the Game tab, and the
// felt, seats and cards.
package table

import (
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/cards"
	"hotpotato/session/api"
)

// A Registration is all that the window knows of one game.
type Registration struct {
	// New makes the game's screen.
	New func(*binding.Client) Screen
	// Card gives the face of a card in an event's segments. A game with no segments leaves it nil.
	Card func(cards.Card) Face
	// EventDrawer, if set, gives the drawing of an event, or nil to leave it as text.
	EventDrawer func(games.Event) func(*widgets.Painter, widgets.Rect)
	// TwoColumns aligns our events left and the opponent's right, and centres the rest.
	TwoColumns bool
}

// A Screen draws one game's hands and takes the player's moves. It holds no rules.
type Screen interface {
	// Table is the felt and all that lies on it.
	Table() fyne.CanvasObject
	// Controls is the action bar's content while a hand lasts.
	Controls() fyne.CanvasObject
	// Show draws a scene.
	Show(Scene)
	// RevealTime is how long the screen takes to show how a finished hand came out.
	RevealTime(api.Hand) time.Duration
}

// A MidHandAnimator is a Screen that also animates updates in the middle of a hand.
type MidHandAnimator interface {
	// IsAnimating reports whether the latest scene is still being shown. If so, told is called when it is.
	IsAnimating(told func()) bool
}

// A Scene is one frame of a table.
type Scene struct {
	api.Hand
	Me, Them  Seat
	PlayMoney bool
	// Reveal runs from 0 to 1 as a finished hand is shown. Until it is 1, Outcome is nil and the
	// seats hold what they held during the hand.
	Reveal float32
}

// DrawResult writes how a hand ended in the middle of area.
func DrawResult(p *widgets.Painter, area widgets.Rect, c *binding.Client, scene Scene) {
	outcome := scene.Outcome
	headline, font := outcome.Headline, theme.Title.WithColor(theme.White).Centered()
	if outcome.Net != 0 {
		amount := c.FormatAmount(chia.Mojos(max(outcome.Net, -outcome.Net)))
		if outcome.Net > 0 {
			amount = "+" + amount
		}
		headline += " " + amount
	}
	if outcome.Net > 0 {
		font.Color = theme.Gold
	}
	area = area.Center(area.W, 40+theme.Body.LineHeight()*float32(len(widgets.Wrap(theme.Body, outcome.Reason, area.W))))
	top := area.CutTop(40)
	p.Text(top, font, headline)
	if outcome.Badge != "" {
		p.Pill(top.Shift((top.W+font.Width(headline))/2+14, 2), theme.White, theme.Ink, outcome.Badge)
	}
	p.WordwiseParagraph(area, theme.Body.WithColor(theme.White).Centered(), outcome.Reason)
}
