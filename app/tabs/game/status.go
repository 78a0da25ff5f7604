package game

import (
	"slices"

	"hotpotato/app/widgets"
	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/session/api"
)

// priority orders the tables by how soon they need the player. From priorityTurn up, they await input.
type priority int

const (
	priorityFinished priority = iota
	priorityWaiting
	priorityIdle
	priorityTurn
	priorityAlarm
	priorityDeadline
)

// tableStatus is a table's line in the strip.
type tableStatus struct {
	text     string
	priority priority
}

// describeStatus reads the displayed state, so that the strip reveals no result before the cards do.
func (t *tableView) describeStatus() tableStatus {
	deadline := t.hand.Deadline
	switch {
	case deadline != nil && t.hand.Turn == games.Us && t.hand.ActionRequired:
		return tableStatus{"You: " + widgets.FormatCount(deadline.Blocks, "block"), priorityDeadline}
	case t.Alarm != "", !t.isSelected() && t.hasNotice(func(notice api.Notice) bool { return notice.Alarm }):
		return tableStatus{"Alarm", priorityAlarm}
	case t.hand.ActionRequired:
		return tableStatus{"Your turn", priorityTurn}
	case t.offer != nil:
		return tableStatus{"Hand offered", priorityTurn}
	case t.hasIncomingRematch():
		return tableStatus{"Rematch?", priorityTurn}
	case t.isSelected(): // its notices and questions are on screen
	case slices.ContainsFunc(api.All[api.Choice](t.client.Objects), func(choice api.Choice) bool { return choice.SessionID == t.Session }):
		return tableStatus{"Question", priorityTurn}
	case t.hasNotice(func(api.Notice) bool { return true }):
		return tableStatus{"Notice", priorityTurn}
	}
	return t.describeWait()
}

func (t *tableView) hasNotice(matches func(api.Notice) bool) bool {
	return slices.ContainsFunc(api.All[api.Notice](t.client.Objects), func(notice api.Notice) bool {
		return notice.SessionID == t.Session && matches(notice)
	})
}

// describeWait is the status of a table that awaits no input.
func (t *tableView) describeWait() tableStatus {
	switch deadline := t.hand.Deadline; {
	case t.Receipt != nil:
		return tableStatus{t.Label, priorityFinished}
	case deadline != nil && t.hand.Turn == games.Them:
		return tableStatus{"They: " + widgets.FormatCount(deadline.Blocks, "block"), priorityWaiting}
	case t.Phase != engine.Active:
		return tableStatus{t.Label, priorityWaiting}
	case t.Liveness == api.PeerDegraded:
		return tableStatus{"Offline", priorityWaiting}
	case t.between != nil && t.between.LocalProposal == nil && !t.between.PeerProposesFirst:
		return tableStatus{"Next hand?", priorityIdle}
	}
	return tableStatus{"Their turn", priorityWaiting}
}
