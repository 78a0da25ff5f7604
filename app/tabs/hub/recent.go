package hub

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// newRecentOpponents lists those who have been played, with the score against them. It hides while empty.
func newRecentOpponents(c *binding.Client, lobby *lobby) fyne.CanvasObject {
	list := widgets.NewList(48, func(p *widgets.Painter, opponent api.Opponent) {
		row, where := p.Bounds.Inset(4, 4), "away"
		if player, isListed := findOpponent(c, opponent.Person); isListed {
			where = "here"
			if player.Fingerprint != opponent.Fingerprint && player.ID != opponent.ID {
				where = "maybe here"
			}
		}
		top, score := row.CutTop(22), c.FormatSigned(opponent.Won)
		p.Text(top.CutRight(96), theme.Strong.WithColor(binding.NetColor(opponent.Won)).Trailing().ShrunkToFit(score, 96), score)
		p.Text(top, theme.Strong, opponent.Alias)
		p.Text(row, theme.Caption, opponent.ShortID()+" · "+widgets.FormatCount(opponent.Hands, "hand")+" · "+where)
	})
	list.OnActivate = func(opponent api.Opponent) {
		if player, isListed := findOpponent(c, opponent.Person); isListed {
			if opponent.Fingerprint != "" {
				player.Fingerprint, player.Relation = opponent.Fingerprint, api.RelationContact
			}
			lobby.activatePlayer(player)
		} else {
			c.ShowError(errors.New(opponent.Alias + " is not on this hub now"))
		}
	}
	box := widgets.Sized(250, 0, widgets.Panel(widgets.Column(12, widgets.NewLabel(theme.Heading, "Recent opponents"), widgets.Grow(list))))
	box.Hide()

	type moment struct {
		network                     string
		tableCount, unfinishedCount int
	}
	var loaded moment
	c.WatchIn(binding.HubTab, list.Refresh, api.KindPlayer)
	c.Watch(func() {
		now := moment{binding.Get[api.Wallet](c).Network, len(api.All[api.Dashboard](c.Objects)), len(binding.ListUnfinished(c.Objects))}
		if now == loaded {
			return
		}
		loaded = now
		var opponents []api.Opponent
		c.Go(func(ctx context.Context) (err error) {
			opponents, err = api.ListRecentOpponents(ctx, c.History(), now.network)
			return err
		}, func(err error) {
			if err != nil {
				c.ShowError(err)
			} else if now == loaded {
				list.SetItems(opponents)
				widgets.SetVisible(box, len(opponents) > 0)
			}
		})
	}, api.KindWallet, api.KindDashboard)
	return box
}
