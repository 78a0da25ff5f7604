package widgets

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// List shows any number of items in rows of one height, and builds only the rows in sight.
type List[T any] struct {
	widget.List
	// OnActivate follows a click on a row, or Enter or Space.
	OnActivate func(T)
	// OnEnd is called when the last row becomes visible.
	OnEnd func()

	items   []T
	focused bool
	cursor  int // the row that the keys act on
}

type listRow[T any] struct {
	Drawing
	item         T
	hasFocusRing bool
}

// NewList returns an empty list whose rows are painted by draw.
func NewList[T any](rowHeight float32, draw func(*Painter, T)) *List[T] {
	l := &List[T]{OnActivate: func(T) {}, OnEnd: func() {}}
	l.Length = func() int { return len(l.items) }
	l.CreateItem = func() fyne.CanvasObject {
		row := &listRow[T]{}
		row.Min.Height = rowHeight
		row.Init(row, func(p *Painter) {
			if draw(p, row.item); row.hasFocusRing {
				drawFocusRing(p, p.Bounds, 6)
			}
		})
		return row
	}
	l.UpdateItem = func(i widget.ListItemID, object fyne.CanvasObject) {
		row := object.(*listRow[T])
		row.item, row.hasFocusRing = l.items[i], l.focused && i == l.cursor
		row.Refresh()
		if i == len(l.items)-1 {
			l.OnEnd()
		}
	}
	l.OnSelected = func(i widget.ListItemID) {
		l.UnselectAll()
		unfocus(l)
		l.OnActivate(l.items[i])
	}
	l.ExtendBaseWidget(l)
	return l
}

// Items returns what the list shows.
func (l *List[T]) Items() []T { return l.items }

// SetItems replaces what the list shows.
func (l *List[T]) SetItems(items []T) {
	l.items, l.cursor = items, max(min(l.cursor, len(items)-1), 0)
	l.Refresh()
}

// FocusGained implements fyne.Focusable. Fyne's own mark for the focus is too faint to find.
func (l *List[T]) FocusGained() {
	l.focused = true
	l.Refresh()
}

// FocusLost implements fyne.Focusable.
func (l *List[T]) FocusLost() {
	l.focused = false
	l.Refresh()
}

var cursorSteps = map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -10, fyne.KeyPageDown: 10}

// TypedKey implements fyne.Focusable.
func (l *List[T]) TypedKey(event *fyne.KeyEvent) {
	if step, moves := cursorSteps[event.Name]; moves {
		l.cursor = max(min(l.cursor+step, len(l.items)-1), 0)
		l.ScrollTo(l.cursor)
		l.Refresh()
	}
}

// KeyDown implements desktop.Keyable, so that buttons keep their keys while the list has the focus.
func (l *List[T]) KeyDown(event *fyne.KeyEvent) {
	if isActivationKey(event.Name) && len(l.items) > 0 {
		if canvas := findVisibleCanvas(l); canvas != nil {
			defer ignoreActivatingKey(canvas, l)
		}
		l.OnActivate(l.items[l.cursor])
	} else {
		handleFocusedKey(l, event.Name)
	}
}

// KeyUp implements desktop.Keyable.
func (l *List[T]) KeyUp(*fyne.KeyEvent) {}

// MatchesSearch reports whether text holds every word of a search, in either case.
func MatchesSearch(search, text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(search)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
