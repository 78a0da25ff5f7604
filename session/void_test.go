package session_test

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/export"
)

// startBranch copies the chain in dir, which must be idle, and starts the copy.
func (w *world) startBranch(dir string) *sim.Node {
	copyDir := w.t.TempDir()
	require.NoError(w.t, os.CopyFS(copyDir, os.DirFS(dir)))
	node, err := sim.Start(sim.Options{Dir: copyDir})
	require.NoError(w.t, err)
	w.t.Cleanup(func() { require.NoError(w.t, node.Close()) })
	return node
}

func TestHandsAreCancelledWhileAReorgUndoesTheFunding(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		chainDir := t.TempDir()
		funded, err := sim.Start(sim.Options{Dir: chainDir})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, funded.Close()) })
		source := newSwitchableSource(funded)
		a, b := w.join("Ann", source.options(t.TempDir())), w.join("Bob", source.options(""))
		a.awaitBalance(wallet.StartingBalance)
		b.awaitBalance(wallet.StartingBalance)
		synctest.Wait()
		unfunded := w.startBranch(chainDir)
		require.NoError(t, unfunded.Reorg(0, 100)) // past the funding's expiry
		openSession(a, b, nil)
		handCount := 0
		for a.dashboard().Profit == 0 {
			handCount++
			startHand(a, b)
			play(hands(handCount), a, b)
		}
		profit, played := a.dashboard().Profit, a.history()
		require.NoError(t, b.Close())
		totalNet := func() int64 {
			totals, err := a.Profit(w.ctx, api.Query{}, "", 1)
			require.NoError(t, err)
			return totals[0].Net
		}

		source.node.Store(unfunded)
		receipt := a.awaitPhase(engine.Failed).Receipt
		require.Equal(t, []int64{0, 0, 0}, []int64{receipt.Won, int64(receipt.Hands), totalNet()})
		require.Zero(t, getOldest[api.Table](a).Outcome.Net)
		require.Contains(t, a.awaitNotice(api.TopicChannel).Text, "hands are cancelled")
		var exported strings.Builder
		require.NoError(t, export.Exporter{History: a, Catalog: catalog.Standard()}.Write(w.ctx, &exported, api.Query{}, export.JSON))
		require.Equal(t, handCount, strings.Count(exported.String(), `"end":"`+string(referee.Cancelled)+`"`))
		require.Equal(t, handCount, strings.Count(exported.String(), `"net":"0"`))

		source.node.Store(funded)
		a.rescan() // the session may have been archived by now
		a.awaitBalance(wallet.StartingBalance + chia.Mojos(profit))
		require.Equal(t, played, a.history())
		require.Equal(t, profit, totalNet())
	})
}
