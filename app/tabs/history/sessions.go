package history

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// sessionList lists every session. Its first row is the zero record, which selects all sessions.
type sessionList struct {
	client   *binding.Client
	box      fyne.CanvasObject
	list     *widgets.List[api.SessionRecord]
	selected api.SessionRecord
	pages    paginator[api.SessionRecord]
}

// newSessionList calls changed after each pick, and whenever there may be more history.
func newSessionList(c *binding.Client, changed func()) *sessionList {
	s := &sessionList{client: c}
	s.list = widgets.NewList(48, s.draw)
	s.list.OnActivate = func(record api.SessionRecord) {
		s.selected = record
		s.list.Refresh()
		changed()
	}
	s.pages = paginator[api.SessionRecord]{
		client: c,
		fetch:  c.History().Sessions,
		getRow: func(record api.SessionRecord) int64 { return record.Row },
		show: func(all []api.SessionRecord) {
			s.list.SetItems(append([]api.SessionRecord{{}}, all...))
			if len(all) <= pageSize {
				changed()
			}
		},
	}
	s.list.OnEnd = s.pages.loadNext
	c.WatchIn(binding.HistoryTab, func() { s.pages.restart(api.Query{}) }, api.KindBetweenHands, api.KindSafety)
	s.box = widgets.Sized(250, 0, widgets.Panel(widgets.Column(8, widgets.NewLabel(theme.Heading, "Sessions"), widgets.Grow(s.list))))
	return s
}

// network is the one whose money is charted: the picked session's, or else the latest's.
func (s *sessionList) network() string {
	if all := s.list.Items(); s.selected.Session == "" && len(all) > 1 {
		return all[1].Network
	}
	return s.selected.Network
}

func (s *sessionList) draw(p *widgets.Painter, record api.SessionRecord) {
	if record.Session == s.selected.Session {
		p.Fill(p.Bounds, 6, theme.Action.Fade(0.12))
		p.Fill(widgets.At(0, 6, 3, p.Bounds.H-12), 1, theme.Action)
	}
	row := p.Bounds.Inset(10, 4)
	if record.Session == "" {
		p.Text(row, theme.Strong, "All sessions")
		return
	}
	top, result, color := row.CutTop(22), "Open", theme.Muted
	if record.Receipt.End != "" {
		result, color = s.client.FormatSigned(record.Receipt.Won), binding.NetColor(record.Receipt.Won)
	}
	p.Text(top.CutRight(88), theme.Strong.WithColor(color).Trailing().ShrunkToFit(result, 88), result)
	p.Text(top, theme.Strong, record.Peer.Alias)
	money := "Real"
	if record.PlayMoney {
		money = "Play"
	}
	p.Text(row, theme.Caption, formatTime(record.Started)+" · "+money)
}
