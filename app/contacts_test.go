package app_test

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
)

func TestAPlayerWithAContactsAliasIsShownAsAStranger(t *testing.T) {
	apptest.InRoom(t, func(_ *testing.T, room *apptest.Room) {
		alice, bob := playOneHand(room)
		alice.Tap("Cash out")
		alice.Tap("Close table")
		alice.Tap("Hub")
		alice.See("Contact")
		bob.Quit()

		impostor := room.Join("Bob")
		alice.See("Stranger")
		alice.See("1 hand · maybe here")
		alice.Shot("hub-namesake")
		sendChallenge(impostor, "1")
		alice.See("A stranger: you know another player as Bob")
		alice.Shot("hub-namesake-challenge")
		alice.Tap("Accept")
		alice.See("This is a stranger, not the Bob whom you know.")
		alice.Tap("Deal")
		alice.See("Stranger: Bob")
		alice.Shot("game-namesake")
	})
}

func TestAnInvitationWithAnotherKeyOpensNoSession(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, bob := room.Join("Alice"), room.Join("Bob")
		bob.Tap("Copy invitation")
		invitation, fingerprint := fyne.CurrentApp().Clipboard().Content(), api.Current[api.Hub](bob.Player()).Me.Fingerprint
		require.Contains(t, invitation, fingerprint)

		alice.Fill("Search by alias or id", strings.Replace(invitation, fingerprint, strings.Repeat("ab", 16), 1))
		alice.Tap("Challenge")
		alice.See("Nothing is paid unless they prove the key abababab…")
		alice.Shot("dialog-challenge-key")
		alice.Fill("Buy-in, in XCH", "1")
		alice.Tap("Send challenge")
		bob.Tap("Accept")
		alice.See("This is not the player whom you expected")
		alice.Shot("game-wrong-key")
	})
}

func TestARestoredSessionShowsTheOfferBesideTheBackup(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		alice, _ := playOneHand(room)
		alice.Do(api.CreateWallet{NoPassphrase: true})
		key, err := alice.Player().RevealRecoveryKey(t.Context(), "")
		require.NoError(t, err)
		expected := apptest.Await(alice, func(d api.Dashboard) bool { return d.Hands == 1 }).LocalBalance
		alice.Quit()

		alice = room.Launch(t.TempDir())
		alice.Do(api.RestoreWallet{RecoveryKey: key, NoPassphrase: true})
		alice.Do(api.ConnectHub{Address: memhub.Address, Alias: "Alice"})
		alice.Do(api.ConnectWallet{Kind: api.SimulatorWallet})
		alice.See("Cash out of the restored session with Bob?")
		alice.See("Your backup shows")
		alice.Shot("dialog-restored-close")
		alice.Tap("Not now")
		alice.Until("the question to close", func() bool { return !alice.Shows("Your backup shows") })
		alice.Shot("game-restored")
		alice.Tap("Cash out")
		alice.Tap(apptest.Await(alice, func(c api.Choice) bool { return c.Topic == api.TopicCloseOffer }).Options[0].Label)
		require.Equal(t, expected, apptest.Await(alice, func(d api.Dashboard) bool { return d.Receipt != nil }).Receipt.Payout)
	})
}
