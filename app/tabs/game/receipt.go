package game

import (
	"slices"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
)

// A receiptItem is one figure of the receipt.
type receiptItem struct {
	name, value string
	color       theme.Color
}

const (
	itemGap        = 16
	listLineHeight = 19
)

func (i receiptItem) width() float32 {
	return max(theme.Caption.Width(i.name), theme.Heading.Width(i.value)) + itemGap
}

func (t *tableView) listReceiptItems() []receiptItem {
	c, r := t.client, t.Receipt
	result, end := "Won", receiptItem{"Fee reserve", "On its way", theme.Muted}
	if r.Won < 0 {
		result = "Lost"
	}
	if r.FundsReturned {
		end = receiptItem{"To your wallet", "Confirmed", theme.Gain}
	}
	items := []receiptItem{
		{"Bought in", c.FormatNumber(r.BuyIn), theme.Text},
		{result, c.FormatSigned(r.Won), binding.NetColor(r.Won)},
	}
	if r.Loss > 0 {
		items = append(items, receiptItem{"Lost to an old state", c.FormatNumber(r.Loss), binding.NetColor(-1)})
	}
	if r.Unclaimed > 0 {
		items = append(items, receiptItem{"Too small to claim", c.FormatNumber(r.Unclaimed), theme.Muted})
	}
	return append(items,
		receiptItem{"Fees", c.FormatNumber(r.Fees), theme.Text},
		receiptItem{"Paid out", c.FormatNumber(r.Payout - min(r.Fees, r.Payout)), theme.Text},
		end)
}

// drawReceipt sets the items in one row if they fit, and otherwise in two lists.
func (t *tableView) drawReceipt(p *widgets.Painter) {
	if t.Receipt == nil {
		return
	}
	items := t.listReceiptItems()
	var rowWidth float32
	for _, item := range items {
		rowWidth += item.width()
	}
	if rowWidth > p.Bounds.W {
		drawItemLists(p, items)
		return
	}
	area := p.Bounds.Center(p.Bounds.W, 46)
	for _, item := range items {
		cell := area.Cut(item.width() * p.Bounds.W / rowWidth)
		p.Text(cell.CutTop(20), theme.Caption, item.name)
		p.Text(cell, theme.Heading.WithColor(item.color), item.value)
	}
}

// drawItemLists sets the items in two columns, one item a line. If the columns are wider than
// p.Bounds, only the values' font shrinks.
func drawItemLists(p *widgets.Painter, items []receiptItem) {
	const nameGap = 8
	lineCount, valueFont := (len(items)+1)/2, theme.Caption.Bold().Trailing()
	columns := slices.Collect(slices.Chunk(items, lineCount))
	measure := func(column []receiptItem) (width float32) {
		for _, item := range column {
			width = max(width, theme.Caption.Width(item.name)+nameGap+valueFont.Width(item.value))
		}
		return width
	}
	for valueFont.Size > 1 && measure(columns[0])+itemGap+measure(columns[1]) > p.Bounds.W {
		valueFont.Size--
	}
	area := p.Bounds.Center(p.Bounds.W, float32(lineCount)*listLineHeight)
	gap := min(2*itemGap, area.W-measure(columns[0])-measure(columns[1]))
	for _, column := range columns {
		lines := area.Cut(measure(column))
		area.Cut(gap)
		for _, item := range column {
			line := lines.CutTop(listLineHeight)
			p.Text(line, theme.Caption, item.name)
			p.Text(line, valueFont.WithColor(item.color), item.value)
		}
	}
}
