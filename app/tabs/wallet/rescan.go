package wallet

import (
	"fmt"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// newRescan builds the button that searches finished sessions for money, and its result.
func newRescan(c *binding.Client) fyne.CanvasObject {
	result := widgets.NewParagraph(theme.Body.WithColor(theme.Muted), "")
	button := widgets.NewButton("Rescan", func() { c.Do(api.Rescan{}) })
	c.WatchIn(binding.WalletTab, func() { result.Set(describeRescan(binding.Get[api.RescanStatus](c))) }, api.KindRescan)
	return widgets.Row(12, button, widgets.Grow(widgets.Middle(result)))
}

func describeRescan(status api.RescanStatus) string {
	checked := "Checked " + widgets.FormatCount(status.SessionCount-status.UncheckedCount, "finished session")
	switch {
	case !status.Full:
		return "Look for money that finished sessions have left on the chain, such as a late payment."
	case status.Running:
		return "Looking through your finished sessions…"
	case status.RevivedCount > 0:
		checked += fmt.Sprintf(", and found money in %d.", status.RevivedCount)
	default:
		checked += ", and found no money."
	}
	if status.Problem != "" {
		return fmt.Sprintf("%s Could not check %s: %s.", checked, widgets.FormatCount(status.UncheckedCount, "session"), status.Problem)
	}
	return checked
}
