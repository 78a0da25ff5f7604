package wallet

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// newBuiltinOption is the built-in wallet's entry in the list of wallets. Its first button takes the next
// step of the setup: creation, confirmation of the recovery key, or the chain source.
func newBuiltinOption(c *binding.Client) fyne.CanvasObject {
	title, about := widgets.NewLabel(theme.Heading, ""), widgets.NewParagraph(theme.Body, "")
	next := widgets.NewButton("", func() {
		switch keyring := binding.Get[api.Keyring](c); {
		case !keyring.WalletCreated:
			openCreateDialog(c)
		case !keyring.Confirmed:
			revealRecoveryKey(c)
		default:
			openSourceDialog(c)
		}
	}).Filled().WithKey(fyne.Key1)
	restore := widgets.NewButton("Restore from a recovery key", func() { openRestoreDialog(c) }).Small()
	panel := widgets.Panel(widgets.Column(12, title, about, widgets.Row(10, next, widgets.Grow(), restore)))
	c.Watch(func() {
		keyring := binding.Get[api.Keyring](c)
		option, isOffered := findOption(c, api.BuiltinWallet)
		title.Set(option.Label)
		about.Set(option.About)
		switch {
		case !keyring.WalletCreated:
			next.SetLabel("Create wallet")
		case !keyring.Confirmed:
			next.SetLabel("Confirm your recovery key")
		default:
			next.SetLabel("Use " + option.Label)
		}
		widgets.SetVisible(restore, !keyring.Confirmed)
		widgets.SetVisible(panel, isOffered)
	}, api.KindWallet, api.KindKeyring)
	return panel
}

func findOption(c *binding.Client, kind string) (api.WalletOption, bool) {
	for _, option := range binding.Get[api.Wallet](c).Options {
		if option.Kind == kind {
			return option, true
		}
	}
	return api.WalletOption{}, false
}

func openCreateDialog(c *binding.Client) {
	dialog := c.NewFormDialog()
	fields := addNewPassphraseFields(dialog, "Passphrase")
	dialog.Open("Create your wallet", binding.NewSubmitButton("Create", func() {
		passphrase, hasNone := fields.parse()
		dialog.Send(api.CreateWallet{NewPassphrase: passphrase, NoPassphrase: hasNone}, func() {
			requestRecoveryKey(c, dialog, passphrase)
		})
	}), widgets.NewParagraph(theme.Body, "A passphrase seals the wallet's key on this computer. You enter it once a run to buy in, and each time you withdraw."), fields.box)
}

// openRestoreDialog restores a wallet or, given the key of the profile's own, replaces its passphrase.
func openRestoreDialog(c *binding.Client) {
	dialog := c.NewFormDialog()
	key := dialog.Add(api.RecoveryKeyField, widgets.NewField("Recovery key", "hpkey1…"))
	fields := addNewPassphraseFields(dialog, "New passphrase")
	dialog.Open("Restore your wallet", binding.NewSubmitButton("Restore", func() {
		passphrase, hasNone := fields.parse()
		dialog.Send(api.RestoreWallet{RecoveryKey: api.Secret(key.Text()), NewPassphrase: passphrase, NoPassphrase: hasNone}, func() {
			dialog.Close()
			finishSetup(c)
		})
	}), widgets.NewParagraph(theme.Body, "Enter the key that Hot Potato gave you. Never enter a Chia wallet's 24 words here."), key.Box, fields.box)
}

// finishSetup asks for a chain source, unless the built-in wallet has one.
func finishSetup(c *binding.Client) {
	if binding.Get[api.Wallet](c).Kind != api.BuiltinWallet {
		openSourceDialog(c)
	}
}
