package app_test

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/session/api"
)

func TestARematchKeepsItsPositionAndSelection(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		room.AddTable(alice, room.Join("Carol"), poker)
		alice.Tap("Bob")
		alice.Tap("Cash out")
		alice.See("Play Bob again? 1.0")
		alice.Shot("game-rematch")
		alice.Tap("Rematch")
		alice.See("Rematch requested, for 1 XCH Waiting for your opponent to accept.")
		bob.See("Alice wants a rematch")
		bob.Tap("Decline")
		alice.See("Your challenge was declined.")

		bob.Tap("Rematch")
		alice.See("Bob wants a rematch")
		alice.Shot("game-rematch-incoming")
		room.Pass(time.Second)
		alice.Press(fyne.KeyF5)
		bob.See("Pick 4 cards")
		for range 2 {
			require.Less(t, alice.Find("Bob").X, alice.Find("Carol").X)
			alice = alice.Restart()
			alice.Tap("Resume")
		}
		giveFirstFour(alice) // at the selected table
		giveFirstFour(bob)
		apptest.Await(bob, func(d api.Dashboard) bool { return d.Hands == 1 && d.Receipt == nil })
	})
}
