package settings

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/internal/cli"
	"hotpotato/session/store"
)

// backupNameLayout is the time layout of a backup's file name.
const backupNameLayout = "hotpotato-backup-2006-01-02-150405.db"

// newProfileSection shows the version and the profile's directory, beside Back up and Restore.
func newProfileSection(c *binding.Client) fyne.CanvasObject {
	about := widgets.NewParagraph(theme.Caption, "Version "+cli.Version()+"\nProfile: "+c.ProfileDir())
	return widgets.Row(8, widgets.Grow(widgets.Middle(about)),
		widgets.NewButton("Back up", func() { openBackupDialog(c) }).Small(), widgets.NewButton("Restore", c.ChooseBackup).Small())
}

func openBackupDialog(c *binding.Client) {
	var (
		dialog *widgets.Dialog
		save   *widgets.Button
	)
	result := widgets.NewParagraph(theme.Body, "")
	write := func(directory string) {
		path := filepath.Join(directory, time.Now().Format(backupNameLayout))
		save.Disable()
		result.SetIn(theme.Muted, "Writing…")
		c.Go(func(ctx context.Context) error { return store.WriteBackup(ctx, c.ProfileDir(), path) }, func(err error) {
			if save.Enable(); err != nil {
				result.SetIn(theme.Loss, widgets.FormatError(err))
			} else {
				result.SetIn(theme.Gain, "Saved as "+path)
			}
		})
	}
	home, _ := os.UserHomeDir() // without one, Fyne chooses where to start
	save = widgets.NewButton("Choose a directory", func() { widgets.ChooseDirectory(c.Window(), home, write) }).Filled().WithKey(fyne.KeyReturn)
	dialog = widgets.OpenDialog(c.Canvas(), "Back up this profile", widgets.Column(12,
		widgets.NewParagraph(theme.Body, "A backup is one file with your identity, settings, history and built-in wallet. Practice is not in it."),
		widgets.NewParagraph(theme.Strong, "It holds keys, so keep it private."),
		widgets.NewParagraph(theme.Body, "The wallet's key is sealed only if you have set a passphrase: otherwise anyone with the file can spend its money. "+
			"The keys of open sessions and your history are never sealed."),
		result),
		widgets.NewButton("Close", func() { dialog.Close() }).WithKey(fyne.KeyEscape), save)
}
