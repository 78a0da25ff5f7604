package game

import (
	"fmt"
	"time"

	"hotpotato/app/binding"
	"hotpotato/app/table"
	"hotpotato/app/widgets"
	"hotpotato/games"
	"hotpotato/session/api"
)

func (t *tableView) buildScene() table.Scene {
	scene := table.Scene{
		Hand: t.hand, PlayMoney: t.PlayMoney, Reveal: t.revealProgress,
		Me:   table.Seat{Name: "You", Money: t.client.FormatNumber(t.LocalBalance)},
		Them: table.Seat{Name: t.formatPeerName(), Money: t.client.FormatNumber(t.RemoteBalance)},
	}
	me, them := &scene.Me, &scene.Them
	if t.hand.ActionRequired {
		me.ToAct, me.Status = true, "Your turn"
	}
	switch left := t.hand.Deadline; {
	case left != nil && t.hand.Turn == games.Us:
		me.ToAct, me.Status, me.Urgent = true, widgets.FormatCount(left.Blocks, "block")+" left", left.Urgent
	case left != nil:
		them.ToAct, them.Status = !me.ToAct, widgets.FormatCount(left.Blocks, "block")+" left"
	case t.Liveness == api.PeerDegraded:
		them.ToAct, them.Status = t.isPeerThinking(), "Offline"
	case t.isPeerThinking():
		them.ToAct, them.Status = true, "Thinking "+formatElapsed(time.Since(t.hand.Since))
	}
	return scene
}

func (t *tableView) formatPeerName() string {
	if t.Relation == api.RelationNamesake {
		return "Stranger: " + t.Peer.Alias
	}
	return t.Peer.Alias
}

func (t *tableView) isPeerThinking() bool {
	return t.hand.Turn == games.Them && !t.hand.ActionRequired && !t.hand.OnChain
}

// formatElapsed formats wait in seconds for the first minute and in minutes after it, so that a long wait
// causes few repaints.
func formatElapsed(wait time.Duration) string {
	if wait < time.Minute {
		return fmt.Sprintf("0:%02d", max(0, int(wait.Seconds())))
	}
	return fmt.Sprintf("%d min", int(wait.Minutes()))
}

// scheduleClockTick redraws the table each second while the opponent's clock is visible.
func (t *tableView) scheduleClockTick() {
	if t.isClockScheduled || !t.isPeerThinking() || !t.isSelected() || !t.client.IsShowing(binding.GameTab) {
		return
	}
	t.isClockScheduled = true
	t.client.After(time.Second, func() {
		t.isClockScheduled = false
		t.drawTable()
		t.scheduleClockTick()
	})
}
