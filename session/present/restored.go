package present

import (
	"fmt"

	"hotpotato/session/api"
	"hotpotato/session/table"
)

const restoredWarning = "This session was restored from a backup that was kept for you, so it cannot be played on. Your opponent is being asked " +
	"to cash out. Go on chain only if they never answer: they could then choose any state that you signed since the backup."

// BuildCloseOfferChoice reports false unless the peer's offer to close a restored session awaits an answer.
func (p Presenter) BuildCloseOfferChoice(s *table.Session) (api.Choice, bool) {
	offer := s.FindUnansweredCloseOffer()
	if offer == nil {
		return api.Choice{}, false
	}
	text := fmt.Sprintf("They offer you %s. Your backup shows %s.", p.FormatAmount(offer.OfferedBalance), p.FormatAmount(offer.BackupBalance))
	if offer.OfferedBalance < offer.BackupBalance {
		text += fmt.Sprintf(" The offer is %s less, which is right only if you lost that in your last hands.", p.FormatAmount(offer.BackupBalance-offer.OfferedBalance))
	}
	if offer.AwaitsTower {
		text += " Your watchtower has not answered yet, and may have a later backup."
	}
	return api.Choice{
		ID: offer.ChoiceID, SessionID: s.ID, Topic: api.TopicCloseOffer, Title: "Cash out of the restored session with " + s.Peer.Alias + "?",
		Text:    text + " Accept only if that is the balance that you remember: a close is final.",
		Options: listOptions("Accept "+p.FormatAmount(offer.OfferedBalance), "Not now"), CloseOffer: offer,
	}, true
}
