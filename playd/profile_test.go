package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

// startPairInPlay returns a botPair that has finished its first hands.
func startPairInPlay(t *testing.T) *botPair {
	t.Parallel()
	pair := startBotPair(t, catalog.Standard()[0], 150)
	pair.waitUntil(func() bool { return pair.ann.lastHandNumber() > 1 }, "the first hands")
	return pair
}

func (b botProcess) waitForFailure(cause string) {
	b.t.Helper()
	b.waitForLog(cause)
	<-b.exited
	require.Equal(b.t, 1, b.process.ProcessState.ExitCode())
}

// readDatabaseFiles returns the database and its log.
func readDatabaseFiles(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	for _, name := range []string{store.FileName, store.FileName + "-wal"} {
		if data, _ := os.ReadFile(filepath.Join(dir, name)); len(data) > 0 {
			files[name] = string(data)
		}
	}
	require.NotEmpty(t, files)
	return files
}

func replaceDir(t testing.TB, dir, with string) {
	require.NoError(t, os.RemoveAll(dir))
	require.NoError(t, os.CopyFS(dir, os.DirFS(with)))
}

// killAndCopyProfile kills the bot, and copies the profile as that leaves it.
func (b botProcess) killAndCopyProfile() string {
	require.True(b.t, b.kill())
	backup := b.t.TempDir()
	replaceDir(b.t, backup, b.dir)
	return backup
}

func TestACorruptProfileIsRejectedUnmodifiedAndItsCopyResumes(t *testing.T) {
	pair := startPairInPlay(t)
	intactCopy, database := pair.ann.killAndCopyProfile(), filepath.Join(pair.ann.dir, store.FileName)
	for cause, corrupt := range map[string]func() error{
		"is missing":   func() error { return os.Remove(database) },
		"is truncated": func() error { return os.Truncate(database, 1000) },
		"a newer version": func() error {
			db, err := sql.Open("sqlite", database)
			require.NoError(t, err)
			defer db.Close()
			_, err = db.Exec("PRAGMA user_version = 1000")
			return err
		},
	} {
		require.NoError(t, corrupt())
		before := readDatabaseFiles(t, pair.ann.dir)
		pair.ann.start()
		pair.ann.waitForFailure(cause)
		require.Equal(t, before, readDatabaseFiles(t, pair.ann.dir))
		replaceDir(t, pair.ann.dir, intactCopy)
	}
	pair.ann.start()
	pair.requireSettled()
}

func TestARestoredBackupStopsPlayAndTheLatestCopyResumes(t *testing.T) {
	pair := startPairInPlay(t)
	backup, handsAtBackup := pair.ann.killAndCopyProfile(), pair.ann.lastHandNumber()
	pair.ann.start()
	pair.waitUntil(func() bool { return pair.ann.lastHandNumber() > handsAtBackup+3 }, "more hands")
	latest := pair.ann.killAndCopyProfile()

	replaceDir(t, pair.ann.dir, backup)
	pair.ann.start()
	pair.ann.waitForLog("This profile may be an old copy")
	require.True(t, pair.ann.kill())
	require.Equal(t, handsAtBackup, pair.ann.lastHandNumber())

	// It told the peer nothing false, so the latest copy can still finish the session.
	replaceDir(t, pair.ann.dir, latest)
	pair.ann.start()
	pair.requireSettled()
}

func TestABotReleasesItsProfileOnTakeover(t *testing.T) {
	t.Parallel()
	_, url := startHubService(t)
	dir := t.TempDir()
	bot := botProcess{startService(t, "playd", "bot", "--hub", url, "--data", dir), dir}
	bot.waitForLog("Connecting")
	require.NoError(t, store.RequestTakeover(t.Context(), dir))
	taken, err := store.Open(dir)
	require.NoError(t, err)
	require.NoError(t, taken.Close())
	bot.waitForFailure(api.ErrTakenOver.Error())
}
