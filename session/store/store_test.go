package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hotpotato/internal/cputime"
)

func mustOpen(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	require.NoError(t, err)
	return s
}

func newRecordBatch(group, name, value string) Batch {
	return Batch{Groups: map[string]Records{group: {name: []byte(value)}}}
}

// readDatabaseFiles returns the contents of the database and its log.
func readDatabaseFiles(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	contents := map[string][]byte{}
	for _, name := range []string{FileName, FileName + "-wal"} {
		if data, _ := os.ReadFile(filepath.Join(dir, name)); len(data) > 0 {
			contents[name] = data
		}
	}
	return contents
}

// copyAsAfterCrash returns a copy of dir's database and log, as a kill at this moment would leave them.
func copyAsAfterCrash(t *testing.T, dir string) string {
	t.Helper()
	copyDir := t.TempDir()
	for name, data := range readDatabaseFiles(t, dir) {
		require.NoError(t, os.WriteFile(filepath.Join(copyDir, name), data, 0o600))
	}
	return copyDir
}

func TestLoadReturnsCommittedRecords(t *testing.T) {
	names := rapid.SampledFrom([]string{"a", "b", "c", ""})
	batches := rapid.MapOf(names, rapid.MapOf(names, rapid.SliceOfN(rapid.Byte(), 0, 2)))
	dir, memory, expected := t.TempDir(), NewInMemory(), map[string]Records{}
	disk := mustOpen(t, dir)
	for seed := range 150 {
		groups := batches.Example(seed)
		maps.Copy(expected, groups)
		maps.DeleteFunc(expected, func(_ string, records Records) bool { return len(records) == 0 })
		require.NoError(t, disk.Commit(Batch{Groups: groups}))
		require.NoError(t, memory.Commit(Batch{Groups: groups}))
		if seed%5 == 0 {
			require.NoError(t, disk.Close())
			disk = mustOpen(t, dir)
		}
		require.Equal(t, fmt.Sprint(expected), fmt.Sprint(disk.Load()))
		require.Equal(t, fmt.Sprint(expected), fmt.Sprint(memory.Load()))
	}
	require.NoError(t, disk.Close())
}

func TestOnlyChangesAreWritten(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	defer s.Close()
	records := Records{"big": make([]byte, 20*pageSize), "small": {1}}
	batch := Batch{Groups: map[string]Records{"channel": records}}
	require.NoError(t, s.Commit(batch))
	before := readDatabaseFiles(t, dir)

	require.NoError(t, s.Commit(batch))
	require.Equal(t, before, readDatabaseFiles(t, dir))

	records["small"][0] = 2 // in place, as a caller that reuses its buffer would
	require.NoError(t, s.Commit(batch))
	addedBytes := len(readDatabaseFiles(t, dir)[FileName+"-wal"]) - len(before[FileName+"-wal"])
	require.Equal(t, 1, addedBytes/pageSize)
}

func TestACommitSurvivesAKill(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	defer s.Close()
	require.NoError(t, s.Commit(newRecordBatch("channel", "state", "7")))
	recovered := mustOpen(t, copyAsAfterCrash(t, dir))
	defer recovered.Close()
	require.Equal(t, s.Load(), recovered.Load())
}

func TestAFailedCommitRollsBackAndCanBeRetried(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	require.NoError(t, s.Commit(newRecordBatch("channel", "state", "old")))
	batch := newRecordBatch("channel", "state", "new")
	batch.Groups["channel"]["big"] = make([]byte, 50*pageSize)
	batch.Sessions = []Session{{ID: "s"}}

	for _, fault := range [][2]string{{"max_page_count = 20", "max_page_count = 100000"}, {"query_only = ON", "query_only = OFF"}} {
		require.NoError(t, s.writer.exec("PRAGMA "+fault[0]))
		require.ErrorContains(t, s.Commit(batch), "cannot save the profile")
		require.NoError(t, s.writer.exec("PRAGMA "+fault[1]))
	}
	orphan := batch
	orphan.Games = []Game{{Session: "unknown"}}
	require.Error(t, s.Commit(orphan))

	recovered := mustOpen(t, copyAsAfterCrash(t, dir))
	defer recovered.Close()
	require.Equal(t, newRecordBatch("channel", "state", "old").Groups, recovered.Load())
	require.Equal(t, recovered.Load(), s.Load())
	sessions, err := recovered.History().Sessions(t.Context(), Query{})
	require.NoError(t, err)
	require.Empty(t, sessions)

	require.NoError(t, s.Commit(batch))
	require.NoError(t, s.Close())
	s = mustOpen(t, dir)
	defer s.Close()
	require.Equal(t, batch.Groups, s.Load())
}

