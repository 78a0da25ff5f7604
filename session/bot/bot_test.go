package bot_test

import (
	"context"
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/games/krunk"
	"hotpotato/practice"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

type environment struct {
	t     *testing.T
	ctx   context.Context
	venue *practice.Environment
}

func newEnvironment(t *testing.T) environment {
	venue, err := practice.OpenEnvironmentInMemory(sim.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, venue.Close()) })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return environment{t, ctx, venue}
}

func (r environment) openPlayer(alias string) api.Player {
	player, err := r.venue.OpenPlayer(r.ctx, alias, session.Options{})
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = player.Close() }) // a test may have closed it
	return player
}

// startRun runs a bot, and gives a function that waits for its receipts and its error.
func (r environment) startRun(b bot.Bot, player api.Player) func() ([]api.Receipt, error) {
	var receipts []api.Receipt
	b.Strategy = games.Random
	b.Report = func(result bot.Result) error { receipts = append(receipts, result.Receipt); return nil }
	done := make(chan error, 1)
	go func() { done <- b.Run(r.ctx, player) }()
	return func() ([]api.Receipt, error) {
		err := <-done
		return receipts, err
	}
}

func (r environment) waitForReceipt(wait func() ([]api.Receipt, error)) api.Receipt {
	r.t.Helper()
	receipts, err := wait()
	require.NoError(r.t, err)
	require.Len(r.t, receipts, 1)
	return receipts[0]
}

func waitForObject[T api.Object](r environment, player api.Player, match func(T) bool) T {
	r.t.Helper()
	seen := api.Watch(player)
	defer seen.Close()
	object, err := api.Await(r.ctx, seen, match)
	require.NoError(r.t, err)
	return object
}

func newOrder(hands int) *bot.Order {
	return &bot.Order{Alias: " BOB ", BuyIn: 10_000, Terms: api.HandTerms{Game: "calpoker", Stake: 100}, Hands: hands}
}

func TestAWaitingBotPlaysEachChallengerAndReportsEachOnce(t *testing.T) {
	r := newEnvironment(t)
	ann, bob := r.openPlayer("Ann"), r.openPlayer("Bob")
	host := r.startRun(bot.Bot{KeepDealing: true}, bob)
	short := r.waitForReceipt(r.startRun(bot.Bot{Order: newOrder(2)}, ann))
	long := r.waitForReceipt(r.startRun(bot.Bot{Order: newOrder(42)}, ann))
	require.Equal(t, []int{2, 42}, []int{short.Hands, long.Hands})
	require.LessOrEqual(t, long.Updates, uint64(42*7+4))

	waitForObject(r, bob, func(d api.Dashboard) bool { return d.Receipt != nil && d.Receipt.FundsReturned })
	waitForObject(r, bob, func(queue api.UI) bool { return queue.Value == `{"open":[]}` })
	require.NoError(t, bob.Close())
	receipts, err := host()
	require.ErrorIs(t, err, api.ErrClosed)
	require.Len(t, receipts, 2)
	require.Equal(t, []int64{-short.Won, -long.Won}, []int64{receipts[0].Won, receipts[1].Won})
}

func TestAWaitingBotBringsNoMoreThanItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newEnvironment(t)
		ann, fair := r.openPlayer("Ann"), newOrder(1)
		host := r.startRun(bot.Bot{Once: true, Policy: bot.Policy{MaxBuyIn: fair.BuyIn}}, r.openPlayer("Bob"))
		greedy := newOrder(1)
		greedy.BuyIn++
		_, err := r.startRun(bot.Bot{Order: greedy}, ann)()
		require.ErrorContains(t, err, "came to nothing")
		require.Equal(t, r.waitForReceipt(r.startRun(bot.Bot{Order: fair}, ann)).BuyIn, r.waitForReceipt(host).BuyIn)
	})
}

