package app_test

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/apptest"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/sessiontest"
	"hotpotato/session/wallets"
)

func fillComposeForm(w *apptest.Window, stake string) {
	w.Tap("Change terms")
	w.Fill("Stake, in XCH", stake)
	w.Find("Send offer")
}

func TestAClickNeverActsOnAButtonThatHasJustChanged(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		pointer := alice.Find("Play again").AddXY(30, 0)
		bob.Tap("Play again")
		alice.See("Bob wants to play again")
		test.TapCanvas(alice.Canvas(), pointer)
		room.Pass(time.Second)
		require.Equal(t, 1, currentTable(alice).Number)
		bob.Shot("game-offered")
		test.TapCanvas(alice.Canvas(), pointer)
		alice.See("Pick 4 cards")

		pointer = alice.Find("Leave after this hand").AddXY(60, 0)
		test.TapCanvas(alice.Canvas(), pointer)
		alice.See("Stay for more")
		test.TapCanvas(alice.Canvas(), pointer) // the second half of a double click
		giveFirstFour(alice)
		giveFirstFour(bob)
		bob.See("Paid out")
	})
}

func TestACheckThatBecomesACallIgnoresTheClick(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		opener, other := seatSpacePoker(room)
		pointer := opener.Find("Check")
		test.TapCanvas(opener.Canvas(), pointer)
		other.See("Your turn")
		room.Pass(time.Second)
		other.Press(fyne.KeyP, fyne.KeyR)
		opener.See("Call 0.")
		asked := currentTable(opener).State
		test.TapCanvas(opener.Canvas(), pointer)
		opener.Press(fyne.KeyC)
		room.Pass(time.Second)
		require.Equal(t, asked, currentTable(opener).State)
		test.TapCanvas(opener.Canvas(), pointer)
		apptest.Await(opener, func(table api.Table) bool { return table.State != asked })
	})
}

func TestPlayAgainTogetherDealsOneHand(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		alice.Shot("calpoker-result")
		mend := room.Cut()
		alice.Press(fyne.KeyReturn)
		bob.Press(fyne.KeyReturn)
		alice.See("You offered")
		bob.See("You offered")
		mend()
		alice.See("Pick 4 cards")
		alice.Press("1", "3", "4", "7")
		alice.Shot("calpoker-choosing")
		alice.Tap("Give these 4 away")
		giveFirstFour(bob)
		room.Pass(time.Minute)
		require.Equal(t, 2, currentTable(alice).Number)
		alice.See("Another hand?")
		bob.See("Another hand?")
	})
}

func TestNeitherOfTwoCrossedOffersIsLost(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		fillComposeForm(alice, "0.2")
		fillComposeForm(bob, "0.3")
		alice.Shot("dialog-compose")
		mend := room.Cut()
		alice.Tap("Send offer")
		bob.Tap("Send offer")
		room.Pass(time.Second)
		mend()
		const both = "If you decline, they are offered yours"
		alice.Until("one to be asked", func() bool { return alice.Shows(both) || bob.Shows(both) })
		asked, other, stake := alice, bob, chia.Mojos(200e9)
		if bob.Shows(both) {
			asked, other, stake = bob, alice, 300e9
		}
		asked.Shot("game-collision")
		asked.Tap("Decline")
		other.See("declined the hand")
		other.Shot("game-declined")
		other.Tap("Deal")
		confirmIncrease(other)
		other.See("Pick 4 cards")
		require.Equal(t, stake, currentTable(other).Stake)
		require.False(t, other.Shows("declined the hand"))
	})
}

func TestCrossedChallengesOpenOneSession(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Join("Alice"), room.Join("Bob")
		for _, w := range []*apptest.Window{alice, bob} {
			w.Tap("Challenge")
			w.Fill("Buy-in, in XCH", "1")
			w.Find("Send challenge")
		}
		alice.Press(fyne.KeyReturn)
		bob.Press(fyne.KeyReturn)
		alice.Find("Accept")
		bob.Find("Accept")
		alice.Press(fyne.KeyY)
		bob.Press(fyne.KeyY)
		for _, w := range []*apptest.Window{alice, bob} {
			w.See("Active")
			require.Equal(t, 1, api.Current[api.Safety](w.Player()).GuardedCount)
		}
	})
}

func TestAnOfferInterruptsTheFormButLosesNothingTyped(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		fillComposeForm(alice, "0.123")
		bob.Tap("Play again")
		alice.See("Bob wants to play again")
		alice.Shot("game-rematch")
		alice.Tap("Change terms")
		alice.See("0.123")
		alice.Tap("Space Poker")
		alice.Shot("dialog-compose-stacks")

		bob.See("Alice declined the hand")
		bob.Tap("Cash out")
		bob.See("To your wallet Confirmed")
		require.False(t, bob.Shows("declined the hand"))
		bob.Shot("game-receipt")
	})
}

func TestNoFrameTellsTheResultBeforeTheCards(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		// All in, so that the loser's last mojo goes and a notice says so.
		bob.Tap("Change terms")
		bob.Tap("Maximum")
		bob.Tap("Send offer")
		alice.Tap("Deal")
		confirmIncrease(alice)
		giveFirstFour(bob)
		alice.See("Pick 4 cards")
		amount := regexp.MustCompile(`\d\.\d`)
		money := func() []string {
			return slices.DeleteFunc(alice.Texts(), func(text string) bool { return !amount.MatchString(text) })
		}
		before, film := money(), room.Film()
		alice.Process.Heard = nil
		giveFirstFour(alice)
		outcome := apptest.Await(alice, isHandFinished(2)).Outcome
		room.Pass(5 * time.Second)
		film.Play(func() {
			for _, spoiler := range []string{"You win", "You lose", "even", "Winner", "Beaten", "Tie", "beats", "too little", "Cash", "Hand 2"} {
				require.False(t, alice.Shows(spoiler), spoiler)
			}
			require.Equal(t, before, money())
			require.Empty(t, alice.Process.Heard)
		})
		alice.See(outcome.Headline)
		require.NotEmpty(t, alice.Process.Heard)
	})
}

func TestTheSmallestWindowKeepsEveryControl(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, _ := playOneHand(room)
		alice.Resize(app.MinSize)
		require.False(t, alice.Shows("This hand"))
		alice.Tap("Coins")
		alice.Shot("dialog-coins")
		alice.Tap("Copy")
		require.Equal(t, api.Current[api.Dashboard](alice.Player()).Coins[0].ID.String(), fyne.CurrentApp().Clipboard().Content())
		alice.Tap("Close")
		alice.Press(fyne.KeyF2, fyne.KeyF1)
		alice.See("You offered")
		alice.See("How to play")
	})
}

func TestTheLossLimitIsShownAndKept(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		room.Players.Wallets = []wallets.Kind{sessiontest.RealLooking(room.Chain)}
		alice, bob := room.Seat(poker)
		settings := api.Current[api.Settings](alice.Player())
		settings.LossLimit = 250e9
		alice.Do(api.SetSettings{Settings: settings})
		require.False(t, alice.Shows("Play money"))
		alice.See("Pick 4 cards")
		alice.Shot("calpoker-rules")
		alice.Tap("Hide")
		alice.See("You can lose 0.25 XCH more.")
		giveFirstFour(alice)
		giveFirstFour(bob)
		alice.Find("Play again")
		alice.Shot("game-real-money")
		fillComposeForm(alice, "0.4")
		alice.Tap("Send offer")
		alice.See("Your loss limit leaves only")
	})
}
