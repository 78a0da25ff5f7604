// Package hub is the Hub tab: joining a hub, its lobby, and challenges in and out.
package hub

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// New builds the tab.
func New(c *binding.Client) fyne.CanvasObject {
	lobby := newLobby(c)
	join := newJoinForm(c, lobby)
	joined := widgets.Pad(16, 16, widgets.Column(12, newHeader(c), newChallenges(c, lobby),
		widgets.Grow(widgets.Row(12, widgets.Grow(lobby.box), newRecentOpponents(c, lobby)))))
	c.Watch(func() {
		isDisconnected := binding.Get[api.Hub](c).Link == api.Disconnected
		widgets.SetVisible(join, isDisconnected)
		widgets.SetVisible(joined, !isDisconnected)
	}, api.KindHub)
	c.WhenReady(func() {
		if draft := c.LoadFormDraft(challengeDraftName); draft.Get(draftPeerIDKey) != "" {
			showChallenge(c, draft)
		}
	})
	return container.NewStack(join, joined)
}

func newJoinForm(c *binding.Client, lobby *lobby) fyne.CanvasObject {
	var connect func()
	form := c.NewForm(func() { connect() })
	address := form.Add("address", widgets.NewField("Hub address", "hub.example, or paste an invitation"))
	alias := form.Add("alias", widgets.NewField("Your alias", "The name that other players see"))
	connect = func() {
		text := address.Text()
		hub, _, invited := api.ParseInvitation(text)
		if !invited {
			hub = text
		}
		form.Send(api.ConnectHub{Address: hub, Alias: alias.Text()}, func() {
			if invited {
				lobby.search.SetText(text)
			}
		})
	}
	problem := widgets.NewParagraph(theme.Body.WithColor(theme.Loss), "")
	saved := widgets.Column(8)

	var last api.Hub
	c.Watch(func() {
		hub := binding.Get[api.Hub](c)
		if hub.Address != last.Address && hub.Address != "" {
			address.SetText(hub.Address)
		}
		if hub.Me.Alias != last.Me.Alias {
			alias.SetText(hub.Me.Alias)
		}
		if !slices.Equal(hub.Saved, last.Saved) {
			var rows []fyne.CanvasObject
			for _, known := range hub.Saved {
				rows = append(rows, widgets.Separator(), widgets.Row(8, widgets.Grow(widgets.NewParagraph(theme.Body, known)),
					widgets.NewButton("Forget", func() { c.Do(api.ForgetHub{Address: known}) }).Small(),
					widgets.NewButton("Rejoin", func() { address.SetText(known); connect() }).Small()))
			}
			widgets.Replace(saved, rows...)
		}
		widgets.SetVisible(saved, len(hub.Saved) > 0)
		problem.Set(widgets.Capitalize(hub.Problem))
		last = hub
	}, api.KindHub)
	c.PersistField("hub.address", address)
	c.PersistField("hub.alias", alias)

	return widgets.Page(560,
		widgets.Column(4,
			widgets.NewLabel(theme.Title, "Join a hub"),
			widgets.NewParagraph(theme.Body.WithColor(theme.Muted),
				"A hub is where players meet. It passes your moves along, and can neither read them nor touch your money.")),
		widgets.Panel(widgets.Column(14, address.Box, alias.Box, form.ErrorLabel, problem,
			widgets.Row(0, widgets.Grow(), widgets.NewButton("Join", connect).Filled().WithKey(fyne.KeyReturn)), saved)))
}

func newHeader(c *binding.Client) fyne.CanvasObject {
	var (
		me      = widgets.NewParagraph(theme.Heading, "")
		address = widgets.NewParagraph(theme.Caption, "")
		link    = widgets.NewLabel(theme.Strong, "")
		problem = widgets.NewParagraph(theme.Body.WithColor(theme.Loss), "")
		busy    = widgets.NewParagraph(theme.Body, "")
		wallet  = widgets.NewButton("Choose a wallet", func() { c.OpenTab(binding.WalletTab) }).Small().Filled().WithKey(fyne.KeyW)
		advice  = widgets.Column(12, widgets.Separator(), widgets.Row(12, widgets.Grow(busy), wallet))
	)
	doNotDisturb := widgets.NewCheck("Do not disturb", func(isOn bool) {
		if isOn != binding.Get[api.Settings](c).DoNotDisturb {
			c.ChangeSettings(func(s *api.Settings) { s.DoNotDisturb = isOn })
		}
	})
	c.Watch(func() { doNotDisturb.SetChecked(binding.Get[api.Settings](c).DoNotDisturb) })
	c.Watch(func() {
		hub := binding.Get[api.Hub](c)
		me.Set(hub.Me.Alias)
		address.Set(strings.TrimPrefix(hub.Me.ShortID()+" at "+hub.Address, " at ") + formatKeySuffix(hub.Me))
		link.SetIn(binding.LinkColor(hub.Link), widgets.Capitalize(string(hub.Link)))
		problem.Set(widgets.Capitalize(hub.Problem))
		busy.Set(widgets.Capitalize(hub.UnavailableReason))
		if needsDeposit(c) {
			wallet.SetLabel("Deposit")
		} else {
			wallet.SetLabel("Choose a wallet")
		}
		widgets.SetVisible(wallet, binding.Get[api.Wallet](c).Kind == "" || needsDeposit(c))
		widgets.SetVisible(advice, hub.UnavailableReason != "" && hub.Link == api.Connected)
	}, api.KindHub, api.KindWallet)
	return widgets.Panel(widgets.Column(12,
		widgets.Row(10, widgets.Grow(widgets.Column(0, me, address)), widgets.Pad(6, 0, link), doNotDisturb,
			widgets.NewButton("Change alias", func() { openAliasDialog(c) }).Small(),
			widgets.NewButton("Disconnect", func() { c.Do(api.DisconnectHub{}) }).Small()),
		problem, advice))
}

// needsDeposit reports whether the built-in wallet is in use, and holds too little for any session.
func needsDeposit(c *binding.Client) bool {
	wallet := binding.Get[api.Wallet](c)
	return wallet.Kind == api.BuiltinWallet && wallet.Address != "" && wallet.Balance <= wallet.Overhead
}

func openAliasDialog(c *binding.Client) {
	var (
		dialog *widgets.Dialog
		save   func()
	)
	cancel := func() { dialog.Close() }
	form := c.NewForm(func() { save() })
	alias := form.Add("alias", widgets.NewField("The name that other players see", ""))
	alias.SetText(binding.Get[api.Hub](c).Me.Alias)
	save = func() { form.Send(api.SetAlias{Alias: alias.Text()}, cancel) }
	dialog = widgets.OpenDialog(c.Canvas(), "Your alias", widgets.Column(14, alias.Box, form.ErrorLabel),
		widgets.NewButton("Cancel", cancel).WithKey(fyne.KeyEscape), widgets.NewButton("Save", save).Filled().WithKey(fyne.KeyReturn))
	alias.Focus(c.Canvas())
}
