package bot

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/session/api"
)

// recordingPlayer records each action, and carries out none.
type recordingPlayer struct {
	api.Player
	actions []api.Action
}

func (p *recordingPlayer) Do(_ context.Context, action api.Action) error {
	p.actions = append(p.actions, action)
	return nil
}

// An opponent who returns an old backup chooses both amounts, so their being equal proves nothing.
func TestACloseOfferThatMatchesTheBackupIsLeftToAPerson(t *testing.T) {
	t.Parallel()
	var lines []string
	player := &recordingPlayer{}
	restored := newTable(&Bot{}, client{player: player, writeLog: func(line string) { lines = append(lines, line) }}, "session")
	offer := api.CloseOffer{ChoiceID: "offer", OfferedBalance: 100, BackupBalance: 100}
	for range 2 {
		restored.reportCloseOffer(offer)
	}
	require.Empty(t, player.actions)
	require.Len(t, lines, 1)
	require.Contains(t, lines[0], `{"do":"answer","choice":"offer","option":"yes"}`)
}