func TestAnOrderEndsWhenAPlayerIsBroke(t *testing.T) {
	r := newEnvironment(t)
	allIn := newOrder(1000)
	allIn.BuyIn = allIn.Terms.Stake
	host := r.startRun(bot.Bot{Once: true}, r.openPlayer("Bob"))
	ours, theirs := r.waitForReceipt(r.startRun(bot.Bot{Order: allIn}, r.openPlayer("Ann"))), r.waitForReceipt(host)
	require.Equal(t, engine.ResolvedClean, ours.End)
	require.ElementsMatch(t, []int64{100, -100}, []int64{ours.Won, theirs.Won})
}

// acceptChallenge has a person take a bot's challenge, and gives the question about its first hand.
func (r environment) acceptChallenge(person api.Player) api.Choice {
	require.NoError(r.t, person.Do(r.ctx, api.AnswerChallenge{ID: waitForObject[api.Challenge](r, person, nil).ID, Accept: true}))
	return waitForObject(r, person, func(c api.Choice) bool { return c.Topic == api.TopicProposal })
}

func TestARefusedHandIsCashedOut(t *testing.T) {
	r := newEnvironment(t)
	bob, ann := r.openPlayer("Bob"), r.startRun(bot.Bot{Order: newOrder(5)}, r.openPlayer("Ann"))
	require.NoError(t, bob.Do(r.ctx, api.Answer{Choice: r.acceptChallenge(bob).ID, Option: api.No}))
	receipt := r.waitForReceipt(ann)
	require.Equal(t, engine.ResolvedClean, receipt.End)
	require.Equal(t, receipt.BuyIn, receipt.Payout)
}

// farmThroughWaits adds a block only when the player has seen the last and owes no move, so no
// load on the machine can make it miss a deadline.
func (r environment) farmThroughWaits(player api.Player) {
	seen := api.Watch(player, api.KindDashboard, api.KindTable)
	waiting := func() bool {
		dashboard, _ := api.Get[api.Dashboard](seen)
		table, _ := api.Get[api.Table](seen)
		peak, err := r.venue.Chain.Peak(r.ctx)
		until, owesMove := dashboard.Deadline, table.Deadline != nil && table.Turn == games.Us
		return err == nil && until != nil && until.Blocks > 0 && until.Height-until.Blocks >= peak.Height && !owesMove
	}
	for err := error(nil); err == nil; {
		if err = seen.Wait(r.ctx, waiting); err == nil {
			err = r.venue.Chain.Farm(1)
		}
	}
}

func TestAnExpiredPeerTimeoutGoesOnChain(t *testing.T) {
	r := newEnvironment(t)
	ann, bob := r.openPlayer("Ann"), r.openPlayer("Bob")
	dealing, stop := context.WithCancel(r.ctx)
	first := environment{t, dealing, r.venue}.startRun(bot.Bot{Order: newOrder(5)}, ann)
	require.NoError(t, bob.Do(r.ctx, api.Answer{Choice: r.acceptChallenge(bob).ID, Option: api.Yes}))
	waitForObject(r, bob, func(table api.Table) bool { return table.ActionRequired })
	require.NoError(t, bob.Close())
	stop()
	_, err := first()
	require.ErrorIs(t, err, context.Canceled)

	second := r.startRun(bot.Bot{Order: newOrder(5), PeerTimeout: time.Millisecond}, ann)
	go r.farmThroughWaits(ann)
	receipt := r.waitForReceipt(second)
	require.Equal(t, engine.ResolvedUnrolled, receipt.End)
	require.EqualValues(t, 100, receipt.Won)
}

func TestAChallengeThatCannotBeMadeIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newEnvironment(t)
		ann, bob := r.openPlayer("Ann"), r.openPlayer("Bob")
		rich := newOrder(1)
		rich.BuyIn = 1e17
		_, err := r.startRun(bot.Bot{Order: rich}, ann)()
		require.ErrorContains(t, err, "cannot challenge")

		declined := r.startRun(bot.Bot{Order: newOrder(1)}, ann)
		for range 3 {
			require.NoError(t, bob.Do(r.ctx, api.AnswerChallenge{ID: waitForObject[api.Challenge](r, bob, nil).ID}))
		}
		_, err = declined()
		require.ErrorContains(t, err, "came to nothing")

		r.openPlayer("bob")
		waitForObject(r, ann, func(p api.LobbyPlayer) bool { return p.Alias == "bob" })
		_, err = r.startRun(bot.Bot{Order: newOrder(1)}, ann)()
		require.ErrorContains(t, err, "2 players are called")
	})
}

// A challengeHookPlayer calls beforeChallenge just before its first challenge.
type challengeHookPlayer struct {
	api.Player
	beforeChallenge func()
}

func (o challengeHookPlayer) Do(ctx context.Context, action api.Action) error {
	if _, challenge := action.(api.SendChallenge); challenge {
		o.beforeChallenge()
	}
	return o.Player.Do(ctx, action)
}

func TestABotWaitsForAPlayerWhoLeavesAsItChallenges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newEnvironment(t)
		ann, bob := r.openPlayer("Ann"), r.openPlayer("Bob")
		challenging, gone := make(chan struct{}), make(chan struct{})
		ordered := r.startRun(bot.Bot{Order: newOrder(1)}, challengeHookPlayer{ann, sync.OnceFunc(func() { close(challenging); <-gone })})
		<-challenging
		require.NoError(t, bob.Close())
		synctest.Wait()
		close(gone)
		synctest.Wait()

		host := r.startRun(bot.Bot{Once: true}, r.openPlayer("Bob"))
		require.Equal(t, 1, r.waitForReceipt(ordered).Hands)
		r.waitForReceipt(host)
	})
}

func TestABotPicksOtherWordsInEachSession(t *testing.T) {
	r := newEnvironment(t)
	ann := r.openPlayer("Ann")
	r.startRun(bot.Bot{}, r.openPlayer("Bob"))
	picked := func() [2]string {
		words := newOrder(2)
		words.Terms.Game = "krunk"
		r.waitForReceipt(r.startRun(bot.Bot{Order: words}, ann))
		table := waitForObject[api.Table](r, ann, nil)
		return [2]string{table.Previous.View.(krunk.View).Mine.Secret, table.View.(krunk.View).Mine.Secret}
	}
	require.NotEqual(t, picked(), picked())
}

func TestAPeerWhoNeverDealsIsCashedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newEnvironment(t)
		ann, host := r.openPlayer("Ann"), r.startRun(bot.Bot{Once: true, PeerTimeout: 20 * time.Second}, r.openPlayer("Bob"))
		waitForObject(r, ann, func(hub api.Hub) bool { return hub.UnavailableReason == "" })
		bob := waitForObject(r, ann, func(p api.LobbyPlayer) bool { return p.UnavailableReason == "" })
		require.NoError(t, ann.Do(r.ctx, api.SendChallenge{Player: bob.ID, Terms: api.SessionTerms{MyBuyIn: 1000}}))
		require.Equal(t, engine.ResolvedClean, r.waitForReceipt(host).End)
	})
}

func TestABotThatCannotReportCashesOutBeforeItFails(t *testing.T) {
	r := newEnvironment(t)
	bob, ann := r.openPlayer("Bob"), r.startRun(bot.Bot{Order: newOrder(5)}, r.openPlayer("Ann"))
	r.acceptChallenge(bob)
	require.NoError(t, bob.Do(r.ctx, api.SetUI{Name: "bot", Value: `{"open":["an earlier session"]}`}))
	failingReporter := bot.Bot{Report: func(bot.Result) error { return io.ErrClosedPipe }}
	require.ErrorIs(t, failingReporter.Run(r.ctx, bob), io.ErrClosedPipe)
	require.Zero(t, api.Current[api.Safety](bob).GuardedCount)
	require.Equal(t, engine.ResolvedClean, r.waitForReceipt(ann).End)
}
