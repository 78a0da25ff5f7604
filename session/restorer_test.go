package session_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/wallet"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/memhub"
	"hotpotato/session/stdio"
	"hotpotato/session/table"
	"hotpotato/session/transport"
)

// A lossFixture is an open session in which owner will lose the disk, and keeper holds the backups.
type lossFixture struct {
	*world
	owner, keeper *testPlayer
	recoveryKey   api.Secret
	// replayer lets the keeper publish an earlier state.
	replayer *cheat.Replayer

	mutex sync.Mutex
	// lastReturned is the keeper's latest return to the owner, and replacement what is delivered in its place.
	lastReturned, replacement []byte
}

func (w *world) openLossFixture(options session.Options) *lossFixture {
	f := &lossFixture{world: w, replayer: cheat.NewReplayer()}
	options.Dir, options.KDFParams = w.t.TempDir(), newKeyOptions(w.t).KDFParams
	f.owner, f.keeper = w.join("Ann", options), w.join("Bob", session.Options{Cheat: f.replayer})
	f.recoveryKey = f.owner.createWallet(testPassphrase)
	keeperID := f.keeper.id
	w.hub.SetInterceptor(func(packet memhub.Packet) []memhub.Packet {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		if _, isBackup := transport.ParseReturnedBackup(packet.Payload); isBackup && packet.From == keeperID {
			if f.lastReturned = packet.Payload; f.replacement != nil {
				packet.Payload = f.replacement
			}
		}
		return []memhub.Packet{packet}
	})
	openSession(f.owner, f.keeper, nil)
	return f
}

// playFoldedHand is foldHand, and then waits until its backups are due.
func (f *lossFixture) playFoldedHand(winner, loser *testPlayer) {
	foldHand(winner, loser)
	time.Sleep(table.BackupInterval + 2*time.Second) // on the simulated clock
}

// captureBackup restarts the owner, and returns the backup that the keeper then returns unasked.
func (f *lossFixture) captureBackup() []byte {
	f.owner.restart()
	time.Sleep(10 * time.Second)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	returned := f.lastReturned
	require.NotNil(f.t, returned)
	f.lastReturned = nil
	return returned
}

func (f *lossFixture) replaceReturnedBackups(payload []byte) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.replacement = payload
}

// loseDisk replaces the owner with an empty profile.
func (f *lossFixture) loseDisk() {
	require.NoError(f.t, f.owner.Close())
	options := f.owner.options
	options.Dir = f.t.TempDir()
	f.owner = f.openPlayer("Restored", options)
}

func (f *lossFixture) restoreKey() {
	f.owner.do(api.RestoreWallet{RecoveryKey: f.recoveryKey, NewPassphrase: testPassphrase})
}

func (f *lossFixture) reconnect() {
	f.owner.do(api.ConnectHub{Address: f.address, Alias: "Ann"})
	f.owner.do(api.ConnectWallet{Kind: api.SimulatorWallet})
}

func (f *lossFixture) restoreOwner() {
	f.loseDisk()
	f.restoreKey()
	f.reconnect()
}

// requireChannelUnspent lets several timeouts of a program pass, and checks that nothing was published.
func (f *lossFixture) requireChannelUnspent() {
	f.t.Helper()
	time.Sleep(3 * time.Minute)
	dashboard := f.owner.dashboard()
	require.Equal(f.t, engine.Active, dashboard.Phase)
	records, err := f.chain.CoinsByID(f.ctx, []chia.Hash{dashboard.Coins[0].ID})
	require.NoError(f.t, err)
	require.Zero(f.t, records[0].Spent)
}

