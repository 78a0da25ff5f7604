package game

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/terms"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// rematchBar is the row above the action bar that offers the session's api.RematchOffer.
type rematchBar struct {
	*tableView
	box          *fyne.Container
	title, text  *widgets.Label
	buttons      *fyne.Container
	shownButtons rematchButtons
}

// rematchButtons names the buttons of a rematchBar, which are rebuilt only when it changes.
type rematchButtons struct {
	confirmLabel, cancelLabel, buyIn string
}

func newRematchBar(t *tableView) *rematchBar {
	b := &rematchBar{tableView: t, title: widgets.NewParagraph(theme.Strong, ""), text: widgets.NewParagraph(theme.Caption, ""), buttons: container.NewStack()}
	b.box = widgets.Column(0, widgets.Pad(16, 8, widgets.Row(10, widgets.Grow(widgets.Middle(widgets.Column(0, b.title, b.text))), b.buttons)), widgets.Separator())
	b.box.Hide()
	return b
}

func (b *rematchBar) draw() {
	offer := b.Rematch
	if widgets.SetVisible(b.box, offer != nil); offer == nil {
		b.shownButtons = rematchButtons{}
		return
	}
	name, title := "Rematch", "Play "+b.Peer.Alias+" again?"
	if offer.IsRebuy {
		name, title = "Rebuy", "Buy in again with "+b.Peer.Alias+"?"
	}
	text, buttons := b.describeOffer(offer), rematchButtons{confirmLabel: name, buyIn: b.client.FormatAmount(offer.Terms.MyBuyIn)}
	switch {
	case offer.IsRequested:
		title, text, buttons = name+" requested, for "+buttons.buyIn, offer.StatusText, rematchButtons{cancelLabel: "Take it back"}
	case offer.IsIncoming:
		title, buttons.cancelLabel = b.Peer.Alias+" wants a rematch", "Decline"
	}
	b.title.Set(title)
	b.text.Set(text)
	if buttons != b.shownButtons {
		b.shownButtons = buttons
		widgets.Replace(b.buttons, b.buildButtons(api.Rematch{Session: b.Session, BuyIn: offer.Terms.MyBuyIn}))
	}
}

func (b *rematchBar) describeOffer(offer *api.RematchOffer) string {
	c := b.client
	text := c.FormatAmount(offer.Cost) + " will leave your wallet, counting what is set aside for fees."
	if b.Receipt == nil {
		text = "You cash out first. " + text
	}
	if offer.Terms.TheirBuyIn != offer.Terms.MyBuyIn {
		text += fmt.Sprintf(" They buy in for %s.", c.FormatAmount(offer.Terms.TheirBuyIn))
	}
	if offer.FirstHand != nil {
		text += " First hand: " + terms.Describe(c, *offer.FirstHand) + "."
	}
	return text
}

func (b *rematchBar) buildButtons(action api.Rematch) fyne.CanvasObject {
	c, row := b.client, widgets.Row(10)
	if label := b.shownButtons.cancelLabel; label != "" {
		row.Add(widgets.NewButton(label, func() { c.Do(api.CancelRematch{Session: action.Session}) }).WithKey(fyne.KeyEscape))
	}
	if label := b.shownButtons.confirmLabel; label != "" {
		row.Add(widgets.NewButton(label, func() { c.Do(action) }).WithDetail("for " + b.shownButtons.buyIn).WithKey(binding.ConfirmKey))
	}
	return row
}
