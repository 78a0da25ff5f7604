package bot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"hotpotato/engine"
	"hotpotato/session/api"
)

// A table plays one session. Tables share no mutable state, so they may step concurrently.
type table struct {
	client
	config    *Bot
	sessionID string

	proposal        *api.Choice // the peer's, until the next step answers it
	wasHandDeclined bool

	timer peerTimer
	// waitingSince is when the wait that timer measures began, or zero if there is none.
	waitingSince time.Time
	// idleSince is when the session fell idle between hands or the peer's link degraded, or zero.
	idleSince time.Time

	hasWarnedOfDataLoss bool
	refusedOffer        api.CloseOffer // the last that was logged
}

func newTable(config *Bot, c client, sessionID string) *table {
	t := &table{client: c, config: config, sessionID: sessionID, timer: peerTimer{timeout: config.PeerTimeout}}
	t.timer.restart(time.Now())
	return t
}

// step sends the session's next actions. With isLeaving it starts no hand, and cashes out.
func (t *table) step(ctx context.Context, isLeaving bool) error {
	t.waitingSince = time.Time{}
	if summary, _ := findSummary(t.cache, t.sessionID); summary.CanDiscard {
		return t.discard(ctx)
	}
	dashboard, found := api.Find[api.Dashboard](t.cache, t.sessionID)
	if found && t.writeLog != nil && !haveFundsReturned(dashboard.Receipt) {
		t.log(formatProgress(dashboard))
	}
	if !found || dashboard.Receipt != nil {
		return nil
	}
	if err := t.answerProposal(ctx, dashboard, isLeaving); err != nil {
		return err
	}
	if offer := dashboard.CloseOffer; offer != nil {
		t.reportCloseOffer(*offer)
		return nil
	}
	t.warnOfDataLoss(dashboard)
	if t.updateWait(dashboard); t.timer.checkExpired(t.waitingSince, time.Now()) {
		return t.handlePeerTimeout(ctx, dashboard)
	}
	var err error
	switch {
	case dashboard.Phase != engine.Active || dashboard.Leaving:
	case isLeaving:
		err = t.cashOut(ctx)
	default:
		err = t.arrangeNextHand(ctx, dashboard)
	}
	if err != nil {
		return err
	}
	return t.playIfAsked(ctx)
}

// formatProgress changes at each block while funds wait for the chain, and seldom otherwise.
func formatProgress(dashboard api.Dashboard) string {
	line := fmt.Sprintf("Session with %q: %s", dashboard.Peer.Alias, dashboard.Phase)
	if dashboard.Phase != engine.Active && dashboard.Awaited != "" {
		line += fmt.Sprintf(", awaiting %s at height %d", dashboard.Awaited, dashboard.Height)
		if dashboard.Deadline != nil {
			line += fmt.Sprintf(" until %d", dashboard.Deadline.Height)
		}
	}
	return strings.TrimSpace(line + ". " + dashboard.Alarm)
}

func (t *table) cashOut(ctx context.Context) error {
	return t.sendAction(ctx, api.Press{Session: t.sessionID, Button: api.CashOut})
}

func (t *table) discard(ctx context.Context) error {
	t.log("Discarding play-money session " + t.sessionID + ": its practice chain is gone.")
	return t.sendAction(ctx, api.Press{Session: t.sessionID, Button: api.Discard})
}

func (t *table) answerProposal(ctx context.Context, dashboard api.Dashboard, isLeaving bool) error {
	proposal := t.proposal
	if proposal == nil {
		return nil
	}
	t.proposal = nil
	cause := t.checkHand(*proposal.Hand, dashboard)
	switch order := t.config.Order; {
	case isLeaving || order != nil && dashboard.Hands >= order.Hands:
		cause = errors.New("this bot is cashing out")
	case proposal.OutOfTurn:
		cause = errors.New("it changes who is due to go first")
	}
	t.logDecline("a hand", dashboard.Peer, cause)
	return t.answerChoice(ctx, proposal.ID, cause == nil)
}

// checkHand returns why the bot does not play a hand on these terms, whoever proposes it, or nil.
func (t *table) checkHand(terms api.HandTerms, dashboard api.Dashboard) error {
	if err := t.config.Policy.CheckHand(terms, dashboard); err != nil {
		return err
	}
	if order := t.config.Order; order != nil && order.Terms.Unit != 0 && terms.Unit != order.Terms.Unit {
		return fmt.Errorf("the unit of %d mojos differs from the requested %d", terms.Unit, order.Terms.Unit)
	}
	return nil
}

