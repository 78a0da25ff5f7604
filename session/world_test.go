package session_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/wallets"
)

const buyIn chia.Mojos = 1_000_000

var poker = api.HandTerms{Game: "calpoker", Stake: 100}

// A world is a hub and a chain for players to meet on.
type world struct {
	t       testing.TB
	ctx     context.Context
	address string
	hub     *memhub.Hub // nil when the hub is real
	chain   *sim.Node
	// buyIn and hand are the terms that sit and deal use.
	buyIn chia.Mojos
	hand  api.HandTerms
}

// inWorld runs a test with a hub in memory and on a simulated clock, so that waiting costs nothing.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, time.Hour)
		w.hub, w.address = memhub.New(), memhub.Address
		test(t, w)
	})
}

// inMainnetWorld is inWorld on a chain with mainnet rules, with amounts that can be enforced there.
func inMainnetWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) { test(t, newMainnetWorld(t, 12*time.Hour)) })
}

func newMainnetWorld(t testing.TB, timeout time.Duration) *world {
	w := newWorldWith(t, timeout, sim.Options{Rules: sim.MainnetRules})
	w.hub, w.address = memhub.New(), memhub.Address
	w.buyIn, w.hand.Stake = 1e12, 1e11
	return w
}

func newWorld(t testing.TB, timeout time.Duration) *world {
	return newWorldWith(t, timeout, sim.Options{})
}

func newWorldWith(t testing.TB, timeout time.Duration, options sim.Options) *world {
	node, err := sim.Start(options)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	t.Cleanup(func() {
		cancel()
		require.NoError(t, node.Close())
	})
	return &world{t: t, ctx: ctx, chain: node, buyIn: buyIn, hand: poker}
}

// A testPlayer is a player, driven as a front end would.
type testPlayer struct {
	*world
	*session.Player
	options session.Options
	mirror  *api.Cache
	id      string
}

func (w *world) join(alias string, options session.Options) *testPlayer {
	s := w.openPlayer(alias, options)
	s.connect(alias)
	return s
}

// openPlayer opens a profile, and leaves it as it finds it.
func (w *world) openPlayer(alias string, options session.Options) *testPlayer {
	if w.hub != nil {
		options.DialHub = w.hub.Dial
		if options.Wallets == nil {
			options.Wallets = []wallets.Kind{wallets.Simulator{Source: w.chain}}
		}
	}
	s := &testPlayer{world: w, options: options}
	s.open()
	w.t.Cleanup(func() {
		if w.t.Failed() {
			for _, line := range api.All[api.LogLine](s.mirror) {
				w.t.Log(alias, line.Text)
			}
			w.t.Logf("%s %+v", alias, api.All[api.Dashboard](s.mirror))
		}
		require.NoError(w.t, s.Close())
	})
	return s
}

func (s *testPlayer) connect(alias string) {
	s.do(api.ConnectHub{Address: s.address, Alias: alias})
	s.do(api.ConnectWallet{Kind: api.SimulatorWallet})
	s.id = s.awaitFree().Me.ID
}

func (w *world) joinPair() (a, b *testPlayer) {
	return w.join("Ann", session.Options{}), w.join("Bob", session.Options{})
}

// openActiveSession gives two players in an active channel, between hands.
func (w *world) openActiveSession() (a, b *testPlayer) {
	a, b = w.joinPair()
	openSession(a, b, nil)
	return a, b
}

func (s *testPlayer) open() {
	player, err := session.Open(s.options)
	require.NoError(s.t, err)
	s.Player, s.mirror = player, api.Watch(player)
}

func (s *testPlayer) restart() {
	require.NoError(s.t, s.Close())
	s.open()
}

func (s *testPlayer) try(action api.Action) error { return s.Do(s.ctx, action) }

func (s *testPlayer) do(action api.Action) {
	s.t.Helper()
	require.NoError(s.t, s.try(action))
}

func await[T api.Object](s *testPlayer, match func(T) bool) T {
	s.t.Helper()
	found, err := api.Await(s.ctx, s.mirror, match)
	require.NoError(s.t, err, "waiting for a %T", found)
	return found
}

// listObjects gives the objects of a kind once everything that can happen at this instant has.
func listObjects[T api.Object](s *testPlayer) []T {
	synctest.Wait()
	require.NoError(s.t, s.mirror.Wait(s.ctx, func() bool { return true }))
	return api.All[T](s.mirror)
}

func (s *testPlayer) awaitFree() api.Hub {
	s.t.Helper()
	return await(s, func(hub api.Hub) bool { return hub.UnavailableReason == "" })
}

func (s *testPlayer) awaitPhase(phase engine.Phase) api.Dashboard {
	s.t.Helper()
	return await(s, func(d api.Dashboard) bool { return d.Phase == phase })
}

func (s *testPlayer) awaitChoice(topic api.Topic) api.Choice {
	s.t.Helper()
	return await(s, func(c api.Choice) bool { return c.Topic == topic })
}

