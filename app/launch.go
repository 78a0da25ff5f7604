package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

// takeOverTimeout is how long another process has to release the profile's lock.
const takeOverTimeout = 15 * time.Second

// openProfile opens the profile, or shows the error.
func (w *Window) openProfile() {
	player, err := w.options.Open()
	startOver := widgets.NewButton("Start over", w.archiveProfile)
	const keeps = "Starting over sets the file aside, whole, and begins a new profile. A session that is open in the old one is not guarded."
	switch {
	case err == nil:
		w.attachPlayer(player)
	case errors.Is(err, store.ErrLocked):
		w.showBlockingPage("Hot Potato is already running",
			"Another window, or a program with none, is using this profile. If you take over it stops, and you carry on here.",
			w.newTakeOverButton().Filled().WithKey(fyne.KeyReturn))
	case errors.Is(err, store.ErrNewerFormat):
		w.showBlockingPage("This profile needs a newer Hot Potato", widgets.FormatError(err)+" Install that version to carry on. "+keeps, startOver)
	case errors.Is(err, store.ErrDamaged):
		w.showBlockingPage("This profile is damaged", widgets.FormatError(err)+" If you have a recent backup, restore it. "+keeps,
			startOver, widgets.NewButton("Restore", w.chooseBackup))
	default:
		w.showOpenError(err)
	}
}

// showBlockingPage fills the window with the reason why it shows no player.
func (w *Window) showBlockingPage(title, text string, actions ...fyne.CanvasObject) {
	buttons := append([]fyne.CanvasObject{widgets.Grow(), widgets.NewButton("Quit", w.quit).WithKey(fyne.KeyEscape)}, actions...)
	w.replaceContent(widgets.Page(760,
		widgets.Pad(0, 16, widgets.NewDrawing(0, 220, drawWelcome)),
		widgets.Panel(widgets.Pad(6, 6, widgets.Column(16,
			widgets.NewParagraph(theme.Heading.Sized(22), title), widgets.NewParagraph(theme.Body, text), widgets.Row(10, buttons...))))))
}

func (w *Window) showOpenError(err error) {
	w.showBlockingPage("The profile cannot be opened", widgets.FormatError(err), widgets.NewButton("Try again", w.openProfile).Filled().WithKey(fyne.KeyReturn))
}

func (w *Window) newTakeOverButton() *widgets.Button {
	return widgets.NewButton("Take over", func() {
		w.showBlockingPage("Taking over", "Waiting for the other program to let go.")
		w.workers.Go(func() {
			ctx, cancel := context.WithTimeout(w.ctx, takeOverTimeout)
			defer cancel()
			if err := store.RequestTakeover(ctx, w.options.Dir); err != nil {
				w.post(func() { w.showOpenError(err) })
			} else {
				w.post(w.openProfile)
			}
		})
	})
}

func (w *Window) archiveProfile() {
	archivePath, err := store.MoveToBackup(w.options.Dir)
	if err != nil {
		w.showOpenError(err)
		return
	}
	w.showBlockingPage("The old profile is set aside", fmt.Sprintf("It is in %s. Keep it: it may hold the only keys to an unfinished session.", archivePath),
		widgets.NewButton("Continue", w.openProfile).Filled().WithKey(fyne.KeyReturn))
}

// attachPlayer makes player the main player and displays it. Its alerts and safety are watched during practice
// too.
func (w *Window) attachPlayer(player api.Player) {
	w.mainPlayer, w.safety = player, api.Current[api.Safety](player)
	w.buildFrame(nil)
	w.restoreSize()
	if w.options.Practice || w.frame.client.LoadUIState(inPracticeKey) != "" {
		w.enterPractice()
	}
	if !w.frame.isEnteringPractice { // or it would flash by on the way to practice
		w.showFrame()
	}
	w.workers.Go(func() { w.watchAlerts(player) })
	w.workers.Go(func() {
		err := w.watchSafety(player)
		w.post(func() {
			if player == w.mainPlayer { // or else the window has closed it
				w.handlePlayerStopped(err)
			}
		})
	})
}

// handlePlayerStopped closes the players after the main player has stopped with cause.
func (w *Window) handlePlayerStopped(cause error) {
	switch err := w.closePlayers(); {
	case w.isHiddenInTray:
		w.quit()
	case err == nil && errors.Is(cause, api.ErrTakenOver):
		w.showBlockingPage("Another program has taken over", "It has this profile now, and guards any open session. Nothing is lost by quitting here.",
			w.newTakeOverButton())
	default:
		w.showOpenError(errors.Join(cause, err))
	}
}

// closePlayers closes the main player last, since its lock covers the practice directory too.
func (w *Window) closePlayers() (err error) {
	if w.mainPlayer == nil {
		return nil
	}
	w.frame.client.Stop()
	if w.practice != nil {
		err = w.practice.Close()
	}
	err = errors.Join(err, w.mainPlayer.Close())
	w.mainPlayer, w.practice, w.frame, w.alerts, w.safety = nil, nil, nil, nil, api.Safety{}
	clear(w.resumeOffered)
	return err
}
