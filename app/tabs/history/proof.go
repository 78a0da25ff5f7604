package history

import (
	"cmp"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games"
)

// showProof verifies the stored moves of hand, and shows the result with those moves.
func showProof(c *binding.Client, hand playedHand) {
	var verifyErr error
	var lines []string
	for _, event := range hand.tables[len(hand.tables)-1].Log {
		lines = append(lines, c.FormatEvent(event))
	}
	for _, play := range hand.plays {
		verifyErr = cmp.Or(verifyErr, games.Verify(hand.game, play))
		lines = append(lines, "")
		for i, move := range play.Hand.Moves {
			who := "They"
			if i%2 == int(play.Hand.Seat) {
				who = "You"
			}
			lines = append(lines, fmt.Sprintf("%d. %s sent %x", i+1, who, move.Data))
		}
	}
	title, verdict := "This hand was fair",
		"Every stored move has just been run again through the program that the chain would judge it by. "+
			"Each secret matches the commitment made before it, and this is the hand that they lead to."
	if verifyErr != nil {
		title, verdict = "This hand does not check out", widgets.FormatError(verifyErr)
	}
	details := widgets.Column(2)
	for _, line := range lines {
		details.Add(widgets.NewParagraph(theme.Code.Sized(12), cmp.Or(line, " ")))
	}
	var dialog *widgets.Dialog
	dialog = widgets.OpenDialog(c.Canvas(), title,
		widgets.Column(12, widgets.NewParagraph(theme.Body, verdict), widgets.Separator(),
			widgets.Row(12, widgets.NewLabel(theme.Strong, "The hand and its moves"), widgets.Grow(), widgets.NewCopyButton(func() string { return strings.Join(lines, "\n") })),
			widgets.Sized(0, 220, container.NewVScroll(widgets.Row(12, widgets.Grow(details), widgets.Row(0))))),
		widgets.NewButton("Close", func() { dialog.Close() }).Filled().WithKey(fyne.KeyEscape))
}
