package app_test

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/transport"
)

func TestASavedHubIsRejoinedOrForgotten(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		w := room.Launch(t.TempDir())
		w.Tap("Play someone")
		w.Fill("Hub address", memhub.Address)
		w.Fill("Your alias", "Alice")
		w.Tap("Join")
		w.See("Nobody else is here yet")
		w.Find("Choose a wallet")
		w.Shot("hub-alone")

		w.Tap("Disconnect")
		w.Fill("Hub address", "not a hub")
		w.Tap("Join")
		w.See("The hub address is not valid")
		w.Shot("hub-saved")
		w.Tap("Rejoin")
		w.Tap("Disconnect")
		w.Tap("Forget")
		apptest.Await(w, func(hub api.Hub) bool { return len(hub.Saved) == 0 })
	})
}

func TestAnAliasInAnyScriptIsFoundBySearch(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Join("Alice"), room.Join("Bob")
		room.Join("Wilhelmina Wolfeschlegelstein")
		bob.Tap("Change alias")
		bob.Fill("The name that other players see", "Борис")
		bob.Shot("dialog-alias")
		bob.Tap("Save")
		alice.See("Борис")
		alice.See("Wilhelmina")
		alice.Shot("hub-lobby")

		alice.Fill("Search by alias or id", "бор")
		require.False(t, alice.Shows("Wilhelmina"))
		alice.Tap("Challenge")
		alice.See("Challenge Борис")
		alice.Tap("Cancel")
		alice.Fill("бор", "nobody")
		alice.See("Nobody here matches")
	})
}

func TestAnUnequalChallengeIsSpelledOutAndCanBeWithdrawn(t *testing.T) {
	apptest.InRoom(t, func(_ *testing.T, room *apptest.Room) {
		alice, bob := room.Join("Alice"), room.Join("Bob")
		alice.Tap("Challenge")
		alice.Tap("Krunk")
		alice.Fill("Buy-in, in XCH", "99 mojos")
		alice.Tap("Send challenge")
		alice.See("The hand costs")

		alice.Tap("Space Poker")
		alice.Fill("Buy-in, in XCH", "1")
		alice.Tap("Advanced")
		alice.Fill("Their buy-in", "2")
		alice.Shot("dialog-challenge-advanced")
		alice.Tap("Send challenge")
		bob.See("Unequal buy-ins: you 2 XCH, they 1 XCH.")
		alice.Find("Withdraw")
		alice.Shot("hub-waiting")
		alice.Press(fyne.KeyEscape)
		bob.Until("the challenge to go", func() bool { return !bob.Shows("challenges you") })
	})
}

func TestTermsThatChangeOnTheWayAreAskedAbout(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Join("Alice"), room.Join("Bob")
		room.Hub.SetInterceptor(func(parcel memhub.Packet) []memhub.Packet {
			message, _ := transport.Decode(parcel.Payload)
			if proposal, is := message.(transport.Proposal); is {
				proposal.ResponderAmount *= 2
				parcel.Payload = proposal.Encode()
			}
			return []memhub.Packet{parcel}
		})
		sendChallenge(alice, "1")
		bob.Tap("Accept")
		alice.See("Play with Bob? These are not the terms that you agreed to. You put in 2 XCH")
		alice.Shot("dialog-consent")
		room.Pass(time.Second)
		alice.Press(fyne.KeyY, fyne.KeyReturn) // the end of a word that was being typed
		room.Pass(time.Second)
		require.Empty(t, api.Current[api.Dashboard](alice.Player()).Session)
		alice.Tap("Decline")
		bob.See("declined")
	})
}

func TestBlockingAndDoNotDisturbTurnChallengesAway(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Join("Alice"), room.Join("Bob")
		sendChallenge(alice, "1")
		bob.Tap("Block")
		alice.Tap("Dismiss")
		bob.Find("Unblock")
		bob.Shot("hub-blocked")
		bob.Tap("Unblock")
		bob.Find("Challenge")

		bob.Tap("Do not disturb")
		apptest.Await(bob, func(s api.Settings) bool { return s.DoNotDisturb && len(s.Blocked) == 0 })
		sendChallenge(alice, "1")
		alice.See("declined")
		require.False(t, bob.Shows("challenges you"))
	})
}
