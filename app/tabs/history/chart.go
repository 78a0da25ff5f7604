package history

import (
	"context"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

const chartPoints = 120

// chart is the running profit over the hands in the list, as bars above and below a zero line.
type chart struct {
	client  *binding.Client
	box     *widgets.Drawing
	series  []api.Total
	network string
	latestRequest
}

func newChart(c *binding.Client) *chart {
	ch := &chart{client: c}
	ch.box = widgets.NewDrawing(0, 124, ch.draw)
	ch.box.Hide()
	c.Watch(ch.box.Refresh)
	return ch
}

func (ch *chart) load(query api.Query, network string) {
	fetchLatest(ch.client, &ch.latestRequest, func(ctx context.Context) ([]api.Total, error) {
		return ch.client.History().Profit(ctx, query, network, chartPoints)
	}, func(series []api.Total) {
		ch.series, ch.network = series, network
		ch.box.Refresh()
	})
}

func (ch *chart) draw(p *widgets.Painter) {
	if len(ch.series) == 0 {
		if ch.network != "" {
			p.Text(p.Bounds, theme.Caption.Centered(), "The chart is of "+ch.network+", where none of these hands was played.")
		}
		return
	}
	area, total := p.Bounds.Inset(8, 4), ch.series[len(ch.series)-1]
	top, net := area.CutTop(30), ch.client.FormatSigned(total.Net)+" "+ch.client.Unit().String()
	p.Text(top.Cut(theme.Heading.Width(net)+10), theme.Heading.WithColor(binding.NetColor(total.Net)), net)
	p.Text(top, theme.Caption, "over "+widgets.FormatCount(total.Games, "game")+" on "+ch.network)

	var high, low int64
	for _, point := range ch.series {
		high, low = max(high, point.Net), min(low, point.Net)
	}
	area = area.Inset(0, 4)
	axis := area.CutRight(96)
	p.Text(axis.CutTop(14), theme.Caption.Trailing().ShrunkToFit(ch.client.FormatSigned(high), 90), ch.client.FormatSigned(high))
	p.Text(widgets.At(axis.X, area.Y+area.H-14, axis.W, 14), theme.Caption.Trailing().ShrunkToFit(ch.client.FormatSigned(low), 90), ch.client.FormatSigned(low))
	heightOf := func(net int64) float32 {
		return area.Y + area.H*float32(float64(high-net)/max(float64(high)-float64(low), 1))
	}
	zero, width := heightOf(0), min(area.W/float32(len(ch.series)), 60)
	for i, point := range ch.series {
		y := heightOf(point.Net)
		p.Fill(widgets.At(area.X+float32(i)*width, min(y, zero), max(width-1, 1), max(y-zero, zero-y)), 0, binding.NetColor(point.Net).Fade(0.75))
	}
	p.Fill(widgets.At(area.X, zero, area.W, 1), 0, theme.Muted)
}
