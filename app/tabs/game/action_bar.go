package game

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/terms"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine"
	"hotpotato/session/api"
)

const barHeight = 88

// actionBar is the row under the table: the game's controls during a hand, and otherwise the next step.
type actionBar struct {
	*tableView
	box           fyne.CanvasObject
	holder        *fyne.Container
	shownContent  barContent
	composeDialog *widgets.Dialog
	// confirmationDialog asks again about the offer that is showing.
	confirmationDialog *widgets.Dialog
	// counteredOfferID is the offer that the player declined in order to make their own.
	counteredOfferID string
}

// barContent names what the bar shows. The bar is rebuilt only when this changes, so that a button
// stays put under the pointer until its meaning changes.
type barContent struct {
	kind        barKind
	title, text string
	id          string
}

type barKind int

const (
	barBlank barKind = iota
	barPlaying
	barFirstHand
	barNextHand
	barLocalOffer
	barRemoteOffer
	barRepeatOffer
	barClosing
	barReceipt
	barFailed
)

func newActionBar(t *tableView) *actionBar {
	b := &actionBar{tableView: t, holder: container.NewStack()}
	b.box = widgets.Sized(0, barHeight, widgets.Pad(16, 0, b.holder))
	return b
}

func (b *actionBar) computeContent() barContent {
	between := b.between
	switch {
	case b.isRevealing:
		return barContent{}
	case b.Phase == engine.Failed:
		return barContent{kind: barFailed}
	case b.Receipt != nil:
		return barContent{kind: barReceipt}
	case b.hand.OnChain && len(b.hand.Actions) == 0:
		return barContent{kind: barClosing, title: b.describeProgress(), text: b.describeClosing()}
	case b.hand.Number != 0 && b.hand.Outcome == nil:
		return barContent{kind: barPlaying, id: b.hand.Game}
	case b.offer != nil && b.isRepeatOffer():
		return barContent{barRepeatOffer, b.offer.Title, terms.Describe(b.client, *b.offer.Hand), b.offer.ID}
	case b.offer != nil:
		return barContent{barRemoteOffer, b.offer.Title, b.offer.Text, b.offer.ID}
	case between == nil && (b.hand.Number == 0 || b.StepCount == 0):
		return barContent{}
	case between == nil:
		return barContent{kind: barClosing, title: b.describeProgress(), text: b.describeClosing()}
	case between.LocalProposal != nil:
		return barContent{kind: barLocalOffer, title: "Waiting for " + b.Peer.Alias, text: "You offered " + terms.Describe(b.client, *between.LocalProposal)}
	case between.RepeatTerms != nil:
		return barContent{kind: barNextHand, title: "Another hand?", text: terms.Describe(b.client, *between.RepeatTerms)}
	case between.PeerProposesFirst:
		return barContent{kind: barFirstHand, title: b.Peer.Alias + " is choosing the game", text: "You can make an offer too."}
	default:
		return barContent{kind: barFirstHand, title: "What will you play?", text: "Offer a game and a stake."}
	}
}

// describeClosing says whether the program must keep running, which depends on every session.
func (b *actionBar) describeClosing() string {
	if binding.Get[api.Safety](b.client).SafeToLeave {
		return "You can close Hot Potato. Your money returns when it next runs."
	}
	return "Keep Hot Potato running until your money is back in your wallet."
}

func (b *actionBar) draw() {
	if b.between == nil || b.hasUnansweredOffer() {
		b.composeDialog.Close()
	}
	if content := b.computeContent(); content != b.shownContent {
		b.shownContent = content
		b.confirmationDialog.Close()
		widgets.Replace(b.holder, b.build(content))
	}
	widgets.Walk(b.holder, func(object fyne.CanvasObject) {
		if drawing, is := object.(*widgets.Drawing); is {
			drawing.Refresh()
		}
	})
}

func (b *actionBar) build(content barContent) fyne.CanvasObject {
	c := b.client
	words := widgets.Column(0, widgets.NewParagraph(theme.Strong, content.title), widgets.NewParagraph(theme.Caption, content.text))
	row := func(buttons ...fyne.CanvasObject) fyne.CanvasObject {
		return widgets.Row(10, append([]fyne.CanvasObject{widgets.Grow(widgets.Middle(words))}, buttons...)...)
	}
	switch content.kind {
	case barPlaying:
		return b.currentScreen().Controls()
	case barFirstHand:
		return row(widgets.NewButton("Offer a hand", b.openCompose).Filled().WithKey(fyne.KeyReturn))
	case barNextHand:
		return row(
			newChangeTermsButton(b.openCompose),
			widgets.NewButton("Play again", func() { c.Do(api.PlayAgain{State: b.between.State}) }).Filled().WithKey(fyne.KeyReturn))
	case barLocalOffer:
		return row(widgets.NewButton("Take it back", func() { c.Do(api.Withdraw{State: b.between.State}) }).WithKey(fyne.KeyEscape))
	case barRemoteOffer:
		return b.buildOffer(words)
	case barRepeatOffer:
		decline, accept := c.NewChoiceButtons(*b.offer, fyne.KeyReturn)
		// The stake is unchanged, and the smallest window has no room for it beside three buttons.
		return row(decline, newChangeTermsButton(b.counterOffer), accept.WithDetail(""))
	case barClosing:
		return row(widgets.NewDrawing(180, 0, func(p *widgets.Painter) { drawSteps(p, p.Bounds, b.Step, b.StepCount, theme.Action, theme.Line) }))
	case barReceipt:
		return widgets.Row(10, widgets.Grow(widgets.NewDrawing(0, 0, b.drawReceipt)), b.newLobbyButton())
	case barFailed:
		return row(b.newLobbyButton())
	default:
		return row()
	}
}

func (b *actionBar) newLobbyButton() fyne.CanvasObject {
	return widgets.NewButton("Back to the lobby", func() { b.client.OpenTab(binding.HubTab) }).Filled().WithKey(fyne.KeyReturn)
}

func newChangeTermsButton(open func()) fyne.CanvasObject {
	return widgets.NewButton("Change terms", open).WithKey(fyne.KeyT)
}

func (b *actionBar) isRepeatOffer() bool {
	return b.between != nil && b.between.RepeatTerms != nil && *b.between.RepeatTerms == *b.offer.Hand
}
