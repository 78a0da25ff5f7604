// Package wallet is the Wallet tab: the choice of a wallet, the state of the one chosen, and the built-in
// wallet's setup and cashier.
package wallet

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/settings"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// New builds the tab. changeable says whether the player may give the wallet up for another.
func New(c *binding.Client, changeable bool) fyne.CanvasObject {
	chosen, choices := newWalletStatus(c, changeable), newWalletOptions(c)
	c.Watch(func() {
		kind := binding.Get[api.Wallet](c).Kind
		hasWallet := kind != "" && (kind != api.BuiltinWallet || binding.Get[api.Keyring](c).Confirmed)
		widgets.SetVisible(chosen, hasWallet)
		widgets.SetVisible(choices, !hasWallet)
	}, api.KindWallet, api.KindKeyring)
	return widgets.Page(760, newOtherAccounts(c), chosen, choices)
}

func newWalletStatus(c *binding.Client, changeable bool) fyne.CanvasObject {
	var (
		name    = widgets.NewLabel(theme.Heading, "")
		link    = widgets.NewLabel(theme.Strong, "")
		prompt  = widgets.NewParagraph(theme.Strong, "")
		problem = widgets.NewParagraph(theme.Body.WithColor(theme.Loss), "")
		// The built-in wallet has newCashier in place of external, and its facts in a panel of their own.
		external     = newExternalDetails(c)
		builtinFacts = widgets.Panel(newChainFacts(c))
		lobbyButton  = widgets.Row(0, newLobbyButton(c))
	)
	disconnect := widgets.NewButton("Disconnect", func() { c.Do(api.DisconnectWallet{}) })
	disconnect.Hidden = !changeable
	c.WatchIn(binding.WalletTab, func() {
		wallet := binding.Get[api.Wallet](c)
		option, _ := findOption(c, wallet.Kind)
		name.Set(option.Label)
		link.SetIn(binding.LinkColor(wallet.Link), widgets.Capitalize(string(wallet.Link)))
		prompt.Set(wallet.Prompt)
		problem.Set(widgets.Capitalize(wallet.Problem))
		isRead, isBuiltin := wallet.Address != "", wallet.Kind == api.BuiltinWallet
		widgets.SetVisible(external, isRead && !isBuiltin)
		widgets.SetVisible(lobbyButton, !isBuiltin)
		widgets.SetVisible(builtinFacts, isRead && isBuiltin)
	}, api.KindWallet)

	return widgets.Column(16,
		widgets.Panel(widgets.Column(12, widgets.Row(12, name, widgets.Grow(), link), prompt, problem, newPairing(c), external, newCashier(c))),
		newActivityPanel(c), newKeyPanel(c), builtinFacts, newSources(c), newRescan(c),
		widgets.Row(10, disconnect, widgets.NewButton("Change fees or window", func() { settings.Open(c) }), widgets.Grow(), lobbyButton))
}

// newLobbyButton returns a button that is visible once the wallet has money.
func newLobbyButton(c *binding.Client) fyne.CanvasObject {
	button := widgets.NewButton("Find an opponent", func() { c.OpenTab(binding.HubTab) }).Filled().WithKey(fyne.KeyReturn)
	c.WatchIn(binding.WalletTab, func() {
		wallet := binding.Get[api.Wallet](c)
		widgets.SetVisible(button, wallet.Address != "" && (wallet.Balance > 0 || wallet.Kind != api.BuiltinWallet))
	}, api.KindWallet)
	return button
}

// newExternalDetails shows the balance, address and chain of any wallet but the built-in one.
func newExternalDetails(c *binding.Client) fyne.CanvasObject {
	var (
		balance     = widgets.NewLabel(theme.Title, "")
		balanceNote = widgets.NewParagraph(theme.Body.WithColor(theme.Muted), "")
		address     = widgets.NewParagraph(theme.Code.Trailing(), "")
	)
	copyAddress := widgets.NewCopyButton(func() string { return binding.Get[api.Wallet](c).Address })
	c.WatchIn(binding.WalletTab, func() {
		wallet := binding.Get[api.Wallet](c)
		balance.Set(c.FormatAmount(wallet.Balance))
		if wallet.BalanceNote != "" && wallet.BalanceReadAt.IsZero() {
			balance.Set("Balance unknown")
		}
		balanceNote.Set(wallet.BalanceNote)
		address.Set(wallet.Address)
	}, api.KindWallet)
	return widgets.Column(8,
		widgets.Row(12, balance, c.NewMoneyBadge(false)), balanceNote, widgets.Separator(),
		widgets.LabeledRow("Address", widgets.Sized(540, 0, address), copyAddress), widgets.Separator(), newChainFacts(c))
}

