package session_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
)

func TestPlayGoesOnWithKeysOnDiskAfterTheDirectoryIsDeleted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows refuses to delete an open database")
	}
	inWorld(t, func(t *testing.T, w *world) {
		dir := filepath.Join(t.TempDir(), "profile")
		a, b := w.join("Ann", session.Options{Dir: dir}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		startHand(a, b)
		play(hands(1), a, b)
		synctest.Wait()

		// With a file in the directory's place, the profile cannot be written again.
		require.NoError(t, os.RemoveAll(dir))
		require.NoError(t, os.WriteFile(dir, nil, 0o600))
		sentBytes := a.PeerBytes()
		b.propose(poker)
		require.Contains(t, await(a, func(s api.Safety) bool { return s.StorageError != "" }).StorageError, "removed or replaced")
		time.Sleep(20 * time.Second)
		require.Equal(t, sentBytes, a.PeerBytes())

		require.NoError(t, os.Remove(dir))
		notice := a.awaitNotice(api.TopicProfileError)
		require.True(t, notice.Alarm)
		require.Contains(t, notice.Text, dir)
		a.answer(api.TopicProposal, api.Yes)
		a.restart()
		play(hands(2), a, b)
		a.press(api.CashOut)
		requireBothSettled(a, b, engine.ResolvedClean, 2)
		require.Equal(t, buyIn+a.sumHistory(2), a.dashboard().Receipt.Payout)
	})
}
