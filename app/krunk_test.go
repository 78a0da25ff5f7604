package app_test

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/engine"
	"hotpotato/games/krunk"
	"hotpotato/session/api"
)

func typeLetters(w *apptest.Window, word string) {
	for _, letter := range word {
		w.Press(fyne.KeyName(letter))
	}
}

func TestKrunkByKeys(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat("Krunk")
		// The words of one call are all typed before the table has taken in the first.
		enter := func(w *apptest.Window, words ...string) {
			for _, word := range words {
				typeLetters(w, word)
				w.Press(fyne.KeyReturn)
			}
			room.Pass(5 * time.Second)
		}
		alice.See("Choose a word for Bob")
		enter(alice, "CRWTH")
		alice.See("CRWTH is not on the list of secrets")
		alice.Shot("krunk-pick")
		alice.Press(fyne.KeyBackspace, fyne.KeyBackspace, fyne.KeyBackspace)
		enter(alice, "ANE", "BOBBY", "KEBAB")
		alice.See("Waiting for their word, 2 queued")
		alice.Shot("krunk-queue")

		enter(bob, "ABBEY", "SLATE", "TRACE")
		alice.See("Guess 3 of 5")
		enter(alice, "AB")
		alice.See("A word has five letters")
		enter(alice, "BEX")
		alice.See("ABBEX is not on the word list")
		alice.Press(fyne.KeyBackspace)
		alice.See("Guess 3 of 5")
		require.True(t, alice.Shows("C R A N E"))
		alice.Shot("krunk-guess")
		alice.Press(fyne.KeyF9)
		require.False(t, alice.Shows("C R A N E"))

		room.Pass(2 * time.Second)
		alice = alice.Restart()
		alice.Tap("Resume")
		alice.See("A B B E")
		alice.See("Show my word")
		enter(alice, "Y")
		alice.See("Found in 3")
		alice.Shot("krunk-found")

		enter(bob, "BRAVE", "GRAPE")
		typeLetters(bob, "DRAKE")
		bob.Press(fyne.KeyReturn)
		bob.See("You did not find CRANE")
		typeLetters(bob, "PARTY") // typed ahead, and too late: T would change the terms
		require.False(t, bob.Shows("Offer a hand"))
		bob.Shot("krunk-missed")
		table := apptest.Await(alice, isHandFinished(1))
		require.EqualValues(t, table.Stake/5, table.Outcome.Net)
		alice.See("You win")
		alice.Shot("krunk-won")
		replayToTheEnd(alice, "Krunk for 0.1", "history-replay-krunk")
	})
}

func TestKrunkByTapping(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat("Krunk")
		tap := func(keys ...string) {
			for _, key := range keys {
				test.TapCanvas(alice.Canvas(), alice.Find(key))
			}
		}
		alice.Tap("Random word")
		tap("Pick")
		secret := apptest.Await(alice, func(table api.Table) bool { return !table.View.(krunk.View).MayPick }).View.(krunk.View).Theirs.Secret
		for _, action := range []api.Play{{Action: krunk.Pick("mouse")}, {Action: krunk.Guess("crwth", "crwth", "crwth", "crwth", secret)}} {
			action.State = api.Current[api.Table](bob.Player()).State
			bob.Do(action)
		}
		alice.See("Guess 1 of 5")
		alice.See("Found in 5")
		tap("M", "O", "O", "Delete", "U", "S", "E", "Guess")
		table := apptest.Await(alice, isHandFinished(1))
		require.EqualValues(t, table.Stake-table.Stake/100, table.Outcome.Net)
		alice.See("You found MOUSE on guess 1.")
		alice.Find("Play again")
	})
}

func TestAKrunkStakeIsRoundedDown(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		alice.Tap("Change terms")
		alice.Tap("Krunk")
		alice.Fill("Stake, in XCH", "1 299 mojos")
		alice.See("Krunk rounds that to 0.000 000 001 2 XCH.")
		alice.Shot("dialog-compose-rounded")
		alice.Tap("Send offer")
		bob.Tap("Deal")
		alice.See("Choose a word")
		require.EqualValues(t, 1200, currentTable(alice).Stake)
	})
}

func TestTypingOnNeverAnswersAQuestion(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, _ := room.Seat("Krunk")
		alice.Press(fyne.KeyF6)
		alice.See("Go on chain?")
		room.Pass(time.Second)
		typeLetters(alice, "YOUNG")
		alice.Press(fyne.KeyReturn)
		room.Pass(time.Second)
		require.True(t, alice.Shows("Go on chain?"))
		alice.Press(fyne.KeyF5)
		apptest.Await(alice, func(d api.Dashboard) bool { return d.Phase != engine.Active })
	})
}
