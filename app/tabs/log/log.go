// Package log is the Log tab: the player's latest diagnostic lines, with a filter.
package log

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

const timeLayout = "15:04:05.000"

// New builds the tab. The newest line is at the top, and a click shows a long one whole.
func New(c *binding.Client) fyne.CanvasObject {
	list := widgets.NewList(24, func(p *widgets.Painter, line api.LogLine) {
		row := p.Bounds.Inset(8, 0)
		p.Text(row.Cut(118), theme.Code.WithColor(theme.Muted), line.Time.Local().Format(timeLayout))
		p.Text(row, theme.Code, strings.ReplaceAll(line.Text, "\n", " "))
	})
	list.HideSeparators = true
	detail := widgets.NewParagraph(theme.Code, "")
	list.OnActivate = func(line api.LogLine) { detail.Set(line.Text) }

	filter := widgets.NewField("", "Filter", widgets.NewCopyButton(func() string { return formatLines(list.Items()) }))
	filter.OnChange = func() {
		lines := slices.DeleteFunc(api.All[api.LogLine](c.Objects), func(line api.LogLine) bool {
			return !widgets.MatchesSearch(filter.Text(), line.Text)
		})
		slices.Reverse(lines)
		list.SetItems(lines)
	}
	c.WatchIn(binding.LogTab, filter.OnChange, api.KindLog)
	c.PersistField("log.filter", filter)
	return widgets.Pad(16, 16, widgets.Panel(widgets.Column(12, filter.Box, widgets.Grow(list), detail)))
}

func formatLines(newestFirst []api.LogLine) string {
	var text strings.Builder
	for _, line := range slices.Backward(newestFirst) {
		text.WriteString(line.Time.Local().Format(timeLayout) + " " + line.Text + "\n")
	}
	return text.String()
}
