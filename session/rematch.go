package session

import (
	"time"

	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
	"hotpotato/session/present"
	"hotpotato/session/table"
)

// A rematcher connects the sessions at the tables to the matchmaker's rematches.
type rematcher struct{ *lobby }

// isOffered reports whether a rematch can follow the session with this id.
func (r rematcher) isOffered(sessionID string) bool {
	d := r.sessions.findTable(sessionID)
	if d == nil || r.options.GuardOnly {
		return false
	}
	s := d.session
	switch {
	case s.AreHandsVoid() || s.HasReachedLossLimit() || r.contacts.IsBlocked(s.Peer):
		return false
	case s.Status.Resolved:
		return !r.sessions.isPlaying(s.Peer.ID)
	}
	return s.IsClosing() || s.IsBetweenHands() && (s.Intent.Leaving || !s.CoversLastHand())
}

// buildRematch returns the session that would follow s, or false if none is on offer with the present wallet.
func (r rematcher) buildRematch(s *table.Session) (matchmaking.Rematch, bool) {
	if !r.isOffered(s.ID) || r.wallet.Status().Network != s.Network {
		return matchmaking.Rematch{}, false
	}
	conditions := r.getConditions()
	rematch := matchmaking.Rematch{SessionID: s.ID, Peer: s.Peer, Terms: conditions.CompleteTerms(s.Terms), Network: matchmaking.FormatNetwork(s.Network)}
	if last := s.Hands.Current; last != nil {
		if first, err := conditions.CheckFirstHand(r.options.Catalog, rematch.Terms, last.Terms()); err == nil {
			rematch.First = &first
		}
	}
	return rematch, true
}

// buildOffer returns the api.Dashboard.Rematch of s.
func (r rematcher) buildOffer(s *table.Session, presenter present.Presenter) *api.RematchOffer {
	rematch, exists := r.buildRematch(s)
	if !exists {
		return nil
	}
	offer := &api.RematchOffer{
		Terms: rematch.Terms, FirstHand: rematch.First, Cost: r.getConditions().ComputeCost(rematch.Terms), IsRebuy: s.NeedsRebuy(),
		IsIncoming: r.matchmaker.IsRematchIncoming(rematch), IsRequested: r.matchmaker.IsRematchRequested(s.Peer.ID),
	}
	if offer.IsRequested {
		offer.StatusText = presenter.DescribeRematchDelay(s, r.matchmaker.FindRematchDelay(s.Peer.ID))
	}
	return offer
}

func (r rematcher) findRematch(sessionID string) (*table.Session, matchmaking.Rematch, error) {
	if d := r.sessions.findTable(sessionID); d != nil {
		if rematch, exists := r.buildRematch(d.session); exists {
			return d.edit(), rematch, nil
		}
	}
	return nil, matchmaking.Rematch{}, api.RefuseStale("no rematch is on offer at that table")
}

func (r rematcher) requestRematch(action api.Rematch, now time.Time) error {
	s, rematch, err := r.findRematch(action.Session)
	if err != nil {
		return err
	}
	if action.BuyIn != rematch.Terms.MyBuyIn {
		return api.RefuseField("buy_in", "the buy-in of this rematch is %d mojos, not %d", rematch.Terms.MyBuyIn, action.BuyIn)
	}
	if err := r.matchmaker.RequestRematch(rematch, s.ComputeUnreturnedFunds(), now); err != nil {
		return err
	}
	if s.Allows(api.CashOut, now) {
		s.Press(api.CashOut, now)
	}
	return nil
}

func (r rematcher) cancelRematch(action api.CancelRematch, now time.Time) error {
	_, rematch, err := r.findRematch(action.Session)
	if err != nil {
		return err
	}
	return r.matchmaker.CancelRematch(rematch, now)
}

// refreshOffers has the offers of a rematch with peerID rebuilt in this turn, rather than at the next tick.
func (r rematcher) refreshOffers(peerID string) {
	for _, d := range r.sessions.byPeerID[peerID] {
		d.edit()
	}
}

// chooseTable returns the table number of a new session with peerID. That is the table of a finished
// session with the same peer, which it clears. If there is none, it clears the finished tables that
// await no rematch, and returns an unused number.
func (r rematcher) chooseTable(peerID string) (tableNumber int) {
	var finished []*driver
	for _, d := range r.sessions.drivers {
		switch s := d.session; {
		case !d.atTable:
			continue
		case s.Status.Resolved && s.Peer.ID == peerID:
			r.sessions.clearTable(d)
			return s.TableNumber
		case s.Status.Resolved && !r.matchmaker.IsRematchRequested(s.Peer.ID):
			finished = append(finished, d)
		}
		tableNumber = max(tableNumber, d.session.TableNumber+1)
	}
	for _, d := range finished {
		r.sessions.clearTable(d)
	}
	return tableNumber
}
