package session_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games/catalog"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/store"
)

var errDiskFull = errors.New("the disk is full")

// listDurableState is what a restart must bring back exactly.
func listDurableState(s *testPlayer) []any {
	tables, dashboards := listObjects[api.Table](s), listObjects[api.Dashboard](s)
	for i := range tables {
		tables[i].Since = time.Time{}
	}
	for i := range dashboards {
		dashboards[i].WaitingSince, dashboards[i].Liveness = time.Time{}, ""
	}
	return []any{
		tables, dashboards, listObjects[api.BetweenHands](s), listObjects[api.Choice](s), listObjects[api.Notice](s),
		listObjects[api.UI](s), listObjects[api.Settings](s), listObjects[api.Hub](s),
	}
}

func TestARestartAtEachStepIsInvisible(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{Dir: t.TempDir()})
		openSession(a, b, &poker)
		for _, step := range []func(){
			func() { a.do(api.SetUI{Name: "tab", Value: "game"}) },
			func() { b.answer(api.TopicProposal, api.Yes) },
			func() { a.do(chooseMove(a.awaitAsked())) },
			func() { a.press(api.GoOnChain) },
			func() { a.answer(api.TopicGoOnChain, api.No) },
			func() { b.do(chooseMove(b.awaitAsked())) },
			func() { b.do(api.PlayAgain{State: await[api.BetweenHands](b, nil).State}) },
			func() { a.answer(api.TopicProposal, api.No) },
			func() { startHand(a, b) },
			func() { a.press(api.LeaveAfterHand) },
			func() { play(hasFundsReturned, a, b) },
			func() { time.Sleep(10 * time.Minute) }, // until the keys are archived
		} {
			step()
			for _, s := range []*testPlayer{a, b} {
				before := listDurableState(s)
				s.restart()
				require.Equal(t, before, listDurableState(s))
			}
		}
		requireBothSettled(a, b, engine.ResolvedClean, 2)
	})
}

// durableStore keeps its records when its player closes, as a disk would.
type durableStore struct{ *watchedStore }

func (durableStore) Close() error { return nil }

// Each commit of a whole session fails in turn. Half the time the disk comes back, and half the
// time the program is restarted, with all that it had not stored lost.
func TestEachWriteFailsInTurn(t *testing.T) {
	for failing, failed := int64(1), true; failed; failing++ {
		inWorld(t, func(t *testing.T, w *world) {
			disk := &watchedStore{Store: store.NewInMemory()}
			a, b := w.join("Ann", session.Options{Store: durableStore{disk}}), w.join("Bob", session.Options{})
			openSession(a, b, &poker)
			a.do(api.KeepDealing{Session: a.awaitSessionID(), On: true, Hands: 2})
			b.do(api.KeepDealing{Session: b.awaitSessionID(), On: true, Hands: 2})
			synctest.Wait()
			disk.failFrom.Store(disk.commits.Load() + (failing+1)/2)
			b.answer(api.TopicProposal, api.Yes)
			failed = playUntilFrozen(a, b)

			if failed {
				var leaked atomic.Bool
				w.hub.SetInterceptor(func(parcel memhub.Packet) []memhub.Packet {
					leaked.CompareAndSwap(false, parcel.From == a.id)
					return []memhub.Packet{parcel}
				})
				time.Sleep(20 * time.Second)
				require.False(t, leaked.Load(), "a frame left while the profile could not be written")
				require.ErrorContains(t, a.try(api.StartOver{}), errDiskFull.Error())
				if failing%2 == 0 {
					a.restart()
				}
			}
			disk.failFrom.Store(0)
			time.Sleep(2 * time.Second)
			require.Empty(t, listObjects[api.Safety](a)[0].StorageError)
			play(hasFundsReturned, a, b)
			requireBothSettled(a, b, engine.ResolvedClean, 2)
		})
	}
}

func playUntilFrozen(a, b *testPlayer) bool {
	for !hasFundsReturned(listObjects[api.Dashboard](a)[0]) {
		for _, s := range []*testPlayer{a, b} {
			if listObjects[api.Safety](a)[0].StorageError != "" {
				return true
			}
			if tables := listObjects[api.Table](s); len(tables) > 0 && tables[0].ActionRequired {
				s.do(chooseMove(tables[0]))
			}
		}
	}
	return false
}

func TestAHandCarriesOnOnChain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		startHand(a, b)
		a.awaitAsked()
		a.do(api.DisconnectWallet{})
		a.press(api.GoOnChain)
		require.Contains(t, a.awaitChoice(api.TopicGoOnChain).Text, "15 blocks")
		a.answer(api.TopicGoOnChain, api.Yes)
		require.True(t, b.awaitNotice(api.TopicChannel).Alarm)
		await(b, func(d api.Dashboard) bool { return d.Deadline != nil && d.Deadline.Blocks > 0 })
		await(a, func(table api.Table) bool { return table.OnChain && table.Deadline != nil })

		play(hasFundsReturned, a, b)
		a.do(api.ConnectWallet{Kind: api.SimulatorWallet})
		requireBothSettled(a, b, engine.ResolvedUnrolled, 1)
		require.Equal(t, referee.SettledCleanly, listObjects[api.Dashboard](a)[0].Games[0].End)
		require.Equal(t, listObjects[api.Table](a)[0].Outcome.Net, a.requireSettled(engine.ResolvedUnrolled).Won)
		require.Empty(t, listObjects[api.Notice](a))
	})
}