func TestLostDiskIsRestoredAndCashedOutExactly(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		f := w.openLossFixture(session.Options{})
		f.owner.restart() // backups are sealed while the key is locked
		f.playFoldedHand(f.owner, f.keeper)
		f.playFoldedHand(f.owner, f.keeper)
		expected := f.owner.dashboard()
		require.Greater(t, expected.LocalBalance, w.buyIn)

		f.restoreOwner()
		choice := f.owner.awaitChoice(api.TopicCloseOffer)
		require.Equal(t, &api.CloseOffer{ChoiceID: choice.ID, OfferedBalance: expected.LocalBalance, BackupBalance: expected.LocalBalance}, choice.CloseOffer)
		require.Contains(t, choice.Text, "They offer you 1 020 000 000 000 mojos. Your backup shows 1 020 000 000 000 mojos.")
		restored := f.owner.dashboard()
		require.Equal(t, []any{expected.Session, expected.Peer, expected.Terms, 2, true},
			[]any{restored.Session, restored.Peer, restored.Terms, restored.Hands, restored.PossibleDataLoss})
		require.Empty(t, listObjects[api.BetweenHands](f.owner))

		f.owner.do(api.Answer{Choice: choice.ID, Option: api.No})
		require.Empty(t, listObjects[api.Choice](f.owner))
		f.owner.press(api.CashOut)
		f.owner.awaitChoice(api.TopicCloseOffer)
		f.owner.restart()
		f.owner.answer(api.TopicCloseOffer, api.Yes)
		requireBothSettled(f.owner, f.keeper, engine.ResolvedClean, 2)
		require.Equal(t, expected.LocalBalance, f.owner.dashboard().Receipt.Payout)
	})
}

func TestProfileWithAnotherHubIDIsFoundByItsAlias(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		f := w.openLossFixture(session.Options{})
		f.playFoldedHand(f.keeper, f.owner)
		expected, previousID := f.owner.dashboard().LocalBalance, f.owner.id
		f.loseDisk()
		f.reconnect()
		f.restoreKey()
		require.NotEqual(t, previousID, f.owner.awaitFree().Me.ID)
		f.owner.answer(api.TopicCloseOffer, api.Yes)
		require.Equal(t, expected, await(f.owner, hasFundsReturned).Receipt.Payout)
		f.keeper.requireSettled(engine.ResolvedClean)
	})
}

func TestOldBackupMakesThePlayerSignNothingUnasked(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		f := w.openLossFixture(session.Options{})
		old := f.captureBackup()
		f.playFoldedHand(f.keeper, f.owner)
		latest, expected := f.captureBackup(), f.owner.dashboard().LocalBalance
		f.replaceReturnedBackups(old)
		f.restoreOwner()
		stale := f.owner.awaitChoice(api.TopicCloseOffer)
		require.Equal(t, &api.CloseOffer{ChoiceID: stale.ID, OfferedBalance: expected, BackupBalance: w.buyIn}, stale.CloseOffer)
		require.Contains(t, stale.Text, "The offer is 10 000 000 000 mojos less")

		botDone := make(chan error, 1)
		go func() { botDone <- bot.Bot{PeerTimeout: time.Minute}.Leave(w.ctx, f.owner) }()
		f.requireChannelUnspent()

		// The highest sequence number wins, in any order. The bot still leaves the answer to a person.
		for _, payload := range [][]byte{latest, old} {
			w.hub.Inject(memhub.Packet{From: f.keeper.id, To: api.Current[api.Hub](f.owner).Me.ID, Payload: payload})
		}
		f.requireChannelUnspent()
		offer := f.owner.dashboard().CloseOffer
		require.Equal(t, expected, offer.BackupBalance)
		require.True(t, api.IsStale(f.owner.try(api.Answer{Choice: stale.ID, Option: api.Yes})))
		f.owner.do(api.Answer{Choice: offer.ChoiceID, Option: api.Yes})
		require.Equal(t, expected, f.owner.requireSettled(engine.ResolvedClean).Payout)
		require.NoError(t, <-botDone)
	})
}

