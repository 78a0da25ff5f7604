package session_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
	"hotpotato/session/memhub"
	"hotpotato/session/wallets"
)

func (w *world) deriveSessionSeed(text api.Secret, index uint32) keyring.Seed {
	key, err := keyring.ParseRecoveryKey(string(text))
	require.NoError(w.t, err)
	network, err := w.chain.Network(w.ctx)
	require.NoError(w.t, err)
	return key.DeriveSessionSeed(network.Genesis, index)
}

func (w *world) deriveSessionPuzzleHash(key api.Secret, index uint32) chia.Hash {
	version, err := protocol.Find(engine.Protocol)
	require.NoError(w.t, err)
	_, puzzleHash := engine.DeriveSpendKey(w.deriveSessionSeed(key, index), version)
	return puzzleHash
}

// countDeposits returns the number of payments that each of the first indexCount session keys has had.
func (w *world) countDeposits(key api.Secret, indexCount uint32) (counts []int) {
	for index := range indexCount {
		records, err := w.chain.CoinsByPuzzleHash(w.ctx, []chia.Hash{w.deriveSessionPuzzleHash(key, index)})
		require.NoError(w.t, err)
		ownIDs, count := map[chia.Hash]bool{}, 0
		for _, record := range records {
			ownIDs[record.ID()] = true
		}
		for _, record := range records {
			if !ownIDs[record.Parent] {
				count++
			}
		}
		counts = append(counts, count)
	}
	return counts
}

// dropFrames stops every frame between the players, until the returned function is called.
func (w *world) dropFrames() (resume func()) {
	w.hub.SetInterceptor(func(memhub.Packet) []memhub.Packet { return nil })
	return func() { w.hub.SetInterceptor(nil) }
}

func TestIndexAdvancesOnlyOnAPaymentRequest(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", newKeyOptions(t)), w.join("Bob", session.Options{})
		key := a.createWallet(testPassphrase)
		resume := w.dropFrames()
		invite(b, a)
		a.press(api.Cancel)
		a.awaitPhase(engine.Failed)
		require.NoError(t, w.chain.Farm(2*engine.FinalityDepth))
		await(a, func(safety api.Safety) bool { return safety.GuardedCount == 0 })
		time.Sleep(time.Minute) // on the simulated clock, for Bob's consent to expire
		seed := w.deriveSessionSeed(key, 0)
		require.Empty(t, findFilesContaining(t, a.options.Dir, seed[:]), "the seed is now that of a future session")
		archived, err := a.ListArchivedKeyPuzzleHashes()
		require.NoError(t, err)
		require.Empty(t, archived)

		resume()
		a.do(api.StartOver{})
		openSession(a, b, nil)
		require.Equal(t, []int{1, 0}, w.countDeposits(key, 2))
	})
}

func TestConcurrentSessionsHaveDistinctIndexes(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		options := newKeyOptions(t)
		options.MaxTables = 2
		house := w.join("House", options)
		key := house.createWallet("")
		house.restart()
		guests := []*testPlayer{w.join("Ann", session.Options{}), w.join("Bob", session.Options{})}
		w.chain.SetAutoFarming(false)
		resume := w.dropFrames()
		for index, guest := range guests {
			house.awaitFree()
			invite(guest, house)
			require.Len(t, listObjects[api.Dashboard](house), index+1)
		}
		resume()
		w.chain.SetAutoFarming(true)
		for _, guest := range guests {
			guest.awaitPhase(engine.Active)
		}
		require.Equal(t, []int{1, 1, 0}, w.countDeposits(key, 3))
	})
}

// A slowLookupSource takes a second of the simulated clock to look up several puzzle hashes.
type slowLookupSource struct{ *sim.Node }

func (s slowLookupSource) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	if len(hashes) > 1 {
		time.Sleep(time.Second)
	}
	return s.Node.CoinsByPuzzleHash(ctx, hashes)
}

func TestOldCopySkipsIndexesThatTheChainShowsAsUsed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", newKeyOptions(t)), w.join("Bob", session.Options{})
		key := a.createWallet(testPassphrase)
		require.NoError(t, a.Close())
		options := a.options
		options.Dir = filepath.Join(t.TempDir(), "copy")
		require.NoError(t, os.CopyFS(options.Dir, os.DirFS(a.options.Dir)))
		// More than one check covers.
		const usedCount = 40
		for index := range uint32(usedCount) {
			w.payTo(w.deriveSessionPuzzleHash(key, index), 1)
		}

		options.Wallets = []wallets.Kind{wallets.Simulator{Source: slowLookupSource{w.chain}}}
		old := w.openPlayer("Ann", options)
		old.id = old.awaitFree().Me.ID
		b.challenge(old, api.SessionTerms{MyBuyIn: buyIn}, nil)
		acceptance := api.AnswerChallenge{ID: old.awaitIncomingChallenge().ID, Accept: true}
		old.do(api.UnlockWallet{Passphrase: testPassphrase})
		old.do(acceptance)
		old.awaitPhase(engine.Active)
		require.Equal(t, []int{1, 1, 0}, w.countDeposits(key, usedCount+2)[usedCount-1:])
	})
}

