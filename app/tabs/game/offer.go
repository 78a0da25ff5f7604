package game

import (
	"fmt"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/terms"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// buildOffer lays out the peer's offer of new terms. Every other between-hands button is on the
// right and Play again is on Enter, so accepting is on the left and on Y: an input meant for the
// previous buttons never accepts.
func (b *actionBar) buildOffer(description fyne.CanvasObject) fyne.CanvasObject {
	decline, accept := b.client.NewChoiceButtons(*b.offer, fyne.KeyY)
	if increase := b.describeIncrease(); increase != "" {
		offer := *b.offer
		accept.OnPress = func() { b.confirmIncrease(offer, increase) }
	}
	return widgets.Row(16, accept, widgets.Grow(widgets.Middle(description)), decline)
}

// describeIncrease says how the offer raises the last hand's stake or betting unit, or is empty.
func (b *actionBar) describeIncrease() string {
	last, offered := b.hand.Terms, *b.offer.Hand
	switch {
	case b.hand.Number == 0:
	case offered.Stake > last.Stake:
		return fmt.Sprintf("The stake rises from %s to %s.", b.client.FormatAmount(last.Stake), b.client.FormatAmount(offered.Stake))
	case last.Unit != 0 && offered.Unit > last.Unit:
		return fmt.Sprintf("The ante and smallest bet rise from %s to %s.", b.client.FormatAmount(last.Unit), b.client.FormatAmount(offered.Unit))
	}
	return ""
}

// confirmIncrease asks a second time, with another key, before it accepts offer.
func (b *actionBar) confirmIncrease(offer api.Choice, increase string) {
	c := b.client
	_, accept := c.NewChoiceButtons(offer, binding.ConfirmKey)
	body := widgets.Column(8, widgets.NewParagraph(theme.Heading, increase), widgets.NewParagraph(theme.Body, terms.Describe(c, *offer.Hand)+"."))
	b.confirmationDialog = widgets.OpenDialog(c.Canvas(), "Play for more?", body,
		widgets.NewButton("Back", func() { b.confirmationDialog.Close() }).WithKey(fyne.KeyEscape), accept)
}
