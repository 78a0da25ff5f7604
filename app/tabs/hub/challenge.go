package hub

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/terms"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/session/api"
)

const (
	lastBuyInKey = "challenge.buy_in"
	// The form's draft, and what it holds besides the fields.
	challengeDraftName                              = "challenge.draft"
	draftPeerIDKey, draftPeerAliasKey, draftGameKey = "peer", "alias", "game"
	draftFingerprintKey, draftRelationKey           = "fingerprint", "relation"
	// maxShownChallenges leaves space for the lobby. Further challenges appear as these are answered.
	maxShownChallenges = 3
)

func newChallenges(c *binding.Client, lobby *lobby) fyne.CanvasObject {
	panels := widgets.Column(12)
	var shown []api.Challenge
	c.Watch(func() {
		open := api.All[api.Challenge](c.Objects)
		if slices.ContainsFunc(open, func(ch api.Challenge) bool { return ch.Incoming && !slices.Contains(shown, ch) }) {
			c.MarkUnread(binding.HubTab)
		}
		if ours := slices.IndexFunc(open, func(ch api.Challenge) bool { return !ch.Incoming }); ours >= 0 {
			// Our challenge is the last one shown, so that the keys go to an incoming one.
			sent := open[ours]
			open = slices.Delete(open, ours, ours+1)
			open = slices.Insert(open, min(len(open), maxShownChallenges-1), sent)
		}
		shown = open
		var built []fyne.CanvasObject
		for i, challenge := range open[:min(len(open), maxShownChallenges)] {
			built = append(built, newChallenge(c, lobby, challenge, i == 0))
		}
		widgets.Replace(panels, built...)
		widgets.SetVisible(panels, len(open) > 0)
	}, api.KindChallenge)
	return panels
}

// newChallenge returns one challenge's panel. Only the first has keys.
func newChallenge(c *binding.Client, lobby *lobby, challenge api.Challenge, first bool) fyne.CanvasObject {
	peer, offer := fmt.Sprintf("%s (%s)", challenge.Peer.Alias, challenge.Peer.ShortID()), challenge.Terms
	buyIns := "You each buy in for " + c.FormatAmount(offer.MyBuyIn) + "."
	if offer.MyBuyIn != offer.TheirBuyIn {
		buyIns = fmt.Sprintf("Unequal buy-ins: you %s, they %s.", c.FormatAmount(offer.MyBuyIn), c.FormatAmount(offer.TheirBuyIn))
	}
	details := fmt.Sprintf("%s Timeouts: %d blocks for the channel, %d for an unroll.",
		describeCost(c, challenge.Cost)+describeFees(c, binding.Get[api.Wallet](c).Fees, nil), offer.ChannelTimeout, offer.UnrollTimeout)

	var yesKey, noKey fyne.KeyName
	if first {
		yesKey, noKey = fyne.KeyY, fyne.KeyEscape
	}
	describe := func(title string) fyne.CanvasObject {
		return widgets.Column(0, widgets.NewParagraph(theme.Heading, title), widgets.NewParagraph(theme.Body, buyIns), widgets.NewParagraph(theme.Caption, details),
			newIdentityLabel(challenge.Peer, challenge.Relation))
	}
	if !challenge.Incoming {
		withdraw := widgets.NewButton("Withdraw", func() { c.Do(api.CancelChallenge{}) }).WithKey(noKey)
		return widgets.Panel(widgets.Row(16, widgets.Grow(describe("Waiting for "+peer+" to answer")), withdraw))
	}
	answer := func(accept bool) func() {
		return func() {
			action := api.AnswerChallenge{ID: challenge.ID, Accept: accept}
			if accept {
				action.Fingerprint = cmp.Or(lobby.findInvitedFingerprint(challenge.Peer), challenge.Peer.Fingerprint)
			}
			c.Do(action)
		}
	}
	return widgets.Panel(widgets.Column(10, describe(peer+" challenges you"), widgets.Row(10, widgets.Grow(),
		widgets.NewButton("Block", func() { setBlocked(c, challenge.Peer.ID, true) }),
		widgets.NewButton("Decline", answer(false)).WithKey(noKey),
		widgets.NewButton("Accept", answer(true)).WithDetail("for "+c.FormatAmount(offer.MyBuyIn)).Filled().WithKey(yesKey))))
}

func describeCost(c *binding.Client, cost chia.Mojos) string {
	return c.FormatAmount(cost) + " will leave your wallet, counting what is set aside for fees."
}

// describeFees is empty on a chain with no fees. Otherwise it starts with a space, and names the
// smallest stake of game if that is not nil.
func describeFees(c *binding.Client, quote api.FeeQuote, game games.Game) string {
	if quote.SessionFees == 0 {
		return ""
	}
	text := fmt.Sprintf(" Expect fees of about %s, and up to %s more in a dispute.", c.FormatAmount(quote.SessionFees), c.FormatAmount(quote.DisputeFees))
	if game != nil {
		text += fmt.Sprintf(" The smallest stake is %s.", c.FormatAmount(quote.FindMinHand(game.Info().Name).Stake))
	}
	return text
}

// challengeForm asks for the terms of a session and of its first hand.
type challengeForm struct {
	client *binding.Client
	peer   api.Person
	form   *binding.Form
	draft  *binding.Draft
	dialog *widgets.Dialog

	game                          *terms.Picker
	cost                          *widgets.Label
	stake                         *terms.Stake
	buyIn, theirBuyIn             *widgets.Field
	channelTimeout, unrollTimeout *widgets.Field
}

func openChallenge(c *binding.Client, peer api.LobbyPlayer) {
	draft := c.NewFormDraft(challengeDraftName)
	draft.Set(draftPeerAliasKey, peer.Alias)
	draft.Set(draftFingerprintKey, peer.Fingerprint)
	draft.Set(draftRelationKey, string(peer.Relation))
	draft.Set(draftPeerIDKey, peer.ID)
	showChallenge(c, draft)
}

