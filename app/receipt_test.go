package app_test

import (
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/apptest"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

func TestTheLongestReceiptIsLegibleAtEveryWidth(t *testing.T) {
	receipt := api.Receipt{
		BuyIn: 12_345_678_901_234, Won: -1_234_567_890_123, Loss: 234_567_890_123, Unclaimed: 45_678_901,
		Fees: 567_890_123, Payout: 10_876_497_441_087, FundsReturned: true,
	}
	lines := []string{"Bought in", "Lost", "Lost to an old state", "Too small to claim", "Fees", "Paid out", "Confirmed", "–" + chia.Mojos(-receipt.Won).FormatIn(chia.XCH)}
	for _, amount := range []chia.Mojos{receipt.BuyIn, receipt.Loss, receipt.Unclaimed, receipt.Fees, receipt.Payout - receipt.Fees} {
		lines = append(lines, amount.FormatIn(chia.XCH))
	}
	apptest.InRoom(t, func(_ *testing.T, room *apptest.Room) {
		room.EditObject = func(object api.Object) api.Object {
			if dashboard, isDashboard := object.(api.Dashboard); isDashboard && dashboard.Receipt != nil {
				dashboard.Receipt = &receipt
				return dashboard
			}
			return object
		}
		alice, _ := playOneHand(room)
		alice.Tap("Cash out")
		alice.See("Bought in")
		alice.Shot("game-longest-receipt")
		// At a width of 1000 the sidebar expands, and leaves the bar its least width.
		for _, size := range []fyne.Size{app.MinSize, fyne.NewSize(1000, 600), app.DefaultSize, fyne.NewSize(1900, 1000)} {
			alice.Resize(size)
			alice.RequireLegible(11, lines...)
		}
	})
}

func TestTheBarSaysWhenItIsSafeToClose(t *testing.T) {
	const keepRunning = "Keep Hot Potato running until"
	apptest.InMainnetRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		// A further exchange, so that no state that can still be published has a game in it.
		alice.Tap("Play again")
		bob.Tap("Decline")
		alice.Find("Play again")
		bob.Quit()
		alice.Do(api.Press{Session: currentTable(alice).Session, Button: api.GoOnChain, Confirmed: true})
		alice.See(keepRunning)
		alice.See("Unrolling")
		require.NoError(t, room.Chain.Farm(2*engine.FinalityDepth))
		alice.See("You can close Hot Potato.")
		require.True(t, api.Current[api.Safety](alice.Player()).SafeToLeave)
		require.False(t, alice.Shows(keepRunning))
	})
}
