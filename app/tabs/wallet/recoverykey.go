package wallet

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

const keyColumnCount = 4

// revealRecoveryKey shows the key after a warning, and the passphrase if there is one.
func revealRecoveryKey(c *binding.Client) {
	dialog := c.NewFormDialog()
	passphrase := dialog.AddPassphraseField("Passphrase")
	dialog.Open("Show your recovery key?", binding.NewSubmitButton("Show", func() { requestRecoveryKey(c, dialog, api.Secret(passphrase.Text())) }),
		widgets.NewParagraph(theme.Body, "Anyone who sees it can take your money. Make sure that nobody is watching, and that your screen is not shared."), passphrase.Box)
}

// requestRecoveryKey replaces dialog with one that shows the key, or shows the refusal in it.
func requestRecoveryKey(c *binding.Client, dialog *binding.FormDialog, passphrase api.Secret) {
	var (
		key     api.Secret
		keyring api.Keyring
	)
	dialog.Call(func(ctx context.Context, player api.Player) (err error) {
		key, err = player.RevealRecoveryKey(ctx, passphrase)
		keyring = api.Current[api.Keyring](player)
		return err
	}, func() {
		dialog.Close()
		showRecoveryKey(c, key, keyring.ConfirmGroups)
	})
}

// showRecoveryKey goes on to the confirmation unless confirmGroups is empty.
func showRecoveryKey(c *binding.Client, key api.Secret, confirmGroups []int) {
	groups := container.NewGridWithColumns(keyColumnCount)
	for index, group := range strings.Split(string(key), "-") {
		groups.Add(widgets.Row(6, widgets.Sized(18, 28, widgets.NewLabel(theme.Caption.Trailing(), strconv.Itoa(index+1))), widgets.NewLabel(theme.Code.Sized(19), group)))
	}
	body := widgets.Column(12,
		widgets.NewParagraph(theme.Body, "Write it down in order, and keep it private. It restores your money on any computer, with no passphrase. "+
			"If you lose both it and this computer, nobody can."),
		widgets.Panel(groups),
		widgets.Row(12, widgets.Grow(widgets.Middle(widgets.NewParagraph(theme.Caption, "It is not a Chia wallet's phrase, and works only in Hot Potato."))),
			widgets.NewCopyButtonFor("Copy key", func() string { return string(key) })))

	var dialog *widgets.Dialog
	closeButton := widgets.NewButton("Close", func() { dialog.Close() }).WithKey(fyne.KeyEscape)
	buttons := []fyne.CanvasObject{closeButton}
	if len(confirmGroups) > 0 {
		closeButton.SetLabel("Later")
		buttons = append(buttons, binding.NewSubmitButton("I have written it down", func() {
			dialog.Close()
			openConfirmationDialog(c, confirmGroups, func() { showRecoveryKey(c, key, confirmGroups) })
		}))
	}
	dialog = widgets.OpenDialog(c.Canvas(), "Your recovery key", body, buttons...)
}

func openConfirmationDialog(c *binding.Client, confirmGroups []int, goBack func()) {
	dialog, row := c.NewFormDialog(), widgets.Row(12)
	var fields []*widgets.Field
	for _, number := range confirmGroups {
		label := fmt.Sprint("Group ", number)
		field := dialog.Add(label, widgets.NewField(label, ""))
		fields = append(fields, field)
		row.Add(widgets.Grow(field.Box))
	}
	dialog.CancelButton.SetLabel("Back")
	dialog.CancelButton.OnPress = func() {
		dialog.Close()
		goBack()
	}
	dialog.Open("Check your copy", binding.NewSubmitButton("Confirm", func() {
		var action api.ConfirmRecoveryKey
		for _, field := range fields {
			action.Groups = append(action.Groups, api.Secret(field.Text()))
		}
		dialog.Send(action, func() {
			dialog.Close()
			finishSetup(c)
		})
	}), widgets.NewParagraph(theme.Body, "Enter these groups from your copy. Group 1 is hpkey1."), row)
}
