package app_test

import (
	"time"

	"hotpotato/app/apptest"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

const poker = "California Poker"

func currentTable(w *apptest.Window) api.Table { return api.Current[api.Table](w.Player()) }

func isHandFinished(number int) func(api.Table) bool {
	return func(table api.Table) bool { return table.Number == number && table.Outcome != nil }
}

func awaitBalance(w *apptest.Window) chia.Mojos {
	return apptest.Await(w, func(wallet api.Wallet) bool { return wallet.Balance > 0 }).Balance
}

func sendChallenge(w *apptest.Window, buyIn string) {
	w.Tap("Challenge")
	w.Fill("Buy-in, in XCH", buyIn)
	w.Tap("Send challenge")
}

func giveFirstFour(w *apptest.Window) {
	w.See("Pick 4 cards")
	w.Press("1", "2", "3", "4")
	w.Tap("Give these 4 away")
}

// playOneHand gives two players who can play again.
func playOneHand(room *apptest.Room) (alice, bob *apptest.Window) {
	alice, bob = room.Seat(poker)
	giveFirstFour(alice)
	giveFirstFour(bob)
	alice.Find("Play again")
	bob.Find("Play again")
	return alice, bob
}

// requirePayout checks that the wallet ends up changed by exactly net, and shows it.
func requirePayout(w *apptest.Window, before chia.Mojos, net int64) {
	w.See("To your wallet Confirmed")
	after := chia.Mojos(int64(before) + net)
	apptest.Await(w, func(wallet api.Wallet) bool { return wallet.Balance == after })
	w.Tap("Wallet")
	w.See(after.FormatIn(chia.XCH) + " XCH Play money")
}

func farmUntil(room *apptest.Room, w *apptest.Window, text string) {
	w.Until(text, func() bool {
		room.Pass(100 * time.Millisecond)
		return w.Shows(text) || room.Chain.Farm(1) != nil
	})
}
