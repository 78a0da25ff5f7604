package bot

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hotpotato/session/api"
)

var errUnavailable = errors.New("this bot is not available")

// acceptsSessions reports whether the bot would start another session, if the player has room for it.
func (r *runner) acceptsSessions() bool {
	return !r.isLeaving && (len(r.unreported.sessionIDs) == 0 || !r.playsOneSession())
}

// stepLobby answers the incoming challenges if they may have changed, and sends the order's challenge when it is due.
func (r *runner) stepLobby(ctx context.Context, hasChanged bool) error {
	if !hasChanged && (r.challenger == nil || r.challenger.retryAt.IsZero()) {
		return nil
	}
	hub, _ := api.Get[api.Hub](r.cache)
	wallet, _ := api.Get[api.Wallet](r.cache)
	unavailableReason := r.findUnavailableReason(hub, wallet)
	hasOutgoing, err := r.answerChallenges(ctx, unavailableReason == "")
	switch {
	case err != nil:
		return err
	case !r.acceptsSessions():
	case hasOutgoing && hub.Link != api.Connected:
		return r.sendAction(ctx, api.CancelChallenge{}) // a hub that restarts forgets it, and never says so
	case hasOutgoing:
	case unavailableReason != "":
		r.log(unavailableReason)
	case r.challenger == nil:
		r.log(fmt.Sprintf("Waiting for a challenge as %q.", hub.Me.Alias))
	default:
		return r.challenger.step(ctx, wallet.Fees)
	}
	if r.challenger != nil {
		r.challenger.pauseBackoff()
	}
	return nil
}

// findUnavailableReason returns the log line that says why no session can start now, or "".
func (r *runner) findUnavailableReason(hub api.Hub, wallet api.Wallet) string {
	switch {
	case hub.Link != api.Connected:
		return strings.TrimSpace("Connecting to the hub. " + hub.Problem)
	case wallet.Link != api.Connected:
		return strings.TrimSpace("Connecting to the wallet and its chain. " + wallet.Problem)
	case hub.UnavailableReason != "":
		return "Waiting: " + hub.UnavailableReason + "."
	case len(r.unreported.sessionIDs) >= maxUnreported:
		return fmt.Sprintf("Waiting: %d sessions have yet to return their funds.", len(r.unreported.sessionIDs))
	}
	return ""
}

// answerChallenges declines each incoming challenge that the policy rules out and then, if canAccept,
// accepts the oldest of the others. It leaves the rest open: the hub ends them on an acceptance.
func (r *runner) answerChallenges(ctx context.Context, canAccept bool) (hasOutgoing bool, err error) {
	wallet, _ := api.Get[api.Wallet](r.cache)
	var acceptable []api.Challenge
	for _, challenge := range api.All[api.Challenge](r.cache) {
		if !challenge.Incoming {
			hasOutgoing = true
			continue
		}
		cause := errUnavailable
		if r.Order == nil {
			cause = r.checkSession(challenge.Peer, challenge.Terms, wallet)
		}
		if cause == nil {
			acceptable = append(acceptable, challenge)
		} else if err := r.declineChallenge(ctx, challenge, cause); err != nil {
			return false, err
		}
	}
	if canAccept {
		err = r.acceptOne(ctx, acceptable)
	}
	return hasOutgoing, err
}

// acceptOne accepts the first of challenges that the player does not refuse.
func (r *runner) acceptOne(ctx context.Context, challenges []api.Challenge) error {
	for _, challenge := range challenges {
		refusal, err := r.tryAction(ctx, api.AnswerChallenge{ID: challenge.ID, Accept: true})
		if refusal != nil && refusal.Field != "" { // any other refusal is temporary, and the challenge waits
			err = r.declineChallenge(ctx, challenge, refusal)
		}
		if refusal == nil || err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) declineChallenge(ctx context.Context, challenge api.Challenge, cause error) error {
	r.logDecline("a challenge", challenge.Peer, cause)
	return r.sendAction(ctx, api.AnswerChallenge{ID: challenge.ID})
}

func (r *runner) answerConsent(ctx context.Context, choice api.Choice) error {
	wallet, _ := api.Get[api.Wallet](r.cache)
	cause := r.checkSession(*choice.Peer, *choice.Session, wallet)
	if cause == nil && len(r.unreported.sessionIDs) >= maxUnreported {
		cause = errUnavailable
	}
	r.logDecline("a session", *choice.Peer, cause)
	if err := r.answerChoice(ctx, choice.ID, cause == nil); err != nil {
		return err
	}
	if cause != nil && r.challenger != nil && r.acceptsSessions() && r.Order.isOpponent(*choice.Peer) {
		return r.challenger.handleFailure(cause.Error(), true)
	}
	return nil
}

// checkSession returns why the bot declines a session with peer, or nil.
func (r *runner) checkSession(peer api.Person, terms api.SessionTerms, wallet api.Wallet) error {
	switch order := r.Order; {
	case !r.acceptsSessions() || order != nil && !order.isOpponent(peer):
		return errUnavailable
	case order != nil && (terms.MyBuyIn != order.BuyIn || terms.TheirBuyIn != order.BuyIn):
		return fmt.Errorf("the buy-ins of %d and %d mojos differ from the requested %d", terms.MyBuyIn, terms.TheirBuyIn, order.BuyIn)
	}
	return r.Policy.CheckSession(terms, wallet)
}
