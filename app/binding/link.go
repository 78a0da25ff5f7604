package binding

import (
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// LinkColor is the colour of a connection's state.
func LinkColor(link api.ConnectionState) theme.Color {
	switch link {
	case api.Connected:
		return theme.Gain
	case api.Connecting, api.Reconnecting, api.Inactive:
		return theme.Action
	default:
		return theme.Muted
	}
}

// DrawLink marks a connection's state by shape as well as colour: a disc if it is up, a ring if it
// is down, and a ring with a centre in between.
func DrawLink(p *widgets.Painter, area widgets.Rect, link api.ConnectionState) {
	mark := area.Center(12, 12)
	if link == api.Connected {
		p.Fill(mark.Inset(1, 1), 5, LinkColor(link))
		return
	}
	p.Outline(mark, 6, LinkColor(link), 2)
	if LinkColor(link) != theme.Muted {
		p.Fill(mark.Center(4, 4), 2, LinkColor(link))
	}
}
