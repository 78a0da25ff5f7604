package app_test

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/app/binding"
	"hotpotato/app/sound"
	"hotpotato/session/api"
)

func TestAShortDropAsksNothingAndALongOneOffersAWayOut(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat(poker)
		before := awaitBalance(alice)
		mend := room.Cut()
		giveFirstFour(alice)
		room.Pass(20 * time.Second)
		require.Nil(t, alice.Canvas().Overlays().Top())
		require.False(t, alice.Shows("kept you waiting"))
		mend()
		giveFirstFour(bob)
		alice.Tap("Play again")
		bob.Tap("Deal")
		alice.See("Pick 4 cards")
		won := api.Current[api.Dashboard](alice.Player()).Profit

		bob.Quit()
		giveFirstFour(alice)
		alice.See("Offline")
		room.Pass(time.Minute)
		alice.See("Bob has kept you waiting")
		alice.See("You keep your")
		alice.Shot("game-stalled")
		alice.Press(fyne.KeyF6)
		alice.See("Go on chain?")
		alice.Shot("dialog-go-on-chain")
		alice.Tap("Go on chain")
		alice.See("Unrolling: step 2 of 3")
		farmUntil(room, alice, "blocks left")
		alice.Shot("game-their-deadline")
		farmUntil(room, alice, "To your wallet Confirmed")
		alice.See("Settled on chain")
		alice.See("You win +0.1 XCH")
		alice.Shot("game-settled-on-chain")
		receipt := api.Current[api.Dashboard](alice.Player()).Receipt
		require.Equal(t, won+100e9, receipt.Won)
		apptest.Await(alice, func(w api.Wallet) bool { return w.Balance == before+receipt.Payout+w.Overhead-receipt.Fees })
	})
}

func listNotificationTitles(w *apptest.Window) (titles []string) {
	for _, notification := range w.Process.Notified() {
		titles = append(titles, notification.Title)
	}
	return titles
}

func TestOnChainTheSeatCountsDownAndSoundsTheAlarm(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat(poker)
		giveFirstFour(bob)
		bob.Tap("Go on chain")
		bob.See("Go on chain?")
		bob.Tap("Go on chain")
		alice.See("The session has gone on chain")
		farmUntil(room, alice, "14 blocks left")
		alice.See("Make your move on chain")
		require.Contains(t, listNotificationTitles(alice), "Your move, on chain")
		require.NotContains(t, listNotificationTitles(alice), "Time is running out")

		alice.Process.Heard = nil
		farmUntil(room, alice, " 4 blocks left")
		require.Equal(t, []sound.Cue{sound.Alarm}, alice.Process.Heard)
		require.Contains(t, listNotificationTitles(alice), "Time is running out")
		alice.Shot("game-our-deadline")
		alice.Tap("Coins")
		alice.See("Game coin")
		alice.Shot("dialog-coins-on-chain")
		alice.Tap("Close")

		giveFirstFour(alice)
		farmUntil(room, alice, "To your wallet Confirmed")
		require.Empty(t, currentTable(alice).Outcome.Badge, "the cards decide")
		require.False(t, alice.Shows("Keep this program running"))
		alice.See("Your opponent took the session on chain.")
	})
}

func TestOnlyAWindowThatIsBehindNotifiesAndNeverTwice(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Seat(poker)
		bob.See("Pick 4 cards")
		room.Pass(time.Second)
		require.Equal(t, []string{"You have a challenge", "A hand is on offer", "Your turn"}, listNotificationTitles(bob))
		for _, notification := range bob.Process.Notified() {
			require.NotContains(t, notification.Title+notification.Content, "Alice")
		}
		require.Subset(t, bob.Process.Heard, []sound.Cue{sound.Challenge, sound.Deal, sound.Turn})

		bob = bob.Restart()
		bob.Tap("Resume")
		room.Pass(5 * time.Second)
		require.Empty(t, bob.Process.Heard)
		require.Empty(t, listNotificationTitles(bob))

		bob.Process.Raise()
		giveFirstFour(bob)
		giveFirstFour(alice)
		alice.Tap("Play again")
		bob.Find("Deal")
		require.Contains(t, bob.Process.Heard, sound.Turn)
		require.Empty(t, listNotificationTitles(bob))

		bob.Process.Lower()
		bob.Process.Heard = nil
		settings := api.Current[api.Settings](bob.Player())
		settings.Volume = 0
		bob.Do(api.SetSettings{Settings: settings})
		bob.Tap("Deal")
		room.Pass(time.Second)
		require.Equal(t, "Your turn", strings.Join(listNotificationTitles(bob), ", "))
		require.Empty(t, bob.Process.Heard)
	})
}

func TestAChallengeReachesAPlayerInPractice(t *testing.T) {
	alice, bob := launchTwoWindows(t)
	awaitBalance(alice)
	awaitBalance(bob)
	bob.Tap("Practice")
	bob.See("Pick an opponent")
	sendChallenge(alice, "0.5")
	bob.See("You have a challenge from Alice")
	require.Contains(t, bob.Process.Heard, sound.Challenge)
	bob.Shot("hub-practice-challenged")
	bob.Tap("Go there")
	bob.Tap("Accept")
	bob.Find("Deal")
}

func TestAChainThatStandsStillCanBeLeftToTheBackground(t *testing.T) {
	apptest.InRoom(t, func(_ *testing.T, room *apptest.Room) {
		alice, _ := room.Seat(poker)
		alice.Tap("Hub")
		alice.Tap("Disconnect")
		alice.See("Leave the hub?")
		alice.Shot("dialog-disconnect")
		alice.Tap("Disconnect")
		alice.Tap("Game")
		alice.See("Play waits until you are back on the hub.")

		room.Chain.SetAutoFarming(false)
		alice.Tap("Go on chain")
		alice.See("Go on chain?")
		alice.Tap("Go on chain")
		alice.See("Waiting for the chain")
		room.Pass(2*time.Minute + 2*time.Second)
		alice.Tap("Abandon")
		alice.See("Abandon this session?")
		alice.Shot("dialog-abandon")
		alice.Tap("Abandon")
		alice.See("No game yet")
		alice.See("Bringing home up to 1 XCH")
		alice.Shot("game-empty")
	})
}

func TestATabIsMarkedUntilItsNewsIsSeen(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Join("Alice"), room.Join("Bob")
		seeMark := func(tab binding.Tab) {
			bob.Until("a mark on "+string(tab), func() bool { return bob.IsUnread(tab) })
			bob.Tap(string(tab))
			require.False(t, bob.IsUnread(tab))
		}
		bob.Tap("Log")
		sendChallenge(alice, "1")
		seeMark(binding.HubTab)
		room.Chain.SetAutoFarming(false)
		bob.Tap("Accept")
		bob.Tap("Log")
		require.False(t, bob.IsUnread(binding.GameTab))
		room.Chain.SetAutoFarming(true)
		seeMark(binding.GameTab)
		bob.Find("Deal")
	})
}