func showChallenge(c *binding.Client, draft *binding.Draft) {
	peer := api.Person{ID: draft.Get(draftPeerIDKey), Alias: draft.Get(draftPeerAliasKey), Fingerprint: draft.Get(draftFingerprintKey)}
	f := &challengeForm{client: c, peer: peer, draft: draft, cost: widgets.NewParagraph(theme.Caption, "")}
	f.form = c.NewForm(f.send)
	unit := ", in " + c.Unit().String()
	f.buyIn = f.form.Add("my_buy_in", widgets.NewField("Buy-in"+unit, "What you bring to the table"))
	f.stake = terms.NewStake(c, f.form, "Stake of the first hand", nil)
	f.theirBuyIn = f.form.Add("their_buy_in", widgets.NewField("Their buy-in", "The same"))
	f.channelTimeout = f.form.Add("channel_timeout", widgets.NewField("Channel timeout, blocks", "Default"))
	f.unrollTimeout = f.form.Add("unroll_timeout", widgets.NewField("Unroll timeout, blocks", "Default"))
	f.game = terms.NewPicker(func() {
		draft.Set(draftGameKey, f.game.Game.Info().Name)
		f.updateCostPreview()
	})
	f.game.Pick(draft.Get(draftGameKey))
	f.buyIn.OnChange = f.updateCostPreview
	f.buyIn.SetText(suggestBuyIn(c))
	f.form.BindDraft(draft)

	advanced := widgets.Row(12, widgets.Grow(f.theirBuyIn.Box), widgets.Grow(f.channelTimeout.Box), widgets.Grow(f.unrollTimeout.Box))
	advancedToggle := widgets.NewCheck("Advanced", func(isOn bool) {
		widgets.SetVisible(advanced, isOn)
		// Clear the fields, so that no hidden value is sent.
		for _, field := range []*widgets.Field{f.theirBuyIn, f.channelTimeout, f.unrollTimeout} {
			field.SetText("")
		}
	})
	advancedToggle.Checked = f.theirBuyIn.Text()+f.channelTimeout.Text()+f.unrollTimeout.Text() != ""
	advanced.Hidden = !advancedToggle.Checked
	f.dialog = widgets.OpenDialog(c.Canvas(), "Challenge "+peer.Alias,
		widgets.Column(12, newIdentityLabel(peer, api.Relation(draft.Get(draftRelationKey))), f.game.Box, f.buyIn.Box, f.stake.Box, f.cost,
			widgets.Row(0, advancedToggle), advanced, f.form.ErrorLabel),
		widgets.NewButton("Block", func() { setBlocked(c, peer.ID, true); f.close() }),
		widgets.NewButton("Cancel", f.close).WithKey(fyne.KeyEscape),
		widgets.NewButton("Send challenge", f.send).Filled().WithKey(fyne.KeyReturn))
	f.buyIn.Focus(c.Canvas())
}

// suggestBuyIn returns the last buy-in, unless that is too small for the present fees.
func suggestBuyIn(c *binding.Client) string {
	const handCount = 10
	text, quote := c.LoadUIState(lastBuyInKey), binding.Get[api.Wallet](c).Fees
	if last, _ := chia.ParseAmount(text, c.Unit()); last >= quote.MinBuyIn {
		return text
	}
	var largest chia.Mojos
	for _, terms := range quote.MinHands {
		largest = max(largest, terms.Stake)
	}
	return c.FormatAmount(handCount * largest)
}

func (f *challengeForm) close() {
	f.draft.Discard()
	f.dialog.Close()
}

// updateCostPreview shows the total cost of the typed buy-in.
func (f *challengeForm) updateCostPreview() {
	c, wallet := f.client, binding.Get[api.Wallet](f.client)
	balanceText := "Your wallet holds " + c.FormatAmount(wallet.Balance) + "." + describeFees(c, wallet.Fees, f.game.Game)
	buyIn, err := chia.ParseAmount(f.buyIn.Text(), c.Unit())
	if f.suggestStake(buyIn); buyIn == 0 {
		f.stake.ClearHints()
	}
	if err != nil || buyIn > wallet.Balance {
		f.cost.Set(balanceText)
		return
	}
	f.cost.Set(describeCost(c, buyIn+wallet.Fees.ComputeOverhead(buyIn)) + " " + balanceText)
}

func (f *challengeForm) suggestStake(budget chia.Mojos) {
	f.stake.Suggest(api.SuggestHand(f.game.Game, budget, binding.Get[api.Wallet](f.client).Fees.Schedule))
}

func (f *challengeForm) send() {
	offer := api.SessionTerms{
		MyBuyIn: f.form.ParseAmount(f.buyIn), TheirBuyIn: f.form.ParseAmount(f.theirBuyIn),
		ChannelTimeout: f.form.ParseBlocks(f.channelTimeout), UnrollTimeout: f.form.ParseBlocks(f.unrollTimeout),
	}
	if f.buyIn.Text() == "" {
		f.form.ReportError(f.buyIn, errors.New("say how much you will bring"))
	}
	f.suggestStake(min(offer.MyBuyIn, cmp.Or(offer.TheirBuyIn, offer.MyBuyIn)))
	first := f.stake.Terms()
	if offer.MyBuyIn == 0 {
		f.stake.ClearHints()
	}
	f.form.Send(api.SendChallenge{Player: f.peer.ID, Fingerprint: f.peer.Fingerprint, Terms: offer, First: &first}, func() {
		f.client.StoreUIState(lastBuyInKey, f.client.FormatAmount(offer.MyBuyIn))
		f.close()
	})
}
