package wallet

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

var addressFont = theme.Code.Sized(16)

// formatAddress breaks address into two equal lines. On one, it would need a font too small to check it in.
func formatAddress(address string) string {
	middle := (len(address) + 1) / 2
	return strings.TrimSpace(address[:middle] + "\n" + address[middle:])
}

// findAccountInUse returns the built-in wallet's account, or the zero value if that is not chosen or not yet read.
func findAccountInUse(objects *api.Cache) api.WalletAccount {
	for _, account := range api.All[api.WalletAccount](objects) {
		if account.InUse {
			return account
		}
	}
	return api.WalletAccount{}
}

// newCashier shows the built-in wallet's balance and deposit address, while it has an account in use.
func newCashier(c *binding.Client) fyne.CanvasObject {
	var (
		balance     = widgets.NewLabel(theme.Title, "")
		otherMoney  = widgets.NewParagraph(theme.Body.WithColor(theme.Muted), "")
		code        = newQRCode()
		address     = widgets.NewParagraph(addressFont, "")
		depositNote = widgets.NewParagraph(theme.Caption, "")
		withdraw    = widgets.NewButton("Withdraw", func() { openWithdrawalDialog(c) }).WithKey(fyne.KeyW)
	)
	deposit := widgets.Column(8, widgets.NewLabel(theme.Heading, "Deposit"), address, depositNote,
		widgets.Row(0, widgets.NewCopyButtonFor("Copy address", func() string { return code.text })))
	box := widgets.Column(12,
		widgets.Row(12, balance, c.NewMoneyBadge(false)), otherMoney, widgets.Row(10, newLobbyButton(c), withdraw),
		widgets.Separator(), widgets.Row(20, code, widgets.Grow(widgets.Middle(deposit))))
	c.WatchIn(binding.WalletTab, func() {
		account := findAccountInUse(c.Objects)
		balance.Set(c.FormatAmount(account.Balance))
		otherMoney.Set(fmt.Sprintf("At tables: %s.  Pending: %s in, %s out.",
			c.FormatAmount(account.AtTables), c.FormatAmount(account.PendingIn), c.FormatAmount(account.PendingOut)))
		code.setText(account.Address)
		address.Set(formatAddress(account.Address))
		depositNote.Set(describeDeposit(c, account))
		withdraw.SetEnabled(account.Balance > 0)
		widgets.SetVisible(box, account.Address != "")
	}, api.KindWalletAccount, api.KindWallet)
	return box
}

func describeDeposit(c *binding.Client, account api.WalletAccount) string {
	text := fmt.Sprintf("This address is on %s. Never send real money to it.", account.Network)
	if account.RealMoney {
		text = "Send XCH here from an exchange or any wallet, and no other token."
	}
	text += " A deposit shows once it is in a block."
	if quote := binding.Get[api.Wallet](c).Fees; quote.MinBuyIn > 0 {
		text += fmt.Sprintf(" The smallest session needs %s.", c.FormatAmount(quote.MinBuyIn+quote.ComputeOverhead(quote.MinBuyIn)))
	}
	return text
}

// newKeyPanel has the built-in wallet's settings, and the progress of its recovery scan.
func newKeyPanel(c *binding.Client) fyne.CanvasObject {
	state, scan := widgets.NewParagraph(theme.Body.WithColor(theme.Muted), ""), widgets.NewParagraph(theme.Body, "")
	passphrase := widgets.NewButton("", func() { openPassphraseDialog(c) }).Small()
	source := widgets.NewButton("Change chain source", func() { openSourceDialog(c) }).Small()
	panel := widgets.Panel(widgets.Column(12, widgets.NewLabel(theme.Heading, "Your built-in wallet's key"), state, scan,
		widgets.Row(10, widgets.NewButton("Show recovery key", func() { revealRecoveryKey(c) }).Small(), passphrase, source)))
	c.WatchIn(binding.WalletTab, func() {
		keyring := binding.Get[api.Keyring](c)
		switch {
		case !keyring.HasPassphrase:
			state.Set("It has no passphrase.")
			passphrase.SetLabel("Set a passphrase")
		case keyring.Unlocked:
			state.Set("It is unlocked for buy-ins until you quit.")
			passphrase.SetLabel("Change passphrase")
		default:
			state.Set("It is locked. Your next buy-in asks for the passphrase.")
			passphrase.SetLabel("Change passphrase")
		}
		if keyring.Scan == nil {
			scan.Set("")
		} else {
			scan.Set(keyring.Scan.Summary)
		}
		widgets.SetVisible(source, binding.Get[api.Wallet](c).Kind == api.BuiltinWallet)
		widgets.SetVisible(panel, keyring.Confirmed)
	}, api.KindKeyring, api.KindWallet)
	return panel
}

// newOtherAccounts lists the built-in wallet's money on each network that is not in use, whichever wallet is chosen.
func newOtherAccounts(c *binding.Client) fyne.CanvasObject {
	rows := widgets.Column(8)
	panel := widgets.Panel(rows)
	var shownTexts []string
	c.WatchIn(binding.WalletTab, func() {
		accounts := slices.DeleteFunc(api.All[api.WalletAccount](c.Objects), func(account api.WalletAccount) bool { return account.InUse })
		var texts []string
		var built []fyne.CanvasObject
		for _, account := range accounts {
			total := account.Balance + account.PendingIn + account.AtTables
			text := fmt.Sprintf("Your built-in wallet had %s on %s when last read.", c.FormatAmount(total), account.Network)
			use := widgets.NewButton("Switch to it", func() { c.Do(api.ConnectWallet{Kind: api.BuiltinWallet, Fields: account.Fields}) }).Small()
			texts, built = append(texts, text+fmt.Sprint(account.Fields)), append(built, widgets.Row(12, widgets.Grow(widgets.Middle(widgets.NewParagraph(theme.Body, text))), use))
		}
		if !slices.Equal(texts, shownTexts) {
			shownTexts = texts
			widgets.Replace(rows, built...)
		}
		widgets.SetVisible(panel, len(accounts) > 0)
	}, api.KindWalletAccount)
	return panel
}
