package game

import (
	"fmt"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/terms"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// The form's draft, and what it holds besides the fields.
const (
	composeDraftName            = "compose.draft"
	draftStateKey, draftGameKey = "state", "game"
)

// openCompose asks for the terms of the next hand, starting from what an offer interrupted.
func (b *actionBar) openCompose() {
	if b.reopenCompose() {
		return
	}
	draft := b.client.NewFormDraft(composeDraftName)
	draft.Set(draftGameKey, b.between.Game)
	draft.Set(draftStateKey, b.between.State)
	b.showCompose(draft)
}

// counterOffer declines the offer, and asks for terms to answer it with.
func (b *actionBar) counterOffer() {
	b.counteredOfferID = b.offer.ID
	b.client.Do(api.Answer{Choice: b.offer.ID, Option: api.No})
	b.openCompose()
}

// hasUnansweredOffer reports whether an offer must be answered before the player makes one.
func (b *actionBar) hasUnansweredOffer() bool {
	return b.offer != nil && b.offer.ID != b.counteredOfferID
}

// reopenCompose brings back the form that was left unfinished, and reports whether there was one.
func (b *actionBar) reopenCompose() bool {
	draft := b.client.LoadFormDraft(composeDraftName)
	unfinished := b.between != nil && !b.hasUnansweredOffer() && draft.Get(draftStateKey) == b.between.State
	if unfinished {
		b.showCompose(draft)
	}
	return unfinished
}

func (b *actionBar) showCompose(draft *binding.Draft) {
	c, between := b.client, *b.between
	var (
		start api.HandForm
		send  func()
	)
	form := c.NewForm(func() { send() })
	stake := terms.NewStake(c, form, "Stake", func() chia.Mojos { return start.MaxStake })
	timeout := form.Add("timeout", widgets.NewField(
		fmt.Sprintf("Blocks for each move if the hand goes on chain, %d to %d", between.MinTimeout, between.MaxTimeout), ""))

	var picker *terms.Picker
	picker = terms.NewPicker(func() {
		index := slices.IndexFunc(between.Forms, func(shared api.HandForm) bool { return shared.Terms.Game == picker.Game.Info().Name })
		if index < 0 {
			start = api.HandForm{Terms: api.HandTerms{Game: picker.Game.Info().Name}}
			stake.Set(start.Terms)
			form.ErrorLabel.Set("Your opponent's program does not have this game.")
			return
		}
		start = between.Forms[index]
		draft.Set(draftGameKey, start.Terms.Game)
		form.ErrorLabel.Set("")
		if start.MaxStake == 0 {
			form.ErrorLabel.Set("One of you has too little left for this game.")
		}
		stake.Set(start.Terms)
		timeout.SetText(strconv.Itoa(int(start.Terms.Timeout)))
	})
	picker.Pick(draft.Get(draftGameKey))
	form.BindDraft(draft)

	cancel := func() {
		draft.Discard()
		b.composeDialog.Close()
	}
	send = func() {
		offer := stake.Terms()
		offer.Timeout = form.ParseBlocks(timeout)
		form.Send(api.Propose{State: b.between.State, Terms: offer}, cancel)
	}
	b.composeDialog = widgets.OpenDialog(c.Canvas(), "Offer a hand", widgets.Column(14, picker.Box, stake.Box, timeout.Box, form.ErrorLabel),
		widgets.NewButton("Cancel", cancel).WithKey(fyne.KeyEscape),
		widgets.NewButton("Send offer", send).Filled().WithKey(fyne.KeyReturn))
	c.After(0, stake.Focus) // or the letter that opened the form would be typed into it
}
