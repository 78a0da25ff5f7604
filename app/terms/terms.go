// Package terms has the input widgets and descriptions of a hand's terms, shared by the challenge form and the
// table.
package terms

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
)

// Title returns the display title of the game called name.
func Title(name string) string {
	game, err := catalog.Standard().Find(name)
	if err != nil {
		return name
	}
	return game.Info().Title
}

// Describe puts a hand's terms in a line.
func Describe(c *binding.Client, terms api.HandTerms) string {
	line := Title(terms.Game) + " for " + c.FormatAmount(terms.Stake) + " each"
	if terms.Unit != 0 {
		line += ", in units of " + c.FormatNumber(terms.Unit)
	}
	return line
}

// Picker is the choice of a game.
type Picker struct {
	// Box is what goes in a layout.
	Box fyne.CanvasObject
	// Game is the one picked.
	Game games.Game

	options  map[string]*widgets.Option
	summary  *widgets.Label
	onChange func()
}

// NewPicker returns a picker with nothing picked. It calls picked after each change.
func NewPicker(picked func()) *Picker {
	p := &Picker{options: map[string]*widgets.Option{}, summary: widgets.NewParagraph(theme.Caption, ""), onChange: picked}
	row := widgets.Row(8)
	for _, game := range catalog.Standard() {
		about := game.Info()
		p.options[about.Name] = widgets.NewOption(about.Title, func() { p.Pick(about.Name) }).AsRadio()
		row.Add(p.options[about.Name])
	}
	p.Box = widgets.Column(0, row, p.summary)
	return p
}

// Pick picks a game by name, or the default game if there is none of that name.
func (p *Picker) Pick(name string) {
	var err error
	if p.Game, err = catalog.Standard().Find(name); err != nil {
		p.Game = catalog.Standard()[0]
	}
	about := p.Game.Info()
	for name, option := range p.options {
		option.SetOn(name == about.Name)
	}
	p.summary.Set(about.Summary)
	p.onChange()
}
