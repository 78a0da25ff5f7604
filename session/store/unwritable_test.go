package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnUnlockedConnectionReadsEveryCommitAndChangesNoFile(t *testing.T) {
	s := openWithHistory(t)
	sourceDir := filepath.Dir(s.writer.path)
	withLog := copyAsAfterCrash(t, sourceDir)
	require.NoError(t, s.writer.exec("PRAGMA wal_checkpoint(TRUNCATE)"))
	for expectedFileCount, dir := range map[int]string{2: withLog, 1: copyAsAfterCrash(t, sourceDir)} {
		before := readDatabaseFiles(t, dir)
		var history History
		require.NoError(t, history.replacePool(openUnlockedPool(filepath.Join(dir, FileName))))
		games, err := history.Games(t.Context(), Query{})
		require.NoError(t, err)
		require.Len(t, games, 5)
		require.NoError(t, history.Close())

		require.Equal(t, before, readDatabaseFiles(t, dir))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Len(t, entries, expectedFileCount)
	}
}
