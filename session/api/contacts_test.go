package api_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session/api"
)

func TestInvitationCarriesTheFingerprint(t *testing.T) {
	for _, sender := range []api.Person{{ID: "p_1", Fingerprint: "00ff"}, {ID: "p_1"}} {
		address, parsed, found := api.ParseInvitation("Hi! " + api.Hub{Address: "https://hub.example", Me: sender}.Invitation() + ".")
		require.True(t, found)
		require.Equal(t, "https://hub.example", address)
		require.Equal(t, sender, parsed)
	}
}

func FuzzParseInvitation(f *testing.F) {
	f.Add("Play me at Hot Potato: https://hub.example/#p_1~00ff")
	f.Fuzz(func(t *testing.T, text string) {
		if address, sender, found := api.ParseInvitation(text); found {
			require.Contains(t, text, address+"/#"+sender.ID)
		}
	})
}

// A sessionList is a history with only its sessions, newest first.
type sessionList struct {
	api.History
	records []api.SessionRecord
}

func (l sessionList) Sessions(context.Context, api.Query) ([]api.SessionRecord, error) {
	return l.records, nil
}

func TestScoresAreSummedByKeyOrElseByHubID(t *testing.T) {
	var history sessionList
	for i, peer := range []api.Person{
		{ID: "bob-2", Alias: "Robert", Fingerprint: "bob-key"},
		{ID: "impostor", Alias: "Bob", Fingerprint: "other-key"},
		{ID: "bob-1", Alias: "Bob", Fingerprint: "bob-key"},
		{ID: "bob-1", Alias: "Bob"},
		{ID: "carol", Alias: "Carol"},
		{ID: "dan", Alias: "Dan"},
		{ID: "carol", Alias: "Carol"},
	} {
		history.records = append(history.records, api.SessionRecord{Peer: peer, Receipt: api.Receipt{End: engine.ResolvedClean, Hands: 1, Won: 1 << i}})
	}
	opponents, err := api.ListRecentOpponents(t.Context(), history, "")
	require.NoError(t, err)
	require.Equal(t, []api.Opponent{
		{Person: history.records[0].Peer, Hands: 3, Won: 1 + 4 + 8},
		{Person: history.records[1].Peer, Hands: 1, Won: 2},
		{Person: history.records[4].Peer, Hands: 2, Won: 16 + 64},
		{Person: history.records[5].Peer, Hands: 1, Won: 32},
	}, opponents)
}
