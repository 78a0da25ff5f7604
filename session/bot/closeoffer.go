package bot

import (
	"fmt"

	"hotpotato/session/api"
)

// reportCloseOffer leaves the close of a restored session to a person. No offer is safe to accept
// automatically: an opponent who returns an old backup also chooses its BackupBalance.
func (t *table) reportCloseOffer(offer api.CloseOffer) {
	if offer == t.refusedOffer {
		return
	}
	summary := fmt.Sprintf("The opponent offers %d mojos to close restored session %s, and its backup shows %d.", offer.OfferedBalance, t.sessionID, offer.BackupBalance)
	t.refusedOffer = offer
	if offer.AwaitsTower {
		summary += " A watchtower has yet to answer."
	}
	t.log(fmt.Sprintf("%s Guarding it instead. To accept, stop this program and give this line to playd stdio with the same --data: "+
		`{"do":"answer","choice":%q,"option":%q}`, summary, offer.ChoiceID, api.Yes))
}