// restoreOnNewProfile opens an empty profile, and connects the built-in wallet of key.
func (w *world) restoreOnNewProfile(key api.Secret) *testPlayer {
	options := newKeyOptions(w.t)
	options.Wallets = []wallets.Kind{wallets.Builtin{HubSource: w.chain}}
	s := w.openPlayer("Restored", options)
	s.do(api.RestoreWallet{RecoveryKey: key, NoPassphrase: true})
	require.Equal(w.t, api.ScanWaiting, s.getKeyring().Scan.State)
	s.do(api.ConnectWallet{Kind: api.BuiltinWallet, Fields: map[string]string{api.NodeField: api.HubNode}})
	return s
}

func (s *testPlayer) awaitScan(match func(api.RecoveryScan) bool) api.RecoveryScan {
	s.t.Helper()
	return *await(s, func(keys api.Keyring) bool { return keys.Scan != nil && match(*keys.Scan) }).Scan
}

// farmBlock farms one block, and lets the players react to it.
func (w *world) farmBlock() {
	require.NoError(w.t, w.chain.Farm(1))
	time.Sleep(5 * time.Second) // on the simulated clock
}

func isScanDone(scan api.RecoveryScan) bool { return scan.State == api.ScanDone }

func isScanSweeping(scan api.RecoveryScan) bool { return scan.State == api.ScanSweeping }

// requireSwept checks that amount, less the fee for coinCount coins, is all that the built-in wallet of key has.
// It returns that balance.
func (w *world) requireSwept(text api.Secret, amount chia.Mojos, coinCount uint64) chia.Mojos {
	w.t.Helper()
	key, err := keyring.ParseRecoveryKey(string(text))
	require.NoError(w.t, err)
	fee := fees.NewSchedule(chia.Mainnet, 0).Price(coinCount * fees.KeyedSpendCost)
	records, err := w.chain.CoinsByPuzzleHash(w.ctx, []chia.Hash{puzzles.Keyed{Key: key.DeriveWalletPublicKey()}.Hash()})
	require.NoError(w.t, err)
	require.Equal(w.t, amount-fee, chain.SumUnspent(records))
	return amount - fee
}

// sumSessionCoins returns the sum and the number of the unspent coins of one session index.
func (w *world) sumSessionCoins(key api.Secret, index uint32) (amount chia.Mojos, coinCount uint64) {
	records, err := w.chain.CoinsByPuzzleHash(w.ctx, []chia.Hash{w.deriveSessionPuzzleHash(key, index)})
	require.NoError(w.t, err)
	for _, record := range records {
		if record.Spent == 0 {
			amount, coinCount = amount+record.Amount, coinCount+1
		}
	}
	return amount, coinCount
}

func TestScanSweepsTheReserveOfAClosedChannel(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		source := newSwitchableSource(w.chain)
		a, b := w.join("Ann", source.options("")), w.join("Bob", session.Options{})
		key := a.createWallet("")
		restored := w.join("Restored", newKeyOptions(t))
		openSession(a, b, nil)
		source.dropsPushes.Store(true) // so that the close which confirms is not the one that returns Ann's reserve
		w.chain.SetAutoFarming(false)
		a.press(api.CashOut)
		for a.dashboard().Phase != engine.ResolvedClean {
			w.farmBlock()
		}
		require.NoError(t, a.Close())
		reserve, coinCount := w.sumSessionCoins(key, 0)
		require.NotZero(t, reserve)

		restored.do(api.RestoreWallet{RecoveryKey: key, NoPassphrase: true})
		restored.awaitScan(isScanSweeping)
		w.farmBlock()
		w.farmBlock()
		left, _ := w.sumSessionCoins(key, 0)
		require.Equal(t, reserve, left, "a reorg could still undo the close")
		w.chain.SetAutoFarming(true)
		scan := restored.awaitScan(isScanDone)
		require.Equal(t, [2]int{1 + keyring.GapLimit, 1}, [2]int{scan.IndexCount, scan.SessionCount})
		require.Equal(t, reserve, scan.Swept)
		w.requireSwept(key, reserve, coinCount)
		restored.awaitNotice(api.TopicMoneyFound)
		restored.restart()
		await(restored, func(wallet api.Wallet) bool { return wallet.Link == api.Connected })
		require.Nil(t, restored.getKeyring().Scan)
	})
}

