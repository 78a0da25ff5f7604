package session

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"hotpotato/engine"
	"hotpotato/hubclient"
	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
	"hotpotato/session/present"
	"hotpotato/session/transport"
)

// maxTrialBytes bounds the bytes per second that are tried on the keys of sessions with another peer id.
const maxTrialBytes = 32 << 20

// A router gives each payload from the hub to its session, or else to the matchmaker.
type router struct {
	*services
	sessions     *registry
	matchmaker   *matchmaking.Matchmaker
	restorer     *sessionRestorer
	trialLimiter *rate.Limiter
}

func newRouter(s *services, sessions *registry, matchmaker *matchmaking.Matchmaker) *router {
	return &router{
		services: s, sessions: sessions, matchmaker: matchmaker, restorer: newSessionRestorer(s, sessions),
		trialLimiter: rate.NewLimiter(maxTrialBytes, maxTrialBytes),
	}
}

// routeFrame tries the sessions with the sender first, newest first. A frame does not name its session,
// and a hub may have given a peer a new id, so the others are tried next.
func (r *router) routeFrame(frame hubclient.Frame, now time.Time) {
	if sealed, isBackup := transport.ParseReturnedBackup(frame.Payload); isBackup {
		r.restorer.handleReturnedBackup(frame.FromID, sealed)
		return
	}
	if !transport.IsFrame(frame.Payload) {
		r.routeInvitation(frame, now)
		return
	}
	r.matchmaker.KeepHello(frame.FromID, frame.Payload)
	for _, d := range slices.Backward(r.sessions.byPeerID[frame.FromID]) {
		if d.edit().Deliver(frame.FromID, frame.Payload, now) {
			return
		}
	}
	if transport.IsHello(frame.Payload) {
		return
	}
	for _, d := range slices.Backward(r.sessions.drivers) {
		if d.session.Peer.ID == frame.FromID || !r.trialLimiter.AllowN(now, len(frame.Payload)) {
			continue
		}
		if d.session.Deliver(frame.FromID, frame.Payload, now) {
			d.edit()
			r.sessions.indexPeer(d)
			return
		}
	}
}

func (r *router) routeDeliveryFailure(peerID string) {
	for _, d := range r.sessions.byPeerID[peerID] {
		d.edit().HandleDeliveryFailure()
	}
}

func (r *router) routeReconnection(peerID string, now time.Time) {
	for _, d := range r.sessions.byPeerID[peerID] {
		d.edit().HandleReconnection(now)
	}
}

func (r *router) routeInvitation(frame hubclient.Frame, now time.Time) {
	if !r.matchmaker.AllowsInvitation(frame.FromID, now) {
		return
	}
	message, err := transport.Decode(frame.Payload)
	if err != nil && !errors.Is(err, transport.ErrBadTerms) {
		r.views.logf("dropped a message from %s: %v", frame.FromID, err)
		return
	}
	switch m := message.(type) {
	case transport.Reject:
		r.routeReject(frame.FromID, m, now)
	case transport.Proposal:
		r.routeProposal(api.Person{ID: frame.FromID, Alias: frame.FromAlias}, m)
	}
}

// routeProposal ignores a repeat of an invitation that has become a session, unless that has failed.
func (r *router) routeProposal(peer api.Person, proposal transport.Proposal) {
	index := slices.IndexFunc(r.sessions.drivers, func(d *driver) bool { return d.session.Invitation == proposal.ID })
	switch {
	case index < 0 || proposal.ID == "":
		r.matchmaker.HandleProposal(peer, proposal)
	case r.sessions.drivers[index].session.Status.Phase == engine.Failed:
		r.sendReject(peer.ID, transport.Reject{ID: proposal.ID, Reason: transport.Cancelled})
	}
}

// routeReject ends a session only while nothing is at stake: a rejection is not sealed, so the hub
// could forge it.
func (r *router) routeReject(peerID string, reject transport.Reject, now time.Time) {
	r.matchmaker.HandleReject(peerID, reject)
	for _, d := range r.sessions.byPeerID[peerID] {
		if s := d.session; reject.ID == "" || reject.ID == s.Invitation {
			if d.edit().Advance(now); s.IsCancellable() {
				s.Abort(present.DescribePeerReject(reject))
			}
		}
	}
}
