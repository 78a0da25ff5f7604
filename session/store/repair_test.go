package store

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// openPopulated returns a store with records, history and an archive entry, and the bytes of an
// older copy of its database.
func openPopulated(t *testing.T) (s *Store, dir string, olderCopy []byte) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows refuses to delete or rename an open database")
	}
	dir = filepath.Join(t.TempDir(), "profile")
	s = mustOpen(t, dir)
	require.NoError(t, s.Commit(newRecordBatch("channel", "state", "older")))
	require.NoError(t, s.Close())
	olderCopy = readDatabaseFiles(t, dir)[FileName]

	s = mustOpen(t, dir)
	batch := newRecordBatch("channel", "state", "newer")
	batch.Sessions, batch.Games = testSessions, []Game{newGame("one", 0, 10)}
	batch.Archive = []ArchiveEntry{{Session: "two", Body: []byte("keys")}}
	require.NoError(t, s.Commit(batch))
	require.NoError(t, s.writer.exec("PRAGMA wal_checkpoint(PASSIVE)"))
	require.NoError(t, s.Commit(newRecordBatch("link", "sent", "1")))
	repair, err := s.RepairFiles()
	require.NoError(t, err)
	require.Nil(t, repair, "a checkpoint needs no repair")
	return s, dir, olderCopy
}

func TestRepairFilesRewritesTheProfile(t *testing.T) {
	for name, c := range map[string]struct {
		tamper      func(path string, olderCopy []byte) error
		losesTables bool
	}{
		"directory deleted": {tamper: func(path string, _ []byte) error { return os.RemoveAll(filepath.Dir(path)) }},
		"directory renamed": {tamper: func(path string, _ []byte) error { return os.Rename(filepath.Dir(path), filepath.Dir(path)+"2") }},
		"database deleted":  {tamper: func(path string, _ []byte) error { return os.Remove(path) }},
		"database renamed":  {tamper: func(path string, _ []byte) error { return os.Rename(path, path+".moved") }},
		"log deleted":       {tamper: func(path string, _ []byte) error { return os.Remove(path + "-wal") }},
		"database replaced": {tamper: func(path string, olderCopy []byte) error {
			if err := os.Remove(path); err != nil {
				return err
			}
			return os.WriteFile(path, olderCopy, 0o600)
		}},
		"database emptied": {losesTables: true, tamper: func(path string, _ []byte) error { return os.Truncate(path, 0) }},
		"log emptied":      {losesTables: true, tamper: func(path string, _ []byte) error { return os.Truncate(path+"-wal", 0) }},
		"both overwritten": {losesTables: true, tamper: func(path string, olderCopy []byte) error {
			if err := os.Truncate(path+"-wal", 0); err != nil {
				return err
			}
			return os.WriteFile(path, olderCopy, 0o600)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s, dir, olderCopy := openPopulated(t)
			require.NoError(t, c.tamper(filepath.Join(dir, FileName), olderCopy))
			found := readDatabaseFiles(t, dir)

			repair, err := s.RepairFiles()
			require.NoError(t, err)
			require.NotNil(t, repair)
			if len(found) > 0 {
				require.Equal(t, found, readDatabaseFiles(t, repair.BackupDir), "nothing is overwritten")
			}
			repair, err = s.RepairFiles()
			require.NoError(t, err)
			require.Nil(t, repair)
			_, err = Open(dir)
			require.ErrorIs(t, err, ErrLocked)

			require.NoError(t, s.Commit(newRecordBatch("link", "sent", "2")))
			reopened := mustOpen(t, copyAsAfterCrash(t, dir))
			defer reopened.Close()
			require.Equal(t, map[string]Records{"channel": {"state": []byte("newer")}, "link": {"sent": []byte("2")}}, reopened.Load())
			if !c.losesTables {
				entries, err := reopened.LoadArchive(AllEntries)
				require.NoError(t, err)
				require.Len(t, entries, 1)
				require.NoError(t, s.Commit(Batch{Games: []Game{newGame("one", 1, 10)}}))
				games, err := s.History().Games(t.Context(), Query{})
				require.NoError(t, err)
				require.Len(t, games, 2)
			}
			require.NoError(t, s.Close())
		})
	}
}

func TestRepairFilesFailsWhileAnotherProgramHasTheDirectory(t *testing.T) {
	s, dir, _ := openPopulated(t)
	defer s.Close()
	require.NoError(t, os.RemoveAll(dir))
	other := mustOpen(t, dir)
	require.NoError(t, other.Commit(newRecordBatch("profile", "alias", "Grace")))

	_, err := s.RepairFiles()
	require.ErrorIs(t, err, ErrLocked)

	require.NoError(t, other.Close())
	repair, err := s.RepairFiles()
	require.NoError(t, err)
	setAside := mustOpen(t, repair.BackupDir)
	defer setAside.Close()
	require.Equal(t, newRecordBatch("profile", "alias", "Grace").Groups, setAside.Load())
}

func TestRepairFilesRenewsADeletedLock(t *testing.T) {
	s, dir, _ := openPopulated(t)
	defer s.Close()
	require.NoError(t, os.Remove(filepath.Join(dir, profileLockName)))
	repair, err := s.RepairFiles()
	require.NoError(t, err)
	require.Nil(t, repair)
	_, err = Open(dir)
	require.ErrorIs(t, err, ErrLocked)
}
