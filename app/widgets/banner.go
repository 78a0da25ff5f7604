package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/theme"
)

// Banner is a full-width message. It takes space in the layout, and covers nothing.
type Banner struct {
	// Box is what goes in a layout.
	Box *fyne.Container

	title, text *Label
	background  *Drawing
	buttons     []*Button
	accent      theme.Color
}

// NewBanner returns a hidden banner. If dismiss is nil, it has no Dismiss button.
func NewBanner(dismiss func(), buttons ...*Button) *Banner {
	b := &Banner{title: NewParagraph(theme.Strong, ""), text: NewParagraph(theme.Body.Sized(14), "")}
	b.background = NewDrawing(0, 0, func(p *Painter) {
		p.Fill(p.Bounds, 0, theme.Panel)
		p.Fill(p.Bounds, 0, b.accent.Fade(0.12))
		p.Fill(At(0, 0, 4, p.Bounds.H), 0, b.accent)
	})
	if b.buttons = buttons; dismiss != nil {
		b.buttons = append(b.buttons, NewButton("Dismiss", dismiss).Small().WithKey(fyne.KeyEscape))
	}
	row := Row(10, Grow(Middle(Column(0, b.title, b.text))))
	for _, button := range b.buttons {
		row.Add(button)
	}
	b.Box = container.NewStack(b.background, Pad(16, 8, row))
	b.Box.Hide()
	return b
}

// Set shows a message, or with no title and no text hides the banner.
func (b *Banner) Set(title, text string, alarm bool) {
	b.accent = theme.Action
	if alarm {
		b.accent = theme.Loss
	}
	if title != b.title.text {
		for _, button := range b.buttons {
			button.GuardInput()
		}
	}
	b.background.Refresh()
	b.title.Set(title)
	b.text.Set(text)
	SetVisible(b.Box, title != "" || text != "")
}
