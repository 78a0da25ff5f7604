package session_test

import (
	"context"
	"database/sql"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store"
	"hotpotato/session/wallets"
)

const lateCoinAmount chia.Mojos = 7_000_000_000

func (s *testPlayer) listArchivedKeys() []chia.Hash {
	synctest.Wait()
	hashes, err := s.ListArchivedKeyPuzzleHashes()
	require.NoError(s.t, err)
	return hashes
}

// farmUntilFinal returns when the players have no live session left.
func farmUntilFinal(seats ...*testPlayer) {
	for _, s := range seats {
		for range 4 {
			synctest.Wait()
			require.NoError(s.t, s.chain.Farm(engine.FinalityDepth))
		}
		require.Empty(s.t, listObjects[api.BackgroundSession](s))
	}
}

func playUntilArchived(a, b *testPlayer) {
	a.awaitFree()
	b.awaitFree()
	openSession(a, b, nil)
	keepDealing(a, b, 2)
	farmUntilFinal(a, b)
}

func (s *testPlayer) rescan() api.RescanStatus {
	s.do(api.Rescan{})
	synctest.Wait()
	return await(s, func(status api.RescanStatus) bool { return !status.Running })
}

func (w *world) payTo(puzzleHash chia.Hash, amount chia.Mojos) {
	network, err := w.chain.Network(w.ctx)
	require.NoError(w.t, err)
	require.NoError(w.t, w.chain.Faucet(w.ctx, rpc.FaucetRequest{Address: network.Address(puzzleHash), Amount: amount}))
	require.NoError(w.t, w.chain.Farm(3))
}

// requireLateCoinRecovered pays the key of the player's only session, which is archived, and rescans.
func (s *testPlayer) requireLateCoinRecovered() {
	keys := s.listArchivedKeys()
	require.Len(s.t, keys, 1)
	balance := await(s, func(w api.Wallet) bool { return w.Balance > 0 }).Balance
	history, err := s.Sessions(s.ctx, api.Query{})
	require.NoError(s.t, err)
	require.Equal(s.t, api.RescanStatus{Full: true, SessionCount: 1}, s.rescan())

	s.payTo(keys[0], lateCoinAmount)
	require.Equal(s.t, api.RescanStatus{Full: true, SessionCount: 1, RevivedCount: 1}, s.rescan())
	s.awaitNotice(api.TopicMoneyFound)
	require.Empty(s.t, listObjects[api.Dashboard](s))
	s.restart()
	s.awaitBalance(balance + lateCoinAmount)

	farmUntilFinal(s)
	require.Equal(s.t, api.RescanStatus{Full: true, SessionCount: 1}, s.rescan())
	historyAfter, err := s.Sessions(s.ctx, api.Query{})
	require.NoError(s.t, err)
	require.Equal(s.t, history, historyAfter)
}

func TestAFinishedSessionIsArchivedCompactlyAndRevivedByARescan(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		playUntilArchived(a, b)
		a.restart()
		require.Equal(t, 2, getOldest[api.Table](a).Number)
		require.Equal(t, buyIn+a.sumHistory(2), a.dashboard().Receipt.Payout)
		require.Empty(t, listObjects[api.RescanStatus](a), "no late payment can reach it, so it is not polled")

		db, err := sql.Open("sqlite", filepath.Join(a.options.Dir, store.FileName))
		require.NoError(t, err)
		var size int
		require.NoError(t, db.QueryRow("SELECT length(body) FROM archive").Scan(&size))
		require.NoError(t, db.Close())
		t.Logf("the archive entry has %d bytes", size)
		require.Less(t, size, 2100)

		a.requireLateCoinRecovered()
	})
}

func TestARescanMakesTheSameCallsForAnyNumberOfSessions(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		source := newSwitchableSource(w.chain)
		a, b := w.join("Ann", source.options("")), w.join("Bob", session.Options{})
		for sessionCount := 1; sessionCount <= 3; sessionCount++ {
			playUntilArchived(a, b)
			time.Sleep(5 * time.Second) // the wallet reads its balance at the last block
			w.chain.SetAutoFarming(false)
			time.Sleep(5 * time.Second)
			source.lookupCount.Store(0)
			require.Equal(t, sessionCount, a.rescan().SessionCount)
			a.awaitScan(isScanDone)
			require.EqualValues(t, 3+3, source.lookupCount.Load(), "the archive's lookups, and one for each 500 indexes")
			w.chain.SetAutoFarming(true)
		}
	})
}

