package hub

import (
	"cmp"
	"errors"
	"slices"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/hubclient"
	"hotpotato/session/api"
)

// lobby lists the other players in the order they came, so that a row seldom moves under the pointer.
type lobby struct {
	client              *binding.Client
	box                 fyne.CanvasObject
	count               *widgets.Label
	search              *widgets.Field
	list                *widgets.List[api.LobbyPlayer]
	noMatch, emptyState fyne.CanvasObject
}

func newLobby(c *binding.Client) *lobby {
	invitation := func() string { return binding.Get[api.Hub](c).Invitation() }
	l := &lobby{
		client:  c,
		count:   widgets.NewLabel(theme.Heading, ""),
		search:  widgets.NewField("", "Search by alias or id"),
		list:    widgets.NewList(52, drawPlayer),
		noMatch: widgets.EmptyState("Nobody here matches", "They will show up here when they join."),
		emptyState: widgets.EmptyState("Nobody else is here yet", "Send a friend an invitation, or warm up against the house.",
			widgets.NewButton("Practice", c.EnterPractice).Small()),
	}
	l.list.OnActivate = l.activatePlayer
	l.search.OnChange = l.draw
	l.search.OnSubmit = func() {
		if found := l.list.Items(); len(found) == 1 {
			l.activatePlayer(found[0])
		}
	}
	c.WatchIn(binding.HubTab, l.draw, api.KindPlayer, api.KindHub)
	c.PersistField("lobby.search", l.search)
	l.box = widgets.Panel(widgets.Column(12,
		widgets.Row(12, l.count, widgets.Grow(l.search.Box), widgets.NewCopyButtonFor("Copy invitation", invitation)),
		widgets.Grow(l.list, l.noMatch, l.emptyState)))
	return l
}

// findInvitedFingerprint returns the fingerprint of the invitation in the search field, if that
// invitation lists player. A hub could list an impostor whose id merely resembles the sender's.
func (l *lobby) findInvitedFingerprint(player api.Person) string {
	if _, sender, invited := api.ParseInvitation(l.search.Text()); invited && matchesSearch(sender.ShortID(), player) {
		return sender.Fingerprint
	}
	return ""
}

func matchesSearch(words string, player api.Person) bool {
	return widgets.MatchesSearch(words, player.Alias+" "+player.ShortID())
}

func (l *lobby) draw() {
	hub, words := binding.Get[api.Hub](l.client), l.search.Text()
	if address, sender, invited := api.ParseInvitation(words); invited {
		words = sender.ShortID()
		if parsed, err := hubclient.ParseAddress(address); err != nil || parsed.String() != hub.Address {
			l.search.SetError(errors.New("that invitation is to another hub: disconnect, and paste it as the address"))
		}
	}
	players := api.All[api.LobbyPlayer](l.client.Objects)
	playerCount := len(players)
	players = slices.DeleteFunc(players, func(player api.LobbyPlayer) bool {
		return !matchesSearch(words, player.Person)
	})
	l.count.Set(widgets.FormatCount(playerCount, "other player"))
	l.list.SetItems(players)
	widgets.SetVisible(l.emptyState, playerCount == 0 && hub.Link == api.Connected)
	widgets.SetVisible(l.noMatch, playerCount > 0 && len(players) == 0)
}

func (l *lobby) activatePlayer(player api.LobbyPlayer) {
	switch {
	case player.Blocked:
		setBlocked(l.client, player.ID, false)
	case player.UnavailableReason != "":
		l.client.ShowError(errors.New(player.UnavailableReason))
	case binding.Get[api.Wallet](l.client).Kind == "" || needsDeposit(l.client):
		l.client.OpenTab(binding.WalletTab) // the challenge could only be refused
	default:
		player.Fingerprint = cmp.Or(l.findInvitedFingerprint(player.Person), player.Fingerprint)
		openChallenge(l.client, player)
	}
}

func setBlocked(c *binding.Client, id string, blocked bool) {
	c.Do(api.SetBlocked{Player: id, Blocked: blocked})
}

func drawPlayer(p *widgets.Painter, player api.LobbyPlayer) {
	row := p.Bounds.Inset(8, 0)
	table.DrawAvatar(p, row.Cut(36).Center(36, 36), player.Alias)
	row.Cut(12)
	action := row.CutRight(112).Center(112, 36)
	row.CutRight(16)
	status := widgets.Capitalize(player.Status)
	if player.Opponent != "" {
		status += " " + player.Opponent
	}
	if player.Blocked {
		status = "Blocked"
		p.Outline(action, 8, theme.Line, 1)
		p.Text(action, theme.Strong.Centered(), "Unblock")
	} else if player.UnavailableReason == "" {
		p.Outline(action, 8, theme.Action, 1)
		p.Text(action, theme.Strong.WithColor(theme.Action).Centered(), "Challenge")
	}
	p.Text(row.CutRight(row.W/3), theme.Body.WithColor(theme.Muted).Trailing(), status)
	p.Text(row.Cut(min(theme.Strong.Width(player.Alias), row.W-80)), theme.Strong, player.Alias)
	row.Cut(10)
	p.Text(row.Cut(min(theme.Code.Width(player.ShortID())+10, row.W)), theme.Code.WithColor(theme.Muted), player.ShortID())
	switch player.Relation {
	case api.RelationContact:
		p.Text(row, theme.Caption.WithColor(theme.Gain), "Contact")
	case api.RelationNamesake:
		p.Text(row, theme.Caption.WithColor(theme.Loss), "Stranger")
	}
}
