package app_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/apptest"
	"hotpotato/app/sound"
	"hotpotato/engine"
	"hotpotato/session/api"
)

const nextTableKey = fyne.KeyF10

// seatAtTwoTables has Alice play California Poker with Bob and with Carol, whose table is selected.
func seatAtTwoTables(room *apptest.Room) (alice, bob, carol *apptest.Window) {
	alice, bob = room.Seat(poker)
	carol = room.Join("Carol")
	room.AddTable(alice, carol, poker)
	return alice, bob, carol
}

func awaitDashboardWith(w *apptest.Window, alias string, match func(api.Dashboard) bool) api.Dashboard {
	return apptest.Await(w, func(d api.Dashboard) bool { return d.Peer.Alias == alias && match(d) })
}

func requireSelected(t *testing.T, w *apptest.Window, alias string) {
	t.Helper()
	texts := w.Texts()
	// The dashboard reads "You", our balance, and then the opponent's alias.
	require.Equal(t, alias, texts[slices.Index(texts, "You")+2], "on screen: %q", texts)
}

func goOnChain(w *apptest.Window) {
	w.Do(api.Press{Session: currentTable(w).Session, Button: api.GoOnChain, Confirmed: true})
}

func TestUnsentInputStaysWithItsTableAcrossSwitchesAndARestart(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, _, _ := seatAtTwoTables(room)
		dave := room.Join("Dave")
		room.AddTable(alice, dave, "Krunk")
		typeLetters(alice, "QXZ")
		alice.Tap("Bob")
		alice.Press("1")
		alice.Tap("Carol")
		alice.See("Pick 4 cards")
		alice.Press("1", "2", "3")

		checkDrafts := func() {
			alice.Process.Heard = nil
			requireSelected(t, alice, "Carol")
			alice.See("Pick 1 more")
			alice.Tap("Dave")
			alice.See("Q X Z")
			alice.Tap("Bob")
			alice.See("Pick 3 more")
			alice.Tap("Carol")
			room.Pass(time.Second)
			require.Empty(t, alice.Process.Heard)
		}
		checkDrafts()
		alice.Shot("tables-three")
		alice = alice.Restart()
		alice.See("Your sessions with Bob, Carol and Dave are unfinished, with 3 XCH (play money) of yours in them.")
		alice.Tap("Resume")
		checkDrafts()
	})
}

func TestATypedBetStaysWithItsTable(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		opener, _ := seatSpacePoker(room)
		opener.Fill("All-in", "nonsense")
		room.AddTable(opener, room.Join("Carol"), "Space Poker")
		require.False(t, opener.Shows("nonsense"))
		opener.Press(nextTableKey)
		opener.See("nonsense")
	})
}

func TestTheNextTableKeySkipsTablesThatAwaitNoInput(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob, carol := seatAtTwoTables(room)
		giveFirstFour(alice)
		room.AddTable(alice, room.Join("Dave"), poker)
		alice.See("Bob Your turn 0 Carol Their turn 0 Dave Your turn")
		for _, expected := range []string{"Bob", "Dave", "Bob"} {
			alice.Press(nextTableKey)
			requireSelected(t, alice, expected)
		}

		// A hand that ends in the background is neither animated nor heard, then or later.
		alice.Process.Heard = nil
		room.Film()
		giveFirstFour(carol)
		profit := awaitDashboardWith(alice, "Carol", func(d api.Dashboard) bool { return d.Hands == 1 }).Profit
		alice.See(map[int64]string{-100e9: "–0.1", 0: "0", 100e9: "+0.1"}[profit] + " Carol Next hand?")
		requireSelected(t, alice, "Bob")
		alice.Tap("Carol")
		require.True(t, alice.Shows("Play again"))
		require.Empty(t, alice.Process.Heard)
		require.False(t, bob.Shows("Next F10"), "one table has no strip")
	})
}

func TestSwitchingInTheMiddleOfARevealEndsIt(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, _, carol := seatAtTwoTables(room)
		giveFirstFour(carol)
		room.Film()
		giveFirstFour(alice)
		awaitDashboardWith(alice, "Carol", func(d api.Dashboard) bool { return d.Hands == 1 })
		room.Pass(time.Second)
		require.True(t, alice.Shows("0 Carol Their turn"), "the strip must not give the result away: %q", alice.Texts())
		alice.Press(nextTableKey)
		require.True(t, alice.Shows("Carol Next hand?"))
		alice.Press(nextTableKey)
		require.True(t, alice.Shows("Play again"))
	})
}

func TestASessionThatBeginsDuringPlayLeavesTheSelectionAlone(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, _ := room.Seat(poker)
		carol := room.Join("Carol")
		room.SendChallenge(alice, carol, poker)
		alice.Tap("Game")
		alice.Press("1", "2")
		carol.Tap("Accept")
		carol.Find("Deal")
		alice.Process.Heard = nil
		carol.Tap("Deal")
		alice.See("Carol Your turn")
		requireSelected(t, alice, "Bob")
		require.True(t, alice.Shows("Pick 2 more"))
		require.Equal(t, []sound.Cue{sound.Turn}, alice.Process.Heard)
	})
}

