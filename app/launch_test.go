package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/chain/sim"
	"hotpotato/practice"
	"hotpotato/session/api"
	"hotpotato/session/store"
	"hotpotato/session/wallets"
)

func TestASecondLaunchTakesOverAndResumes(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		first, bob := room.Seat(poker)
		first.See("Pick 4 cards")
		first.Press("1", "2", "3")
		first.See("Pick 1 more")

		second := first.Again()
		second.See("already running")
		second.Shot("launch-locked")
		second.Tap("Take over")
		first.See("Another program has taken over")
		first.Shot("launch-taken-over")
		second.See("Your session with Bob is unfinished, with 1 XCH (play money) of yours")
		second.Shot("dialog-resume")
		second.Find("Resume")
		second.Press(fyne.KeyReturn)
		second.See("Pick 1 more")

		first.Tap("Take over")
		second.See("Another program has taken over")
		second.Process.ClickClose()
		require.True(t, second.Process.Ended, "it guards nothing now")
		first.Tap("Resume")
		first.Press("4")
		first.Tap("Give these 4 away")
		giveFirstFour(bob)
		apptest.Await(first, isHandFinished(1))
	})
}

func TestStartingOverShowsTheStakeAndGoesOnGuarding(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat(poker)
		alice = alice.Restart()
		alice.Tap("Start over")
		alice.See("Up to 1 XCH (play money) is brought home")
		alice.See("may lose the 0.2 XCH in play")
		alice.Shot("dialog-start-over")
		alice.Tap("End the session")
		alice.See("Bringing home up to 0.1 XCH from your session with Bob") // the unroll has paid the rest
		bob.See("The session has gone on chain")

		alice = alice.Restart()
		alice.See("Bringing home")
		require.False(t, alice.Shows("Resume"))
		require.Contains(t, alice.DescribeQuitRisk(), "0.1 XCH")
	})
}

func TestASessionWhoseChainIsGoneIsDiscardedAtTheTableOrBehindIt(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat(poker)
		replacement, err := sim.Start(sim.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, replacement.Close()) })
		room.Players.Wallets = []wallets.Kind{wallets.Simulator{Source: replacement}}
		alice, bob = alice.Restart(), bob.Restart()

		alice.Tap("Resume")
		bob.Tap("Start over")
		bob.Tap("End the session")
		bob.See("Your session with Alice cannot go on.")
		for _, w := range []*apptest.Window{alice, bob} {
			w.See("The practice chain that this session was played on is gone")
			w.Tap("Discard")
			w.Until("the session to go", func() bool { return !w.Shows("is gone") && w.DescribeQuitRisk() == "" })
		}
	})
}

func TestStartingOverSetsADamagedProfileAside(t *testing.T) {
	const wreck = "all that is left of a database"
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, practice.DirName), 0o700))
	for _, directory := range []string{"", practice.DirName} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, directory, store.FileName), []byte(wreck), 0o600))
	}
	w := apptest.NewDesktop(t).Launch(dir)
	seeAside := func(directory string) {
		w.Tap("Start over")
		w.See("is set aside")
		kept, err := filepath.Glob(filepath.Join(dir, "set-aside-*", directory, store.FileName))
		require.NoError(t, err)
		require.Len(t, kept, 1)
		data, err := os.ReadFile(kept[0])
		require.NoError(t, err)
		require.Equal(t, wreck, string(data))
		require.Contains(t, strings.Join(w.Texts(), ""), strings.TrimSuffix(filepath.Dir(kept[0]), string(filepath.Separator)+directory))
		w.Shot(strings.TrimSuffix("set-aside-"+directory, "-"))
		w.Tap("Continue")
	}
	w.See("This profile is damaged")
	w.Shot("launch-damaged")
	seeAside("")
	w.Tap("Start practice")
	w.See("Practice cannot start")
	w.Shot("dialog-practice-damaged")
	seeAside(practice.DirName)
	w.See("Pick an opponent")

	w.Quit()
	require.NoError(t, os.WriteFile(filepath.Join(dir, practice.DirName, store.FileName), []byte(wreck), 0o600))
	w = w.Again()
	w.Tap("Cancel")
	w.Find("Start practice")
}

func TestClosingWithNoTrayNeverHidesOrLeavesUnsaid(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat(poker)
		require.Nil(t, alice.Process.Tray)
		alice.Process.ClickClose()
		alice.See("1 XCH of yours is guarded only while Hot Potato runs. Start it again within 2 minutes")
		alice.See("no tray")
		alice.Shot("dialog-quit")
		require.False(t, alice.Shows("Keep guarding"))
		alice.Tap("Cash out")
		giveFirstFour(alice)
		giveFirstFour(bob)
		alice.See("To your wallet Confirmed")
		require.False(t, alice.Process.Ended || alice.Process.Hidden)

		alice.Until("nothing to guard", func() bool { return alice.DescribeQuitRisk() == "" })
		alice.Process.ClickClose()
		require.True(t, alice.Process.Ended)
	})
}

func TestTheTrayGuardsUntilTheMoneyIsHome(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat(poker)
		room.HasTray = true
		alice = alice.Restart()
		alice.Tap("Resume")
		giveFirstFour(alice)
		alice.Process.ClickClose()
		alice.Tap("Keep guarding")
		require.True(t, alice.Process.Hidden)

		alice.Process.Tray.Items[1].Action()
		require.False(t, alice.Process.Hidden || alice.Process.Ended, "the tray's Quit must ask too")
		alice.Find("Quit anyway")
		alice.Shot("dialog-quit-tray")
		alice.Tap("Stay")
		alice.Process.CloseAll()
		require.False(t, alice.Process.Ended, "and so must Cmd-Q")
		alice.Tap("Keep guarding")

		giveFirstFour(bob)
		bob.Tap("Cash out")
		alice.Until("the guard to end", func() bool { return alice.Process.Ended })
		require.True(t, api.Current[api.Dashboard](alice.Player()).Receipt.FundsReturned)
	})
}

func TestANewerProfileIsLeftAlone(t *testing.T) {
	const formatAt = 63 // the last byte of SQLite's user version
	dir := t.TempDir()
	w := apptest.NewDesktop(t).Launch(dir)
	w.Quit()
	path := filepath.Join(dir, store.FileName)
	newer, err := os.ReadFile(path)
	require.NoError(t, err)
	newer[formatAt]++
	require.NoError(t, os.WriteFile(path, newer, 0o600))

	w = w.Again()
	w.See("needs a newer Hot Potato")
	w.Shot("launch-newer")
	w.Tap("Quit")
	require.True(t, w.Process.Ended)
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, newer, kept)
}
