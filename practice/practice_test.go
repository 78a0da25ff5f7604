package practice

import (
	"context"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A testPlayer is the person in a practice room.
type testPlayer struct {
	*Practice
	t     testing.TB
	ctx   context.Context
	cache *api.Cache
}

func openPractice(t testing.TB, dir string) testPlayer {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	p, err := Open(ctx, dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return testPlayer{p, t, ctx, api.Watch(p)}
}

func waitForObject[T api.Object](v testPlayer, match func(T) bool) T {
	v.t.Helper()
	object, err := api.Await(v.ctx, v.cache, match)
	require.NoError(v.t, err, "%+v\n%+v", api.All[T](v.cache), api.All[api.LogLine](v.cache))
	return object
}

func (v testPlayer) deal(bot Bot) api.Table {
	require.NoError(v.t, v.Play(v.ctx, waitForObject(v, func(p api.LobbyPlayer) bool { return p.Alias == bot.Alias && p.UnavailableReason == "" })))
	return waitForObject(v, func(table api.Table) bool { return table.ActionRequired })
}

func (v testPlayer) finishHand() api.Table {
	for {
		table := waitForObject(v, func(table api.Table) bool { return table.ActionRequired || table.Outcome != nil })
		if table.Outcome != nil {
			return table
		}
		game, err := catalog.Standard().Find(table.Terms.Game)
		require.NoError(v.t, err)
		err = v.Do(v.ctx, api.Play{State: table.State, Action: game.ChooseBotAction(games.Fixed, table.Table, rand.New(rand.NewPCG(1, 2)))})
		require.True(v.t, err == nil || api.IsStale(err), err)
	}
}

// waitForPayout waits for the session's money, and gives its receipt once the wallet agrees with it.
func (v testPlayer) waitForPayout(won int64) api.Receipt {
	receipt := *waitForObject(v, func(d api.Dashboard) bool { return d.Receipt != nil && d.Receipt.FundsReturned }).Receipt
	waitForObject(v, func(w api.Wallet) bool {
		return int64(w.Balance) == int64(wallet.StartingBalance-receipt.Fees)+won
	})
	return receipt
}

func TestEveryBotDealsAndPaysAcrossARestart(t *testing.T) {
	for _, bot := range ListBots() {
		t.Run(bot.Alias, func(t *testing.T) {
			dir := t.TempDir()
			v := openPractice(t, dir)
			dealt := v.deal(bot)
			require.Equal(t, bot.Game, dealt.Terms.Game)
			require.NoError(t, v.Close())

			v = openPractice(t, dir)
			require.Equal(t, dealt.Actions, waitForObject(v, func(table api.Table) bool { return table.ActionRequired }).Actions)
			table := v.finishHand()
			require.NoError(t, v.Do(v.ctx, api.Press{Session: table.Session, Button: api.CashOut}))
			require.Equal(t, engine.ResolvedClean, v.waitForPayout(table.Outcome.Net).End)
			require.NotEqual(t, table.Session, v.deal(bot).Session)
		})
	}
}

func TestABotAcceptsARematch(t *testing.T) {
	v := openPractice(t, t.TempDir())
	v.deal(ListBots()[0])
	previous := v.finishHand()
	require.NoError(t, v.Do(v.ctx, api.Press{Session: previous.Session, Button: api.CashOut}))
	require.NoError(t, v.Do(v.ctx, api.Rematch{Session: previous.Session, BuyIn: BuyIn}))
	next := waitForObject(v, func(table api.Table) bool { return table.Session != previous.Session && table.ActionRequired })
	require.Equal(t, previous.Terms, next.Terms)
}

// At the chain's own pace this would take eight minutes.
func TestWaitsOnChainAreFastForwarded(t *testing.T) {
	v := openPractice(t, t.TempDir())
	table := v.deal(ListBots()[0])
	require.NoError(t, v.Do(v.ctx, api.Press{Session: table.Session, Button: api.GoOnChain, Confirmed: true}))
	waitForObject(v, func(d api.Dashboard) bool { return d.Awaited == engine.AwaitOurMove })
	require.True(t, (&demandTracker{cache: v.cache}).computeDemand(time.Now()).isBlocked, "the player's own clock is running")
	outcome := v.finishHand().Outcome
	require.Empty(t, outcome.Badge)
	require.Equal(t, engine.ResolvedUnrolled, v.waitForPayout(outcome.Net).End)
}

func TestPracticeKeepsToItself(t *testing.T) {
	dir := t.TempDir()
	v := openPractice(t, dir)
	require.True(t, waitForObject(v, func(w api.Wallet) bool { return w.Balance > 0 }).PlayMoney)
	for _, action := range []api.Action{api.ConnectHub{Address: "localhost"}, api.ConnectWallet{}, api.DisconnectHub{}, api.DisconnectWallet{}} {
		require.ErrorContains(t, v.Do(v.ctx, action), "Practice has its own")
	}
	require.ErrorContains(t, v.Play(v.ctx, api.LobbyPlayer{}), "not one of the house bots")
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	require.Equal(t, DirName, entries[0].Name())

	_, err = Open(v.ctx, dir)
	require.ErrorContains(t, err, "another program is using it")
}

func BenchmarkFirstLaunchToFirstCard(b *testing.B) {
	for b.Loop() {
		v := openPractice(b, b.TempDir())
		v.deal(ListBots()[0])
		require.NoError(b, v.Close())
	}
}

func TestOneTableGoesOnChainWhileTheOthersPlay(t *testing.T) {
	v := openPractice(t, t.TempDir())
	var sessionIDs []string
	for _, bot := range ListBots() {
		require.NoError(t, v.Play(v.ctx, waitForObject(v, func(p api.LobbyPlayer) bool { return p.Alias == bot.Alias && p.UnavailableReason == "" })))
	}
	for _, bot := range ListBots() {
		id := waitForObject(v, func(d api.Dashboard) bool { return d.Peer.Alias == bot.Alias }).Session
		waitForObject(v, func(table api.Table) bool { return table.Session == id && table.ActionRequired })
		sessionIDs = append(sessionIDs, id)
	}
	goOnChain := func(id string) {
		require.NoError(t, v.Do(v.ctx, api.Press{Session: id, Button: api.GoOnChain, Confirmed: true}))
	}
	goOnChain(sessionIDs[0])
	waitForObject(v, func(d api.Dashboard) bool { return d.Awaited == engine.AwaitOurMove })
	goOnChain(sessionIDs[1])
	waitForObject(v, func(d api.Dashboard) bool { return d.Session == sessionIDs[1] && d.Awaited == engine.AwaitUnroll })
	readHeight := func() uint32 {
		peak, err := v.venue.Chain.Peak(v.ctx)
		require.NoError(t, err)
		return peak.Height
	}
	height := readHeight() // one more block may come at the chain's own pace
	require.Never(t, func() bool { return readHeight() > height+1 }, 5*fastBlockTime, fastBlockTime, "the first table's clock was run down")

	require.NoError(t, bot.Bot{Strategy: games.Fixed}.Leave(v.ctx, v))
	var profit int64
	for i, id := range sessionIDs {
		receipt := waitForObject(v, func(d api.Dashboard) bool { return d.Session == id && d.Receipt != nil && d.Receipt.FundsReturned }).Receipt
		require.Equal(t, i < 2, receipt.End == engine.ResolvedUnrolled)
		require.Empty(t, waitForObject(v, func(table api.Table) bool { return table.Session == id }).Outcome.Badge, "nobody timed out")
		profit += receipt.Won - int64(receipt.Fees)
	}
	waitForObject(v, func(w api.Wallet) bool { return int64(w.Balance) == int64(wallet.StartingBalance)+profit })
}
