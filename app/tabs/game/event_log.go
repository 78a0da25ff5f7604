package game

import (
	"fmt"
	"slices"
	"strings"

	"hotpotato/app/binding"
	"hotpotato/app/screens"
	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/session/api"
)

const (
	lineHeight       = table.EventLineHeight
	maxRecentResults = 6
)

// drawNote sets a heading and its lines at the top of area, if there are any.
func drawNote(p *widgets.Painter, area *widgets.Rect, heading string, lines ...string) {
	if len(lines) == 0 {
		return
	}
	font := theme.Caption.WithColor(theme.Text)
	p.Text(area.CutTop(lineHeight+4), theme.Strong, heading)
	for _, line := range widgets.Wrap(font, strings.Join(lines, "\n"), area.W) {
		p.Text(area.CutTop(font.LineHeight()), font, line)
	}
	area.CutTop(12)
}

// describeOnChainGames tells what became of each game on chain, and why the session went there.
func (s *displayState) describeOnChainGames() (lines []string) {
	if s.Receipt != nil && s.Receipt.Cause != "" && s.Phase != engine.Failed {
		lines = append(lines, s.Receipt.Cause)
	}
	for i, row := range s.Games {
		if len(s.Games) > 1 {
			row.Sentence = fmt.Sprintf("Game %d: %s", i+1, row.Sentence)
		}
		lines = append(lines, row.Sentence)
	}
	return lines
}

func (r *sidebar) drawEventLog(p *widgets.Painter) {
	area := p.Bounds.Inset(16, 12)
	if recent := r.recent[max(0, len(r.recent)-maxRecentResults):]; len(recent) > 0 {
		height := float32(len(recent)+1)*lineHeight + 4
		area.H -= height
		r.drawResults(p, widgets.At(area.X, area.Y+area.H, area.W, height), recent)
		area.H -= 10
	}
	if r.LossLeft != nil && r.Receipt == nil {
		drawNote(p, &area, "Loss limit", "You can lose "+r.client.FormatAmount(*r.LossLeft)+" more.")
	}
	drawNote(p, &area, "On chain", r.describeOnChainGames()...)
	p.Text(area.CutTop(lineHeight+4), theme.Strong, "This hand")
	if len(r.hand.Log) == 0 {
		p.Text(area.CutTop(lineHeight), theme.Caption, "Nothing has happened yet.")
	}
	flow := func(p *widgets.Painter, event games.Event) float32 {
		return screens.ByGame[r.hand.Game].DrawEvent(p, area, theme.Caption.WithColor(theme.Text), r.client, event)
	}
	// If the log is too long for the sidebar, its oldest events are omitted.
	first, height := len(r.hand.Log), float32(0)
	for first > 0 {
		if height += flow(nil, r.hand.Log[first-1]); height > area.H {
			break
		}
		first--
	}
	for _, event := range r.hand.Log[first:] {
		area.CutTop(flow(p, event))
	}
}

func (r *sidebar) drawResults(p *widgets.Painter, area widgets.Rect, recent []api.Outcome) {
	p.Text(area.CutTop(lineHeight+4), theme.Strong, "Results")
	for _, outcome := range slices.Backward(recent) {
		row := area.CutTop(lineHeight)
		p.Text(row.Cut(80), theme.Caption, fmt.Sprintf("Hand %d", outcome.Number))
		p.Text(row, theme.Strong.WithColor(binding.NetColor(outcome.Net)).Trailing(), r.client.FormatSigned(outcome.Net))
	}
}
