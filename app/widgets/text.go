package widgets

import (
	"fmt"
	"image/color"
	"math"
	"sort"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
)

// Label is plain text: never markup, whoever wrote it. An empty label takes no room.
type Label struct {
	Drawing
	font  theme.Font
	text  string
	wraps bool

	// Every layout and every frame asks for the lines, and breaking them is slow.
	lines      []string
	wrappedFor wrapKey
}

type wrapKey struct {
	text  string
	width float32
}

// NewLabel returns one line of text that asks for the width it needs.
func NewLabel(font theme.Font, text string) *Label {
	l := &Label{font: font, text: text}
	l.Init(l, l.draw)
	l.Hidden = text == ""
	return l
}

// NewParagraph returns text that wraps to the width it is given.
func NewParagraph(font theme.Font, text string) *Label {
	l := NewLabel(font, text)
	l.wraps = true
	return l
}

// Set changes the text.
func (l *Label) Set(text string) { l.SetIn(l.font.Color, text) }

// SetIn changes the text and its colour.
func (l *Label) SetIn(c theme.Color, text string) {
	if text == l.text && c == l.font.Color {
		return
	}
	before := l.MinSize()
	l.text, l.font.Color = text, c
	l.Refresh()
	SetVisible(l, text != "")
	if l.MinSize() != before {
		Relayout()
	}
}

// MinSize implements fyne.Widget. A paragraph's height depends on its present width.
func (l *Label) MinSize() fyne.Size {
	size := fyne.NewSize(0, l.font.LineHeight())
	if !l.wraps {
		size.Width = float32(math.Ceil(float64(l.font.Width(l.text))))
	} else if l.Size().Width > 0 {
		size.Height *= float32(len(l.wrapLines()))
	}
	return size
}

func (l *Label) wrapLines() []string {
	if now := (wrapKey{l.text, l.Size().Width}); now != l.wrappedFor {
		l.lines, l.wrappedFor = Wrap(l.font, now.text, now.width), now
	}
	return l.lines
}

func (l *Label) draw(p *Painter) {
	if l.wraps {
		p.drawLines(p.Bounds, l.font, l.wrapLines())
	} else {
		p.Text(p.Bounds, l.font, l.text)
	}
}

// Wrap breaks text into lines no wider than width, between words where it can.
func Wrap(font theme.Font, text string, width float32) []string {
	var lines []string
	for rest := range strings.SplitSeq(text, "\n") {
		for font.Width(rest) > width && rest != "" {
			line := findFittingPrefix(font, rest, "", width)
			for end := len(line); end > 0; end-- {
				if canBreakAt(rest, end) {
					line = line[:end]
					break
				}
			}
			lines, rest = append(lines, line), strings.TrimLeft(rest[len(line):], " ")
		}
		lines = append(lines, rest)
	}
	return lines
}

// canBreakAt reports whether text has a space there, other than one that groups an amount's digits.
func canBreakAt(text string, at int) bool {
	digit := func(i int) bool { return i < len(text) && text[i] >= '0' && text[i] <= '9' }
	return at < len(text) && text[at] == ' ' && (!digit(at-1) || !digit(at+1))
}

func truncate(font theme.Font, line string, width float32) string {
	if font.Width(line) <= width {
		return line
	}
	return findFittingPrefix(font, line, "…", width) + "…"
}

// findFittingPrefix returns the longest start of text that fits in width with suffix, and at least one letter.
func findFittingPrefix(font theme.Font, text, suffix string, width float32) string {
	var ends []int
	for start := range text {
		// No letter worth showing is narrower than a unit, so long text is never measured whole.
		if float32(len(ends)) > max(width, 1) {
			text = text[:start]
			break
		}
		ends = append(ends, start)
	}
	ends = append(ends[1:], len(text))
	count := sort.Search(len(ends), func(i int) bool { return font.Width(text[:ends[i]]+suffix) > width })
	return text[:ends[max(count, 1)-1]]
}

func resolveColor(c theme.Color) color.Color { return c.Resolve() }

// FormatError formats err as a capitalised sentence. It returns "" for nil.
func FormatError(err error) string {
	if err == nil {
		return ""
	}
	return Capitalize(strings.TrimSuffix(err.Error(), ".")) + "."
}

// Capitalize returns text with its first letter in upper case.
func Capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// FormatCount writes a number of things, such as "1 hand" or "2 hands".
func FormatCount[N int | uint32](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// LabeledRow is a row with a name at the left and its value at the right.
func LabeledRow(name string, value ...fyne.CanvasObject) *fyne.Container {
	return Row(12, append([]fyne.CanvasObject{NewLabel(theme.Body.WithColor(theme.Muted), name), Grow()}, value...)...)
}

// PlayMoneyBadge is the label that goes beside every amount that is worth nothing.
func PlayMoneyBadge() fyne.CanvasObject { return Badge("Play money", theme.PracticeFelt, theme.White) }

// Badge is a word or two on a colour.
func Badge(text string, background, foreground theme.Color) fyne.CanvasObject {
	return NewDrawing(PillWidth(text), 24, func(p *Painter) { p.Pill(p.Bounds, background, foreground, text) })
}

// EmptyState returns a centred placeholder with a title, an explanation and optional buttons.
func EmptyState(title, about string, buttons ...fyne.CanvasObject) *fyne.Container {
	return Middle(Centered(Sized(480, 0, Column(8,
		NewParagraph(theme.Heading.Centered(), title),
		NewParagraph(theme.Body.WithColor(theme.Muted).Centered(), about),
		Pad(0, 8, Centered(Row(10, buttons...))),
	))))
}
