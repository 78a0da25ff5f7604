package present

import (
	"fmt"
	"strconv"
	"time"

	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
	"hotpotato/session/table"
)

func listOptions(yesLabel, noLabel string) []api.Option {
	return []api.Option{{ID: api.Yes, Label: yesLabel}, {ID: api.No, Label: noLabel}}
}

// BuildConsentChoice asks whether to start the session of offer.
func (p Presenter) BuildConsentChoice(offer *matchmaking.Offer, quote api.FeeQuote, blockTime time.Duration) api.Choice {
	terms, warning := offer.Terms, ""
	if offer.Changed {
		warning = "These are not the terms that you agreed to. "
	}
	return api.Choice{
		ID: offer.ChoiceID, Topic: api.TopicConsent, Title: "Play with " + offer.Peer.Alias + "?",
		Text: warning + fmt.Sprintf("You put in %s and they put in %s. A further %s is set aside for fees, and what is not used comes back. "+
			"In a dispute you have %s to answer.", p.FormatAmount(terms.MyBuyIn), p.FormatAmount(terms.TheirBuyIn),
			p.FormatAmount(quote.ComputeOverhead(terms.MyBuyIn)), formatBlocks(terms.UnrollTimeout, blockTime)),
		Options: listOptions("Play", "Decline"), Peer: new(offer.Peer), Session: &terms,
	}
}

// BuildProposalChoice reports false unless the peer's proposal awaits the player's answer. Its id is
// the session's, a slash, and the proposal's.
func (p Presenter) BuildProposalChoice(s *table.Session) (api.Choice, bool) {
	proposal := s.FindRemoteProposal()
	if proposal == nil {
		return api.Choice{}, false
	}
	terms := api.NewHandTerms(proposal.Terms)
	choice := api.Choice{
		ID: s.ID + "/" + strconv.FormatUint(proposal.ID, 10), SessionID: s.ID, Topic: api.TopicProposal, Title: s.Peer.Alias + " proposes a hand",
		Text:    p.describeHandTerms(terms) + ", with " + formatCount(int(terms.Timeout), "block") + " a move on chain.",
		Options: listOptions("Deal", "Decline"), Hand: &terms, OutOfTurn: s.IsOutOfTurn(proposal),
	}
	if last := s.Hands.Current; last != nil && last.Terms() == terms {
		choice.Title = s.Peer.Alias + " wants to play again"
	}
	if choice.OutOfTurn {
		choice.Text += " It changes who is due to go first."
	}
	if next := s.Intent.NextHand; next != nil && *next != terms {
		choice.Text += " If you decline, they are offered yours."
	}
	return choice, true
}

func (p Presenter) describeHandTerms(terms api.HandTerms) string {
	text := terms.Game
	if game, err := p.Catalog.Find(terms.Game); err == nil {
		text = game.Info().Title
	}
	text += " for " + p.FormatAmount(terms.Stake) + " each"
	if terms.Unit > 0 {
		text += ", in bets of " + p.FormatAmount(terms.Unit)
	}
	return text
}

// BuildConfirmation asks before going on chain or abandoning s, as topic says.
func (p Presenter) BuildConfirmation(s *table.Session, id string, topic api.Topic) api.Choice {
	choice := api.Choice{ID: id, SessionID: s.ID, Topic: topic}
	if topic == api.TopicGoOnChain {
		choice.Title, choice.Text, choice.Options = "Go on chain?", p.describeGoingOnChain(s), listOptions("Go on chain", "Keep waiting")
		return choice
	}
	choice.Title, choice.Options = "Abandon this session?", listOptions("Abandon", "Keep waiting")
	choice.Text = fmt.Sprintf("The table is cleared, and up to %s of yours is brought home in the background while this program runs.",
		p.FormatAmount(s.ComputeExposure().Locked))
	if s.Hands.Current.IsLive() {
		choice.Text += " You can make no more decisions in the hand, and may lose what is in play."
	}
	return choice
}

// BuildDisconnectConfirmation asks before leaving the hub during a session.
func BuildDisconnectConfirmation(id string) api.Choice {
	return api.Choice{
		ID: id, Topic: api.TopicDisconnect, Title: "Leave the hub?", Options: listOptions("Disconnect", "Stay connected"),
		Text: "Your session cannot go on without it. Your money stays guarded, but your opponent may take the session on chain.",
	}
}
