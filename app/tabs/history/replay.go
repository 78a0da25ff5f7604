package history

import (
	"context"
	"errors"
	"fmt"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/screens"
	"hotpotato/app/table"
	"hotpotato/app/terms"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
)

// replay steps through a finished hand on its own game's table.
type replay struct {
	client   *binding.Client
	box      fyne.CanvasObject
	onToggle func(bool)
	latestRequest

	title, position *widgets.Label
	eventLine       *widgets.Drawing
	stage           *fyne.Container
	back, forward   *widgets.Button
	screens         map[string]table.Screen

	playedHand
	step int
}

// A playedHand is a finished hand, loaded from the history.
type playedHand struct {
	api.GameRecord
	game      games.Game
	plays     []games.PlayerGame
	tables    []games.Table
	playMoney bool
}

// newReplay calls opened whenever it comes to the front or leaves it.
func newReplay(c *binding.Client, opened func(bool)) *replay {
	r := &replay{
		client: c, onToggle: opened, screens: map[string]table.Screen{}, stage: widgets.Grow(),
		title: widgets.NewParagraph(theme.Strong, ""), position: widgets.NewLabel(theme.Body.WithColor(theme.Muted), ""),
	}
	r.eventLine = widgets.NewDrawing(0, 0, r.drawEventLine)
	r.back = widgets.NewButton("Back", func() { r.show(r.step - 1) }).WithKey(fyne.KeyLeft)
	r.forward = widgets.NewButton("Next", func() { r.show(r.step + 1) }).Filled().WithKey(fyne.KeyRight)
	top := widgets.Row(12, widgets.NewButton("All hands", func() { r.setOpen(false) }).Small().WithKey(fyne.KeyEscape), widgets.Grow(r.title),
		widgets.NewButton("Check fairness", func() { showProof(c, r.playedHand) }).Small().WithKey(fyne.KeyF))
	bottom := widgets.Row(12, widgets.Grow(r.eventLine), r.position, r.back, r.forward)
	r.box = widgets.Column(0, widgets.WithBackground(theme.Panel, widgets.Sized(0, 56, widgets.Pad(16, 0, top))), widgets.Separator(),
		widgets.Grow(r.stage, widgets.NewInputBlocker()), widgets.Sized(0, 88, widgets.Pad(16, 0, bottom)))
	r.box.Hide()
	return r
}

func (r *replay) setOpen(open bool) {
	r.onToggle(open)
	widgets.SetVisible(r.box, open)
}

func (r *replay) open(record api.GameRecord) {
	fetchLatest(r.client, &r.latestRequest, func(ctx context.Context) (playedHand, error) {
		return loadHand(ctx, r.client.History(), record)
	}, func(hand playedHand) {
		r.playedHand, r.step = hand, 0
		r.title.Set(fmt.Sprintf("%s against %s, %s", terms.Title(record.Game), record.Opponent, formatTime(record.Time)))
		r.setOpen(true)
		r.show(0)
	})
}

func loadHand(ctx context.Context, history api.History, record api.GameRecord) (hand playedHand, err error) {
	hand.GameRecord = record
	if hand.game, err = catalog.Standard().Find(record.Game); err != nil {
		return hand, err
	}
	if hand.plays, err = api.LoadHand(ctx, history, record); err != nil {
		return hand, err
	}
	if starts, _ := hand.game.InitialStates(record.Hand.Terms); len(hand.plays) != len(starts) {
		return hand, errors.New("that hand is still being played")
	}
	hand.tables = games.Replay(hand.game, hand.plays)
	sessions, err := history.Sessions(ctx, api.Query{Session: record.Session})
	hand.playMoney = len(sessions) > 0 && sessions[0].PlayMoney
	return hand, err
}

func (r *replay) show(step int) {
	r.step = step
	r.back.SetEnabled(step > 0)
	r.forward.SetEnabled(step < len(r.tables)-1)
	r.position.Set(fmt.Sprintf("%d of %d", step+1, len(r.tables)))

	shown := r.tables[step]
	r.eventLine.Refresh()
	if r.screens[r.Game] == nil {
		r.screens[r.Game] = screens.ByGame[r.Game].New(r.client)
	}
	hand := api.Hand{Number: r.Number, Terms: api.HandTerms{Game: r.Game, Stake: r.Stake, Unit: r.Hand.Terms.Unit}, Table: shown}
	stake := "Stake " + r.client.FormatNumber(r.Stake)
	r.screens[r.Game].Show(table.Scene{
		Hand: hand, PlayMoney: r.playMoney, Reveal: 1,
		Me: table.Seat{Name: "You", Money: stake}, Them: table.Seat{Name: r.Opponent, Money: stake},
	})
	widgets.Replace(r.stage, r.screens[r.Game].Table())
}

func (r *replay) drawEventLine(p *widgets.Painter) {
	if r.tables == nil || len(r.tables[r.step].Log) == 0 {
		return
	}
	events, screen := r.tables[r.step].Log, screens.ByGame[r.Game]
	screen.TwoColumns = false
	tell := func(p *widgets.Painter, area widgets.Rect) float32 {
		return screen.DrawEvent(p, area, theme.Body, r.client, events[len(events)-1])
	}
	tell(p, p.Bounds.Center(p.Bounds.W, tell(nil, p.Bounds)))
}
