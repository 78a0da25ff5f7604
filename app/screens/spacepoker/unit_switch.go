package spacepoker

import (
	"errors"
	"math"
	"strings"

	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
)

// A displayUnit is the unit in which the table shows amounts.
type displayUnit int

const (
	inXCH displayUnit = iota
	inMojos
	inUnits
)

var displayUnitNames = [...]string{inXCH: chia.XCH.String(), inMojos: chia.Mojo.String(), inUnits: "units"}

const (
	switchWidth, switchHeight = 180, 28
	// largestMojoUnit is the largest betting unit that is easier to read in mojos than in XCH.
	largestMojoUnit = 1_000_000
)

// unitSwitch selects the displayUnit, and formats and parses amounts in it.
type unitSwitch struct {
	widgets.Control
	selected     displayUnit
	unit         chia.Mojos
	userSelected bool // by the player, so that it outlasts the hand
	changed      func()
}

func newUnitSwitch(changed func()) *unitSwitch {
	m := &unitSwitch{changed: changed}
	m.Design = fyne.NewSize(switchWidth, switchHeight)
	m.Init(m, m.draw)
	return m
}

func (m *unitSwitch) setBettingUnit(unit chia.Mojos) {
	switch m.unit = unit; {
	case m.userSelected:
	case unit > largestMojoUnit:
		m.selected = inXCH
	default:
		m.selected = inMojos
	}
}

// Tapped selects the unit under the pointer, or from the keyboard, the next one.
func (m *unitSwitch) Tapped(event *fyne.PointEvent) {
	count := displayUnit(len(displayUnitNames))
	m.selected, m.userSelected = (m.selected+1)%count, true
	if event != nil {
		m.selected = min(displayUnit(event.Position.X/m.Size().Width*float32(count)), count-1)
	}
	m.changed()
}

func (m *unitSwitch) draw(p *widgets.Painter) {
	area := p.Bounds
	p.Fill(area, area.H/2, theme.Black.Fade(0.3))
	for each, name := range displayUnitNames {
		part, font := area.Cut(p.Bounds.W/float32(len(displayUnitNames))), theme.Caption.WithColor(theme.White).Centered()
		if displayUnit(each) == m.selected {
			p.Fill(part.Inset(2, 2), part.H/2-2, theme.White)
			font = font.Bold().WithColor(theme.Ink)
		}
		p.Text(part, font.ShrunkToFit(name, part.W-6), name)
	}
	m.DrawFocus(p, p.Bounds, p.Bounds.H/2)
}

func (m *unitSwitch) name() string { return displayUnitNames[m.selected] }

func (m *unitSwitch) formatAmount(amount chia.Mojos) string {
	switch m.selected {
	case inXCH:
		return amount.FormatIn(chia.XCH)
	case inUnits:
		amount /= m.unit
	}
	return amount.FormatIn(chia.Mojo)
}

// parseAmount reads an amount. One that names XCH or mojos means that, whatever the switch says.
func (m *unitSwitch) parseAmount(text string) (chia.Mojos, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	count, named := strings.CutSuffix(strings.TrimSuffix(text, "s"), "unit")
	switch {
	case named || m.selected == inUnits && !strings.ContainsAny(text, "xm"):
		units, err := chia.ParseAmount(count, chia.Mojo)
		if err != nil {
			return 0, errors.New("type a whole number of units")
		}
		return min(units, math.MaxUint64/m.unit) * m.unit, nil
	case m.selected == inXCH:
		return chia.ParseAmount(text, chia.XCH)
	default:
		return chia.ParseAmount(text, chia.Mojo)
	}
}
