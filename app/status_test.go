package app_test

import (
	"archive/zip"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/app/sound"
	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

// phaseLabels is what the Game tab says in each phase.
var phaseLabels = map[engine.Phase]string{
	engine.Handshaking:        "Connecting",
	engine.WaitingForWallet:   "Funding",
	engine.OfferSent:          "Funding",
	engine.TransactionPending: "Confirming",
	engine.Active:             "Active Your opponent seems to be offline.",
	engine.ShuttingDown:       "Cashing out",
	engine.ShutdownPending:    "Cashing out",
	engine.GoingOnChain:       "Going on chain",
	engine.Unrolling:          "Unrolling",
	engine.ResolvedClean:      "Cashed out",
	engine.ResolvedUnrolled:   "On chain",
	engine.ResolvedStale:      "Old state paid",
	engine.Failed:             "Not opened You cancelled the session.",
}

func TestTheDashboardInEveryStatus(t *testing.T) {
	for phase, expected := range phaseLabels {
		t.Run(string(phase), func(t *testing.T) {
			saved, err := zip.OpenReader("../session/testdata/profiles/format-1/" + string(phase) + "-calpoker.zip")
			require.NoError(t, err)
			defer saved.Close()
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, saved))
			apptest.InSavedRoom(t, dir, func(t *testing.T, room *apptest.Room) {
				room.Chain.SetAutoFarming(false)
				w := room.Launch(filepath.Join(dir, "Ann"))
				if api.Current[api.Dashboard](w.Player()).Phase != phase {
					w.Quit()
					w = room.Launch(filepath.Join(dir, "Bob"))
				}
				if w.Shows("Resume") {
					w.Tap("Resume")
				}
				w.Tap("Game")
				room.Pass(time.Second)
				require.Equal(t, phase, api.Current[api.Dashboard](w.Player()).Phase)
				w.See(expected)
				w.Shot("status-" + string(phase))
			})
		})
	}
}

type failingStore struct {
	session.Store
	full atomic.Bool
}

func (d *failingStore) Commit(batch store.Batch) error {
	if d.full.Load() {
		return errors.New("the disk is full")
	}
	return d.Store.Commit(batch)
}

func TestAFullDiskIsAnAlarmUntilItClears(t *testing.T) {
	apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
		bob, disk := room.Join("Bob"), &failingStore{Store: store.NewInMemory()}
		room.Players.Store = disk
		alice := room.Join("Alice")
		sendChallenge(alice, "1")
		bob.Tap("Accept")
		bob.Tap("Deal")
		giveFirstFour(alice)
		room.Pass(time.Second)

		disk.full.Store(true)
		giveFirstFour(bob)
		alice.See("Play has stopped")
		alice.Shot("status-disk-full")
		disk.full.Store(false)
		alice.Find("Play again")
		require.False(t, alice.Shows("Play has stopped"))
		require.Contains(t, alice.Process.Heard, sound.Alarm)
	})
}
