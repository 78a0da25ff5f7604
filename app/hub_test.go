package app_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/hubd/hub"
	"hotpotato/session/api"
)

// launchTwoWindows takes two new players from the first screen to one lobby.
func launchTwoWindows(t *testing.T) (alice, bob *apptest.Window) {
	chain, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	relay, routes := hub.New(hub.Unlimited()), http.NewServeMux()
	routes.Handle("/", relay)
	routes.Handle("/rpc/", chain)
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		relay.Close()
		require.NoError(t, chain.Close())
		server.Close()
	})
	desktop := apptest.NewDesktop(t)
	join := func(alias string) *apptest.Window {
		w := desktop.Launch(t.TempDir())
		w.Tap("Play someone")
		w.Fill("Hub address", server.URL)
		w.Fill("Your alias", alias)
		w.Tap("Join")
		w.Tap("Choose a wallet")
		w.Tap("Use Simulator")
		w.Tap("Find an opponent")
		return w
	}
	return join("Alice"), join("Bob")
}

func TestTwoWindowsPlayThroughOneHub(t *testing.T) {
	alice, bob := launchTwoWindows(t)
	aliceBefore, bobBefore := awaitBalance(alice), awaitBalance(bob)

	alice.Tap("Challenge")
	alice.Fill("Buy-in, in XCH", "1,000")
	alice.Tap("Send challenge")
	alice.See("could be read two ways")
	alice.Shot("dialog-challenge")
	alice.Fill("Buy-in, in XCH", "1 000 000")
	alice.Tap("Send challenge")
	alice.See("too little for a buy-in")
	alice.Fill("Buy-in, in XCH", " 0,5 xch")
	alice.Tap("Send challenge")
	bob.See("You each buy in for 0.5 XCH")
	bob.Shot("hub-challenged")
	bob.Tap("Accept")

	bob.Find("Deal")
	bob.Shot("game-first-offer")
	bob.Press(fyne.KeyY)
	giveFirstFour(alice)
	bob.See("Your turn")
	bob.Tap("Practice")
	bob.See("Practice would hide your table")
	bob.Tap("Dismiss")
	alice.See("Thinking 0:")
	giveFirstFour(bob)
	net := apptest.Await(alice, isHandFinished(1)).Outcome.Net

	bob.Tap("Change terms")
	bob.Fill("Stake, in XCH", "0.2")
	bob.Tap("Send offer")
	alice.Find("Deal")
	alice.Press(fyne.KeyReturn) // meant for Play again, so it must not accept the higher stake
	bob.Tap("Take it back")
	alice.Find("Play again")
	bob.Find("Play again")
	alice.Press(fyne.KeyReturn)
	bob.Press(fyne.KeyReturn)
	giveFirstFour(alice)
	giveFirstFour(bob)
	second := apptest.Await(alice, isHandFinished(2))
	require.Equal(t, chia.Mojos(50e9), second.Stake)
	net += second.Outcome.Net

	bob.Tap("Cash out")
	requirePayout(alice, aliceBefore, net)
	requirePayout(bob, bobBefore, -net)
	require.Equal(t, 2, api.Current[api.Dashboard](bob.Player()).Hands)
}

func TestAnInvitationLeadsToItsSenderAndTheScoreIsKept(t *testing.T) {
	alice, bob := launchTwoWindows(t)
	awaitBalance(alice)
	awaitBalance(bob)
	alice.Find("Challenge")
	alice.Tap("Copy invitation")
	invitation := fyne.CurrentApp().Clipboard().Content()
	require.True(t, strings.HasPrefix(invitation, "Play me"))

	bob.Tap("Disconnect")
	bob.Fill("Hub address", "Hi! "+invitation+".")
	bob.Tap("Join")
	sendChallenge(bob, "1")
	alice.Tap("Accept")
	alice.Tap("Deal")
	giveFirstFour(alice)
	giveFirstFour(bob)
	bob.Tap("Cash out")
	apptest.Await(bob, func(d api.Dashboard) bool { return d.Receipt != nil })
	bob.Tap("Hub")
	bob.See("Recent opponents")
	bob.Shot("hub-recent")
	bob.See("1 hand · here")
}
