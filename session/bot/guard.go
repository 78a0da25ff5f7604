package bot

import (
	"context"
	"fmt"

	"hotpotato/engine"
	"hotpotato/session/api"
)

// Guard runs until all of a player's funds have returned. The player defends itself; the bot adds
// only the moves of each hand that is on chain, where silence would forfeit it.
func (b Bot) Guard(ctx context.Context, player api.Player) error {
	b.applyDefaults()
	g := &guard{
		config: &b, tables: map[string]*table{}, changes: newChangeSet(),
		client: newClient(player, b.Log, api.KindSafety, api.KindDashboard, api.KindBackgroundSession, api.KindTable, api.KindRescan,
			api.KindKeyring, api.KindWallet),
	}
	defer g.cache.Close()
	for {
		update, err := g.cache.Next(ctx)
		if err != nil {
			return err
		}
		g.changes.addUpdate(update)
		if err := g.step(ctx); err != nil {
			return err
		}
		rescan, _ := api.Get[api.RescanStatus](g.cache)
		if safety, _ := api.Get[api.Safety](g.cache); safety.GuardedCount == 0 && !rescan.Running && !g.isRecovering() && !g.wasFrozen {
			g.log("Nothing is left to guard.")
			return g.reportErr
		}
	}
}

// A guard is the state of Bot.Guard.
type guard struct {
	client
	config    *Bot
	tables    map[string]*table // by session id, for each session whose funds have yet to return
	changes   changeSet
	wasFrozen bool
	reportErr error
}

// isRecovering reports whether a recovery scan is making progress, or is about to start.
func (g *guard) isRecovering() bool {
	keys, _ := api.Get[api.Keyring](g.cache)
	wallet, _ := api.Get[api.Wallet](g.cache)
	switch {
	case keys.Scan == nil || keys.Scan.Problem != "":
		return false
	case keys.Scan.State == api.ScanWaiting:
		return keys.Unlocked && wallet.Link != api.Disconnected && wallet.Problem == ""
	}
	return keys.Scan.State != api.ScanDone
}

func (g *guard) step(ctx context.Context) error {
	if g.wasFrozen = g.checkFrozen(); g.wasFrozen {
		for id := range g.tables { // its last action may have been refused
			g.changes.sessionIDs.add(id)
		}
		return nil
	}
	var changed []*table
	for id := range g.changes.take().sessionIDs {
		summary, isShown := findSummary(g.cache, id)
		if isShown && !haveFundsReturned(summary.Receipt) {
			if g.tables[id] == nil {
				g.tables[id] = newTable(g.config, g.client, id)
			}
			changed = append(changed, g.tables[id])
		} else if g.tables[id] != nil {
			delete(g.tables, id)
			if err := g.reportResult(ctx, id); err != nil {
				return err
			}
		}
	}
	return runConcurrently(changed, func(t *table) error { return t.stepAsGuard(ctx) })
}

func (g *guard) reportResult(ctx context.Context, sessionID string) error {
	result, err := g.findResult(ctx, sessionID)
	if result != nil && g.config.Report != nil && g.reportErr == nil {
		g.reportErr = g.config.Report(*result)
	}
	return err
}

func (t *table) stepAsGuard(ctx context.Context) error {
	summary, _ := findSummary(t.cache, t.sessionID)
	if summary.CanDiscard {
		return t.discard(ctx)
	}
	t.log(fmt.Sprintf("Guarding the session with %q: %s. %s", summary.Peer.Alias, summary.Phase, summary.StatusText))
	dashboard, _ := api.Find[api.Dashboard](t.cache, t.sessionID)
	if offer := dashboard.CloseOffer; offer != nil {
		t.reportCloseOffer(*offer)
		return nil
	}
	if t.warnOfDataLoss(dashboard); dashboard.Awaited != engine.AwaitOurMove {
		return nil
	}
	return t.playIfAsked(ctx)
}
