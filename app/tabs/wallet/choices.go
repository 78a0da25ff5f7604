package wallet

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

func newWalletOptions(c *binding.Client) fyne.CanvasObject {
	panels := widgets.Column(16)
	var shown []api.WalletOption
	c.Watch(func() {
		options := binding.Get[api.Wallet](c).Options
		if reflect.DeepEqual(options, shown) {
			return
		}
		shown = options
		var built []fyne.CanvasObject
		for i, option := range options {
			if option.Kind != api.BuiltinWallet {
				built = append(built, newWalletOption(c, option, fyne.KeyName(strconv.Itoa(i+1))))
			}
		}
		widgets.Replace(panels, built...)
	}, api.KindWallet)
	return widgets.Column(16,
		widgets.Column(4,
			widgets.NewLabel(theme.Title, "Choose a wallet"),
			widgets.NewParagraph(theme.Body.WithColor(theme.Muted),
				"A wallet pays your buy-in, and receives what you hold when you cash out.")),
		newBuiltinOption(c), panels)
}

// newWalletOption hides its form while that is empty, so that every wallet fits on the page.
func newWalletOption(c *binding.Client, option api.WalletOption, key fyne.KeyName) fyne.CanvasObject {
	fields, details := map[string]*widgets.Field{}, widgets.Column(12)
	details.Hide()
	var form *binding.Form
	connect := func() {
		action := api.ConnectWallet{Kind: option.Kind, Fields: map[string]string{}}
		for name, field := range fields {
			action.Fields[name] = field.Text()
		}
		widgets.SetVisible(details, true) // a refusal is shown beside its field
		form.Send(action, func() {})
	}
	form = c.NewForm(connect)
	for _, field := range option.Fields {
		input := form.Add(field.Name, widgets.NewField(field.Label, field.Hint))
		fields[field.Name] = input
		details.Add(input.Box)
		if len(field.Offers) > 0 {
			details.Add(newPresetButtons(field, input))
		}
		if c.PersistField("wallet."+option.Kind+"."+field.Name, input); input.Text() != "" {
			details.Show()
		}
	}
	detailsToggle := widgets.NewButton(option.Label+" options", func() { widgets.SetVisible(details, details.Hidden) }).Small()
	return widgets.Panel(widgets.Column(12,
		widgets.NewLabel(theme.Heading, option.Label), widgets.NewParagraph(theme.Body, option.About),
		widgets.Row(10, widgets.NewButton("Use "+option.Label, connect).WithKey(key), widgets.Grow(), detailsToggle),
		form.ErrorLabel, details))
}

// newPresetButtons returns field.Note above a button for each of field.Offers, which appends its value to
// input.
func newPresetButtons(field api.Field, input *widgets.Field) fyne.CanvasObject {
	buttons := widgets.Row(8)
	for _, offer := range field.Offers {
		buttons.Add(widgets.NewButton(offer.Label, func() {
			if listed := strings.Fields(input.Text()); !slices.Contains(listed, offer.Value) {
				input.SetText(strings.Join(append(listed, offer.Value), " "))
			}
		}).Small())
	}
	return widgets.Column(8, widgets.NewParagraph(theme.Caption, field.Note), buttons)
}
