// Package settings is the dialog of the player's preferences, and what they do to the window.
package settings

import (
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// EstimatedFee is the label for a default fee of zero.
const EstimatedFee = "The node's estimate"

type dialog struct {
	*widgets.Dialog
	client *binding.Client
	form   *binding.Form
	// edited has the choices as they stand. The fields are read on saving.
	edited                                  api.Settings
	fee, reserve, window, lossLimit, towers *widgets.Field
}

// Open shows the dialog. Nothing changes until it is saved.
func Open(c *binding.Client) {
	d := &dialog{client: c, edited: binding.Get[api.Settings](c)}
	d.form = c.NewForm(d.save)
	amount := func(name, label, zero string, value chia.Mojos) *widgets.Field {
		field := d.form.Add(name, widgets.NewField(label+", in "+c.Unit().String(), zero))
		if value > 0 {
			field.SetText(c.FormatNumber(value))
		}
		return field
	}
	s := &d.edited
	d.fee = amount("fee", "Default fee", EstimatedFee, s.Fee)
	d.reserve = amount("reserve", "Fee reserve", "Automatic", s.Reserve)
	d.lossLimit = amount("loss_limit", "Loss limit with real money", "No limit", s.LossLimit)
	d.window = d.form.Add("window", widgets.NewField("Protection window, in blocks", "192 is an hour"))
	d.window.SetText(strconv.Itoa(int(s.Window)))
	d.towers = d.form.Add("towers", widgets.NewField("Other watchtowers", "Addresses, separated by spaces"))
	d.towers.SetText(strings.Join(s.Towers, " "))
	var hubTower *widgets.Option
	hubTower = widgets.NewOption("Use the hub's watchtower", func() {
		s.SkipHubTower = !s.SkipHubTower
		hubTower.SetOn(!s.SkipHubTower)
	})
	hubTower.SetOn(!s.SkipHubTower)

	d.Dialog = widgets.OpenDialog(c.Canvas(), "Settings", widgets.Column(6,
		widgets.Column(0,
			newRadioRow("Theme", &s.Theme, []string{"Auto", "Light", "Dark"}, "system", "light", "dark"),
			newRadioRow("Size", &s.Scale, []string{"Small", "Normal", "Large", "Huge"}, 0.8, 1, 1.2, 1.5),
			newRadioRow("Amounts", &s.Unit, []string{"XCH", "Mojos"}, chia.XCH, chia.Mojo),
			newRadioRow("Motion", &s.Motion, []string{"Full", "Fast", "None"}, "normal", "fast", "off"),
			newRadioRow("Sound", &s.Volume, []string{"Off", "Quiet", "Medium", "Loud"}, 0, 0.2, 0.5, 1)),
		widgets.Separator(),
		widgets.Row(12, widgets.Grow(d.towers.Box), widgets.Grow(widgets.Middle(hubTower))),
		widgets.Row(12, widgets.Grow(d.fee.Box), widgets.Grow(d.reserve.Box)),
		widgets.Row(12, widgets.Grow(d.window.Box), widgets.Grow(d.lossLimit.Box)),
		widgets.NewParagraph(theme.Caption, "A session takes a larger reserve if it needs one. The window is how long you have to answer a cheat. An open session keeps both."),
		d.form.ErrorLabel, widgets.Separator(), newProfileSection(c)),
		widgets.NewButton("Cancel", d.close).WithKey(fyne.KeyEscape), widgets.NewButton("Save", d.save).Filled().WithKey(fyne.KeyReturn))
}

// newRadioRow is a row of options, of which one is on.
func newRadioRow[T comparable](name string, setting *T, labels []string, values ...T) fyne.CanvasObject {
	row := widgets.Row(0, widgets.Sized(84, 0, widgets.NewLabel(theme.Body.WithColor(theme.Muted), name)))
	options := make([]*widgets.Option, len(values))
	mark := func() {
		for i, option := range options {
			option.SetOn(values[i] == *setting)
		}
	}
	for i, value := range values {
		options[i] = widgets.NewOption(labels[i], func() { *setting = value; mark() }).AsRadio()
		row.Add(widgets.Sized(max(106, options[i].MinSize().Width), 0, options[i]))
	}
	mark()
	return row
}

func (d *dialog) close() { d.Close() }

func (d *dialog) save() {
	s := copyAppearance(binding.Get[api.Settings](d.client), d.edited)
	s.Fee, s.Reserve, s.LossLimit = d.parseAmount(d.fee), d.parseAmount(d.reserve), d.parseAmount(d.lossLimit)
	s.Window = d.form.ParseBlocks(d.window)
	s.Towers, s.SkipHubTower = strings.Fields(strings.ReplaceAll(d.towers.Text(), ",", " ")), d.edited.SkipHubTower
	d.form.Send(api.SetSettings{Settings: s}, d.close)
}

// parseAmount is Form.ParseAmount, but accepts an explicit zero.
func (d *dialog) parseAmount(field *widgets.Field) chia.Mojos {
	if strings.TrimSpace(field.Text()) == "" {
		return 0
	}
	amount, err := chia.ParseAmount(field.Text(), d.client.Unit())
	d.form.ReportError(field, err)
	return amount
}
