package session_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/tower/towertest"
)

func respondBadGateway(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }

// openCoveredLossFixture has the keeper return a backup from before the owner's last win.
func (w *world) openCoveredLossFixture() (*lossFixture, *towertest.Tower) {
	watchtower := towertest.Start(w.t, w.chain)
	f := w.openLossFixture(session.Options{TowerTransport: watchtower.Transport})
	f.playFoldedHand(f.keeper, f.owner)
	f.replaceReturnedBackups(f.captureBackup())
	f.playFoldedHand(f.owner, f.keeper)
	f.playFoldedHand(f.owner, f.keeper)
	f.owner.awaitCovered()
	return f, watchtower
}

func TestTowerAloneRestoresASessionWhoseOpponentIsGone(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		f, _ := w.openCoveredLossFixture()
		expected := f.owner.dashboard().LocalBalance
		require.NoError(t, f.keeper.Close())
		f.restoreOwner()
		require.Equal(t, expected, f.owner.awaitPhase(engine.Active).LocalBalance)
		f.requireChannelUnspent()
		f.owner.do(api.Press{Session: f.owner.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		require.Equal(t, expected, f.owner.requireSettled(engine.ResolvedUnrolled).Payout)
	})
}

func TestPreemptWaitsForTheTowersCopy(t *testing.T) {
	for name, isTowerReachable := range map[string]bool{"reachable": true, "unreachable at first": false} {
		t.Run(name, func(t *testing.T) {
			inMainnetWorld(t, func(t *testing.T, w *world) {
				f, watchtower := w.openCoveredLossFixture()
				expected := f.owner.dashboard().LocalBalance
				f.loseDisk()
				f.replayer.Publish(0)
				f.keeper.awaitPhase(engine.Unrolling)
				if !isTowerReachable {
					watchtower.Intercept(respondBadGateway)
				}
				f.restoreKey()
				f.reconnect()
				if !isTowerReachable {
					require.Less(t, f.owner.awaitPhase(engine.Unrolling).LocalBalance, w.buyIn)
					time.Sleep(5 * time.Minute)
					f.owner.restart()
					require.Equal(t, engine.Unrolling, f.owner.dashboard().Phase)
					watchtower.Intercept(watchtower.ServeHTTP)
				}
				require.Equal(t, expected, f.owner.requireSettled(engine.ResolvedUnrolled).Payout)
			})
		})
	}
}

func TestTowersLateAnswerCorrectsTheBackupBalance(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		f, watchtower := w.openCoveredLossFixture()
		expected := f.owner.dashboard().LocalBalance
		watchtower.Intercept(respondBadGateway)
		f.restoreOwner()
		require.Contains(t, f.owner.awaitChoice(api.TopicCloseOffer).Text, "Your watchtower has not answered yet")
		botDone := make(chan error, 1)
		go func() { botDone <- bot.Bot{}.Guard(w.ctx, f.owner) }()
		f.requireChannelUnspent()
		watchtower.Intercept(watchtower.ServeHTTP)
		f.requireChannelUnspent()
		offer := *f.owner.dashboard().CloseOffer
		require.Equal(t, api.CloseOffer{ChoiceID: offer.ChoiceID, OfferedBalance: expected, BackupBalance: expected}, offer)
		f.owner.do(api.Answer{Choice: offer.ChoiceID, Option: api.Yes})
		require.Equal(t, expected, f.owner.requireSettled(engine.ResolvedClean).Payout)
		require.NoError(t, <-botDone)
	})
}
