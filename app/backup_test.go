package app_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

func TestABackupIsWrittenCheckedAndRestored(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	require.NoError(t, os.WriteFile(filepath.Join(home, "notes.txt"), []byte("not a database"), 0o600))
	w := apptest.NewDesktop(t).Launch(dir)
	w.Do(api.SetAlias{Alias: "Before"})
	w.Tap("Start practice") // so that the restored profile opens there too
	w.See("Pick an opponent")
	w.Tap("Settings")
	w.See("Version (devel) Profile:")
	w.Tap("Back up")
	w.See("It holds keys")
	w.Tap("Choose a directory")
	w.Shot("dialog-backup-directory")
	w.Tap("Save here")
	w.See("Saved as")
	w.Shot("dialog-backup")
	w.Tap("Close")
	paths, err := filepath.Glob(filepath.Join(home, "hotpotato-backup-*"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	w.Tap("Cancel")
	w.Tap("Leave practice")
	w.Do(api.SetAlias{Alias: "After"})
	w.Tap("Settings")

	chooseBackup := func(path string) {
		w.Tap("Restore")
		w.Tap(filepath.Base(path))
		w.Tap("Open")
	}
	restore := func() {
		chooseBackup(paths[0])
		w.See("Restore this backup?")
		w.Tap("Restore")
		w.See("The previous profile is in")
		w.Tap("Close")
		w.Tap("Leave practice")
		require.Equal(t, "Before", api.Current[api.Hub](w.Player()).Me.Alias)
	}
	chooseBackup("notes.txt")
	w.See("it is not a Hot Potato backup")
	w.Tap("Close")
	restore()

	w.Quit()
	require.NoError(t, os.Truncate(filepath.Join(dir, store.FileName), 100))
	w = w.Again()
	w.See("This profile is damaged")
	restore()
}
