package widgets

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"hotpotato/app/theme"
)

// Field is a labelled single-line entry with an error message under it.
type Field struct {
	// Box is what goes in a layout.
	Box *fyne.Container
	// OnChange follows every edit, and OnSubmit the Enter key.
	OnChange, OnSubmit func()

	entry      *entry
	errorLabel *Label
}

// NewField returns an empty field that shows hint. Anything in beside goes to its right.
func NewField(label, hint string, beside ...fyne.CanvasObject) *Field {
	f := &Field{OnChange: func() {}, OnSubmit: func() {}, errorLabel: NewParagraph(theme.Caption.WithColor(theme.Loss), "")}
	f.entry = &entry{field: f}
	f.entry.PlaceHolder = hint
	f.entry.Wrapping = fyne.TextWrap(fyne.TextTruncateClip)
	f.entry.OnChanged = func(string) {
		f.SetError(nil)
		f.OnChange()
	}
	f.entry.ExtendBaseWidget(f.entry)
	input := Row(8, slices.Insert(beside, 0, fyne.CanvasObject(Grow(f.entry)))...)
	f.Box = Column(4, NewLabel(theme.Caption, label), input, f.errorLabel)
	return f
}

// NewPasswordField returns an empty field that conceals its text, and has Fyne's button to reveal it.
func NewPasswordField(label string) *Field {
	f := NewField(label, "")
	f.entry.Password = true
	return f
}

// Input returns the bare entry, for a layout that shows its own label and errors.
func (f *Field) Input() fyne.CanvasObject { return f.entry }

// Text is what the field holds.
func (f *Field) Text() string { return f.entry.Text }

// SetText replaces what the field holds.
func (f *Field) SetText(text string) { f.entry.SetText(text) }

// Focus focuses the field and selects its text.
func (f *Field) Focus(canvas fyne.Canvas) {
	canvas.Focus(f.entry)
	if f.Text() != "" {
		f.entry.Entry.TypedShortcut(&fyne.ShortcutSelectAll{})
	}
}

// SetHint changes what an empty field shows.
func (f *Field) SetHint(hint string) { f.entry.SetPlaceHolder(hint) }

// SetError shows err under the field. A nil err hides the message.
func (f *Field) SetError(err error) { f.errorLabel.Set(FormatError(err)) }

type entry struct {
	widget.Entry
	field *Field
	// ignoresRunes lasts until the key that focused the entry is released, or another is pressed.
	ignoresRunes bool
}

// KeyDown forwards Enter, Escape and the window's function keys.
func (e *entry) KeyDown(event *fyne.KeyEvent) {
	e.ignoresRunes = false
	switch event.Name {
	case fyne.KeyReturn, fyne.KeyEnter:
		e.field.OnSubmit()
	case fyne.KeyEscape:
		if canvas := findVisibleCanvas(e); canvas != nil {
			canvas.Unfocus()
			DispatchKey(canvas, event.Name)
		}
	case fyne.KeyF1, fyne.KeyF2, fyne.KeyF3, fyne.KeyF4, fyne.KeyF6, fyne.KeyF7, fyne.KeyF10:
		handleFocusedKey(e, event.Name)
	default:
		e.Entry.KeyDown(event)
	}
}

func (e *entry) KeyUp(event *fyne.KeyEvent) {
	e.ignoresRunes = false
	e.Entry.KeyUp(event)
}

func (e *entry) TypedRune(r rune) {
	if !e.ignoresRunes {
		e.Entry.TypedRune(r)
	}
}

// TypedShortcut shares shortcuts with the window, which Fyne would not while a field has the focus.
func (e *entry) TypedShortcut(shortcut fyne.Shortcut) {
	e.Entry.TypedShortcut(shortcut)
	if window, listens := findVisibleCanvas(e).(fyne.Shortcutable); listens {
		window.TypedShortcut(shortcut)
	}
}

func (e *entry) FocusGained() {
	e.Entry.FocusGained()
	scrollTo(e)
}

// SetText drops the selection, which Fyne would carry over to whatever is typed next.
func (e *entry) SetText(text string) {
	if e.SelectedText() != "" {
		e.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
	}
	e.Entry.SetText(text)
}