func TestScanPassesAGapAndResumesAfterARestart(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a := w.openPlayer("Ann", session.Options{})
		key := a.createWallet("")
		const stake, lastIndex = 1e12, keyring.GapLimit - 1
		w.payTo(w.deriveSessionPuzzleHash(key, lastIndex), stake)
		w.payTo(w.deriveSessionPuzzleHash(key, lastIndex), 1000) // dust
		restored := w.join("Restored", newKeyOptions(t))
		w.chain.SetAutoFarming(false)

		restored.do(api.RestoreWallet{RecoveryKey: key, NewPassphrase: testPassphrase})
		require.EqualValues(t, stake, restored.awaitScan(isScanSweeping).Sweeping)
		restored.restart()
		w.chain.SetCongestion(20) // the sweep in the mempool must be replaced
		w.chain.SetAutoFarming(true)
		require.Contains(t, restored.awaitScan(func(api.RecoveryScan) bool { return true }).Summary, "passphrase")
		restored.do(api.UnlockWallet{Passphrase: testPassphrase})
		restored.awaitScan(isScanDone)
		left, _ := w.sumSessionCoins(key, lastIndex)
		require.EqualValues(t, 1000, left)
	})
}

func TestScanSweepsAStakeThatWasPaidButNotFunded(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, payer := w.joinWithApprovalWallet(0)
		b := w.join("Bob", session.Options{})
		key := a.createWallet("")
		invite(a, b)
		a.awaitPhase(engine.WaitingForWallet)
		w.dropFrames()
		payer.approval <- true
		synctest.Wait()
		require.NoError(t, a.Close())
		require.NoError(t, w.chain.Farm(1))
		stake, coinCount := w.sumSessionCoins(key, 0)
		require.Greater(t, stake, w.buyIn)

		restored := w.restoreOnNewProfile(key)
		require.Equal(t, stake, restored.awaitScan(isScanDone).Swept)
		restored.awaitBalance(w.requireSwept(key, stake, coinCount))
	})
}

func TestScanLeavesAnUnfinishedChannelUntilItEnds(t *testing.T) {
	// Only the initiator's stake is an ancestor of the channel coin. The receiver also has a hand in play.
	for _, side := range []engine.Side{engine.Initiator, engine.Receiver} {
		inMainnetWorld(t, func(t *testing.T, w *world) {
			a, b := w.join("Ann", session.Options{}), w.join("Bob", session.Options{Dir: t.TempDir()})
			key := a.createWallet("")
			for _, s := range []*testPlayer{a, b} {
				settings := await[api.Settings](s, nil)
				settings.Window, _ = engine.GameTimeouts(chia.Mainnet)
				s.do(api.SetSettings{Settings: settings})
			}
			if side == engine.Initiator {
				openSession(b, a, nil)
			} else {
				openSession(a, b, nil)
				w.hand.Timeout = 2 * engine.FinalityDepth
				startHand(a, b)
				a.awaitAsked()
				b.awaitAsked()
			}
			a.do(api.Rescan{})
			reserve, coinCount := w.sumSessionCoins(key, 0)
			require.Equal(t, reserve, a.awaitScan(isScanDone).InUse, "the session is live")
			require.NoError(t, a.Close())

			restored := w.restoreOnNewProfile(key)
			scan := restored.awaitScan(isScanDone)
			require.Equal(t, [2]any{reserve, 1}, [2]any{scan.Unfinished, scan.UnfinishedCount})
			require.Contains(t, scan.Summary, "unfinished")

			b.do(api.Press{Session: b.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
			if side == engine.Receiver {
				// The unroll has finished, and only the game coin keeps the channel unfinished.
				await(b, func(d api.Dashboard) bool {
					return d.Awaited == engine.AwaitOurMove || d.Awaited == engine.AwaitTheirMove
				})
				require.NoError(t, b.Close())
				require.NoError(t, w.chain.Farm(engine.FinalityDepth+1))
				restored.do(api.Rescan{})
				require.Equal(t, reserve, restored.awaitScan(isScanDone).Unfinished)
				b.open()
			}
			play(func(d api.Dashboard) bool {
				if left, _ := w.sumSessionCoins(key, 0); left != reserve {
					t.Errorf("the reserve was spent in phase %s", d.Phase)
				}
				return d.Receipt != nil
			}, b)
			require.Equal(t, reserve, restored.awaitScan(func(scan api.RecoveryScan) bool { return isScanDone(scan) && scan.UnfinishedCount == 0 }).Swept)
			w.requireSwept(key, reserve, coinCount)
		})
	}
}
