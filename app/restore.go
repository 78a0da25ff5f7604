package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session"
	"hotpotato/session/store"
)

const notRestoredTitle = "Nothing was restored"

// chooseBackup asks for a backup file, checks it, and asks whether to restore it. The profile may be open or not.
func (w *Window) chooseBackup() {
	home, _ := os.UserHomeDir() // without one, Fyne chooses where to start
	// Closing a second descriptor of the open database would release SQLite's locks on it.
	isCandidate := func(path string) bool { return !strings.HasPrefix(path, filepath.Join(w.options.Dir, store.FileName)) }
	widgets.ChooseFile(w.Window, "Choose a backup", home, isCandidate, func(path string) {
		progress := widgets.OpenDialog(w.Canvas(), "Checking the backup", widgets.NewParagraph(theme.Body, path))
		w.workers.Go(func() {
			summary, err := session.CheckBackup(w.options.Dir, path)
			w.post(func() {
				if progress.Close(); err != nil {
					w.showMessage(notRestoredTitle, widgets.FormatError(err))
				} else {
					w.confirmRestore(path, summary)
				}
			})
		})
	})
}

func (w *Window) confirmRestore(path string, summary session.BackupSummary) {
	var dialog *widgets.Dialog
	cancel := widgets.NewButton("Cancel", func() { dialog.Close() }).WithKey(fyne.KeyEscape)
	text := fmt.Sprintf("It was made on %s. The present profile is set aside whole, and you are told where.",
		summary.CreatedAt.Local().Format("2 January 2006 at 15:04"))
	if summary.OpenSessionCount > 0 {
		text += fmt.Sprintf("\n\nThe backup has %s, which may have moved on since. You cannot play on there: "+
			"you are paid when your opponent goes on chain, or when you choose to.", widgets.FormatCount(summary.OpenSessionCount, "open session"))
	}
	dialog = widgets.OpenDialog(w.Canvas(), "Restore this backup?", widgets.NewParagraph(theme.Body, text),
		cancel, widgets.NewButton("Restore", func() { w.restoreBackup(path) }).Filled().WithKey(binding.ConfirmKey))
}

func (w *Window) restoreBackup(path string) {
	closeErr := w.closePlayers()
	w.showBlockingPage("Restoring", path)
	w.workers.Go(func() {
		setAsideDir, err := session.RestoreBackup(w.options.Dir, path)
		w.post(func() {
			w.openProfile() // at once, since either profile may have a session to guard
			w.whenContentShown(func() {
				if err != nil {
					w.showMessage(notRestoredTitle, widgets.FormatError(errors.Join(err, closeErr)))
				} else {
					w.showMessage("The backup is restored", "The previous profile is in "+setAsideDir+".")
				}
			})
		})
	})
}

// whenContentShown calls show at once, unless the window is on its way to practice, which closes all dialogs.
func (w *Window) whenContentShown(show func()) {
	if w.frame != nil && !w.frame.isShown {
		w.onFrameShown = show
	} else {
		show()
	}
}

func (w *Window) showMessage(title, text string) {
	var dialog *widgets.Dialog
	dialog = widgets.OpenDialog(w.Canvas(), title, widgets.NewParagraph(theme.Body, text),
		widgets.NewButton("Close", func() { dialog.Close() }).WithKey(fyne.KeyEscape))
}