func TestStartOverSeesTheOldSessionThroughBehindANewOne(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b, c := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{}), w.join("Cat", session.Options{})
		openSession(a, b, nil)
		startHand(a, b)
		a.do(chooseMove(a.awaitAsked()))
		require.NoError(t, b.Close()) // and never comes back
		old := a.awaitSessionID()

		a.restart()
		require.True(t, await[api.Safety](a, nil).Resumed)
		a.do(api.StartOver{})
		require.Equal(t, buyIn, await[api.BackgroundSession](a, nil).AtRisk)
		a.awaitFree()
		openSession(a, c, nil)
		require.Equal(t, 2, listObjects[api.Safety](a)[0].GuardedCount)
		keepDealing(a, c, 2)
		won := await(a, hasFundsReturned).Receipt.Won

		require.NoError(t, a.mirror.Wait(w.ctx, func() bool { return len(api.All[api.BackgroundSession](a.mirror)) == 0 }))
		a.awaitBalance(wallet.StartingBalance + poker.Stake + chia.Mojos(won))
		played, err := a.Games(w.ctx, api.Query{Session: old})
		require.NoError(t, err)
		require.Len(t, played, 1)
		require.Equal(t, referee.OpponentTimedOut, played[0].End)

		time.Sleep(10 * time.Minute)
		require.NoError(t, a.Close())
		left, err := store.Open(a.options.Dir)
		require.NoError(t, err)
		defer left.Close()
		for group := range left.Load() {
			require.NotRegexp(t, "^channel/|^link/|"+old, group, "keys must leave the live records once the results are buried")
		}
	})
}

func TestAHandResumesWithNoWalletAndOtherSettings(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		startHand(a, b)
		asked := a.awaitAsked()
		a.do(api.DisconnectWallet{})
		settings := getOldest[api.Settings](a)
		settings.Fee, settings.Reserve, settings.Window = 1000, 4000, 500
		a.do(api.SetSettings{Settings: settings})

		a.restart()
		require.Equal(t, api.Disconnected, getOldest[api.Wallet](a).Link)
		require.Equal(t, settings, getOldest[api.Settings](a))
		require.Equal(t, asked.Table, getOldest[api.Table](a).Table)
		a.press(api.LeaveAfterHand)
		play(hasFundsReturned, a, b)
		a.do(api.ConnectWallet{Kind: api.SimulatorWallet})
		requireBothSettled(a, b, engine.ResolvedClean, 1)
	})
}

// The peer is gone for good, and the player restarts straight after walking away.
func TestWalkingAwayInAnyPhaseShowsTheStakeAndBringsItHome(t *testing.T) {
	for _, phase := range []engine.Phase{
		engine.WaitingForWallet, engine.OfferSent, engine.TransactionPending, engine.Active,
		engine.ShuttingDown, engine.ShutdownPending, engine.GoingOnChain, engine.Unrolling,
	} {
		t.Run(string(phase), func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				a, b := w.join("Ann", session.Options{Store: newCrashingStore()}), w.join("Bob", session.Options{Store: newCrashingStore()})
				s := w.startScenario(scenario{catalog.Standard()[0], endings[phase] == engine.ResolvedUnrolled}, a, b)
				s.runUntil(func() bool { return a.dashboard().Phase == phase || b.dashboard().Phase == phase })
				if a.dashboard().Phase != phase {
					a, b = b, a
				}
				require.NoError(t, b.Close())
				time.Sleep(2 * time.Minute)
				d := a.dashboard()
				atRisk := getOldest[api.Safety](a).AtRisk
				require.Equal(t, d.LocalBalance+d.InPlay/2, atRisk)
				require.InDelta(t, float64(buyIn), float64(atRisk), float64(2*handOf(s.game).Stake))

				if d.Buttons[0].ID == api.Abandon {
					a.press(api.Abandon)
					require.Contains(t, a.awaitChoice(api.TopicAbandon).Text, atRisk.FormatIn(getOldest[api.Settings](a).Unit))
					a.answer(api.TopicAbandon, api.Yes)
				} else {
					a.do(api.StartOver{})
				}
				require.Empty(t, listObjects[api.Dashboard](a))
				a.restart()
				w.chain.SetAutoFarming(true)
				receipt := await(a, func(e api.BackgroundSession) bool { return e.Receipt != nil && e.Receipt.FundsReturned }).Receipt
				require.GreaterOrEqual(t, receipt.Payout, d.LocalBalance)
				a.awaitBalance(wallet.StartingBalance - buyIn + receipt.Payout - receipt.Fees)
			})
		})
	}
}
