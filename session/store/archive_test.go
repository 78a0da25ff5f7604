package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/referee"
)

func loadArchive(t *testing.T, s *Store, filter ArchiveFilter) []ArchiveEntry {
	entries, err := s.LoadArchive(filter)
	require.NoError(t, err)
	return entries
}

func TestArchiveEntriesAreReplacedFilteredAndNotLoadedAsRecords(t *testing.T) {
	disk := mustOpen(t, t.TempDir())
	defer disk.Close()
	for _, s := range []*Store{disk, NewInMemory()} {
		polled, settled := ArchiveEntry{"a", true, []byte("first")}, ArchiveEntry{"b", false, []byte("third")}
		require.NoError(t, s.Commit(Batch{Archive: []ArchiveEntry{polled, {"b", true, []byte("second")}}}))
		require.NoError(t, s.Commit(Batch{Archive: []ArchiveEntry{settled}}))
		require.Equal(t, []ArchiveEntry{polled}, loadArchive(t, s, PolledEntries))
		require.ElementsMatch(t, []ArchiveEntry{polled, settled}, loadArchive(t, s, AllEntries))
		require.Empty(t, s.Load())
	}
}

func TestADamagedArchiveEntryHasNoBody(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	defer s.Close()
	require.NoError(t, s.Commit(Batch{Archive: []ArchiveEntry{{Session: "a", Body: []byte("keys")}}}))
	damaged := compress([]byte("keys"))
	damaged[len(damaged)-5]++ // in the CRC-32
	require.NoError(t, s.writer.exec("UPDATE archive SET body = ?", damaged))
	require.Equal(t, []ArchiveEntry{{Session: "a"}}, loadArchive(t, s, AllEntries))
}

func TestADamagedArchiveTableLosesNoNewEntry(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	var rootPage int64
	require.NoError(t, s.writer.db.QueryRow("SELECT rootpage FROM sqlite_schema WHERE name = 'archive'").Scan(&rootPage))
	require.NoError(t, s.Close())
	data := readDatabaseFiles(t, dir)[FileName]
	copy(data[(rootPage-1)*pageSize:], "a bad sector")
	require.NoError(t, os.WriteFile(filepath.Join(dir, FileName), data, 0o600))

	s = mustOpen(t, dir)
	expected := []ArchiveEntry{{Session: "a", Body: []byte("keys")}}
	require.NoError(t, s.Commit(Batch{Archive: expected}))
	require.NoError(t, s.Close())
	s = mustOpen(t, dir)
	defer s.Close()
	entries, err := s.LoadArchive(AllEntries)
	require.ErrorIs(t, err, ErrDamaged)
	require.Equal(t, expected, entries)
}

func TestGamesAreVoidWhileTheirSessionHasFailed(t *testing.T) {
	s := openWithHistory(t)
	listGames := func(search string) []GameRow {
		games, err := s.History().Games(t.Context(), Query{Search: search})
		require.NoError(t, err)
		return games
	}
	original := listGames("")
	failed := testSessions[0]
	failed.Receipt.End = engine.Failed

	require.NoError(t, s.Commit(Batch{Sessions: []Session{failed, failed}}))
	voided := listGames("cancelled kd")
	require.Len(t, voided, 3)
	for _, game := range voided {
		require.Equal(t, referee.Cancelled, game.Result.Ending)
		require.Zero(t, game.Result.Net())
	}
	require.Empty(t, listGames("émile lost"))
	totals, err := s.History().Profit(t.Context(), Query{}, "", 1)
	require.NoError(t, err)
	require.Equal(t, []Total{{Games: 5, Net: 20}}, totals)

	require.NoError(t, s.Commit(Batch{Sessions: testSessions}))
	require.Equal(t, original, listGames(""))
	require.Len(t, listGames("émile lost kd"), 1)
	require.Empty(t, listGames("cancelled"))
}
