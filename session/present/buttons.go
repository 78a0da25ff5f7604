package present

import (
	"time"

	"hotpotato/engine"
	"hotpotato/session/api"
	"hotpotato/session/table"
)

var (
	cancelButton  = api.Button{ID: api.Cancel, Label: "Cancel"}
	cashOutButton = api.Button{ID: api.CashOut, Label: "Cash out"}
	leaveButton   = api.Button{ID: api.LeaveAfterHand, Label: "Leave after this hand"}
	stayButton    = api.Button{ID: api.Stay, Label: "Stay for more"}
	onChainButton = api.Button{ID: api.GoOnChain, Label: "Go on chain"}
	agreeButton   = api.Button{ID: api.Agree, Label: "Agree to these balances"}
	abandonButton = api.Button{ID: api.Abandon, Label: "Abandon"}
	discardButton = api.Button{ID: api.Discard, Label: "Discard"}
	waitingButton = api.Button{ID: api.Waiting, Label: "Waiting", Disabled: true}
)

// listButtons chooses, among the presses that s allows, those worth showing. The main one is first.
func listButtons(s *table.Session, now time.Time) []api.Button {
	switch {
	case s.Allows(api.Discard, now):
		return []api.Button{discardButton}
	case s.Status.Resolved:
		return nil
	case s.Allows(api.Cancel, now):
		return []api.Button{cancelButton}
	case s.IsActive() && !s.IsClosing():
		return listActiveButtons(s, now)
	case s.Status.Wait.What == engine.AwaitConsent:
		return []api.Button{agreeButton}
	case s.Allows(api.Abandon, now):
		return []api.Button{abandonButton}
	case s.IsCloseOverdue(now):
		return []api.Button{onChainButton}
	}
	return []api.Button{waitingButton}
}

func listActiveButtons(s *table.Session, now time.Time) []api.Button {
	switch {
	case s.Status.PossibleDataLoss && s.Allows(api.CashOut, now):
		return []api.Button{cashOutButton, onChainButton}
	case s.Status.PossibleDataLoss:
		return []api.Button{waitingButton, onChainButton}
	case s.Allows(api.Stay, now):
		return []api.Button{stayButton, onChainButton}
	case !s.IsBetweenHands():
		return []api.Button{leaveButton, onChainButton}
	case s.IsStalled(now) || s.PeerLiveness(now) == api.PeerDegraded:
		return []api.Button{cashOutButton, onChainButton}
	}
	return []api.Button{cashOutButton}
}