func TestAnOfferIsAnsweredOnlyAtItsOwnTable(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		carol := room.Join("Carol")
		room.AddTable(carol, alice, poker) // Alice accepts while seated
		giveFirstFour(alice)
		giveFirstFour(carol)
		alice.Find("Play again")
		bob.Tap("Play again")
		alice.See("Bob Hand offered")
		require.False(t, alice.Shows("Deal"))

		// A key that was meant for the previous table does nothing.
		alice.Press(nextTableKey, fyne.KeyReturn)
		room.Pass(time.Second)
		require.Equal(t, 1, currentTable(bob).Number)
		alice.Tap("Deal")
		bob.See("Pick 4 cards")
		require.Equal(t, 1, currentTable(carol).Number)
	})
}

func TestADisputeInTheBackgroundReachesTheStripTheTrayAndTheDialogs(t *testing.T) {
	const deadline = "With Bob: Make your move on chain"
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		room.HasTray = true
		alice, bob, carol := seatAtTwoTables(room)
		alice.Process.ClickClose()
		alice.Tap("Keep guarding")
		giveFirstFour(bob)
		room.Chain.SetAutoFarming(false)
		goOnChain(bob)
		farmUntil(room, alice, "Bob Alarm")
		require.False(t, alice.Shows("The session has gone on chain"), "that notice belongs to Bob's table")
		farmUntil(room, alice, "Bob You: 14 blocks On chain")
		require.False(t, alice.Process.Hidden)
		require.Contains(t, listNotificationTitles(alice), "Your move, on chain")
		requireSelected(t, alice, "Carol")
		alice.Shot("tables-deadline")

		giveFirstFour(alice)
		giveFirstFour(carol)
		alice.Find("Play again")
		alice.Process.ClickClose()
		alice.See(deadline)
		alice.Shot("dialog-quit-tables")
		alice = alice.Restart()
		alice.See(deadline)
		alice.Shot("dialog-resume-tables")
		alice.Tap("Resume")
		requireSelected(t, alice, "Bob")
		alice.See("The session has gone on chain")
		giveFirstFour(alice)
		farmUntil(room, alice, "To your wallet Confirmed")

		alice.Tap("Close table")
		alice.See("Play again")
		requireSelected(t, alice, "Carol")
		require.False(t, alice.Shows("Next F10"))
		room.Pass(time.Second)
		for _, stored := range listObjects[api.UI](t, alice) {
			require.NotContains(t, stored.Name, currentTable(bob).Session, "a closed table's drafts are deleted")
		}
	})
}

func listObjects[T api.Object](t *testing.T, w *apptest.Window) []T {
	objects := api.Watch(w.Player())
	defer objects.Close()
	_, err := objects.Next(t.Context())
	require.NoError(t, err)
	return api.All[T](objects)
}

func TestEightTablesFitTheSmallestWindowAndCashOutTogether(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice := room.Join("Alice")
		alice.Resize(app.MinSize)
		var aliases []string
		for i := range app.MaxTables {
			alias := fmt.Sprint("Player ", i+1)
			opponent := room.Join(alias)
			apptest.Await(opponent, func(p api.LobbyPlayer) bool { return p.Alias == "Alice" && p.UnavailableReason == "" })
			opponent.Do(api.SendChallenge{Player: api.Current[api.Hub](alice.Player()).Me.ID, Terms: api.SessionTerms{MyBuyIn: 1e9}})
			alice.Tap("Hub")
			alice.Tap("Accept")
			awaitDashboardWith(alice, alias, func(d api.Dashboard) bool { return d.Phase == engine.Active })
			aliases = append(aliases, alias)
		}
		require.NotEmpty(t, api.Current[api.Hub](alice.Player()).UnavailableReason)
		room.Pass(time.Second)
		alice.RequireLegible(13, aliases[:app.MaxTables-1]...) // the last is also on the scaled table
		alice.Shot("tables-eight")

		alice.Process.ClickClose()
		alice.Tap("Cash out")
		alice.Until("eight receipts", func() bool {
			return !slices.ContainsFunc(listObjects[api.Dashboard](t, alice), func(d api.Dashboard) bool { return d.Receipt == nil })
		})
		require.Len(t, listObjects[api.Dashboard](t, alice), app.MaxTables)
	})
}

func TestYouCanSitWithSeveralPracticeBots(t *testing.T) {
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Tap("Start practice")
	w.Tap("Play")
	w.See("Pick 4 cards")
	w.Tap("Hub")
	w.See("You are playing")
	w.Tap("Play") // the first bot's button is disabled
	w.See("Next F10")
	require.Len(t, listObjects[api.Dashboard](t, w), 2)
}
