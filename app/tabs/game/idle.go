package game

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/table"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/assets"
)

// newIdleTable returns the table as it is before the first hand, with the channel's progress on it.
func newIdleTable(t *tableView) *widgets.Drawing {
	felt := widgets.NewDrawing(0, 0, func(p *widgets.Painter) {
		scene := t.buildScene()
		table.DrawFelt(p, scene.PlayMoney)
		scene.Them.Draw(p, table.SeatLeft, table.FarSeatTop)
		scene.Me.Draw(p, table.SeatLeft, table.NearSeatTop)

		area := p.Bounds.Center(560, 220)
		p.Picture(area.CutTop(80).Center(72, 72), assets.Potato, 1)
		title := t.describeProgress()
		if t.between != nil {
			title = "You are both in"
		}
		p.Text(area.CutTop(44), theme.Title.WithColor(theme.White).Centered(), title)
		p.Paragraph(area.CutTop(48), theme.Body.WithColor(theme.White).Centered(), t.StatusText)
		drawSteps(p, area, t.Step, t.StepCount, theme.Gold, theme.Black.Fade(0.3))
	})
	felt.Design = fyne.NewSize(table.Width, table.Height)
	return felt
}

// drawSteps shows progress as a row of bars in the middle of area.
func drawSteps(p *widgets.Painter, area widgets.Rect, step, steps int, done, ahead theme.Color) {
	const width = 56
	area = area.Center(width*float32(steps), 6)
	for i := range steps {
		c := ahead
		switch {
		case i+1 < step:
			c = done
		case i+1 == step:
			c = done.Fade(0.5)
		}
		p.Fill(area.Cut(width).Inset(3, 0), 3, c)
	}
}
