package widgets_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/require"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
)

func TestWrapKeepsEveryLetterWithinTheWidth(t *testing.T) {
	test.NewTempApp(t)
	for _, text := range []string{"", "a few short words in a row", strings.Repeat("é", 90), "one\n\ntwo  " + strings.Repeat("x", 60)} {
		for _, width := range []float32{0, 30, 120, 900} {
			lines := widgets.Wrap(theme.Body, text, width)
			require.Equal(t, strings.Join(strings.Fields(text), ""), strings.Join(strings.Fields(strings.Join(lines, "")), ""))
			for _, line := range lines {
				require.True(t, theme.Body.Width(line) <= width || len([]rune(line)) == 1, "%q in %v", line, width)
			}
		}
	}
}

func TestWrapKeepsAnAmountOnOneLine(t *testing.T) {
	test.NewTempApp(t)
	lines := widgets.Wrap(theme.Body, "You put in 1 000 000 mojos", theme.Body.Width("You put in 1 000 00"))
	require.Equal(t, []string{"You put in", "1 000 000 mojos"}, lines)
}

func TestAButtonIgnoresInputUntilItHasSettled(t *testing.T) {
	window := test.NewTempApp(t).NewWindow("")
	synctest.Test(t, func(t *testing.T) {
		presses := 0
		button := widgets.NewButton("Call", func() { presses++ }).WithKey(fyne.KeyC)
		window.SetContent(widgets.Row(0, button))
		press := func() {
			widgets.DispatchKey(window.Canvas(), fyne.KeyC)
			test.TapCanvas(window.Canvas(), fyne.NewPos(20, 20))
		}
		press()
		require.Zero(t, presses)
		time.Sleep(300 * time.Millisecond)
		press()
		require.Equal(t, 2, presses)

		widgets.SetVisible(button, false)
		press()
		widgets.SetVisible(button, true)
		press()
		require.Equal(t, 2, presses)
	})
}

func TestADialogTakesTheKeysUntilItCloses(t *testing.T) {
	window := test.NewTempApp(t).NewWindow("")
	var heard []string
	listener := func(name string) fyne.CanvasObject {
		return widgets.Hotkey(func(fyne.KeyName) bool {
			heard = append(heard, name)
			return true
		})
	}
	window.SetContent(listener("page"))
	under := widgets.OpenDialog(window.Canvas(), "", listener("under"))
	over := widgets.OpenDialog(window.Canvas(), "", listener("over"))
	under.Close()
	widgets.DispatchKey(window.Canvas(), fyne.KeyY)
	over.Close()
	widgets.DispatchKey(window.Canvas(), fyne.KeyY)
	require.Equal(t, []string{"over", "page"}, heard)
}

// keyboard sends keys as Fyne's desktop driver does: down once, and then typed for as long as held.
type keyboard struct {
	fyne.Canvas
	desktopCanvas
	down func(*fyne.KeyEvent)
}

type desktopCanvas = desktop.Canvas

func (k *keyboard) SetOnKeyDown(down func(*fyne.KeyEvent)) { k.down = down }

func (k *keyboard) hold(key fyne.KeyName) {
	down, typed := k.down, k.OnTypedKey()
	if focused := k.Focused(); focused != nil {
		down, typed = focused.(desktop.Keyable).KeyDown, focused.TypedKey
	}
	down(&fyne.KeyEvent{Name: key})
	for range 30 {
		if time.Sleep(50 * time.Millisecond); typed != nil {
			typed(&fyne.KeyEvent{Name: key})
		}
	}
}

func TestAHeldKeyCountsOnceWhereverTheFocusIs(t *testing.T) {
	window := test.NewTempApp(t).NewWindow("")
	synctest.Test(t, func(t *testing.T) {
		presses := 0
		button, field := widgets.NewButton("Play again", func() { presses++ }).WithKey(fyne.KeyReturn), widgets.NewField("", "")
		field.OnSubmit = button.OnPress
		window.SetContent(widgets.Row(0, button, field.Box))
		keys := &keyboard{Canvas: window.Canvas()}
		widgets.ListenForKeys(keys)
		time.Sleep(time.Second)
		for i, focus := range []func(){keys.Unfocus, func() { keys.Focus(button) }, func() { field.Focus(keys) }} {
			focus()
			keys.hold(fyne.KeyReturn)
			require.Equal(t, i+1, presses)
		}
	})
}

func TestAListAndAnOptionByTheKeys(t *testing.T) {
	window := test.NewTempApp(t).NewWindow("")
	synctest.Test(t, func(t *testing.T) {
		var done []string
		did := func(what string) func() { return func() { done = append(done, what) } }
		list, option := widgets.NewList(20, func(*widgets.Painter, string) {}), widgets.NewOption("Light", did("light"))
		list.SetItems([]string{"first", "second", "last"})
		list.OnActivate = func(item string) { did(item)() }
		window.SetContent(widgets.Column(0, list, option, widgets.NewButton("Save", did("save")).WithKey(fyne.KeyReturn)))
		keys := &keyboard{Canvas: window.Canvas()}
		keys.Focus(list)
		keys.hold(fyne.KeyReturn)
		keys.hold(fyne.KeyDown)
		keys.hold(fyne.KeySpace)
		list.SetItems([]string{"only"})
		keys.hold(fyne.KeyReturn)
		keys.Focus(option)
		keys.hold(fyne.KeySpace)
		keys.hold(fyne.KeyReturn)
		require.Equal(t, []string{"first", "last", "only", "light", "save"}, done)
	})
}

func TestTheKeyThatFocusesAFieldIsNotTypedIntoIt(t *testing.T) {
	window := test.NewTempApp(t).NewWindow("")
	field := widgets.NewPasswordField("Passphrase")
	button := widgets.NewButton("Open", func() { field.Focus(window.Canvas()) }).WithKey(fyne.Key1)
	button.NoInputGuard = true
	window.SetContent(widgets.Column(0, button, field.Box))

	widgets.DispatchKey(window.Canvas(), fyne.Key1)
	focused := window.Canvas().Focused().(desktop.Keyable)
	focused.TypedRune('1')
	focused.KeyUp(&fyne.KeyEvent{Name: fyne.Key1})
	focused.TypedRune('a')
	require.Equal(t, "a", field.Text())
}
