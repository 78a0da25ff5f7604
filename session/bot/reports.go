package bot

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"hotpotato/engine"
	"hotpotato/session/api"
)

const (
	// MaxTables is the most sessions that a bot plays at once.
	MaxTables = 1000
	// maxUnreported is the number of unreported sessions at which a bot accepts no more, so that their
	// ids fit the 64 KiB of a UI object. It includes those whose funds have yet to return.
	maxUnreported = 3 * MaxTables

	reportQueueName = "bot"
)

// storedReportQueue is the JSON of the UI object reportQueueName.
type storedReportQueue struct {
	SessionIDs []string `json:"open"`
}

// A reportQueue holds the sessions that have yet to be reported. It is stored in the profile, so
// that a session is reported even if it ends across a restart.
type reportQueue struct {
	sessionIDs idSet
	isDirty    bool
}

func loadReportQueue(cache *api.Cache) reportQueue {
	var stored storedReportQueue
	object, _ := api.Find[api.UI](cache, reportQueueName)
	_ = json.Unmarshal([]byte(object.Value), &stored) // a profile with none has nothing to report
	queue := reportQueue{sessionIDs: idSet{}}
	for _, id := range stored.SessionIDs {
		queue.sessionIDs.add(id)
	}
	return queue
}

func (q *reportQueue) add(sessionID string) {
	q.isDirty = q.isDirty || !q.sessionIDs.contains(sessionID)
	q.sessionIDs.add(sessionID)
}

func (q *reportQueue) remove(sessionID string) {
	delete(q.sessionIDs, sessionID)
	q.isDirty = true
}

// save stores the queue if it has changed.
func (q *reportQueue) save(ctx context.Context, player api.Player) error {
	if !q.isDirty {
		return nil
	}
	value, err := json.Marshal(storedReportQueue{SessionIDs: slices.AppendSeq([]string{}, maps.Keys(q.sessionIDs))})
	if err != nil {
		return err
	}
	q.isDirty = false
	return player.Do(ctx, api.SetUI{Name: reportQueueName, Value: string(value)})
}

// findResult returns the result of a session, or nil if its funds have yet to return.
func (c *client) findResult(ctx context.Context, sessionID string) (*Result, error) {
	if summary, found := findSummary(c.cache, sessionID); found {
		if !haveFundsReturned(summary.Receipt) {
			return nil, nil
		}
		return &Result{Receipt: *summary.Receipt, Session: sessionID, Peer: summary.Peer}, nil
	}
	// A session that the player no longer shows is over. One that never reached play has no record.
	records, err := c.player.Sessions(ctx, api.Query{Session: sessionID})
	if err != nil {
		return nil, err
	}
	result := Result{End: engine.Failed, Cause: "it was called off before play", Session: sessionID}
	if len(records) > 0 {
		result.Receipt, result.Peer = records[0].Receipt, records[0].Peer
	}
	result.FundsReturned = true
	return &result, nil
}
