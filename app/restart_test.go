package app_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
)

func TestARestartAtEachStepShowsTheSameTableInSilence(t *testing.T) {
	for _, game := range catalog.Standard() {
		t.Run(game.Info().Name, func(t *testing.T) {
			apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
				alice, bob := room.Seat(game.Info().Title)
				// The opponent's clock runs on.
				screen := func() []string {
					room.Pass(5 * time.Second)
					return slices.DeleteFunc(alice.Texts(), func(text string) bool { return strings.HasPrefix(text, "Thinking") })
				}
				for {
					if screen(); alice.Shows("How to play") {
						alice.Tap("Hide")
					}
					before := screen()
					alice = alice.Restart()
					alice.Tap("Resume")
					require.Equal(t, before, screen())
					require.Empty(t, alice.Process.Heard)
					require.Empty(t, alice.Process.Notified())

					mover := alice
					if !currentTable(alice).ActionRequired {
						mover = bob
					}
					table := currentTable(mover)
					if table.Outcome != nil {
						return
					}
					mover.Do(api.Play{State: table.State, Action: game.ChooseBotAction(games.Fixed, table.Table, nil)})
				}
			})
		})
	}
}

func TestTheResumeDialogShowsARunningDeadline(t *testing.T) {
	for name, startsWhileClosed := range map[string]bool{"running at launch": true, "starting under the dialog": false} {
		t.Run(name, func(t *testing.T) {
			apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
				alice, bob := room.Seat(poker)
				giveFirstFour(bob)
				alice.Tap("Wallet")
				alice.Quit()
				if !startsWhileClosed {
					alice = alice.Again()
					alice.See("Welcome back")
					require.False(t, alice.Shows("blocks"))
				}
				bob.Do(api.Press{Session: currentTable(bob).Session, Button: api.GoOnChain, Confirmed: true})
				farmUntil(room, bob, "14 blocks left")
				if startsWhileClosed {
					alice = alice.Again()
				}
				const deadline = "Make your move on chain, or lose by timeout: up to "
				alice.See(deadline + "14 blocks")
				farmUntil(room, alice, deadline+"12 blocks")
				require.True(t, alice.Shows("Welcome back"))
				alice.Shot("dialog-resume-deadline")
				alice.Tap("Start over")
				alice.See("Start over?")
				require.True(t, alice.Shows(deadline))
				alice.Tap("Resume")
				alice.See("blocks left")
				alice.See("Pick 4 cards")
			})
		})
	}
}

func TestSizeAndDraftsSurviveARestart(t *testing.T) {
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Tap("Play someone")
	w.Fill("Hub address", "half.typ")
	size := fyne.NewSize(900, 640)
	w.Resize(size)
	apptest.Await(w, func(kept api.UI) bool { return kept.Key().ID == "window.size" })
	w = w.Restart()
	require.Equal(t, size, w.Canvas().Size())
	w.See("half.typ")
	w.Shot("hub-join")
}

func TestOpenFormsSurviveARestart(t *testing.T) {
	alice, bob := launchTwoWindows(t)
	awaitBalance(bob)
	alice.Tap("Challenge")
	alice.Fill("Buy-in, in XCH", "0.25")
	alice = alice.Restart()
	alice.See("Challenge Bob")
	apptest.Await(alice, func(hub api.Hub) bool { return hub.UnavailableReason == "" })
	apptest.Await(alice, func(p api.LobbyPlayer) bool { return p.Alias == "Bob" })
	alice.Tap("Send challenge")
	bob.See("You each buy in for 0.25 XCH")
	bob.Tap("Accept")
	bob.Find("Deal")
	bob.Press(fyne.KeyEscape)

	bob.Tap("Offer a hand")
	bob.Fill("Stake, in XCH", "0.012")
	bob = bob.Restart()
	bob.Tap("Resume")
	bob.Tap("Send offer")
	alice.See("0.012 XCH")
	bob.See("You offered")
	bob = bob.Restart()
	bob.Tap("Resume")
	bob.Find("Take it back") // and no form in the way
}
