package binding

import (
	"slices"

	"fyne.io/fyne/v2"

	"hotpotato/app/widgets"
)

// A FormDialog is a Form in a dialog. It stores no draft, so its fields may hold secrets.
type FormDialog struct {
	*Form
	// CancelButton closes the dialog. It may be changed before Open.
	CancelButton *widgets.Button

	dialog        *widgets.Dialog
	orderedFields []*widgets.Field
	submitButton  *widgets.Button
}

// NewFormDialog returns a dialog with no fields, which is not yet open.
func (c *Client) NewFormDialog() *FormDialog {
	d := &FormDialog{Form: c.root.NewForm(nil)}
	d.CancelButton = widgets.NewButton("Cancel", d.Close).WithKey(fyne.KeyEscape)
	return d
}

// Add is Form.Add. Enter in field moves to the next empty field, or with none, submits.
func (d *FormDialog) Add(name string, field *widgets.Field) *widgets.Field {
	d.Form.Add(name, field)
	d.orderedFields = append(d.orderedFields, field)
	nextIndex := len(d.orderedFields)
	field.OnSubmit = func() {
		if !d.focusEmptyField(nextIndex) {
			d.submitButton.Tapped(nil)
		}
	}
	return field
}

// Open shows body above the form's error, CancelButton and submitButton.
func (d *FormDialog) Open(title string, submitButton *widgets.Button, body ...fyne.CanvasObject) {
	d.submitButton = submitButton
	d.dialog = widgets.OpenDialog(d.client.Canvas(), title, widgets.Column(12, append(body, d.ErrorLabel)...), d.CancelButton, submitButton)
	d.focusEmptyField(0)
}

// Close closes the dialog. The result of a request that is still running is ignored.
func (d *FormDialog) Close() {
	d.isClosed = true
	d.dialog.Close()
}

// focusEmptyField focuses the first visible, empty field at or after startIndex, and reports whether there is one.
func (d *FormDialog) focusEmptyField(startIndex int) bool {
	fields := d.orderedFields[startIndex:]
	index := slices.IndexFunc(fields, func(field *widgets.Field) bool { return field.Box.Visible() && field.Text() == "" })
	if index >= 0 {
		fields[index].Focus(d.client.Canvas())
	}
	return index >= 0
}

// NewSubmitButton returns a dialog's main button, on Enter.
func NewSubmitButton(label string, submit func()) *widgets.Button {
	return widgets.NewButton(label, submit).Filled().WithKey(fyne.KeyReturn)
}