// arrangeNextHand proposes an order's next hand, and cashes out when the order can go no further.
func (t *table) arrangeNextHand(ctx context.Context, dashboard api.Dashboard) error {
	if err := t.updateKeepDealing(ctx, dashboard); err != nil {
		return err
	}
	between, isBetweenHands := api.Find[api.BetweenHands](t.cache, t.sessionID)
	if between.LocalProposal != nil && t.checkHand(*between.LocalProposal, dashboard) != nil {
		return t.sendAction(ctx, api.Withdraw{State: between.State})
	}
	order := t.config.Order
	if order == nil || !isBetweenHands || between.LocalProposal != nil || between.RemoteProposal != nil {
		return nil
	}
	if dashboard.Hands < order.Hands && !t.wasHandDeclined {
		terms := order.Terms
		terms.Timeout = min(cmp.Or(terms.Timeout, dashboard.Terms.UnrollTimeout), t.config.Policy.timeoutLimit(dashboard.TimeoutRules))
		if cause := t.checkHand(terms, dashboard); cause != nil {
			t.log(fmt.Sprintf("Cannot propose the requested hand: %v.", cause))
		} else if refusal, err := t.tryAction(ctx, api.Propose{State: between.State, Terms: terms}); refusal == nil {
			return err
		}
	}
	return t.cashOut(ctx)
}

// updateKeepDealing turns Keep dealing on only while the policy allows the last hand's terms, which
// the session then repeats without asking. The setting is stored, so a run with another policy may
// have left it on.
func (t *table) updateKeepDealing(ctx context.Context, dashboard api.Dashboard) error {
	var cause error
	if hand, _ := api.Find[api.Table](t.cache, t.sessionID); hand.Number > 0 {
		cause = t.checkHand(hand.Terms, dashboard)
	}
	action, order := api.KeepDealing{Session: t.sessionID, On: cause == nil}, t.config.Order
	if order != nil {
		action.Hands = order.Hands
	}
	switch {
	case cause != nil && dashboard.KeepDealing:
		t.log(fmt.Sprintf("Declining to repeat the last hand with %q: %v.", dashboard.Peer.Alias, cause))
		return t.sendAction(ctx, action)
	case cause == nil && !dashboard.KeepDealing && !t.wasHandDeclined && (order != nil || t.config.KeepDealing):
		return t.sendAction(ctx, action)
	}
	return nil
}

// playIfAsked makes the bot's decision, if the hand awaits one.
func (t *table) playIfAsked(ctx context.Context) error {
	hand, _ := api.Find[api.Table](t.cache, t.sessionID)
	if !hand.ActionRequired {
		return nil
	}
	game, err := t.config.Catalog.Find(hand.Terms.Game)
	if err != nil {
		return err
	}
	// Each decision has its own random stream, so timing does not change the play, and one session
	// reveals nothing about another.
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(t.config.Seed[:], hand.State))))
	return t.sendAction(ctx, api.Play{State: hand.State, Action: game.ChooseBotAction(t.config.Strategy, hand.Table, random)})
}

// updateWait sets idleSince and waitingSince.
func (t *table) updateWait(dashboard api.Dashboard) {
	if _, isBetweenHands := api.Find[api.BetweenHands](t.cache, t.sessionID); !isBetweenHands && dashboard.Liveness != api.PeerDegraded {
		t.idleSince = time.Time{}
	} else if t.idleSince.IsZero() {
		t.idleSince = time.Now()
	}
	if isCancellable(dashboard.Phase) || isOffChain(dashboard.Phase) && !dashboard.PossibleDataLoss {
		t.waitingSince = cmp.Or(dashboard.WaitingSince, t.idleSince)
	}
}

// nextTimerCheck is when the peer timer must next be checked, or zero if it is not running.
func (t *table) nextTimerCheck() time.Time { return t.timer.nextCheck(t.waitingSince) }

func isCancellable(phase engine.Phase) bool {
	return phase == engine.Handshaking || phase == engine.WaitingForWallet
}

func isOffChain(phase engine.Phase) bool {
	return phase == engine.Active || phase == engine.ShuttingDown
}

// warnOfDataLoss logs, once, why the bot stays off chain and how to overrule it.
func (t *table) warnOfDataLoss(dashboard api.Dashboard) {
	if !dashboard.PossibleDataLoss || !isOffChain(dashboard.Phase) || t.hasWarnedOfDataLoss {
		return
	}
	t.hasWarnedOfDataLoss = true
	t.log(fmt.Sprintf("This profile may be an old copy, so this program keeps guarding the session with %q and never takes it on chain by itself. "+
		"If you are sure that the profile is current, stop this program and give this line to playd stdio with the same --data: "+
		`{"do":"press","session":%q,"button":%q,"confirmed":true}`, dashboard.Peer.Alias, t.sessionID, api.GoOnChain))
}

// handlePeerTimeout ends the session in the cheapest way. A peer who is connected but idle gets the chance to close.
func (t *table) handlePeerTimeout(ctx context.Context, dashboard api.Dashboard) error {
	t.log(fmt.Sprintf("%q has not answered for %v.", dashboard.Peer.Alias, t.timer.timeout))
	t.timer.restart(time.Now())
	_, isBetweenHands := api.Find[api.BetweenHands](t.cache, t.sessionID)
	button := api.GoOnChain
	switch {
	case isCancellable(dashboard.Phase):
		button = api.Cancel
	case isBetweenHands && !dashboard.Leaving && dashboard.Liveness == api.PeerConnected:
		button = api.CashOut
	}
	return t.sendAction(ctx, api.Press{Session: t.sessionID, Button: button, Confirmed: true, Automatic: true})
}
