package app_test

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/apptest"
	"hotpotato/app/theme"
	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/api"
)

func TestSettingsAreCheckedKeptAndSharedWithPractice(t *testing.T) {
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Tap("Settings")
	w.Tap("Light")
	w.Fill("Protection window, in blocks", "5")
	w.Tap("Save")
	w.See("from 30 to 4608 blocks")
	w.Shot("dialog-settings")
	w.Fill("Protection window, in blocks", " 400 blocks")
	w.Fill("Loss limit with real money, in XCH", "2,5")
	w.Tap("Save")
	saved := apptest.Await(w, func(s api.Settings) bool { return s.Window == 400 })
	require.Equal(t, chia.Mojos(25e11), saved.LossLimit)

	w.Tap("Start practice")
	w.See("Pick an opponent")
	require.Equal(t, theme.Light, fyne.CurrentApp().Settings().Theme())
	w.Tap("Settings")
	w.Tap("Mojos")
	w.Tap("Save")
	apptest.Await(w, func(s api.Settings) bool { return s.Unit == chia.Mojo })
	w.Tap("Leave practice")
	apptest.Await(w, func(s api.Settings) bool { return s.Unit == chia.Mojo && s.Window == 400 })
}

func TestSettingsSavedInPracticeApplyToRealMoney(t *testing.T) {
	desktop, dir := apptest.NewDesktop(t), t.TempDir()
	w := desktop.Launch(dir)
	w.Tap("Start practice")
	w.See("Pick an opponent")
	w.Tap("Settings")
	w.Fill("Loss limit with real money, in XCH", "0.25")
	w.Fill("Protection window, in blocks", "400")
	w.Fill("Fee reserve, in XCH", "0.02")
	w.Fill("Default fee, in XCH", "0.001")
	w.Tap("Save")
	saved := apptest.Await(w, func(s api.Settings) bool { return s.LossLimit == 25e10 })
	w.Quit() // without leaving practice

	own, err := session.Open(session.Options{Dir: dir})
	require.NoError(t, err)
	require.Equal(t, saved, api.Current[api.Settings](own))
	saved.LossLimit = 1e11
	require.NoError(t, own.Do(t.Context(), api.SetSettings{Settings: saved}))
	require.NoError(t, own.Close())

	w = desktop.Launch(dir)
	w.See("Pick an opponent")
	require.Equal(t, saved, api.Current[api.Settings](w.Player()))
}

func TestADialogFullOfMistakesKeepsItsButtonsInTheSmallestWindow(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		w := room.Launch(t.TempDir())
		w.Resize(app.MinSize)
		room.Pass(time.Second)
		w.Shortcut(fyne.KeyComma)
		w.Fill("Default fee, in XCH", "1,000")
		w.Fill("Loss limit with real money, in XCH", "1,000")
		w.Tap("Save")
		w.See("could be read two ways")
		w.Shot("dialog-settings-mistakes")
		require.Less(t, w.Find("Save").Y+24, app.MinSize.Height)
	})
}
