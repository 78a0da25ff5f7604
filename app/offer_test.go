package app_test

import (
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/apptest"
	"hotpotato/app/binding"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/spacepoker"
	"hotpotato/session/api"
)

const increaseTitle = "Play for more?"

func confirmIncrease(w *apptest.Window) {
	w.See(increaseTitle)
	w.Tap("Deal")
}

func proposeHand(w *apptest.Window, terms api.HandTerms) {
	between := apptest.Await(w, func(api.BetweenHands) bool { return true })
	w.Do(api.Propose{State: between.State, Terms: terms})
}

func TestNoInputMeantForPlayAgainAcceptsOtherTerms(t *testing.T) {
	for _, size := range []fyne.Size{app.DefaultSize, app.MinSize} {
		apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
			alice, bob := playOneHand(room)
			alice.Resize(size)
			first, last := alice.Find("Change terms").AddXY(-90, 0), alice.Find("Play again").AddXY(110, 0)
			for pointer := first; pointer.X <= last.X; pointer.X += 40 {
				// A lower stake is accepted with no second question, so only the position protects it.
				proposeHand(bob, api.HandTerms{Game: "krunk", Stake: 50e9})
				alice.Find("Deal")
				alice.Press(fyne.KeyReturn, fyne.KeySpace, fyne.KeyT)
				test.TapCanvas(alice.Canvas(), pointer)
				room.Pass(time.Second)
				require.Equal(t, 1, currentTable(alice).Number, "a click at %v dealt", pointer)
			}
			proposeHand(bob, api.HandTerms{Game: "krunk", Stake: 50e9})
			alice.Find("Deal")
			alice.Press(fyne.KeyY)
			apptest.Await(alice, func(table api.Table) bool { return table.Number == 2 })
		})
	}
}

func TestAHigherStakeIsOnTheButtonAndAsksTwice(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		proposeHand(bob, api.HandTerms{Game: "calpoker", Stake: 800e9})
		pointer := alice.Find("Deal")
		texts := alice.Texts()
		require.Equal(t, "for 0.8 XCH", texts[slices.Index(texts, "Deal")+1])
		alice.Shot("game-review")

		for range 3 {
			test.TapCanvas(alice.Canvas(), pointer)
			room.Pass(time.Second)
			alice.Press(fyne.KeyY, fyne.KeyReturn)
		}
		alice.See("The stake rises from 0.1 XCH to 0.8 XCH.")
		alice.Shot("dialog-higher-stake")
		alice.Press(fyne.KeyEscape)
		alice.Press(fyne.KeyY)
		alice.See(increaseTitle)

		// The confirmation ends with the offer that it was opened for.
		proposeHand(bob, api.HandTerms{Game: "calpoker", Stake: 900e9})
		room.Pass(time.Second)
		alice.Press(binding.ConfirmKey)
		room.Pass(time.Second)
		require.False(t, alice.Shows(increaseTitle))
		require.Equal(t, 1, currentTable(alice).Number)

		alice.Press(fyne.KeyY)
		alice.See("to 0.9 XCH")
		alice.Find("Deal")
		alice.Press(binding.ConfirmKey)
		alice.See("Pick 4 cards")
		require.EqualValues(t, 900e9, currentTable(alice).Terms.Stake)
	})
}

func TestAHigherAnteAtTheSameStakeAsksTwice(t *testing.T) {
	apptest.InRoom(t, func(_ *testing.T, room *apptest.Room) {
		alice, bob := room.Seat("Space Poker")
		alice.Until("the hand to finish", func() bool {
			for _, w := range []*apptest.Window{alice, bob} {
				if table := currentTable(w); table.ActionRequired {
					w.Do(api.Play{State: table.State, Action: spacepoker.Game{}.ChooseBotAction(games.Fixed, table.Table, nil)})
					return false
				}
			}
			return alice.Shows("Play again")
		})
		settings := api.Current[api.Settings](alice.Player())
		settings.Unit = chia.Mojo
		alice.Do(api.SetSettings{Settings: settings})
		terms := currentTable(bob).Terms
		terms.Unit = terms.Stake
		proposeHand(bob, terms)
		alice.Find("Deal")
		alice.Shot("game-review-mojos")
		alice.Tap("Deal")
		alice.See("The ante and smallest bet rise from " + chia.Mojos(10e9).FormatIn(chia.Mojo))
		alice.Shot("dialog-higher-ante")
	})
}
