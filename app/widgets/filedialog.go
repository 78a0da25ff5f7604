package widgets

import (
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"
)

// ChooseDirectory shows Fyne's dialog at startDirectory, and calls onChosen unless that is cancelled.
// Fyne's dialog for saving is of no use for a file with keys: it truncates the file, and sets its mode.
func ChooseDirectory(window fyne.Window, startDirectory string, onChosen func(path string)) {
	chooser := dialog.NewFolderOpen(func(directory fyne.ListableURI, err error) {
		if err != nil {
			dialog.ShowError(err, window)
		} else if directory != nil {
			onChosen(directory.Path())
		}
	}, window)
	chooser.SetTitleText("Choose a directory")
	chooser.SetConfirmText("Save here")
	showFileDialog(window, chooser, startDirectory)
}

// A FileFilter reports whether to list the file at path.
type FileFilter func(path string) bool

// Matches implements storage.FileFilter.
func (f FileFilter) Matches(file fyne.URI) bool { return f(filepath.FromSlash(file.Path())) }

// ChooseFile is ChooseDirectory for an existing file. Fyne opens that file, and it is closed before onChosen.
func ChooseFile(window fyne.Window, title, startDirectory string, filter FileFilter, onChosen func(path string)) {
	chooser := dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
		if err != nil {
			dialog.ShowError(err, window)
		} else if file != nil {
			file.Close()
			onChosen(file.URI().Path())
		}
	}, window)
	chooser.SetTitleText(title)
	chooser.SetFilter(filter)
	showFileDialog(window, chooser, startDirectory)
}

func showFileDialog(window fyne.Window, chooser *dialog.FileDialog, startDirectory string) {
	if location, err := storage.ListerForURI(storage.NewFileURI(startDirectory)); err == nil {
		chooser.SetLocation(location)
	}
	canvas := window.Canvas()
	canvas.SetOnTypedKey(func(event *fyne.KeyEvent) {
		if event.Name == fyne.KeyEscape {
			chooser.Hide()
		}
	})
	chooser.SetOnClosed(func() { canvas.SetOnTypedKey(nil) })
	chooser.SetView(dialog.ListView) // the grid cuts long names short
	chooser.Show()
	chooser.Resize(fyne.NewSize(760, 520))
}
