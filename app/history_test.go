package app_test

import (
	"os"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/games/oracle"
)

func TestHistoryReplaysChecksAndExportsAHand(t *testing.T) {
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Tap("Start practice")
	w.Tap("Play")
	giveFirstFour(w)
	outcome := apptest.Await(w, isHandFinished(1)).Outcome

	w.Tap("History")
	w.See("over 1 game on simulator")
	w.Find("California Poker for 0.1")
	w.Shot("history")
	w.Fill("Search: opponent, game, card, won", "krunk")
	w.See("No hand matches")
	w.Fill("krunk", " SPUD ")
	w.Tap("California Poker for 0.1")
	w.See("1 of ")
	w.Shot("history-replay")
	require.False(t, w.Shows(outcome.Headline), "the result comes last")
	for !w.Shows(outcome.Headline) {
		w.Tap("Next")
	}
	w.Tap("Check fairness")
	w.See("This hand was fair")
	w.Shot("dialog-fairness")
	w.Tap("Close")
	w.Tap("All hands")

	path := filepath.Join(t.TempDir(), "hands")
	w.Tap("Export")
	w.Fill("File", path)
	w.Tap("Save JSON")
	w.See("Saved as")
	line, err := os.ReadFile(path + ".json")
	require.NoError(t, err)
	require.NoError(t, oracle.Check(line))
	w.Tap("Save JSON")
	w.See("already a file called hands.json")
	w.Shot("dialog-export")
}

func TestAnAliasStaysTextInASpreadsheet(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Join("Alice"), room.Join("=1+1")
		alice.Shortcut(fyne.Key4)
		alice.See("No hands yet")
		alice.Shot("history-empty")
		sendChallenge(bob, "1")
		alice.Shortcut(fyne.Key2)
		alice.Tap("Accept")
		alice.Tap("Deal")
		giveFirstFour(alice)
		giveFirstFour(bob)
		apptest.Await(alice, isHandFinished(1))

		path := filepath.Join(t.TempDir(), "hands.csv")
		alice.Shortcut(fyne.Key4)
		alice.Tap("Export")
		alice.Fill("File", path)
		alice.Tap("Save CSV")
		alice.See("Saved as")
		saved, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(saved), ",'=1+1,")
	})
}

// replayToTheEnd steps through the latest hand by the keys.
func replayToTheEnd(w *apptest.Window, row, shot string) {
	outcome := currentTable(w).Outcome
	w.Tap("History")
	w.Tap(row)
	w.See("1 of ")
	for !w.Shows(outcome.Reason) {
		w.Find("Next")
		w.Press(fyne.KeyRight)
	}
	w.Shot(shot)
	w.Tap("Check fairness")
	w.See("This hand was fair")
}
