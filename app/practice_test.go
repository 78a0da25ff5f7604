package app_test

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/require"

	"hotpotato/app"
	"hotpotato/app/apptest"
	"hotpotato/app/screens"
	"hotpotato/games/calpoker"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
)

func TestEveryGameHasAScreen(t *testing.T) {
	for _, game := range catalog.Standard() {
		require.Contains(t, screens.ByGame, game.Info().Name)
	}
}

func TestPracticeFromFirstRunToPayout(t *testing.T) {
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Shot("welcome")
	w.Tap("Start practice")
	w.See("Pick an opponent")
	before := awaitBalance(w)
	w.Find("Play")
	w.Shot("hub-practice")
	w.Resize(app.MinSize)
	require.Less(t, w.Find("Settings").X+50, app.MinSize.Width, "the tab bar must fit")
	w.Resize(app.DefaultSize)
	w.Tap("Play")

	var net int64
	// Play on until somebody is ahead, so that the wallet has a change to show.
	for hand := 1; net == 0; hand++ {
		if hand > 1 {
			w.Tap("Play again")
		}
		w.See("Pick 4 cards")
		for _, card := range w.FindDraggables()[:4] {
			test.TapCanvas(w.Canvas(), card)
		}
		w.Tap("Give these 4 away")
		outcome := apptest.Await(w, isHandFinished(hand)).Outcome
		w.See(outcome.Headline)
		w.See(outcome.Reason)
		net += outcome.Net
	}
	w.Tap("Cash out")
	requirePayout(w, before, net)
	w.Shot("wallet")
	w.Tap("Log")
	w.Shot("log")

	w.Tap("History")
	w.See("California Poker for 0.1")
	w.Fill("Search: opponent, game, card, won", "nobody")
	w.See("No hand matches")
}

func TestCardsKeepTheirOrderAndSelectionAcrossARestart(t *testing.T) {
	desktop, dir := apptest.NewDesktop(t), t.TempDir()
	w := desktop.Launch(dir)
	w.Tap("Start practice")
	w.Tap("Play")
	w.See("Pick 4 cards")
	dealt := api.Current[api.Table](w.Player()).View.(calpoker.View).Mine.Dealt

	spots := w.FindDraggables()
	test.Drag(w.Canvas(), spots[0], spots[7].X-spots[0].X, 0)
	test.Drag(w.Canvas(), spots[0], 3, 0) // a shaky click
	w.Press("8", "2", "3", "4")
	w.See("Put 1 back")
	w.Press(fyne.KeyReturn, "4")
	w.See("Give these 4 away")
	w.Quit()

	w = desktop.Launch(dir)
	require.Empty(t, w.Texts(), "nothing flashes by on the way to the table")
	w.Tap("Resume")
	w.Find("Give these 4 away")
	w.Press(fyne.KeyReturn)
	given := apptest.Await(w, isHandFinished(1)).View.(calpoker.View).Mine.Given
	require.Equal(t, dealt[:4], slices.Sorted(slices.Values(given)))

	w.Tap("Leave practice")
	w.Until("the profile's own player", func() bool { return !w.Shows("Play money") })
}

func TestKeepDealingShowsEachResultBeforeTheNextHand(t *testing.T) {
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Tap("Start practice")
	w.Tap("Play")
	w.See("How to play")
	w.Tap("Keep dealing")
	giveFirstFour(w)
	w.See("They played")
	result := strings.Join(w.Texts(), " ")
	w.See("Pick 4 cards")
	require.Contains(t, result, api.Current[api.Table](w.Player()).Previous.Outcome.Reason)
	require.False(t, w.Shows("How to play"))
	w.Press(fyne.KeyF1)
	require.True(t, w.Shows("How to play"))
}
