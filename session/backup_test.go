package session_test

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

func (s *testPlayer) writeBackup() (path string) {
	s.t.Helper()
	path = filepath.Join(s.t.TempDir(), "backup.db")
	require.NoError(s.t, store.WriteBackup(s.ctx, s.options.Dir, path))
	return path
}

func (s *testPlayer) restoreBackup(path string) (setAsideDir string) {
	s.t.Helper()
	require.NoError(s.t, s.Close())
	setAsideDir, err := session.RestoreBackup(s.options.Dir, path)
	require.NoError(s.t, err)
	s.open()
	return setAsideDir
}

func listFileNames(t testing.TB, dir string) []string {
	names, err := fs.Glob(os.DirFS(dir), "*")
	require.NoError(t, err)
	return names
}

func TestARestoredOpenSessionNeverUnrollsByItself(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", newKeyOptions(t)), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		startHand(a, b)
		play(hands(1), a, b)
		a.dashboard()
		path := a.writeBackup()
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o600), info.Mode())
		require.Equal(t, []string{"backup.db"}, listFileNames(t, filepath.Dir(path)))
		require.ErrorIs(t, store.WriteBackup(w.ctx, a.options.Dir, path), fs.ErrExist)

		_, err = session.CheckBackup(a.options.Dir, path)
		require.ErrorIs(t, err, session.ErrUnfinishedSession)
		_, err = session.RestoreBackup(a.options.Dir, path)
		require.ErrorIs(t, err, store.ErrLocked)
		require.NoError(t, a.Close())
		_, err = session.RestoreBackup(a.options.Dir, path)
		require.ErrorIs(t, err, session.ErrUnfinishedSession)

		restored := w.openPlayer("Ann", newKeyOptions(t))
		summary, err := session.CheckBackup(restored.options.Dir, path)
		require.NoError(t, err)
		require.Equal(t, 1, summary.OpenSessionCount)
		require.WithinDuration(t, time.Now(), summary.CreatedAt, time.Second)
		restored.restoreBackup(path)
		restored.dashboard()
		restored.restart()
		require.NoError(t, w.chain.Farm(100))
		time.Sleep(5 * time.Minute)
		dashboard := restored.dashboard()
		require.Equal(t, engine.Active, dashboard.Phase)
		require.Contains(t, dashboard.Alarm, "restored from a backup")
		require.True(t, api.IsStale(restored.try(api.Press{Session: dashboard.Session, Button: api.GoOnChain, Confirmed: true, Automatic: true})))
		require.Len(t, listObjects[api.Notice](restored), 0)
		restored.sumHistory(1)

		b.do(api.Press{Session: b.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		requireBothSettled(restored, b, engine.ResolvedUnrolled, 1)
	})
}

func TestARestoreSetsTheProfileAsideAndHidesNoWallet(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, other := w.join("Ann", newKeyOptions(t)), w.openPlayer("Other", newKeyOptions(t))
		pathWithoutWallet := a.writeBackup()
		key := a.createWallet(testPassphrase)
		other.createWallet("")
		_, err := session.CheckBackup(a.options.Dir, other.writeBackup())
		require.ErrorIs(t, err, session.ErrOtherWallet)

		pathWithWallet := a.writeBackup()
		require.Empty(t, findFilesContaining(t, filepath.Dir(pathWithWallet), decodeKeyBytes(t, key)), "the key is sealed")
		a.do(api.SetAlias{Alias: "Later"})
		setAsideDir := a.restoreBackup(pathWithoutWallet)
		require.Equal(t, api.Person{ID: a.id, Alias: "Ann"}, a.awaitFree().Me)
		require.Equal(t, key, a.revealKey(testPassphrase))
		require.Equal(t, "Later", api.Current[api.Hub](w.openPlayer("Previous", session.Options{Dir: setAsideDir})).Me.Alias)

		fresh := w.openPlayer("Fresh", newKeyOptions(t))
		fresh.restoreBackup(pathWithWallet)
		require.Equal(t, key, fresh.revealKey(testPassphrase))
	})
}

// The revisions of two computers' key records say nothing about which is later.
func TestABackupFromAnotherComputerKeepsThePresentPassphrase(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		old, present := w.openPlayer("Old", newKeyOptions(t)), w.openPlayer("Present", newKeyOptions(t))
		key := old.createWallet("")
		present.do(api.RestoreWallet{RecoveryKey: key, NewPassphrase: testPassphrase})
		present.restoreBackup(old.writeBackup())
		require.True(t, present.getKeyring().HasPassphrase)
		require.Empty(t, findFilesContaining(t, present.options.Dir, decodeKeyBytes(t, key)))
		present.restart()
		require.Equal(t, key, present.revealKey(testPassphrase))
	})
}

func TestARestoreWaitsForAPendingWithdrawal(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		ann := w.joinWithDeposits(session.Options{}, 2e12)
		path, quote := ann.writeBackup(), ann.quoteWithdrawal(1e12)
		ann.source.dropsPushes.Store(true)
		require.NoError(t, ann.confirmQuote(quote))
		_, err := session.CheckBackup(ann.options.Dir, path)
		require.ErrorIs(t, err, session.ErrPendingWithdrawal)
		ann.source.dropsPushes.Store(false)
		ann.awaitActivityState(quote.ID, api.ActivityConfirmed)
		ann.farmTransactionBlock()
		_, err = session.CheckBackup(ann.options.Dir, path)
		require.NoError(t, err)
	})
}

func TestABadBackupChangesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a := w.join("Ann", newKeyOptions(t))
		content, err := os.ReadFile(a.writeBackup())
		require.NoError(t, err)
		require.NoError(t, a.Close())
		dir, namesBefore := a.options.Dir, listFileNames(t, a.options.Dir)
		withUint32 := func(offset int, value uint32) []byte {
			edited := slices.Clone(content)
			binary.BigEndian.PutUint32(edited[offset:], value)
			return edited
		}
		const userVersionOffset, applicationIDOffset, pageSize = 60, 68, 4096
		for _, test := range []struct {
			content []byte
			cause   string
		}{
			{nil, "not a Hot Potato backup"},
			{[]byte("dear diary"), "not a Hot Potato backup"},
			{withUint32(applicationIDOffset, 7), "not a Hot Potato backup"},
			{content[:50], "truncated to 50 bytes"},
			{content[:len(content)-1], "truncated to"},
			{content[:len(content)-pageSize], "truncated to"},
			{withUint32(userVersionOffset, 99), "a newer version of Hot Potato wrote it: it has format 99"},
			{withUint32(len(content)-pageSize, 0), "it is damaged"},
			{withUint32(2*pageSize-20, 0), "it is damaged"},
		} {
			path := filepath.Join(t.TempDir(), "backup.db")
			require.NoError(t, os.WriteFile(path, test.content, 0o600))
			_, err := session.RestoreBackup(dir, path)
			require.ErrorContains(t, err, test.cause)
		}
		for path, cause := range map[string]string{filepath.Join(dir, store.FileName): "the present profile", dir: "not a Hot Potato backup"} {
			_, err = session.RestoreBackup(dir, path)
			require.ErrorContains(t, err, cause)
		}
		require.Equal(t, namesBefore, listFileNames(t, dir))
	})
}