func TestARescanRevivesAnUnspentChannelOrUnrollCoin(t *testing.T) {
	for _, unrolling := range []bool{false, true} {
		inWorld(t, func(t *testing.T, w *world) {
			source := newSwitchableSource(w.chain)
			options := source.options(t.TempDir())
			a, b := w.join("Ann", options), w.join("Bob", session.Options{})
			settings := getOldest[api.Settings](a)
			settings.Reserve = 0 // so that no coin is at the key
			a.do(api.SetSettings{Settings: settings})
			openSession(a, b, nil)
			w.replaceChain(source)
			await(a, offersDiscard)
			a.press(api.Discard)
			if unrolling {
				b.do(api.Press{Session: b.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
				b.awaitPhase(engine.Unrolling)
			}
			require.NoError(t, b.Close())

			source.node.Store(w.chain)
			a.restart()
			require.Equal(t, 1, a.rescan().RevivedCount)
			receipt := await(a, func(e api.BackgroundSession) bool { return e.Receipt != nil && e.Receipt.FundsReturned }).Receipt
			require.Equal(t, engine.ResolvedUnrolled, receipt.End)
			a.awaitBalance(wallet.StartingBalance)
		})
	}
}

func TestDustRevivesNoSessionOnARealNetwork(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinWithRealMoney("Ann", func(*api.Settings) {}), w.joinWithRealMoney("Bob", func(*api.Settings) {})
		a.challenge(b, api.SessionTerms{MyBuyIn: 1e12}, nil)
		b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
		await(a, func(d api.Dashboard) bool { return len(d.Buttons) > 0 && d.Buttons[0].ID == api.CashOut })
		a.press(api.CashOut)
		await(a, hasFundsReturned)
		await(a, func(s api.Safety) bool { return s.GuardedCount == 0 })
		require.Len(t, a.listArchivedKeys(), 1)
		key := a.listArchivedKeys()[0]
		maxDust := fees.NewSchedule(chia.Mainnet, 0).MinPrice(fees.KeyedSpendCost)

		w.payTo(key, maxDust)
		require.Equal(t, api.RescanStatus{Full: true, SessionCount: 1}, a.rescan())
		w.payTo(key, maxDust+1)
		require.Equal(t, 1, a.rescan().RevivedCount)
	})
}

// promptingKind connects a wallet that sends by itself, and whose prompt is never answered.
type promptingKind struct{ wallets.Simulator }

type promptingWallet struct{ chain.Wallet }

func (k promptingKind) Connect(ctx context.Context, config wallets.Config, source chain.Source, show func(string, string)) (chain.Wallet, error) {
	connected, err := k.Simulator.Connect(ctx, config, source, show)
	return promptingWallet{connected}, err
}

func (promptingWallet) SignsOnly() bool { return false }

func (promptingWallet) Pay(ctx context.Context, _ chain.PaymentRequest) (chain.Payment, error) {
	<-ctx.Done()
	return chain.Payment{}, ctx.Err()
}

func TestALatePaymentIsFoundAtStartAndEachHour(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.ctx = t.Context() // the test outlasts the world's timeout
		source := newSwitchableSource(w.chain)
		a := w.join("Ann", session.Options{Dir: t.TempDir(), Wallets: []wallets.Kind{promptingKind{wallets.Simulator{Source: source}}}})
		b := w.join("Bob", session.Options{})
		invite(b, a)
		a.awaitPhase(engine.WaitingForWallet)
		synctest.Wait() // the wallet must be prompting before its chain is replaced
		require.NoError(t, b.Close())
		w.replaceChain(source)
		await(a, offersDiscard)
		a.press(api.Discard)
		source.node.Store(w.chain)

		a.restart()
		require.Equal(t, api.RescanStatus{SessionCount: 1}, getOldest[api.RescanStatus](a))
		w.payTo(a.listArchivedKeys()[0], lateCoinAmount)
		time.Sleep(59 * time.Minute)
		require.Empty(t, listObjects[api.Notice](a))
		time.Sleep(2 * time.Minute)
		require.Equal(t, api.TopicMoneyFound, getOldest[api.Notice](a).Topic)
		require.Equal(t, wallet.StartingBalance+lateCoinAmount, getOldest[api.Wallet](a).Balance)
	})
}
