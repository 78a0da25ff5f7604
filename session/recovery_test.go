package session_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/store"
)

// backUp copies the profile as a player would, with the program closed.
func (s *testPlayer) backUp() (dir string) {
	dir = filepath.Join(s.t.TempDir(), "backup")
	require.NoError(s.t, s.Close())
	require.NoError(s.t, os.CopyFS(dir, os.DirFS(s.options.Dir)))
	s.open()
	return dir
}

func (s *testPlayer) restore(backup string) {
	s.options.Dir = backup
	s.restart()
}

// requireRollbackDetectedAndPaid checks that an old copy was found out, and gets its due when the peer goes on chain.
func requireRollbackDetectedAndPaid(old, peer *testPlayer, won int64) {
	old.t.Helper()
	time.Sleep(time.Minute)
	notices := listObjects[api.Notice](old)
	require.Len(old.t, notices, 1)
	require.Equal(old.t, "This profile may be an old copy", notices[0].Title)
	require.Empty(old.t, listObjects[api.BetweenHands](old))
	require.Equal(old.t, engine.Active, listObjects[api.Dashboard](old)[0].Phase, "an old copy must not unroll unasked")
	peer.do(api.Press{Session: peer.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
	await(old, hasFundsReturned)
	old.awaitBalance(wallet.StartingBalance + chia.Mojos(won))
}

func TestAnOldCopyStopsPlayAndStillGetsPaid(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		backup := a.backUp()
		startHand(a, b)
		play(hands(1), a, b)
		won := listObjects[api.Dashboard](a)[0].Profit
		time.Sleep(30 * time.Minute)

		a.restore(backup)
		requireRollbackDetectedAndPaid(a, b, won)
	})
}

// If it sent as many messages as it had lost, no ack would ever give it away.
func TestAnOldCopySignsNothingBeforeItHearsThePeer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		openSession(b, a, nil) // Ann holds the potato
		backup := a.backUp()
		a.propose(poker)
		b.awaitChoice(api.TopicProposal)
		time.Sleep(time.Minute)

		release := w.holdFrames()
		a.restore(backup)
		synctest.Wait()
		a.propose(api.HandTerms{Game: poker.Game, Stake: 2 * poker.Stake})
		require.Zero(t, listObjects[api.Dashboard](a)[0].Updates, "a second state was signed as the first")
		release()
		requireRollbackDetectedAndPaid(a, b, 0)
	})
}

func TestAnOldCopyThatMissedOnlyThePeersMessagesIsToldSo(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		backup := a.backUp()
		b.propose(poker)
		a.awaitChoice(api.TopicProposal)
		time.Sleep(time.Minute)

		a.restore(backup)
		requireRollbackDetectedAndPaid(a, b, 0)
	})
}

func TestARestartedPlayerIsAnsweredAtOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		time.Sleep(20 * time.Second) // until every ack is stored
		synctest.Wait()
		w.hub.SetInterceptor(func(memhub.Packet) []memhub.Packet { return nil })
		b.propose(poker)
		synctest.Wait()
		w.hub.SetInterceptor(nil)

		a.restart()
		require.Equal(t, api.PeerConnected, listObjects[api.Dashboard](a)[0].Liveness)
		require.Len(t, listObjects[api.Choice](a), 1, "what was lost in the restart must be sent again")
	})
}

func TestKeysWithoutTheirSessionAreNeverPassedOver(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		disk := durableStore{&watchedStore{Store: store.NewInMemory()}}
		a := w.join("Ann", session.Options{Store: disk})
		openSession(a, w.join("Bob", session.Options{}), nil)
		require.NoError(t, a.Close())
		groups := disk.Load()
		delete(groups, "contacts") // it holds no key, and a profile need not have it
		for group, records := range groups {
			require.NoError(t, disk.Commit(store.Batch{Groups: map[string]store.Records{group: nil}}))
			opened, err := session.Open(a.options)
			if err == nil {
				require.NoError(t, opened.Close())
			}
			require.ErrorIs(t, err, store.ErrDamaged, "without %s", group)
			require.NoError(t, disk.Commit(store.Batch{Groups: map[string]store.Records{group: records}}))
		}
	})
}

// blockingStore stops its player's loop, as a closed lid stops the program.
type blockingStore struct {
	*store.Store
	nap atomic.Int64
}

func (s *blockingStore) Commit(batch store.Batch) error {
	time.Sleep(time.Duration(s.nap.Swap(0)))
	return s.Store.Commit(batch)
}

func TestAWakingLaptopReconnectsAtOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const nap = 20 * time.Minute
		disk := &blockingStore{Store: store.NewInMemory()}
		a, b := w.join("Ann", session.Options{Store: disk}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		synctest.Wait()
		disk.nap.Store(int64(nap))
		go a.try(api.SetUI{Name: "lid", Value: "closed"}) //nolint:errcheck // only the commit matters
		synctest.Wait()
		w.hub.DropSilently(a.id)
		b.propose(poker)
		time.Sleep(nap / 2)
		require.Equal(t, api.PeerDegraded, listObjects[api.Dashboard](b)[0].Liveness)

		time.Sleep(nap/2 + 2*time.Second)
		require.Len(t, listObjects[api.Choice](a), 1)
		require.Equal(t, api.PeerConnected, listObjects[api.Dashboard](b)[0].Liveness)
		a.answer(api.TopicProposal, api.Yes)
		play(hands(1), a, b)
	})
}

func TestTakingOverStopsTheFirstPlayerAndCarriesOn(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		startHand(a, b)
		asked := a.awaitAsked()
		_, err := session.Open(a.options)
		require.ErrorIs(t, err, store.ErrLocked)

		taken := make(chan error)
		go func() { taken <- store.RequestTakeover(w.ctx, a.options.Dir) }()
		require.ErrorIs(t, a.mirror.Wait(w.ctx, func() bool { return false }), api.ErrTakenOver)
		require.ErrorIs(t, a.try(chooseMove(asked)), api.ErrTakenOver)
		require.NoError(t, a.Close())
		require.NoError(t, <-taken)

		a.open()
		time.Sleep(5 * time.Second) // the request must not outlive its answer
		require.Equal(t, asked.State, a.awaitAsked().State)
		play(hands(1), a, b)
	})
}

func TestTheTimeToComeBackIsTheShortestThatBinds(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const block = 10 * time.Second
		a, b := w.openActiveSession()
		require.Equal(t, api.Safety{GuardedCount: 1, AtRisk: buyIn, MaxOfflineDuration: 15 * block}, listObjects[api.Safety](a)[0])
		a.propose(api.HandTerms{Game: poker.Game, Stake: poker.Stake, Timeout: 9})
		b.answer(api.TopicProposal, api.Yes)
		require.Equal(t, api.Safety{GuardedCount: 1, AtRisk: buyIn, MaxOfflineDuration: 9 * block}, listObjects[api.Safety](a)[0])

		b.do(chooseMove(b.awaitAsked()))
		b.do(api.Press{Session: b.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		await(a, func(table api.Table) bool { return table.Deadline != nil && table.Deadline.Blocks == 4 })
		require.Equal(t, 4*block, listObjects[api.Safety](a)[0].MaxOfflineDuration)
	})
}

func TestADamagedHistoryStopsNeitherPlayNorPayout(t *testing.T) {
	for _, table := range []string{"games", "sessions"} {
		inWorld(t, func(t *testing.T, w *world) {
			a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
			require.NoError(t, a.Close())
			corruptTable(t, filepath.Join(a.options.Dir, store.FileName), table)
			a.open()
			a.awaitFree()
			openSession(a, b, nil)
			require.Empty(t, getOldest[api.Safety](a).StorageError)
			keepDealing(a, b, 3)
			requireBothSettled(a, b, engine.ResolvedClean, 3)
			notices := listObjects[api.Notice](a)
			require.Len(t, notices, 1)
			require.Equal(t, "The history is damaged", notices[0].Title)
		})
	}
}

func corruptTable(t *testing.T, path, table string) {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	var offset int64
	require.NoError(t, db.QueryRow("SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = ?", table).Scan(&offset))
	require.NoError(t, db.Close())
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.WriteAt([]byte("a bad sector"), offset)
	require.NoError(t, err)
}

// A folder's name need not be UTF-8, and nor need an error that quotes one.
func TestTextThatIsNotUTF8DamagesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const folder = "/home/andr\xe9"
		a, p := w.joinWithApprovalWallet(0)
		a.do(api.ConnectWallet{Kind: api.SimulatorWallet, Fields: map[string]string{api.RootField: folder}})
		a.awaitFree()
		p.astray.Store(&chia.Network{Name: folder})
		invite(a, w.join("Bob", session.Options{}))
		a.awaitPhase(engine.Failed)

		a.restart()
		require.Equal(t, folder, getOldest[api.Wallet](a).Fields[api.RootField])
		require.Contains(t, a.dashboard().Receipt.Cause, folder)
	})
}
