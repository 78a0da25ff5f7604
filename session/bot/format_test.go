package bot

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/internal/formattest"
	"hotpotato/session"
	"hotpotato/session/api"
)

func TestStoredKeysAreExplicitAndUnchanged(t *testing.T) {
	require.NoError(t, formattest.CheckKeys[storedReportQueue](formattest.JSON, `
		bot.storedReportQueue.SessionIDs = "open"`))
}

func TestTheLongestReportQueueCanBeStored(t *testing.T) {
	player, err := session.Open(session.Options{})
	require.NoError(t, err)
	defer player.Close()
	queue := reportQueue{sessionIDs: idSet{}}
	for i := range maxUnreported + 100 { // sessions that were agreed before the limit was reached still begin
		queue.add(fmt.Sprintf("%016x", i))
	}
	require.NoError(t, queue.save(t.Context(), player))

	cache := api.Watch(player, api.KindUI)
	defer cache.Close()
	_, err = cache.Next(t.Context())
	require.NoError(t, err)
	require.Equal(t, queue, loadReportQueue(cache))
}
