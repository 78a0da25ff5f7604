package settings

import (
	"os"
	"strconv"

	"fyne.io/fyne/v2"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// Fyne has no call to scale a window, but reads this variable whenever the theme is set.
const scaleVariable = "FYNE_SCALE"

var (
	desktopScale   = os.Getenv(scaleVariable)
	themes         = map[string]theme.Theme{"light": theme.Light, "dark": theme.Dark}
	durationScales = map[string]float64{"normal": 1, "fast": 0.25, "off": 0}
)

// copyAppearance returns s with the theme, scale, unit, motion and volume of source.
func copyAppearance(s, source api.Settings) api.Settings {
	s.Theme, s.Scale, s.Unit, s.Motion, s.Volume = source.Theme, source.Scale, source.Unit, source.Motion, source.Volume
	return s
}

// Apply sets the theme, scale and animation speed from s.
func Apply(program fyne.App, s api.Settings) error {
	widgets.DurationScale = durationScales[s.Motion]
	scale := desktopScale
	if s.Scale != 1 {
		scale = strconv.FormatFloat(float64(s.Scale), 'f', -1, 32)
	}
	if scale == os.Getenv(scaleVariable) && program.Settings().Theme() == themes[s.Theme] {
		return nil
	}
	err := os.Setenv(scaleVariable, scale)
	program.Settings().SetTheme(themes[s.Theme])
	return err
}
