package cluster

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/hubd/hub/lobby"
)

// Nodes of different versions share a cluster during a rolling upgrade, and the
// decoder ignores unknown keys. These documents pin every key between nodes.
const (
	pinnedMessage = `{"Kind":"entry","From":"a","Number":1,"Time":"2027-01-01T00:00:00Z","Ticket":2,
		"Part":"AQ==","Offset":3,"Size":4,
		"Command":{"Op":"ask","Seat":{"Node":"a","Socket":5},"Player":"p","Request":{"type":"join"},
			"Alias":"Ann","Busy":true,"Nodes":["a"]}}`
	pinnedSnapshot = `{"Nodes":["a"],"Listed":["p"],"Departing":{"p":"2027-01-01T00:00:00Z"},
		"Members":[{"ID":"p","Alias":"Ann","Protocol":"v","Network":"n",
			"Seats":[{"Node":"a","Socket":1},{"Node":"a","Socket":2}],"Arrived":"2027-01-02T00:00:00Z",
			"Regular":true,"Busy":true,"Opponent":"Bob","OpponentUntil":"2027-01-03T00:00:00Z"}],
		"Absent":[{"ID":"q","Since":"2027-01-04T00:00:00Z"}],
		"Challenges":[{"ID":"c","From":"p","To":"q","Expires":"2027-01-05T00:00:00Z",
			"Terms":{"ChallengerAmount":1,"TargetAmount":2,"ChannelTimeout":3,"UnrollTimeout":4}}]}`
)

func TestJSONBetweenNodesKeepsItsKeys(t *testing.T) {
	for pinned, value := range map[string]any{pinnedMessage: &message{}, pinnedSnapshot: &lobby.Snapshot{}} {
		require.NoError(t, json.Unmarshal([]byte(pinned), value))
		require.JSONEq(t, pinned, string(mustMarshal(value)))
	}
}
