package wallet

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

func openWithdrawalDialog(c *binding.Client) {
	dialog, account := c.NewFormDialog(), findAccountInUse(c.Objects)
	address := dialog.Add("address", widgets.NewField("To this address", "Your exchange's deposit address, or any wallet's"))
	amount := dialog.Add("amount", widgets.NewField("Amount, in "+c.Unit().String(), "The fee is paid on top"))
	all := widgets.NewCheck("Withdraw everything", func(isAll bool) { widgets.SetVisible(amount.Box, !isAll) })
	dialog.Open("Withdraw", binding.NewSubmitButton("Review", func() {
		action := api.QuoteWithdrawal{Address: address.Text(), All: all.Checked}
		if !action.All {
			action.Amount = dialog.ParseAmount(amount)
		}
		var quote api.WithdrawalQuote
		dialog.Call(func(ctx context.Context, player api.Player) (err error) {
			quote, err = requestQuote(ctx, player, action)
			return err
		}, func() { confirmWithdrawal(c, quote, dialog.Close) })
	}), address.Box, widgets.Row(0, all), amount.Box, widgets.NewParagraph(theme.Caption, c.FormatAmount(account.Available)+" is available on "+account.Network+"."))
}

// requestQuote reads the quote from player, since the window's copy may still be an earlier one.
func requestQuote(ctx context.Context, player api.Player, action api.QuoteWithdrawal) (api.WithdrawalQuote, error) {
	if err := player.Do(ctx, action); err != nil {
		return api.WithdrawalQuote{}, err
	}
	objects := api.Watch(player, api.KindWalletAccount)
	defer objects.Close()
	if _, err := objects.Next(ctx); err != nil {
		return api.WithdrawalQuote{}, err
	}
	if quote := findAccountInUse(objects).Quote; quote != nil {
		return *quote, nil
	}
	return api.WithdrawalQuote{}, errors.New("the wallet has changed, and nothing was sent: try again")
}

// confirmWithdrawal shows exactly what quote sends, and calls onSent once that is signed and stored.
func confirmWithdrawal(c *binding.Client, quote api.WithdrawalQuote, onSent func()) {
	dialog := c.NewFormDialog()
	passphrase := dialog.AddPassphraseField("Passphrase")
	dialog.CancelButton.SetLabel("Back")
	dialog.CancelButton.OnPress = func() {
		dialog.Close()
		c.Do(api.DiscardWithdrawalQuote{})
	}
	send := binding.NewSubmitButton("Send", func() {
		// The withdrawal cannot be taken back from here on, so its result must be seen.
		dialog.CancelButton.Disable()
		c.DoThen(api.ConfirmWithdrawal{QuoteID: quote.ID, Passphrase: api.Secret(passphrase.Text())}, func(err error) {
			dialog.CancelButton.Enable()
			if dialog.ShowResult(err); err == nil {
				dialog.Close()
				onSent()
			}
		})
	}).WithDetail(c.FormatAmount(quote.Amount))
	if passphrase.Box.Hidden {
		send.WithKey(binding.ConfirmKey) // or a second Enter, meant for Review, would send it
	}
	dialog.Open("Send this withdrawal?", send,
		widgets.Column(2, widgets.NewLabel(theme.Body.WithColor(theme.Muted), "To"), widgets.NewParagraph(addressFont, formatAddress(quote.Address))),
		widgets.Column(4, newAmountRow(c, "Amount", quote.Amount), newAmountRow(c, "Fee", quote.Fee), newAmountRow(c, "Left in your wallet", quote.Remaining)),
		widgets.NewParagraph(theme.Body, quote.Note), widgets.NewParagraph(theme.Caption, "Check the address. A withdrawal cannot be taken back."), passphrase.Box)
}

func newAmountRow(c *binding.Client, name string, amount chia.Mojos) fyne.CanvasObject {
	return widgets.LabeledRow(name, widgets.NewLabel(theme.Strong, c.FormatAmount(amount)))
}
