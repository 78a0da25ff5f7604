package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/export"
)

// openExportDialog asks where to write the games that match the query.
func openExportDialog(c *binding.Client, query api.Query) {
	var dialog *widgets.Dialog
	home, _ := os.UserHomeDir() // without one, the suggestion is in the working directory
	path := widgets.NewField("File", "")
	path.SetText(filepath.Join(home, "hotpotato-"+time.Now().Format(time.DateOnly)))
	done := widgets.NewParagraph(theme.Body.WithColor(theme.Gain), "")
	as := func(format export.Format) func() {
		return func() {
			name := strings.TrimSpace(path.Text())
			if extension := "." + string(format); !strings.EqualFold(filepath.Ext(name), extension) {
				name += extension
			}
			done.Set("")
			c.Go(func(ctx context.Context) error { return writeExportFile(ctx, c.History(), query, format, name) }, func(err error) {
				if path.SetError(err); err == nil {
					done.Set("Saved as " + name)
				}
			})
		}
	}
	path.OnSubmit = as(export.CSV)
	dialog = widgets.OpenDialog(c.Canvas(), "Export the hands in the list", widgets.Column(12, path.Box, done),
		widgets.NewButton("Close", func() { dialog.Close() }).WithKey(fyne.KeyEscape),
		widgets.NewButton("Save JSON", as(export.JSON)),
		widgets.NewButton("Save CSV", as(export.CSV)).Filled().WithKey(fyne.KeyReturn))
}

// writeExportFile creates path, which must not exist, and removes it if writing fails.
func writeExportFile(ctx context.Context, history api.History, query api.Query, format export.Format, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("there is already a file called %s: choose another name", filepath.Base(path))
	} else if err != nil {
		return err
	}
	exporter := export.Exporter{History: history, Catalog: catalog.Standard()}
	if err := errors.Join(exporter.Write(ctx, file, query, format), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