func newChainFacts(c *binding.Client) fyne.CanvasObject {
	var (
		network = widgets.NewLabel(theme.Body, "")
		height  = widgets.NewLabel(theme.Body, "")
		fee     = widgets.NewLabel(theme.Body, "")
		reserve = widgets.NewLabel(theme.Body, "")
		window  = widgets.NewLabel(theme.Body, "")
	)
	c.WatchIn(binding.WalletTab, func() {
		wallet := binding.Get[api.Wallet](c)
		network.Set(wallet.Network)
		height.Set(describeSync(wallet))
		fee.Set(describeFee(c, binding.Get[api.Settings](c).Fee, wallet.Fees))
		reserve.Set(describeReserve(c, wallet.Fees))
		window.Set(wallet.Window)
	}, api.KindWallet)
	return widgets.Column(8,
		widgets.LabeledRow("Network", network), widgets.Separator(),
		widgets.LabeledRow("Chain height", height), widgets.Separator(),
		widgets.LabeledRow("Default fee", fee), widgets.Separator(),
		widgets.LabeledRow("Fee reserve, returned after each session", reserve), widgets.Separator(),
		widgets.LabeledRow("Protection window", window))
}

func describeReserve(c *binding.Client, quote api.FeeQuote) string {
	if quote.Schedule.AllowsFreeSpends() {
		return c.FormatAmount(quote.MinReserve)
	}
	return c.FormatAmount(quote.MinReserve) + ", or 1% of a larger buy-in"
}

func describeFee(c *binding.Client, fee chia.Mojos, quote api.FeeQuote) string {
	if fee == 0 && quote.SessionFees > 0 {
		return "About " + c.FormatAmount(quote.SessionFees) + " a session"
	}
	if fee == 0 {
		return settings.EstimatedFee
	}
	return c.FormatAmount(fee)
}

func describeSync(wallet api.Wallet) string {
	switch {
	case wallet.Link != api.Connected:
		return fmt.Sprintf("%d, when last read", wallet.Height)
	case wallet.Synced:
		return fmt.Sprintf("%d, in sync", wallet.Height)
	}
	return fmt.Sprintf("%d, catching up", wallet.Height)
}

func newSources(c *binding.Client) fyne.CanvasObject {
	rows := widgets.Column(8)
	advice := widgets.NewParagraph(theme.Body, "Start or mend a node. Or add another: with Change chain source for the built-in wallet, and otherwise with Disconnect and the wallet's options.")
	panel := widgets.Panel(widgets.Column(12, widgets.NewLabel(theme.Heading, "Where the chain is read"), rows, advice))
	var shown []api.Source
	c.WatchIn(binding.WalletTab, func() {
		sources := binding.Get[api.Wallet](c).Sources
		widgets.SetVisible(panel, len(sources) > 0)
		widgets.SetVisible(advice, !slices.ContainsFunc(sources, func(s api.Source) bool { return s.InUse }))
		if slices.Equal(sources, shown) {
			return
		}
		shown = sources
		var built []fyne.CanvasObject
		for _, source := range sources {
			font, state := theme.Body.WithColor(theme.Muted), "standing by"
			if source.InUse {
				font, state = theme.Body, "in use"
			} else if source.Problem != "" {
				font, state = theme.Body.WithColor(theme.Loss), source.Problem
			}
			built = append(built, widgets.NewParagraph(font, source.Name+" is "+state+"."))
		}
		widgets.Replace(rows, built...)
	}, api.KindWallet)
	return panel
}