func TestForeignForgedOrReplayedBackupChangesNothing(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		foreign := w.openLossFixture(session.Options{}).captureBackup()
		f := w.openLossFixture(session.Options{})
		old := f.captureBackup()
		f.owner.do(api.UnlockWallet{Passphrase: testPassphrase})
		forged := slices.Clone(old)
		forged[len(forged)/2] ^= 1
		injectBackups := func(payloads ...[]byte) {
			for _, payload := range payloads {
				w.hub.Inject(memhub.Packet{From: f.keeper.id, To: f.owner.id, Payload: payload})
			}
			synctest.Wait()
		}

		f.playFoldedHand(f.owner, f.keeper)
		live := f.owner.dashboard()
		injectBackups(old, foreign, forged, old[:1], old[:40])
		require.Equal(t, live, f.owner.dashboard())
		f.playFoldedHand(f.owner, f.keeper)

		f.owner.press(api.CashOut)
		requireBothSettled(f.owner, f.keeper, engine.ResolvedClean, 2)
		balance := api.Current[api.Wallet](f.owner).Balance
		require.Greater(t, balance, wallet.StartingBalance)
		closeTables(f.owner)
		require.NoError(t, w.chain.Farm(3*engine.FinalityDepth))
		require.NoError(t, f.owner.mirror.Wait(w.ctx, func() bool { return len(api.All[api.BackgroundSession](f.owner.mirror)) == 0 }))
		injectBackups(old)
		require.Empty(t, listObjects[api.Dashboard](f.owner), "a finished session is not restored")

		ownerID := f.owner.id
		f.restoreOwner()
		f.owner.id = f.owner.awaitFree().Me.ID
		require.Equal(t, ownerID, f.owner.id)
		injectBackups(foreign, forged)
		require.Empty(t, listObjects[api.Dashboard](f.owner))
		injectBackups(old)
		f.owner.awaitPhase(engine.ResolvedClean)
		require.Empty(t, listObjects[api.Choice](f.owner))
		require.Equal(t, balance, api.Current[api.Wallet](f.owner).Balance)
	})
}

func TestRestoredSessionIsClosedThroughARealHubAndStdio(t *testing.T) {
	w := newWorld(t, time.Minute)
	serveOverSockets(t, w)
	f := &lossFixture{world: w, owner: w.join("Ann", newKeyOptions(t)), keeper: w.join("Bob", session.Options{Dir: t.TempDir()})}
	f.recoveryKey = f.owner.createWallet("")
	openSession(f.owner, f.keeper, nil)
	startHand(f.owner, f.keeper)
	play(hands(1), f.owner, f.keeper)
	expected := await(f.keeper, hands(1)).RemoteBalance
	require.NoError(t, f.keeper.Close()) // a hub may not report a quick reconnection, which costs half a minute
	f.restoreOwner()
	f.owner.awaitFree()
	f.keeper.open()

	input, inputWriter := io.Pipe()
	outputReader, output := io.Pipe()
	go func() {
		output.CloseWithError(stdio.Serve(w.ctx, f.owner, stdio.Options{Kinds: []api.Kind{api.KindChoice}}, input, output))
	}()
	for lines := bufio.NewScanner(outputReader); lines.Scan(); {
		var line struct {
			Patches []struct {
				Object struct {
					CloseOffer struct{ Choice, Offered, Backup string } `json:"close_offer"`
				}
			}
		}
		require.NoError(t, json.Unmarshal(lines.Bytes(), &line))
		if len(line.Patches) > 0 && line.Patches[0].Object.CloseOffer.Backup != "" {
			offer := line.Patches[0].Object.CloseOffer
			require.Equal(t, fmt.Sprint(uint64(expected)), offer.Offered)
			require.NotContains(t, lines.Text(), "awaits_tower", "this hub has no tower")
			_, err := fmt.Fprintf(inputWriter, `{"do":"answer","choice":%q,"option":"yes"}`+"\n", offer.Choice)
			require.NoError(t, err)
			require.NoError(t, inputWriter.Close())
		}
	}
	require.Equal(t, expected, f.owner.requireSettled(engine.ResolvedClean).Payout)
}
