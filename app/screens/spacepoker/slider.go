package spacepoker

import (
	"math"

	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
)

const knobSize = 20

// A slider selects a position from 0 to 1. Its owner decides where the knob then stands.
type slider struct {
	widgets.Control
	position float64
	moved    func(position float64)
}

func newSlider(moved func(float64)) *slider {
	s := &slider{moved: moved}
	s.Min = fyne.NewSize(60, 32)
	s.Init(s, s.draw)
	return s
}

func (s *slider) set(position float64) {
	s.position = position
	s.Refresh()
}

func (s *slider) Tapped(event *fyne.PointEvent) {
	if event != nil {
		s.moved(math.Min(math.Max(float64((event.Position.X-knobSize/2)/(s.Size().Width-knobSize)), 0), 1))
	}
}

func (s *slider) Dragged(event *fyne.DragEvent) { s.Tapped(&event.PointEvent) }

func (s *slider) DragEnd() {}

func (s *slider) draw(p *widgets.Painter) {
	track := p.Bounds.Center(p.Bounds.W-knobSize, 6)
	p.Fill(track, 3, theme.Line)
	filled := track.Cut(track.W * float32(s.position))
	p.Fill(filled, 3, theme.Action)
	p.Box(widgets.At(track.X, track.Y, 0, track.H).Center(knobSize, knobSize), knobSize/2, theme.Panel, theme.Action, 3)
	s.DrawFocus(p, p.Bounds, 8)
}
