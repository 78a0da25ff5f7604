package apptest

import (
	"strings"

	"fyne.io/fyne/v2/canvas"
	"github.com/stretchr/testify/require"

	"hotpotato/app/widgets"
)

// RequireLegible fails unless each of lines is on screen whole, inside the window, at a font size of
// at least minSize, and overlaps no other text.
func (w *Window) RequireLegible(minSize float32, lines ...string) {
	w.t.Helper()
	texts := map[*canvas.Text]widgets.Rect{}
	for _, s := range listVisibleObjects(w.Canvas()) {
		if text, isText := s.object.(*canvas.Text); isText {
			texts[text] = widgets.At(s.position.X, s.position.Y, text.Size().Width, text.Size().Height).Inset(1, 2)
		}
	}
	for _, line := range lines {
		require.Contains(w.t, w.Texts(), line)
		for text, a := range texts {
			if strings.TrimSpace(text.Text) != line {
				continue
			}
			require.GreaterOrEqual(w.t, text.TextSize, minSize, "font size of %q", line)
			require.LessOrEqual(w.t, a.X+a.W, w.Canvas().Size().Width, "right edge of %q", line)
			require.LessOrEqual(w.t, a.Y+a.H, w.Canvas().Size().Height, "bottom edge of %q", line)
			for other, b := range texts {
				overlaps := other != text && a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H
				require.False(w.t, overlaps, "%q overlaps %q", line, other.Text)
			}
		}
	}
}
