package wallet

import (
	"maps"
	"slices"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

const customSourceLabel = "Nodes that I list"

// openSourceDialog chooses the built-in wallet with a chain source, and says what each source is trusted with.
func openSourceDialog(c *binding.Client) {
	option, _ := findOption(c, api.BuiltinWallet)
	dialog, radios, trust := c.NewFormDialog(), widgets.Column(0), widgets.NewParagraph(theme.Body, "")
	custom, customBox := api.SourceOption{Label: customSourceLabel, Fields: map[string]string{}}, widgets.Column(8)
	wallet := binding.Get[api.Wallet](c)
	for _, field := range option.Fields {
		input := dialog.Add(field.Name, widgets.NewField(field.Label, field.Hint))
		input.OnChange = func() { custom.Fields[field.Name] = input.Text() }
		custom.Trust += field.Note
		customBox.Add(input.Box)
	}
	sources := append(slices.Clone(option.Sources), custom)

	var selected api.SourceOption
	selectSource := func(index int) {
		selected = sources[index]
		for i, radio := range radios.Objects {
			radio.(*widgets.Option).SetOn(i == index)
		}
		trust.Set(selected.Trust)
		for _, object := range append(slices.Clone(customBox.Objects), customBox) {
			widgets.SetVisible(object, selected.Label == customSourceLabel)
		}
		dialog.ErrorLabel.Set("")
	}
	for index, source := range sources {
		radios.Add(widgets.NewOption(source.Label, func() { selectSource(index) }).AsRadio())
	}
	initialIndex := 0
	if wallet.Kind == api.BuiltinWallet {
		isInUse := func(source api.SourceOption) bool {
			return source.Fields[api.NodeField] == wallet.Fields[api.NodeField]
		}
		if initialIndex = slices.IndexFunc(sources, isInUse); initialIndex < 0 {
			initialIndex = len(sources) - 1
			dialog.SetTexts(wallet.Fields)
		}
	}
	selectSource(initialIndex)
	// The longest text takes five lines. With a constant height, the options stay under the pointer.
	trustSpacer := widgets.NewDrawing(0, 5*theme.Body.LineHeight(), func(*widgets.Painter) {})
	dialog.Open("Where will the wallet read the chain?", binding.NewSubmitButton("Use this source", func() {
		dialog.Send(api.ConnectWallet{Kind: api.BuiltinWallet, Fields: maps.Clone(selected.Fields)}, dialog.Close)
	}), radios, widgets.Row(0, trustSpacer, widgets.Grow(trust)), customBox, widgets.NewParagraph(theme.Caption, "Nothing is contacted until you choose. You can change it later."))
}
