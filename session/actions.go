package session

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"hotpotato/session/api"
	"hotpotato/session/table"
)

func (p *Player) applyAction(action api.Action, now time.Time) error {
	switch a := action.(type) {
	case api.SetUI:
		return p.profile.setUIObject(a)
	case api.Dismiss:
		return p.inbox.dismiss(a.Notice)
	}
	if err := p.committer.err; err != nil {
		return api.Refuse("nothing can change until the profile can be written: %v", err)
	}
	switch a := action.(type) {
	case api.Play:
		return applyAtTable(p.sessions, table.ParseSessionID(a.State), (*table.Session).Play, a, now)
	case api.Propose:
		return applyAtTable(p.sessions, table.ParseSessionID(a.State), (*table.Session).Propose, a, now)
	case api.PlayAgain:
		return applyAtTable(p.sessions, table.ParseSessionID(a.State), (*table.Session).PlayAgain, a, now)
	case api.Withdraw:
		return applyAtTable(p.sessions, table.ParseSessionID(a.State), (*table.Session).Withdraw, a, now)
	case api.KeepDealing:
		return applyAtTable(p.sessions, a.Session, (*table.Session).KeepDealing, a, now)
	case api.Press:
		return p.sessions.pressButton(a, now)
	case api.CloseTable:
		return p.sessions.closeTable(a.Session)
	}
	defer p.lobby.applyEffects(now)
	return p.applyProfileAction(action, now)
}

func (p *Player) applyProfileAction(action api.Action, now time.Time) error {
	p.views.invalidate()
	if err := p.keys.requireUnlocked(); err != nil && p.lobby.givesConsent(action) {
		return err
	}
	matchmaker, setup := p.lobby.matchmaker, configurator{p.lobby}
	switch a := action.(type) {
	case api.Answer:
		return p.answerChoice(a, now)
	case api.SendChallenge:
		return matchmaker.SendChallenge(a)
	case api.AnswerChallenge:
		return matchmaker.AnswerChallenge(a, now)
	case api.CancelChallenge:
		return matchmaker.CancelChallenge()
	case api.Rematch:
		return rematcher{p.lobby}.requestRematch(a, now)
	case api.CancelRematch:
		return rematcher{p.lobby}.cancelRematch(a, now)
	case api.ConnectWallet:
		return setup.chooseWallet(a)
	case api.DisconnectWallet:
		setup.setWallet(api.WalletChoice{})
	case api.ConnectHub:
		return setup.chooseHub(a)
	case api.DisconnectHub:
		setup.leaveHub(a.Confirmed)
	case api.ForgetHub:
		setup.forgetHub(a.Address)
	case api.SetAlias:
		return setup.setAlias(a.Alias)
	case api.SetBlocked:
		return setup.setBlocked(a)
	case api.SetSettings:
		return setup.setSettings(a.Settings)
	case api.StartOver:
		setup.startOver()
	case api.Rescan:
		p.scanner.requestFullScan()
		p.keys.requestScan()
	default:
		return api.Refuse("%T is not an action", action)
	}
	return nil
}

func applyAtTable[A api.Action](r *registry, sessionID string, apply func(*table.Session, A, time.Time) error, action A, now time.Time) error {
	d := r.findTable(sessionID)
	if d == nil {
		return api.RefuseStale("that session is not at a table")
	}
	return apply(d.edit(), action, now)
}

func (r *registry) pressButton(press api.Press, now time.Time) error {
	d := r.byID[press.Session]
	if d == nil || !d.atTable && press.Button != api.Discard && press.Button != api.Agree {
		return api.RefuseStale("that button is not available now")
	}
	if err := d.edit().CheckPress(press, now); err != nil {
		return err
	}
	switch button := press.Button; {
	case button == api.GoOnChain && !press.Confirmed:
		r.inbox.askQuestion(api.TopicGoOnChain, press.Session)
	case button == api.Abandon && !press.Confirmed:
		r.inbox.askQuestion(api.TopicAbandon, press.Session)
	case button == api.Abandon || button == api.Discard:
		d.session.Press(button, now)
		r.clearTable(d)
	default:
		d.session.Press(button, now)
	}
	return nil
}

func (r *registry) closeTable(sessionID string) error {
	d := r.findTable(sessionID)
	switch {
	case d == nil:
		return api.RefuseStale("that session is not at a table")
	case !d.session.Status.Resolved:
		return api.Refuse("that session is not over: cash out first")
	}
	r.clearTable(d)
	return nil
}

// findOpenQuestion returns the profile's question if it still applies, with its session if it has one.
func (r *registry) findOpenQuestion(now time.Time) (*question, *driver) {
	q := r.profile.Question
	if q == nil || q.Topic == api.TopicDisconnect && r.countOccupiedTables() > 0 {
		return q, nil
	}
	if d := r.byID[q.SessionID]; d != nil && d.occupiesTable() && (q.Topic == api.TopicAbandon || d.session.Allows(api.GoOnChain, now)) {
		return q, d
	}
	return nil, nil
}

func (p *Player) answerChoice(answer api.Answer, now time.Time) error {
	if !slices.Contains([]string{api.Yes, api.No}, answer.Option) {
		return api.RefuseField("option", "the answer must be %s or %s", api.Yes, api.No)
	}
	isYes := answer.Option == api.Yes
	if p.lobby.matchmaker.AnswerOffer(answer.Choice, isYes) {
		return nil
	}
	if q, d := p.sessions.findOpenQuestion(now); q != nil && q.ID == answer.Choice {
		p.profile.edit().Question = nil
		switch {
		case !isYes:
		case q.Topic == api.TopicGoOnChain:
			return p.sessions.pressButton(api.Press{Session: q.SessionID, Button: api.GoOnChain, Confirmed: true}, now)
		case q.Topic == api.TopicAbandon:
			p.sessions.clearTable(d)
		default:
			configurator{p.lobby}.leaveHub(true)
		}
		return nil
	}
	sessionID, number, _ := strings.Cut(answer.Choice, "/")
	if d := p.sessions.findTable(sessionID); d != nil && d.session.IsRestored() {
		return d.edit().AnswerCloseOffer(answer.Choice, isYes, now)
	}
	proposalID, err := strconv.ParseUint(number, 10, 64)
	if d := p.sessions.findTable(sessionID); d != nil && err == nil {
		return d.edit().AnswerProposal(proposalID, isYes, now)
	}
	return api.RefuseStale("that question is no longer open")
}
