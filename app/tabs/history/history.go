// Package history is the History tab: sessions, hands and the running profit, with a search,
// an export, and each hand to step through again.
package history

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/terms"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
)

type tab struct {
	client         *binding.Client
	search         *widgets.Field
	list           *widgets.List[api.GameRecord]
	empty, noMatch fyne.CanvasObject
	sessions       *sessionList
	chart          *chart
	pages          paginator[api.GameRecord]
}

// New builds the tab.
func New(c *binding.Client) fyne.CanvasObject {
	t := &tab{
		client:  c,
		search:  widgets.NewField("", "Search: opponent, game, card, won"),
		empty:   widgets.EmptyState("No hands yet", "Every hand that you finish is kept here."),
		noMatch: widgets.EmptyState("No hand matches", "Try fewer words."),
	}
	t.empty.Hide() // until the first page has been read
	t.noMatch.Hide()
	t.list = widgets.NewList(52, t.drawGame)
	t.pages = paginator[api.GameRecord]{
		client: c, fetch: c.History().Games, getRow: func(record api.GameRecord) int64 { return record.Row },
		show: func(all []api.GameRecord) {
			t.list.SetItems(all)
			widgets.SetVisible(t.chart.box, len(all) > 0)
			if len(all) > 0 && len(all) <= pageSize { // only now, or it would hold up the first page
				t.chart.load(t.query(), t.sessions.network())
			}
			widgets.SetVisible(t.empty, len(all) == 0 && t.search.Text() == "")
			widgets.SetVisible(t.noMatch, len(all) == 0 && t.search.Text() != "")
		},
	}
	t.list.OnEnd = t.pages.loadNext
	t.chart = newChart(c)
	t.search.OnChange = func() {
		t.chart.cancelPending()
		t.pages.restart(t.query())
	}
	t.sessions = newSessionList(c, t.search.OnChange)
	c.PersistField("history.search", t.search)

	columnHeaders := widgets.NewDrawing(0, 22, func(p *widgets.Painter) {
		at := splitRow(p.Bounds)
		p.Text(at.who, theme.Caption, "Opponent")
		p.Text(at.game, theme.Caption, "Hand")
		p.Text(at.net, theme.Caption.Trailing(), "Result, "+c.Unit().String())
	})
	c.Watch(columnHeaders.Refresh)
	exportButton := widgets.NewButton("Export", func() { openExportDialog(c, t.query()) }).Small().WithKey(fyne.KeyE)
	overview := widgets.Pad(16, 16, widgets.Row(12, t.sessions.box, widgets.Grow(widgets.Panel(widgets.Column(6,
		widgets.Row(12, widgets.Grow(t.search.Box), exportButton), t.chart.box,
		columnHeaders, widgets.Separator(), widgets.Grow(t.list, t.empty, t.noMatch))))))

	replay := newReplay(c, func(open bool) { widgets.SetVisible(overview, !open) })
	t.list.OnActivate = replay.open
	return container.NewStack(overview, replay.box)
}

func (t *tab) query() api.Query {
	return api.Query{Session: t.sessions.selected.Session, Search: t.search.Text()}
}

type rowCells struct{ who, game, net widgets.Rect }

func splitRow(row widgets.Rect) rowCells {
	row = row.Inset(8, 0)
	return rowCells{who: row.Cut(136), net: row.CutRight(110), game: row.Inset(6, 0)}
}

func (t *tab) drawGame(p *widgets.Painter, record api.GameRecord) {
	at := splitRow(p.Bounds.Inset(0, 6))
	p.Text(at.who.CutTop(22), theme.Body, record.Opponent)
	p.Text(at.who, theme.Caption, formatTime(record.Time))
	p.Text(at.game.CutTop(22), theme.Body, terms.Title(record.Game)+" for "+t.client.FormatNumber(record.Stake))
	if game, err := catalog.Standard().Find(record.Game); err == nil {
		p.Text(at.game, theme.Caption, games.DescribeOutcome(game, games.PlayerGame{Hand: record.Hand, Result: &record.Result}))
	}
	net := t.client.FormatSigned(record.Net)
	p.Text(at.net, theme.Strong.WithColor(binding.NetColor(record.Net)).Trailing().ShrunkToFit(net, at.net.W), net)
}

func formatTime(moment time.Time) string { return moment.Local().Format("2 Jan 2006, 15:04") }
