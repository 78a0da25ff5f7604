package apptest

import (
	"flag"
	"fmt"
	"image/png"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
)

var screenshotDir = flag.String("screenshots", "", "save each Shot in this directory")

// Shot adds what is on screen to make screenshots, in both themes and at the usual and the
// smallest size. In any other run it does nothing.
func (w *Window) Shot(name string) {
	if *screenshotDir == "" {
		return
	}
	settings := w.desktop.program.Settings()
	variant, size := settings.Theme(), w.Canvas().Size()
	for themeName, variant := range map[string]theme.Theme{"light": theme.Light, "dark": theme.Dark} {
		for _, size := range []fyne.Size{app.DefaultSize, app.MinSize} {
			w.applyAppearance(variant, size)
			file, err := os.Create(filepath.Join(*screenshotDir, fmt.Sprintf("%s.%s.%.0f.png", name, themeName, size.Width)))
			require.NoError(w.t, err)
			require.NoError(w.t, png.Encode(file, w.Canvas().Capture()))
			require.NoError(w.t, file.Close())
		}
	}
	w.applyAppearance(variant, size)
}

func (w *Window) applyAppearance(variant fyne.Theme, size fyne.Size) {
	w.desktop.program.Settings().SetTheme(variant)
	w.Resize(size)
	widgets.Relayout()
}