func (s *testPlayer) awaitNotice(topic api.Topic) api.Notice {
	s.t.Helper()
	return await(s, func(n api.Notice) bool { return n.Topic == topic })
}

func (s *testPlayer) awaitAsked() api.Table {
	s.t.Helper()
	return await(s, func(table api.Table) bool { return table.ActionRequired })
}

func (s *testPlayer) answer(topic api.Topic, option string) {
	s.t.Helper()
	s.do(api.Answer{Choice: s.awaitChoice(topic).ID, Option: option})
}

func (s *testPlayer) awaitSessionID() string { return await[api.Dashboard](s, nil).Session }

func (s *testPlayer) press(button api.ButtonID) {
	s.t.Helper()
	s.do(api.Press{Session: s.awaitSessionID(), Button: button})
}

func (s *testPlayer) propose(terms api.HandTerms) {
	s.t.Helper()
	s.do(api.Propose{State: await[api.BetweenHands](s, nil).State, Terms: terms})
}

func (s *testPlayer) challenge(other *testPlayer, terms api.SessionTerms, first *api.HandTerms) {
	s.t.Helper()
	await(s, func(p api.LobbyPlayer) bool { return p.ID == other.id && p.UnavailableReason == "" })
	s.do(api.SendChallenge{Player: other.id, Terms: terms, First: first})
}

func (s *testPlayer) awaitIncomingChallenge() api.Challenge {
	s.t.Helper()
	return await(s, func(c api.Challenge) bool { return c.Incoming })
}

// openSession has a challenge b, and waits for the channel.
func openSession(a, b *testPlayer, first *api.HandTerms) {
	a.t.Helper()
	a.challenge(b, api.SessionTerms{MyBuyIn: a.buyIn}, first)
	b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
	a.awaitPhase(engine.Active)
	b.awaitPhase(engine.Active)
}

// startHand starts a hand that a proposes.
func startHand(a, b *testPlayer) {
	a.t.Helper()
	a.propose(a.hand)
	b.answer(api.TopicProposal, api.Yes)
}

func chooseMove(table api.Table) api.Play {
	game, _ := catalog.Standard().Find(table.Game)
	return api.Play{State: table.State, Action: game.ChooseBotAction(games.Fixed, table.Table, rand.New(rand.NewPCG(1, 2)))}
}

// playUntil acts whenever asked, until the dashboard is as wanted.
func (s *testPlayer) playUntil(done func(api.Dashboard) bool) error {
	for {
		var table api.Table
		var finished bool
		err := s.mirror.Wait(s.ctx, func() bool {
			dashboard, _ := api.Get[api.Dashboard](s.mirror)
			table, _ = api.Get[api.Table](s.mirror)
			finished = done(dashboard)
			return finished || table.ActionRequired
		})
		if err != nil || finished {
			return err
		}
		if err := s.try(chooseMove(table)); err != nil && !api.IsStale(err) {
			return err
		}
	}
}

func play(done func(api.Dashboard) bool, seats ...*testPlayer) {
	seats[0].t.Helper()
	var group errgroup.Group
	for _, s := range seats {
		group.Go(func() error { return s.playUntil(done) })
	}
	require.NoError(seats[0].t, group.Wait())
}

func hands(n int) func(api.Dashboard) bool {
	return func(d api.Dashboard) bool { return d.Hands >= n }
}

func hasFundsReturned(d api.Dashboard) bool { return d.Receipt != nil && d.Receipt.FundsReturned }

// keepDealing plays a session of n hands from between hands to its payout.
func keepDealing(a, b *testPlayer, n int) {
	a.t.Helper()
	a.do(api.KeepDealing{Session: a.awaitSessionID(), On: true, Hands: n})
	b.do(api.KeepDealing{Session: b.awaitSessionID(), On: true, Hands: n})
	startHand(a, b)
	play(hasFundsReturned, a, b)
}

// requireSettled checks that a player's only session ended as it should, and that the wallet agrees.
func (s *testPlayer) requireSettled(end engine.Phase) api.Receipt {
	s.t.Helper()
	receipt := *await(s, hasFundsReturned).Receipt
	require.Equal(s.t, end, receipt.End)
	s.awaitBalance(wallet.StartingBalance + receipt.Payout - receipt.BuyIn - receipt.Fees)
	return receipt
}

func (s *testPlayer) awaitBalance(want chia.Mojos) {
	s.t.Helper()
	await(s, func(w api.Wallet) bool { return w.Balance == want })
}

func requireBothSettled(a, b *testPlayer, end engine.Phase, hands int) {
	a.t.Helper()
	ours, theirs := a.requireSettled(end), b.requireSettled(end)
	require.Equal(a.t, ours.BuyIn+theirs.BuyIn, ours.Payout+theirs.Payout)
	require.Equal(a.t, [2]int{hands, hands}, [2]int{ours.Hands, theirs.Hands})
}
