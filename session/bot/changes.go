package bot

import "hotpotato/session/api"

// A changeSet names what has changed since the last step. The cache has the objects themselves.
type changeSet struct {
	sessionIDs idSet
	choiceIDs  idSet
	noticeIDs  []string // oldest first
	// lobby is set by any change that can affect a challenge.
	lobby bool
}

type idSet map[string]struct{}

func (s idSet) add(id string) { s[id] = struct{}{} }

func (s idSet) contains(id string) bool {
	_, found := s[id]
	return found
}

func newChangeSet() changeSet { return changeSet{sessionIDs: idSet{}, choiceIDs: idSet{}} }

func (c *changeSet) addUpdate(update api.Update) {
	for _, patch := range update.Patches {
		switch patch.Kind {
		case api.KindDashboard, api.KindTable, api.KindBetweenHands, api.KindBackgroundSession:
			c.sessionIDs.add(patch.ID)
		case api.KindChoice:
			c.choiceIDs.add(patch.ID)
			c.lobby = true
		case api.KindNotice:
			if patch.Op == api.OpAdd {
				c.noticeIDs, c.lobby = append(c.noticeIDs, patch.ID), true
			}
		case api.KindHub, api.KindWallet, api.KindChallenge, api.KindPlayer:
			c.lobby = true
		}
	}
}

// take returns the changes, and leaves c empty.
func (c *changeSet) take() changeSet {
	taken := *c
	*c = newChangeSet()
	return taken
}

// findSummary returns what a Dashboard and an Earlier have in common, from whichever the session has.
func findSummary(cache *api.Cache, sessionID string) (api.BackgroundSession, bool) {
	dashboard, found := api.Find[api.Dashboard](cache, sessionID)
	if !found {
		return api.Find[api.BackgroundSession](cache, sessionID)
	}
	summary := api.BackgroundSession{Session: sessionID, Peer: dashboard.Peer, Phase: dashboard.Phase, StatusText: dashboard.Alarm, Receipt: dashboard.Receipt}
	for _, button := range dashboard.Buttons {
		summary.CanDiscard = summary.CanDiscard || button.ID == api.Discard
	}
	return summary, true
}

func haveFundsReturned(receipt *api.Receipt) bool { return receipt != nil && receipt.FundsReturned }
