// Package app is the desktop client's window. It shows one player at a time: the profile's own, or
// the one in practice.
//
// The packages below it are the palette (theme), shared widgets (widgets), the binding to a player
// (binding), one package for each tab (tabs), the pieces of a table (table), one screen for each game
// (screens), and a driver for headless tests (apptest). None of them holds a rule of a game or of
// the protocol.
package app

import (
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"

	"hotpotato/app/settings"
	"hotpotato/app/sound"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/assets"
	"hotpotato/internal/crash"
	"hotpotato/practice"
	"hotpotato/session/api"
)

// ID names the program to the desktop.
const ID = "app.hotpotato.client"

// MaxTables is the number of unfinished sessions that the window's players allow.
const MaxTables = 8

// Options are what a window is made from.
type Options struct {
	// Open starts the profile's own player, and Dir is the profile.
	Open func() (api.Player, error)
	Dir  string
	// Practice goes straight to practice.
	Practice bool
	// Dispatch queues a call for the main goroutine, as fyne.Do does.
	Dispatch func(func())
	// HasTray reports whether the desktop has a tray now.
	HasTray func() bool
	// Play sounds a cue at a volume from 0 to 1, without waiting.
	Play func(sound.Cue, float32)
}

// Window is the client's one window.
type Window struct {
	fyne.Window
	fyneApp fyne.App
	options Options
	ctx     context.Context
	stop    context.CancelFunc
	workers crash.Group

	size             fyne.Size // as last stored
	sizeStorePending bool
	isFocused        bool
	hasTrayIcon      bool
	isHiddenInTray   bool
	quitDialog       *widgets.Dialog
	onFrameShown     func() // nil unless a message awaits the next frame

	// mainPlayer and frame are nil while the profile is not open.
	mainPlayer    api.Player
	frame         *frame
	safety        api.Safety // of mainPlayer
	alerts        []alert    // of mainPlayer
	resumeOffered map[api.Player]bool
	// practice is started by the first visit to practice, and runs from then on.
	practice *practice.Practice
}

// New builds the window. It does not show it.
func New(program fyne.App, options Options) *Window {
	program.SetIcon(assets.DesktopIcon)
	program.Settings().SetTheme(theme.System)

	w := &Window{Window: program.NewWindow("Hot Potato"), fyneApp: program, options: options, size: DefaultSize, resumeOffered: map[api.Player]bool{}}
	w.ctx, w.stop = context.WithCancel(context.Background())
	w.SetPadded(false)
	widgets.ListenForKeys(w.Canvas())
	for i, tab := range tabs {
		shortcut := &desktop.CustomShortcut{KeyName: fyne.KeyName(fmt.Sprint(i + 1)), Modifier: fyne.KeyModifierShortcutDefault}
		w.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) {
			if w.frame != nil {
				w.frame.OpenTab(tab)
			}
		})
	}
	w.Canvas().AddShortcut(&desktop.CustomShortcut{KeyName: fyne.KeyComma, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) {
		if w.frame != nil && w.Canvas().Overlays().Top() == nil {
			settings.Open(w.frame.client)
		}
	})
	w.interceptClose()
	w.trackFocus()
	w.Resize(DefaultSize)
	w.openProfile()
	return w
}

// Stop ends all that the window started, players included. Call it once the window has closed.
func (w *Window) Stop() error {
	w.stop()
	w.workers.Wait()
	return w.closePlayers()
}

// post queues a call for the main goroutine, unless the window stops first.
func (w *Window) post(call func()) {
	if w.ctx.Err() == nil {
		w.options.Dispatch(func() {
			if w.ctx.Err() == nil {
				call()
			}
		})
	}
}

// Player returns the displayed player.
func (w *Window) Player() api.Player { return w.frame.player }

// showPlayer displays the practice player of environment, or the main player if environment is nil.
func (w *Window) showPlayer(environment *practice.Practice) {
	w.buildFrame(environment)
	w.showFrame()
}

// buildFrame makes a player's frame, and leaves the window blank.
func (w *Window) buildFrame(environment *practice.Practice) {
	if w.frame != nil {
		w.frame.client.Stop()
	}
	w.replaceContent(widgets.Grow())
	w.frame = newFrame(w, environment)
}

func (w *Window) showFrame() {
	if !w.frame.isShown {
		w.frame.isShown = true
		w.setContent(w.frame.box)
		w.frame.offerResume()
		if show := w.onFrameShown; show != nil {
			w.onFrameShown = nil
			show()
		}
	}
}

// replaceContent replaces all that the window shows, dialogs too.
func (w *Window) replaceContent(content fyne.CanvasObject) {
	for _, overlay := range slices.Backward(w.Canvas().Overlays().List()) {
		w.Canvas().Overlays().Remove(overlay)
	}
	w.setContent(content)
}

func (w *Window) setContent(content fyne.CanvasObject) {
	w.SetContent(container.NewStack(container.New(&resizeObserver{onResize: w.scheduleSizeStore}), content))
	widgets.Relayout()
}