func TestTheWriterSyncsFully(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	defer s.Close()
	for pragma, expected := range map[string]string{"journal_mode": "wal", "synchronous": "2", "fullfsync": "1", "secure_delete": "1", "page_size": fmt.Sprint(pageSize)} {
		var actual string
		require.NoError(t, s.writer.conn.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&actual))
		require.Equal(t, expected, actual, pragma)
	}
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a folder? #1 100%")
	s := mustOpen(t, dir)
	defer s.Close()
	require.NoError(t, s.Commit(newRecordBatch("profile", "secret", "x")))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 4) // the database, its log, the log's index and the lock
	paths := []string{dir}
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.True(t, info.Mode()&0o077 == 0 || runtime.GOOS == "windows", "%s is %v", path, info.Mode())
	}
}

func TestOpenLocksTheProfile(t *testing.T) {
	dir := t.TempDir()
	first := mustOpen(t, dir)
	_, err := Open(dir)
	require.ErrorIs(t, err, ErrLocked)
	_, err = MoveToBackup(dir)
	require.ErrorIs(t, err, ErrLocked)
	require.NoError(t, first.Close())
	require.NoError(t, mustOpen(t, dir).Close())
}

func TestOpenDoesNotModifyAnUnusableDatabase(t *testing.T) {
	edit := func(change func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path, change(data), 0o600))
		}
	}
	truncate := func(size func(int) int) func(*testing.T, string) {
		return edit(func(data []byte) []byte { return data[:size(len(data))] })
	}
	const versionOffset, applicationIDOffset = 63, 71 // in SQLite's header
	for name, c := range map[string]struct {
		hasWAL   bool
		corrupt  func(*testing.T, string)
		expected error
	}{
		"emptied":          {false, truncate(func(int) int { return 0 }), ErrDamaged},
		"emptied, log":     {true, truncate(func(int) int { return 0 }), ErrDamaged},
		"a page short":     {false, truncate(func(n int) int { return n - pageSize }), ErrDamaged},
		"pages short, log": {true, truncate(func(int) int { return 2 * pageSize }), ErrDamaged},
		"a byte short":     {false, truncate(func(n int) int { return n - 1 }), ErrDamaged},
		"only the log":     {true, func(t *testing.T, path string) { require.NoError(t, os.Remove(path)) }, ErrDamaged},
		"not a database":   {false, edit(func(data []byte) []byte { return bytes.Repeat([]byte("x"), len(data)) }), ErrDamaged},
		"a changed record": {false, edit(func(data []byte) []byte { return bytes.Replace(data, []byte("precious"), []byte("previous"), 1) }), ErrDamaged},
		"another program":  {false, edit(func(data []byte) []byte { data[applicationIDOffset]++; return data }), ErrDamaged},
		"newer":            {false, edit(func(data []byte) []byte { data[versionOffset]++; return data }), ErrNewerFormat},
		"newer, log":       {true, edit(func(data []byte) []byte { data[versionOffset]++; return data }), ErrNewerFormat},
	} {
		t.Run(name, func(t *testing.T) {
			source := t.TempDir()
			s := mustOpen(t, source)
			require.NoError(t, s.Commit(newRecordBatch("channel", "key", "precious")))
			require.NoError(t, s.writer.exec("PRAGMA wal_checkpoint(TRUNCATE)"))
			if c.hasWAL {
				require.NoError(t, s.Commit(newRecordBatch("channel", "key", "more precious")))
			}
			dir := copyAsAfterCrash(t, source)
			require.NoError(t, s.Close())
			c.corrupt(t, filepath.Join(dir, FileName))
			before := readDatabaseFiles(t, dir)

			_, err := Open(dir)
			require.ErrorIs(t, err, c.expected)
			require.ErrorContains(t, err, dir)
			require.Equal(t, before, readDatabaseFiles(t, dir))

			backupDir, err := MoveToBackup(dir)
			require.NoError(t, err)
			require.Equal(t, before, readDatabaseFiles(t, backupDir))
			fresh := mustOpen(t, dir)
			require.Empty(t, fresh.Load())
			require.NoError(t, fresh.Close())
		})
	}
}

