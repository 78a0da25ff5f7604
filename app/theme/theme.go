package theme

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Theme implements fyne.Theme with the palette.
type Theme int

// The themes. System is light or dark as the desktop is.
const (
	System Theme = iota
	Light
	Dark
)

var colors = map[fyne.ThemeColorName]Color{
	theme.ColorNameBackground:          Window,
	theme.ColorNameButton:              Panel,
	theme.ColorNameDisabled:            Muted,
	theme.ColorNameError:               Loss,
	theme.ColorNameFocus:               Action.Fade(0.2),
	theme.ColorNameForeground:          Text,
	theme.ColorNameForegroundOnPrimary: Panel,
	theme.ColorNameHover:               Text.Fade(0.05),
	theme.ColorNameInputBackground:     Window,
	theme.ColorNameInputBorder:         Muted.Fade(0.7), // also the outline of a check box
	theme.ColorNameMenuBackground:      Panel,
	theme.ColorNameOverlayBackground:   Panel,
	theme.ColorNamePlaceHolder:         Muted,
	theme.ColorNamePrimary:             Action,
	theme.ColorNameScrollBar:           Muted.Fade(0.6),
	theme.ColorNameScrollBarBackground: {},
	theme.ColorNameSelection:           Action.Fade(0.2),
	theme.ColorNameSeparator:           Line.Fade(0.6),
	theme.ColorNameShadow:              Black.Fade(0.12),
	theme.ColorNameSuccess:             Gain,
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText:         Body.Size,
	theme.SizeNameCaptionText:  Caption.Size,
	theme.SizeNameInnerPadding: 10,
	theme.SizeNameInputRadius:  8,
}

func (t Theme) resolveVariant(desktop fyne.ThemeVariant) fyne.ThemeVariant {
	switch t {
	case Light:
		return theme.VariantLight
	case Dark:
		return theme.VariantDark
	default:
		return desktop
	}
}

// Color implements fyne.Theme.
func (t Theme) Color(name fyne.ThemeColorName, desktop fyne.ThemeVariant) color.Color {
	if c, ours := colors[name]; ours {
		return c.forVariant(t.resolveVariant(desktop))
	}
	return theme.DefaultTheme().Color(name, t.resolveVariant(desktop))
}

// Size implements fyne.Theme.
func (Theme) Size(name fyne.ThemeSizeName) float32 {
	if size, ours := sizes[name]; ours {
		return size
	}
	return theme.DefaultTheme().Size(name)
}

// Font implements fyne.Theme.
func (Theme) Font(style fyne.TextStyle) fyne.Resource { return theme.DefaultTheme().Font(style) }

// Icon implements fyne.Theme.
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }
