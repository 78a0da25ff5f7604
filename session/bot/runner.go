package bot

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hotpotato/engine"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
)

// A runner is the event loop of Bot.Run and Bot.Leave.
type runner struct {
	Bot
	client
	challenger *challenger // nil without an Order

	tables     map[string]*table // by session id, for each session that the player shows
	unreported reportQueue
	changes    changeSet
	// timersDueAt is when the tables' peer timers must next be checked, or zero if none is running.
	timersDueAt time.Time
	wasFrozen   bool

	// isLeaving means that it takes no new session or hand, and returns exitErr when nothing is left to guard.
	isLeaving bool
	exitErr   error
}

var errDone = errors.New("the bot's work is done")

func (b *Bot) applyDefaults() {
	if b.Catalog == nil {
		b.Catalog = catalog.Standard()
	}
}

func newRunner(b Bot, player api.Player) *runner {
	b.applyDefaults()
	kinds := []api.Kind{
		api.KindHub, api.KindWallet, api.KindUI, api.KindChallenge, api.KindDashboard, api.KindBackgroundSession,
		api.KindTable, api.KindBetweenHands, api.KindNotice, api.KindChoice, api.KindSafety,
	}
	if b.Order != nil {
		kinds = append(kinds, api.KindPlayer)
	}
	r := &runner{Bot: b, client: newClient(player, b.Log, kinds...), tables: map[string]*table{}, changes: newChangeSet()}
	if b.Order != nil {
		r.challenger = newChallenger(r.client, *b.Order, b.Policy.MaxTimeout)
	}
	return r
}

func (r *runner) run(ctx context.Context) error {
	defer r.cache.Close()
	err := r.start(ctx)
	for err == nil {
		if err = r.step(ctx); err == nil {
			err = r.waitForChanges(ctx)
		}
	}
	if errors.Is(err, errDone) {
		return r.exitErr
	}
	return err
}

// start reads the snapshot, and clears what an earlier run left: a challenge that the hub may have
// forgotten, and notices that would be taken for answers to this run.
func (r *runner) start(ctx context.Context) error {
	if err := r.waitForChanges(ctx); err != nil {
		return err
	}
	r.unreported = loadReportQueue(r.cache)
	for id := range r.unreported.sessionIDs {
		r.changes.sessionIDs.add(id)
	}
	// A session that ended before this run is reported only if it is in the stored queue.
	for _, dashboard := range api.All[api.Dashboard](r.cache) {
		if haveFundsReturned(dashboard.Receipt) {
			r.tables[dashboard.Session] = newTable(&r.Bot, r.client, dashboard.Session)
		}
	}
	if err := r.sendAction(ctx, api.CancelChallenge{}); err != nil {
		return err
	}
	_, err := r.dismissNotices(ctx, r.changes.noticeIDs)
	r.changes.noticeIDs = nil
	return err
}

// waitForChanges returns after the next update, or when a timer is due.
func (r *runner) waitForChanges(ctx context.Context) error {
	deadline, waitCtx := r.timersDueAt, ctx
	if r.challenger != nil {
		deadline = earliest(deadline, r.challenger.retryAt)
	}
	if !deadline.IsZero() && !r.wasFrozen {
		var cancel context.CancelFunc
		waitCtx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	update, err := r.cache.Next(waitCtx)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	r.changes.addUpdate(update)
	if r.challenger != nil {
		r.challenger.observeLobby(update)
	}
	return ctx.Err()
}

// step acts on the changes since the last step.
func (r *runner) step(ctx context.Context) error {
	if r.checkFrozen() {
		r.wasFrozen = true
		return nil
	}
	if r.wasFrozen {
		r.resumeAfterFreeze()
	}
	r.checkTimers(time.Now())
	r.trackSessions()
	if err := r.reportResults(ctx); err != nil {
		return err
	}
	if wallet, _ := api.Get[api.Wallet](r.cache); !r.isLeaving {
		if err := r.Policy.checkSatisfiable(wallet.TimeoutRules); err != nil {
			r.startLeaving(err)
		}
	}
	if safety, _ := api.Get[api.Safety](r.cache); r.isLeaving && safety.GuardedCount == 0 {
		return errDone
	}
	changes := r.changes.take()
	if err := r.handleNotices(ctx, changes); err != nil {
		return err
	}
	if err := r.handleChoices(ctx, changes); err != nil {
		return err
	}
	if err := r.stepTables(ctx, changes.sessionIDs); err != nil {
		return err
	}
	return r.stepLobby(ctx, changes.lobby)
}

// resumeAfterFreeze repeats whatever the player refused while its profile could not be written, and
// restarts the peer timers, since the peers did not cause the wait.
func (r *runner) resumeAfterFreeze() {
	r.wasFrozen, r.changes.lobby = false, true
	for id, t := range r.tables {
		t.timer.restart(time.Now())
		r.changes.sessionIDs.add(id)
	}
	for _, choice := range api.All[api.Choice](r.cache) {
		r.changes.choiceIDs.add(choice.ID)
	}
}

// checkTimers marks as changed each session whose peer timeout has expired, if a check is due.
func (r *runner) checkTimers(now time.Time) {
	if r.timersDueAt.IsZero() || now.Before(r.timersDueAt) {
		return
	}
	r.timersDueAt = time.Time{}
	for id, t := range r.tables {
		if t.timer.checkExpired(t.waitingSince, now) {
			r.changes.sessionIDs.add(id)
		} else {
			r.timersDueAt = earliest(r.timersDueAt, t.nextTimerCheck())
		}
	}
}

// trackSessions adds a table for each new session, and deletes those that the player no longer shows.
func (r *runner) trackSessions() {
	for id := range r.changes.sessionIDs {
		dashboard, hasDashboard := api.Find[api.Dashboard](r.cache, id)
		_, isEarlier := api.Find[api.BackgroundSession](r.cache, id)
		switch {
		case !hasDashboard && !isEarlier:
			delete(r.tables, id)
		case r.tables[id] == nil:
			r.tables[id] = newTable(&r.Bot, r.client, id)
			if hasDashboard {
				r.unreported.add(id)
			}
		}
		if hasDashboard && r.Watch != nil {
			r.Watch(dashboard)
		}
	}
}

// reportResults reports each changed, unreported session whose funds have returned.
func (r *runner) reportResults(ctx context.Context) error {
	for id := range r.changes.sessionIDs {
		if !r.unreported.sessionIDs.contains(id) || r.exitErr != nil {
			continue
		}
		result, err := r.findResult(ctx, id)
		if err != nil {
			return err
		}
		if result != nil {
			r.reportResult(*result)
		}
	}
	// A crash before this save repeats a report. Saving first would lose one.
	return r.unreported.save(ctx, r.player)
}

func (r *runner) reportResult(result Result) {
	if r.Report != nil {
		if err := r.Report(result); err != nil {
			r.startLeaving(err)
			return
		}
	}
	r.unreported.remove(result.Session)
	r.changes.lobby = true
	if r.playsOneSession() && len(r.unreported.sessionIDs) == 0 {
		var err error
		if result.End == engine.Failed {
			err = fmt.Errorf("the session failed: %s", result.Cause)
		}
		r.startLeaving(err)
	}
}

func (r *runner) playsOneSession() bool { return r.Order != nil || r.Once }

// startLeaving makes every table cash out. Run returns exitErr once nothing is left to guard.
func (r *runner) startLeaving(exitErr error) {
	r.isLeaving, r.exitErr = true, exitErr
	for id := range r.tables {
		r.changes.sessionIDs.add(id)
	}
}

func (r *runner) handleNotices(ctx context.Context, changes changeSet) error {
	notices, err := r.dismissNotices(ctx, changes.noticeIDs)
	if err != nil {
		return err
	}
	for _, notice := range notices {
		if t := r.tables[notice.SessionID]; t != nil && notice.Topic == api.TopicHandDeclined {
			t.wasHandDeclined = true
			changes.sessionIDs.add(notice.SessionID)
		}
		if notice.Topic == api.TopicChallenge && r.challenger != nil && r.acceptsSessions() {
			if err := r.challenger.handleFailure(notice.Text, !notice.MayBeBusy); err != nil {
				return err
			}
		}
	}
	return nil
}

// dismissNotices logs, dismisses and returns those of the notices with ids that still exist.
func (r *runner) dismissNotices(ctx context.Context, ids []string) (notices []api.Notice, err error) {
	for _, id := range ids {
		if notice, found := api.Find[api.Notice](r.cache, id); found {
			r.log(notice.Title + ": " + notice.Text)
			notices = append(notices, notice)
		}
	}
	return notices, runConcurrently(notices, func(notice api.Notice) error {
		c := r.client
		return c.sendAction(ctx, api.Dismiss{Notice: notice.ID})
	})
}

// handleChoices answers each changed choice, except that it leaves a proposal to its table.
func (r *runner) handleChoices(ctx context.Context, changes changeSet) (err error) {
	for id := range changes.choiceIDs {
		choice, found := api.Find[api.Choice](r.cache, id)
		switch t := r.tables[choice.SessionID]; {
		case !found:
		case choice.Topic == api.TopicProposal && t != nil:
			t.proposal = &choice
			changes.sessionIDs.add(choice.SessionID)
		case choice.Topic == api.TopicCloseOffer: // its table reports it, from the dashboard
		case choice.Topic == api.TopicConsent:
			err = r.answerConsent(ctx, choice)
		default:
			err = r.answerChoice(ctx, id, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) stepTables(ctx context.Context, ids idSet) error {
	tables := make([]*table, 0, len(ids))
	for id := range ids {
		if t := r.tables[id]; t != nil {
			tables = append(tables, t)
		}
	}
	err := runConcurrently(tables, func(t *table) error { return t.step(ctx, r.isLeaving) })
	for _, t := range tables {
		r.timersDueAt = earliest(r.timersDueAt, t.nextTimerCheck())
	}
	return err
}