func TestMigrationIsAtomic(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	groups := map[string]Records{"channel/1": {"exit": []byte("old"), "play": []byte("old")}, "link/1": {"exit": []byte("old")}}
	require.NoError(t, s.Commit(Batch{Groups: groups}))
	require.NoError(t, s.Close())
	current := migrations
	defer func() { migrations = current }()
	addColumn := func(tx *sql.Tx) error {
		_, err := tx.Exec("ALTER TABLE sessions ADD COLUMN note TEXT")
		return err
	}
	appendSuffix := func(failure error) migration {
		return func(tx *sql.Tx) error {
			return rewriteRecords(tx, "channel/*", "exit", func(value []byte) ([]byte, error) { return append(value, "er"...), failure })
		}
	}

	migrations = slices.Concat(current, []migration{addColumn, appendSuffix(nil), appendSuffix(errors.New("invalid record"))})
	_, err := Open(dir)
	require.ErrorContains(t, err, `rewriting record "exit" of group "channel/1": invalid record`)

	migrations = migrations[:len(migrations)-1]
	groups["channel/1"]["exit"] = []byte("older")
	for range 2 {
		s = mustOpen(t, dir)
		require.Equal(t, groups, s.Load())
		require.NoError(t, s.writer.exec("SELECT note FROM sessions"))
		require.NoError(t, s.Close())
	}

	migrations = current
	_, err = Open(dir)
	require.ErrorIs(t, err, ErrNewerFormat)
}

// BenchmarkHand makes a hand's nine commits, two of which store a game.
func BenchmarkHand(b *testing.B) {
	s := mustOpen(b, b.TempDir())
	defer s.Close()
	records := Records{"keys": make([]byte, 700), "state": make([]byte, 300), "game": make([]byte, 500), "link": make([]byte, 28)}
	require.NoError(b, s.Commit(Batch{Sessions: testSessions}))
	start, commits := cputime.Used(), 0
	for b.Loop() {
		for update := range 9 {
			delete(records, fmt.Sprint("link/", commits))
			commits++
			records[fmt.Sprint("link/", commits)] = make([]byte, 130)
			for _, name := range []string{"state", "game", "link"} {
				records[name][0]++
			}
			batch := Batch{Groups: map[string]Records{"channel": records}}
			if update < 2 {
				batch.Games = []Game{newGame("one", commits, 1)}
			}
			require.NoError(b, s.Commit(batch))
		}
	}
	b.ReportMetric(float64(cputime.Used()-start)/float64(b.N), "cpu-ns/op")
}

func TestRecordThatChangesOftenMovesToTheLastRowOnce(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir)
	require.NoError(t, err)
	require.NoError(t, s.Commit(Batch{Groups: map[string]Records{"frequent": {"value": {0}}}}))
	require.NoError(t, s.Commit(Batch{Groups: map[string]Records{"constant": {"value": {1}}}}))
	const lastValue = 3 * relocationWriteCount
	for value := range byte(lastValue + 1) {
		require.NoError(t, s.Commit(Batch{Groups: map[string]Records{"frequent": {"value": {value}}}}))
	}
	require.NoError(t, s.Close())

	s, err = Open(dir)
	require.NoError(t, err)
	defer s.Close()
	require.Equal(t, map[string]Records{"frequent": {"value": {lastValue}}, "constant": {"value": {1}}}, s.Load())
	require.EqualValues(t, 3, s.groups["frequent"]["value"].row)
}
