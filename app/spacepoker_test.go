package app_test

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/games/spacepoker"
	"hotpotato/session/api"
)

// sitAtSpacePoker plays out practice's first hand, and offers Space Poker with 20 units of 5 mojos.
func sitAtSpacePoker(t *testing.T) *apptest.Window {
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Tap("Start practice")
	w.Tap("Play")
	giveFirstFour(w)
	w.Tap("Change terms")
	w.Tap("Space Poker")
	w.Fill("Stack, in units", "a few")
	w.Tap("Send offer")
	w.See("not a number of units")
	w.Fill("Stack, in units", "1 000")
	w.Tap("Send offer")
	w.See("you have only")
	w.Fill("Stack, in units", "20")
	w.Fill("Unit, in "+api.Current[api.Settings](w.Player()).Unit.String(), "5 mojos")
	w.See("in all")
	w.Tap("Send offer")
	return w
}

// awaitBettingTurn waits until the second hand asks for a decision on a new step, or has ended.
func awaitBettingTurn(w *apptest.Window, after string) (api.Table, spacepoker.View) {
	table := apptest.Await(w, func(table api.Table) bool {
		return table.Number == 2 && (table.Outcome != nil || table.ActionRequired && table.State != after)
	})
	return table, table.View.(spacepoker.View)
}

func TestSpacePokerByTapping(t *testing.T) {
	w := sitAtSpacePoker(t)
	table, objects := awaitBettingTurn(w, "")
	require.Equal(t, [2]chia.Mojos{100, 5}, [2]chia.Mojos{table.Terms.Stake, table.Terms.Unit})
	w.See(objects.Mine.Hand)
	w.Tap("units")
	w.See("Pot " + (objects.Pot / 5).FormatIn(chia.Mojo) + " units")
	w.Tap("mojos")
	for ; table.Outcome == nil; table, objects = awaitBettingTurn(w, table.State) {
		if objects.ToCall == 0 {
			w.Tap("Check")
			continue
		}
		w.Tap("Call " + objects.ToCall.FormatIn(chia.Mojo))
		if objects.ToCall == objects.Mine.Stack {
			w.Tap("Confirm all-in")
		}
	}
	w.See(table.Outcome.Reason)
	require.Len(t, objects.Board, spacepoker.BoardSize)
	w.Find("Play again")
}

func TestSpacePokerByKeys(t *testing.T) {
	w := sitAtSpacePoker(t)
	table, objects := awaitBettingTurn(w, "")
	total := func(raise chia.Mojos) string { return (objects.Theirs.Bet + raise).FormatIn(chia.Mojo) }
	verb := map[bool]string{false: "Bet ", true: "Raise to "}[objects.ToCall > 0]
	w.Find(verb + total(5))
	w.Press(fyne.KeyRight, fyne.KeyRight, fyne.KeyLeft)
	w.See(verb + total(10))
	w = w.Restart()
	w.Tap("Resume")
	w.Find(verb + total(10))

	w.Press(fyne.Key4)
	for _, digit := range "42" {
		w.Canvas().Focused().TypedRune(digit)
	}
	w.See("whole units of 5.")
	w.Press(fyne.KeyR, fyne.KeyEscape)
	require.Nil(t, w.Canvas().Focused())

	w.Find("All-in")
	w.Press(fyne.KeyA)
	w.Find("All-in " + total(objects.MaxRaise))
	w.Press(fyne.KeyR)
	w.Find("Confirm all-in")
	require.Equal(t, table.State, api.Current[api.Table](w.Player()).State, "nothing has been sent yet")
	w.Press(fyne.KeyR)
	table, objects = awaitBettingTurn(w, table.State)
	w.See(table.Outcome.Reason)
	require.Zero(t, objects.Mine.Stack)
}

// seatSpacePoker deals a hand from the challenge form, in units of 0.01 XCH.
func seatSpacePoker(room *apptest.Room) (opener, other *apptest.Window) {
	opener, other = room.Seat("Space Poker")
	opener.Until("a turn", func() bool { return opener.Shows("check or bet") || other.Shows("check or bet") })
	if other.Shows("check or bet") {
		return other, opener
	}
	return opener, other
}

func TestSpacePokerGuardsAgainstALateCheck(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		opener, other := seatSpacePoker(room)
		other.Tap("Check in advance")
		apptest.Await(other, func(table api.Table) bool { return table.Actions[0].Name == spacepoker.Wait.Name })
		room.Pass(time.Second)
		other.Shot("spacepoker-advance")
		opener.Tap("Check")
		other.See("Flop")

		opener.Tap("Pot")
		opener.Tap("Bet 0.02")
		other.See("0.02 to call")
		other.Press(fyne.KeyC) // meant as another check in advance
		room.Pass(time.Second)
		require.True(t, api.Current[api.Table](other.Player()).ActionRequired)
		other.Shot("spacepoker-bet")

		other.Press(fyne.KeyF)
		other.See("You lose 0.01 XCH You folded.")
		opener.See("They folded.")
		other.Shot("spacepoker-fold")
	})
}

func TestSpacePokerOffersOnlyAllInAfterThreeRaises(t *testing.T) {
	previous := engine.Protocol
	t.Cleanup(func() { engine.Protocol = previous })
	engine.Protocol = protocol.V2.Name
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		opener, other := seatSpacePoker(room)
		opener.Tap("Bet 0.01")
		other.Tap("Raise to 0.02")
		opener.Tap("Raise to 0.03")
		other.Tap("Raise to 0.04")
		opener.See("0.01 to call, or go all-in")
		require.False(t, opener.Shows("½ pot"))
		opener.Press(fyne.KeyLeft)
		opener.Shot("spacepoker-capped")
		opener.Tap("All-in 0.09")
		opener.Tap("Confirm all-in")
		other.Find("Call 0.05")
	})
}

func TestSpacePokerAsksTwiceToCallAllIn(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		opener, other := seatSpacePoker(room)
		opener.Tap("mojos")
		opener.Tap("All-in")
		opener.Shot("spacepoker-mojos")
		opener.Tap("All-in 90 000 000 000")
		opener.Tap("Confirm all-in")
		other.Find("Call 0.09")
		other.Press(fyne.KeyC, fyne.KeyC) // a double press is one
		room.Pass(time.Second)
		require.True(t, api.Current[api.Table](other.Player()).ActionRequired)
		other.Tap("Confirm all-in")
		other.See(apptest.Await(other, isHandFinished(1)).Outcome.Reason)
		opener.See("They showed")
		opener.Shot("spacepoker-showdown")
		replayToTheEnd(opener, "Space Poker for 0.1", "history-replay-spacepoker")
	})
}
