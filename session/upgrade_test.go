package session_test

import (
	"archive/zip"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/internal/formattest"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

var writeProfiles = flag.Bool("write-profiles", false, "replace the saved profiles of the current format")

// endings lists every phase, and how a session saved in it must end.
var endings = map[engine.Phase]engine.Phase{
	engine.Handshaking: engine.ResolvedClean, engine.WaitingForWallet: engine.ResolvedClean, engine.OfferSent: engine.ResolvedClean,
	engine.TransactionPending: engine.ResolvedClean, engine.Active: engine.ResolvedClean, engine.ShuttingDown: engine.ResolvedClean,
	engine.ShutdownPending: engine.ResolvedClean, engine.ResolvedClean: engine.ResolvedClean,
	engine.GoingOnChain: engine.ResolvedUnrolled, engine.Unrolling: engine.ResolvedUnrolled, engine.ResolvedUnrolled: engine.ResolvedUnrolled,
	engine.ResolvedStale: engine.ResolvedStale, engine.Failed: engine.Failed,
}

// formatDir holds one archive for each phase, named PHASE-GAME.zip, of both profiles and their chain.
// Beside each is the pin of its decoded values.
func formatDir(format int) string {
	return filepath.Join("testdata", "profiles", fmt.Sprint("format-", format))
}

func TestSavedProfilesOfEveryFormatAreSettled(t *testing.T) {
	if *writeProfiles {
		saveProfiles(t)
	}
	for format := 1; format <= store.CurrentFormat(); format++ {
		for phase := range endings {
			archives, err := filepath.Glob(filepath.Join(formatDir(format), string(phase)+"-*.zip"))
			require.NoError(t, err)
			require.NotEmpty(t, archives, "format %d has no profile that is %s: see docs/storage.md", format, phase)
			for _, archive := range archives {
				t.Run(fmt.Sprint(format, "/", filepath.Base(archive)), func(t *testing.T) { settleSavedProfiles(t, archive, phase) })
			}
		}
	}
}

// runWithSavedProfiles is inWorld with two players, whose profiles and chain are kept in dir and closed at the end.
func runWithSavedProfiles(t *testing.T, dir string, test func(w *world, a, b *testPlayer)) {
	inWorld(t, func(t *testing.T, w *world) {
		var err error
		w.chain, err = sim.Start(sim.Options{Dir: filepath.Join(dir, "chain")})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, w.chain.Close()) })
		var seats [2]*testPlayer
		for i, alias := range []string{"Ann", "Bob"} {
			seats[i] = w.openPlayer(alias, session.Options{Dir: filepath.Join(dir, alias)})
		}
		test(w, seats[0], seats[1])
	})
}

func settleSavedProfiles(t *testing.T, archive string, phase engine.Phase) {
	game, err := catalog.Standard().Find(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(archive), string(phase)+"-"), ".zip"))
	require.NoError(t, err)
	dir := extractArchive(t, archive)
	require.NoError(t, formattest.Compare(readPin(t, valuesPinPath(archive)), listDecodedValues(t, dir)))

	runWithSavedProfiles(t, dir, func(w *world, a, b *testPlayer) {
		s := w.stepper(a, b, game, 2)
		if phase == engine.Handshaking && !strings.Contains(readPin(t, valuesPinPath(archive)), engine.Protocol) {
			// Bob has proposed a session of an older version, which Ann rejects before any payment.
			s.runUntil(func() bool { return hasFundsReturned(b.dashboard()) })
			require.Zero(t, b.requireSettled(engine.Failed).Fees)
			require.Empty(t, listObjects[api.Dashboard](a))
			return
		}
		s.run(func() {})
		switch end := endings[phase]; end {
		case engine.ResolvedStale: // Bob published state 0, and knows of no other
			require.Equal(w.t, []chia.Mojos{buyIn, buyIn}, []chia.Mojos{a.requireSettled(end).Payout, b.requireSettled(engine.ResolvedUnrolled).Payout})
		case engine.Failed:
			requireBothSettled(a, b, end, 0)
		default:
			requireBothSettled(a, b, end, s.hands)
			require.Equal(w.t, buyIn+a.sumHistory(s.hands), a.requireSettled(end).Payout)
		}
	})
}

func saveProfiles(t *testing.T) {
	into := formatDir(store.CurrentFormat())
	require.NoError(t, os.RemoveAll(into))
	require.NoError(t, os.MkdirAll(into, 0o750))
	for phase := range endings {
		played := catalog.Standard()
		if phase != engine.Active && phase != engine.ResolvedUnrolled { // where a game's own records matter
			played = played[:1]
		}
		for _, game := range played {
			dir := t.TempDir()
			runWithSavedProfiles(t, dir, func(w *world, a, b *testPlayer) { advanceToPhase(w, a, b, game, phase) })
			zipDir(t, dir, filepath.Join(into, string(phase)+"-"+game.Info().Name+".zip"))
		}
	}
	dir := t.TempDir()
	runWithSavedProfiles(t, dir, func(_ *world, a, b *testPlayer) {
		a.connect("Ann")
		b.connect("Bob")
		playUntilArchived(a, b)
	})
	zipDir(t, dir, filepath.Join(into, archivedSessionZip))
	writePins(t, into)
}

func zipDir(t *testing.T, dir, path string) {
	file, err := os.Create(path)
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	require.NoError(t, archive.AddFS(os.DirFS(dir)))
	require.NoError(t, archive.Close())
	require.NoError(t, file.Close())
}

// archivedSessionZip holds profiles whose only session is in the archive, from format 2 on.
const archivedSessionZip = "archived.zip"

func TestArchivedSessionsOfEveryFormatAreRevived(t *testing.T) {
	for format := 2; format <= store.CurrentFormat(); format++ {
		archive := filepath.Join(formatDir(format), archivedSessionZip)
		dir := extractArchive(t, archive)
		require.NoError(t, formattest.Compare(readPin(t, valuesPinPath(archive)), listDecodedValues(t, dir)))
		runWithSavedProfiles(t, dir, func(_ *world, a, _ *testPlayer) { a.requireLateCoinRecovered() })
	}
}

// advanceToPhase takes a new session to a phase: in the case of Active, to the middle of its second hand.
func advanceToPhase(w *world, a, b *testPlayer, game games.Game, phase engine.Phase) {
	a.connect("Ann")
	b.connect("Bob")
	s := w.startScenario(scenario{game, endings[phase] == engine.ResolvedUnrolled}, a, b)
	until := func(phase engine.Phase, hand int) {
		s.runUntil(func() bool {
			table := getOldest[api.Table](a)
			return slices.Contains([]engine.Phase{a.dashboard().Phase, b.dashboard().Phase}, phase) && (hand == 0 || table.Number == hand && table.ActionRequired)
		})
	}
	switch phase {
	case engine.Active:
		until(phase, 2)
	case engine.Failed:
		until(engine.WaitingForWallet, 0)
		a.press(api.Cancel)
	case engine.ResolvedStale:
		until(engine.Active, 0)
		backup, latest := b.backUp(), b.options.Dir
		until(engine.Active, 2)
		require.NoError(w.t, a.Close())
		require.NoError(w.t, b.Close())
		require.NoError(w.t, os.RemoveAll(latest))
		require.NoError(w.t, os.Rename(backup, latest))
		b.open()
		b.do(api.Press{Session: b.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		for b.dashboard().Phase != engine.ResolvedUnrolled {
			require.NoError(w.t, w.chain.Farm(1))
		}
		a.open()
		require.Equal(w.t, phase, a.dashboard().Phase)
	default:
		until(phase, 0)
	}
	synctest.Wait()
}
