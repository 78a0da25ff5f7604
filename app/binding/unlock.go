package binding

import (
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// AddPassphraseField adds the field for the wallet's current passphrase. It is hidden if there is none.
func (d *FormDialog) AddPassphraseField(label string) *widgets.Field {
	field := d.Add(api.PassphraseField, widgets.NewPasswordField(label))
	field.Box.Hidden = !Get[api.Keyring](d.client).HasPassphrase
	return field
}

// AskToUnlock asks for the passphrase until it is right or the player cancels, and then calls done.
func (c *Client) AskToUnlock(done func(isUnlocked bool)) {
	dialog := c.NewFormDialog()
	passphrase := dialog.AddPassphraseField("Passphrase")
	dialog.CancelButton.OnPress = func() {
		dialog.Close()
		done(false)
	}
	dialog.Open("Unlock your wallet", NewSubmitButton("Unlock", func() {
		dialog.Send(api.UnlockWallet{Passphrase: api.Secret(passphrase.Text())}, func() {
			dialog.Close()
			done(true)
		})
	}), widgets.NewParagraph(theme.Body, "It stays unlocked for buy-ins until you quit."), passphrase.Box,
		widgets.NewParagraph(theme.Caption, "If you have forgotten it, Change passphrase in the Wallet tab takes your recovery key instead."))
}

// retryAfterUnlock wraps the done of action. If the action is refused because the wallet is locked, it asks
// for the passphrase and repeats the action.
func (c *Client) retryAfterUnlock(action api.Action, done func(error)) func(error) {
	switch action.(type) {
	case api.UnlockWallet, api.ChangePassphrase, api.ConfirmWithdrawal: // each has its own passphrase
		return done
	}
	return func(err error) {
		if !api.NeedsPassphrase(err) {
			done(err)
			return
		}
		c.AskToUnlock(func(isUnlocked bool) {
			if isUnlocked {
				c.DoThen(action, done)
			} else {
				done(err)
			}
		})
	}
}
