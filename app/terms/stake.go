package terms

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
)

// Stake is the input for a hand's stake: an amount or, in a game with bets, a unit and a stack size. An empty
// field means the default, which it shows as its hint.
type Stake struct {
	// Box is what goes in a layout.
	Box fyne.CanvasObject

	client             *binding.Client
	form               *binding.Form
	stake, unit, stack *widgets.Field
	stackRow           fyne.CanvasObject
	note               *widgets.Label
	defaults           api.HandTerms
}

// NewStake adds the fields to form. If getMaxStake is not nil, a Maximum button fills in its result.
func NewStake(c *binding.Client, form *binding.Form, label string, getMaxStake func() chia.Mojos) *Stake {
	s := &Stake{client: c, form: form, note: widgets.NewParagraph(theme.Caption.WithColor(theme.Text), "")}
	maximum := func() []fyne.CanvasObject {
		if getMaxStake == nil {
			return nil
		}
		return []fyne.CanvasObject{widgets.NewButton("Maximum", func() { s.setStake(getMaxStake()) }).Small()}
	}
	s.stake = form.Add("stake", widgets.NewField(label+", in "+c.Unit().String(), "", maximum()...))
	s.unit = form.Add("unit", widgets.NewField("Unit, in "+c.Unit().String(), ""))
	s.stack = form.Add("stack", widgets.NewField("Stack, in units", "", maximum()...))
	s.stake.OnChange, s.unit.OnChange, s.stack.OnChange = s.updateNote, s.updateNote, s.updateNote
	s.stackRow = widgets.Row(12, widgets.Grow(s.unit.Box), widgets.Grow(s.stack.Box))
	s.Box = widgets.Column(4, s.stake.Box, s.stackRow, s.note)
	return s
}

// Suggest sets the game and the default terms. It does not change the typed text.
func (s *Stake) Suggest(defaults api.HandTerms) {
	s.defaults = defaults
	s.stake.SetHint(s.client.FormatNumber(defaults.Stake))
	if defaults.Unit != 0 {
		s.unit.SetHint(s.client.FormatNumber(defaults.Unit))
		s.stack.SetHint((defaults.Stake / defaults.Unit).FormatIn(chia.Mojo))
	}
	widgets.SetVisible(s.stake.Box, defaults.Unit == 0)
	widgets.SetVisible(s.stackRow, defaults.Unit != 0)
	s.updateNote()
}

// ClearHints empties the hints until the next Suggest.
func (s *Stake) ClearHints() {
	s.stake.SetHint("")
	s.unit.SetHint("")
	s.stack.SetHint("")
}

// Set is Suggest, with the terms written into the fields.
func (s *Stake) Set(terms api.HandTerms) {
	s.Suggest(terms)
	s.unit.SetText(s.client.FormatNumber(terms.Unit))
	s.setStake(terms.Stake)
}

// Focus sends typing to the first field.
func (s *Stake) Focus() {
	first := s.stake
	if s.defaults.Unit != 0 {
		first = s.unit
	}
	first.Focus(s.client.Canvas())
}

func (s *Stake) setStake(stake chia.Mojos) {
	if s.defaults.Unit == 0 {
		s.stake.SetText(s.client.FormatNumber(stake))
	} else if unit := s.parseUnit(); unit != 0 {
		s.stack.SetText((stake / unit).FormatIn(chia.Mojo))
	}
}

// parseUnit is zero if the field cannot be read.
func (s *Stake) parseUnit() chia.Mojos {
	if strings.TrimSpace(s.unit.Text()) == "" {
		return s.defaults.Unit
	}
	unit, _ := chia.ParseAmount(s.unit.Text(), s.client.Unit())
	return unit
}

// parseStack reads the stack as money.
func (s *Stake) parseStack(unit chia.Mojos) (chia.Mojos, error) {
	text := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(s.stack.Text())), "units"), "unit")
	count, err := chia.ParseAmount(cmp.Or(text, (s.defaults.Stake/s.defaults.Unit).FormatIn(chia.Mojo)), chia.Mojo)
	switch {
	case err != nil || count == 0 || strings.ContainsAny(text, "xm"):
		return 0, fmt.Errorf("%.20q is not a number of units", s.stack.Text())
	case unit > math.MaxInt64/count:
		return 0, errors.New("that stack is too large")
	}
	return count * unit, nil
}

// updateNote shows the resulting stake, if it differs from the typed text.
func (s *Stake) updateNote() {
	var note string
	if s.defaults.Unit != 0 {
		note = "The unit is the ante and the smallest bet."
		if stake, _ := s.parseStack(s.parseUnit()); stake != 0 {
			note = fmt.Sprintf("You each stake %s, %s in all. %s", s.client.FormatAmount(stake), s.client.FormatNumber(2*stake), note)
		}
	} else if typed, _ := chia.ParseAmount(s.stake.Text(), s.client.Unit()); typed != 0 && s.roundStake(typed) != typed {
		note = fmt.Sprintf("%s rounds that to %s.", Title(s.defaults.Game), s.client.FormatAmount(s.roundStake(typed)))
	}
	s.note.Set(note)
}

func (s *Stake) roundStake(stake chia.Mojos) chia.Mojos {
	game, err := catalog.Standard().Find(s.defaults.Game)
	if err != nil {
		return stake
	}
	return game.DefaultTerms(stake).Stake
}

// Terms reads the fields for the form to send. The timeout is left to the caller.
func (s *Stake) Terms() api.HandTerms {
	terms := api.HandTerms{Game: s.defaults.Game}
	if s.defaults.Unit == 0 {
		terms.Stake = s.roundStake(cmp.Or(s.form.ParseAmount(s.stake), s.defaults.Stake))
		return terms
	}
	var err error
	terms.Unit = cmp.Or(s.form.ParseAmount(s.unit), s.defaults.Unit)
	terms.Stake, err = s.parseStack(terms.Unit)
	s.form.ReportError(s.stack, err)
	return terms
}
