package wallet

import (
	"errors"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// newPassphraseFields take a new passphrase twice, or the deliberate choice of none.
type newPassphraseFields struct {
	box                  fyne.CanvasObject
	form                 *binding.Form
	passphrase, repeated *widgets.Field
	hasNone              *widgets.Check
}

func addNewPassphraseFields(dialog *binding.FormDialog, label string) *newPassphraseFields {
	f := &newPassphraseFields{
		form:       dialog.Form,
		passphrase: dialog.Add(api.NewPassphraseField, widgets.NewPasswordField(label)),
		repeated:   dialog.Add("repeated", widgets.NewPasswordField("The same again")),
	}
	warning := widgets.NewParagraph(theme.Strong.WithColor(theme.Loss), "Anyone who can use this computer, or read your profile or a backup of it, can then spend your money.")
	warning.Hide()
	row := widgets.Row(12, widgets.Grow(f.passphrase.Box), widgets.Grow(f.repeated.Box))
	f.hasNone = widgets.NewCheck("Use no passphrase", func(hasNone bool) {
		for _, object := range []fyne.CanvasObject{f.passphrase.Box, f.repeated.Box, row} {
			widgets.SetVisible(object, !hasNone)
		}
		widgets.SetVisible(warning, hasNone)
	})
	f.box = widgets.Column(4, row, warning, widgets.Row(0, f.hasNone))
	return f
}

// parse reports a mismatch to the form, which then sends nothing.
func (f *newPassphraseFields) parse() (passphrase api.Secret, hasNone bool) {
	if f.hasNone.Checked {
		return "", true
	}
	if f.passphrase.Text() != f.repeated.Text() {
		f.form.ReportError(f.repeated, errors.New("the two passphrases differ"))
	}
	return api.Secret(f.passphrase.Text()), false
}

func openPassphraseDialog(c *binding.Client) {
	dialog := c.NewFormDialog()
	current := dialog.AddPassphraseField("Current passphrase")
	fields := addNewPassphraseFields(dialog, "New passphrase")
	forgotten := widgets.Row(0, widgets.NewButton("I have forgotten it", func() {
		dialog.Close()
		openRestoreDialog(c)
	}).Small())
	forgotten.Hidden = current.Box.Hidden
	dialog.Open("Change passphrase", binding.NewSubmitButton("Save", func() {
		passphrase, hasNone := fields.parse()
		dialog.Send(api.ChangePassphrase{Passphrase: api.Secret(current.Text()), NewPassphrase: passphrase, NoPassphrase: hasNone}, dialog.Close)
	}), current.Box, forgotten, fields.box, widgets.NewParagraph(theme.Caption, "Your recovery key stays the same. Earlier backups keep the passphrase that they were made with."))
}
