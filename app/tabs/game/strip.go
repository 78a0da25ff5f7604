package game

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine"
)

const (
	nextTableKey = fyne.KeyF10

	// Above maxWideCells tables, a cell is too narrow for the alias and the profit to share a line.
	maxWideCells   = 4
	cellLineHeight = 17
	cellMargin     = 6
	maxCellWidth   = 240
)

// strip has a cell for each table, and is hidden unless there are several.
type strip struct {
	client *binding.Client
	box    fyne.CanvasObject
	cells  *fyne.Container
	tables []*tableView
}

func newStrip(c *binding.Client) *strip {
	s := &strip{client: c, cells: container.New(cellLayout{})}
	next := widgets.NewButton("Next", s.selectNext).Small().WithKey(nextTableKey)
	next.NoInputGuard = true
	s.box = widgets.Column(0, widgets.Row(0, widgets.Grow(s.cells), widgets.Pad(6, 0, next)), widgets.Separator())
	s.box.Hide()
	return s
}

func (s *strip) setTables(tables []*tableView) {
	s.tables = tables
	var cells []fyne.CanvasObject
	for _, table := range tables {
		cells = append(cells, s.newCell(table))
	}
	widgets.Replace(s.cells, cells...)
	widgets.SetVisible(s.box, len(tables) > 1)
}

func (s *strip) refresh() {
	if s.box.Visible() {
		for _, cell := range s.cells.Objects {
			cell.Refresh()
		}
	}
}

// selectNext selects the other table with the highest priority. Among equals it takes the first
// after the selected one, so that repeated presses visit each.
func (s *strip) selectNext() {
	index := slices.IndexFunc(s.tables, (*tableView).isSelected)
	others := slices.Concat(s.tables[index+1:], s.tables[:index])
	next := slices.MaxFunc(others, func(a, b *tableView) int { return int(a.describeStatus().priority - b.describeStatus().priority) })
	s.client.SelectTable(next.Session)
}

func (s *strip) newCell(table *tableView) fyne.CanvasObject {
	cell := &widgets.Control{OnPress: func() {
		s.client.Canvas().Unfocus() // or the cell would keep Enter from the table
		s.client.SelectTable(table.Session)
	}}
	isNarrow := len(s.tables) > maxWideCells
	if cell.Min.Height = 2*cellLineHeight + 2*cellMargin; isNarrow {
		cell.Min.Height += cellLineHeight
	}
	cell.Init(cell, func(p *widgets.Painter) {
		drawCell(p, table, isNarrow)
		if cell.Hovered() {
			p.Fill(p.Bounds, 0, theme.Text.Fade(0.08))
		}
		cell.DrawFocus(p, p.Bounds, 0)
	})
	cell.GuardInput() // the cells have moved
	return cell
}

func drawCell(p *widgets.Painter, table *tableView, isNarrow bool) {
	area, status := p.Bounds, table.describeStatus()
	p.Fill(area.CutRight(1), 0, theme.Line)
	if table.isSelected() {
		p.Fill(area, 0, theme.Panel)
		p.Fill(widgets.At(area.X, area.H-3, area.W, 3), 0, theme.Action)
	}
	area = area.Inset(cellMargin, cellMargin).Shift(0, -2)
	bold, profit := theme.Caption.Bold(), table.client.FormatSigned(table.Profit)
	profitFont, aliasArea := bold.WithColor(binding.NetColor(table.Profit)), area.CutTop(cellLineHeight)
	if isNarrow {
		p.Text(area.CutTop(cellLineHeight), profitFont.ShrunkToFit(profit, area.W), profit)
	} else {
		const gap = 10
		profitArea := aliasArea
		aliasArea = profitArea.Cut(min(bold.Width(table.Peer.Alias), area.W-bold.Width(profit)-gap))
		profitArea.Cut(gap)
		p.Text(profitArea, profitFont, profit)
	}
	p.Text(aliasArea, bold.WithColor(theme.Text), table.Peer.Alias)

	area = area.Shift(0, 1)
	if status.priority < priorityTurn {
		p.Text(area, theme.Caption.ShrunkToFit(status.text, area.W), status.text)
		return
	}
	background, font := theme.Gold, bold.WithColor(theme.Ink).Centered().ShrunkToFit(status.text, area.W)
	if status.priority >= priorityAlarm {
		background, font.Color = theme.Danger, theme.White
	}
	badge := area.Cut(min(font.Width(status.text)+2*cellMargin, area.W+cellMargin)).Shift(-cellMargin/2, 0)
	p.Fill(badge, 5, background)
	p.Text(badge, font, status.text)
	if table.Phase != engine.Active && theme.Caption.Width(table.Label) <= area.W-cellMargin {
		p.Text(area.Shift(cellMargin, 0), theme.Caption, table.Label)
	}
}

// cellLayout gives the cells equal widths, from the left.
type cellLayout struct{}

func (cellLayout) MinSize(cells []fyne.CanvasObject) fyne.Size {
	if len(cells) == 0 {
		return fyne.Size{}
	}
	return cells[0].MinSize()
}

func (cellLayout) Layout(cells []fyne.CanvasObject, size fyne.Size) {
	for i, cell := range cells {
		width := float32(min(int(size.Width)/len(cells), maxCellWidth))
		cell.Move(fyne.NewPos(float32(i)*width, 0))
		cell.Resize(fyne.NewSize(width, size.Height))
	}
}
