package bot_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/memhub"
	"hotpotato/session/sessiontest"
	"hotpotato/session/wallets"
)

// These amounts are large enough to be enforceable under a real network's fees.
const (
	buyIn chia.Mojos = 1e12
	stake chia.Mojos = 1e11
)

var calpoker = api.HandTerms{Game: "calpoker", Stake: stake}

// A network is an in-memory hub and chain on a simulated clock.
type network struct {
	environment
	hub    *memhub.Hub
	wallet wallets.Kind
}

func newPlayMoneyWallet(node *sim.Node) wallets.Kind { return wallets.Simulator{Source: node} }
func newRealMoneyWallet(node *sim.Node) wallets.Kind { return sessiontest.RealLooking(node) }

func runOnNetwork(t *testing.T, newWallet func(*sim.Node) wallets.Kind, test func(*testing.T, network)) {
	synctest.Test(t, func(t *testing.T) {
		node, err := sim.Start(sim.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, node.Close()) })
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Hour)
		t.Cleanup(cancel)
		test(t, network{environment{t: t, ctx: ctx}, memhub.New(), newWallet(node)})
	})
}

func (n network) openPlayer(options session.Options) api.Player {
	options.DialHub, options.Wallets = n.hub.Dial, []wallets.Kind{n.wallet}
	player, err := session.Open(options)
	require.NoError(n.t, err)
	n.t.Cleanup(func() { require.NoError(n.t, player.Close()) })
	return player
}

func (n network) join(alias string, options session.Options) api.Player {
	player := n.openPlayer(options)
	n.do(player, api.ConnectHub{Address: memhub.Address, Alias: alias})
	n.do(player, api.ConnectWallet{Kind: api.SimulatorWallet})
	waitForObject(n.environment, player, func(hub api.Hub) bool { return hub.UnavailableReason == "" })
	waitForObject(n.environment, player, func(wallet api.Wallet) bool { return wallet.Balance > 0 })
	return player
}

func (n network) do(player api.Player, action api.Action) {
	n.t.Helper()
	require.NoError(n.t, player.Do(n.ctx, action))
}

func (n network) setWindow(player api.Player, blocks uint32) {
	settings := api.Current[api.Settings](player)
	settings.Window = blocks
	n.do(player, api.SetSettings{Settings: settings})
}

func (n network) sendChallenge(from api.Player, terms api.SessionTerms) {
	n.t.Helper()
	target := waitForObject(n.environment, from, func(p api.LobbyPlayer) bool { return p.UnavailableReason == "" })
	n.do(from, api.SendChallenge{Player: target.ID, Terms: terms})
}

func (n network) propose(player api.Player, terms api.HandTerms) {
	n.t.Helper()
	n.do(player, api.Propose{State: waitForObject[api.BetweenHands](n.environment, player, nil).State, Terms: terms})
}

// requireDeclined waits for a notice on topic, and dismisses it.
func (n network) requireDeclined(player api.Player, topic api.Topic) {
	n.t.Helper()
	n.do(player, api.Dismiss{Notice: waitForObject(n.environment, player, func(notice api.Notice) bool { return notice.Topic == topic }).ID})
}

// playUntilIdle makes each of player's decisions until the hand has finished.
func (n network) playUntilIdle(player api.Player) {
	for {
		table := waitForObject(n.environment, player, func(table api.Table) bool { return table.ActionRequired || table.Outcome != nil })
		if table.Outcome != nil {
			return
		}
		game, err := catalog.Standard().Find(table.Terms.Game)
		require.NoError(n.t, err)
		n.do(player, api.Play{State: table.State, Action: game.ChooseBotAction(games.Fixed, table.Table, nil)})
	}
}

// A runningBot is a bot in the background, with its log and its results.
type runningBot struct {
	stop func()
	done chan struct{}
	err  error // valid once done is closed

	mu      sync.Mutex
	lines   []string
	results []bot.Result
}

// startBot calls run, which is a method of bot.Bot, until stop is called or the test ends.
func (n network) startBot(b bot.Bot, run func(bot.Bot, context.Context, api.Player) error, player api.Player) *runningBot {
	ctx, cancel := context.WithCancel(n.ctx)
	r := &runningBot{done: make(chan struct{})}
	r.stop = func() { cancel(); <-r.done }
	b.Strategy, b.Log = games.Fixed, func(line string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.lines = append(r.lines, line)
	}
	b.Report = func(result bot.Result) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.results = append(r.results, result)
		return nil
	}
	go func() {
		defer close(r.done)
		r.err = run(b, ctx, player)
	}()
	n.t.Cleanup(r.stop)
	return r
}

func (r *runningBot) wait() error {
	<-r.done
	return r.err
}

func (r *runningBot) readLog() string {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.lines, "\n")
}

func (r *runningBot) readResults() []bot.Result {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.results)
}

func TestPolicyBoundsSessionTerms(t *testing.T) {
	playMoney := api.Wallet{Network: "practice", PlayMoney: true, DefaultTimeout: 15}
	mainnetRules := api.Wallet{Network: "practice", PlayMoney: true, DefaultTimeout: 192}
	realMoney := api.Wallet{Network: "mainnet", DefaultTimeout: 192, MinTimeout: 300}
	newTerms := func(mine, theirs chia.Mojos, channelTimeout, unrollTimeout uint32) api.SessionTerms {
		return api.SessionTerms{MyBuyIn: mine, TheirBuyIn: theirs, ChannelTimeout: channelTimeout, UnrollTimeout: unrollTimeout}
	}
	for i, test := range []struct {
		policy   bot.Policy
		wallet   api.Wallet
		terms    api.SessionTerms
		expected string // part of the cause, or empty if accepted
	}{
		{bot.Policy{}, playMoney, newTerms(10, 11, 15, 15), ""},
		{bot.Policy{}, playMoney, newTerms(11, 10, 15, 15), "11 mojos exceeds the opponent's 10"},
		{bot.Policy{}, playMoney, newTerms(10, 10, 15, 16), "unroll timeout of 16 blocks exceeds the maximum of 15"},
		{bot.Policy{}, playMoney, newTerms(10, 10, 16, 15), "channel timeout of 16"},
		{bot.Policy{}, mainnetRules, newTerms(10, 10, 15, 192), ""},
		{bot.Policy{}, mainnetRules, newTerms(10, 10, 15, 193), "maximum of 192"},
		{bot.Policy{}, api.Wallet{}, newTerms(10, 10, 15, 15), "no wallet"},
		{bot.Policy{}, realMoney, newTerms(10, 10, 15, 300), "no maximum buy-in"},
		{bot.Policy{MaxBuyIn: 10}, realMoney, newTerms(10, 10, 15, 300), ""},
		{bot.Policy{MaxBuyIn: 10}, realMoney, newTerms(10, 10, 15, 301), "maximum of 300"},
		{bot.Policy{MaxBuyIn: 10}, realMoney, newTerms(11, 11, 15, 300), "11 mojos exceeds the maximum of 10"},
		{bot.Policy{MaxTimeout: 30}, playMoney, newTerms(10, 10, 30, 30), ""},
		{bot.Policy{MaxTimeout: 5}, playMoney, newTerms(10, 10, 15, 5), ""},
		{bot.Policy{MinStake: 10}, playMoney, newTerms(10, 10, 15, 15), ""},
		{bot.Policy{MinStake: 11}, playMoney, newTerms(10, 20, 15, 15), "minimum stake of 11"},
		{bot.Policy{UnlimitedPlayMoney: true}, playMoney, newTerms(1000, 1, 30, 30), ""},
		{bot.Policy{UnlimitedPlayMoney: true}, realMoney, newTerms(10, 10, 15, 300), "no maximum buy-in"},
	} {
		if err := test.policy.CheckSession(test.terms, test.wallet); test.expected == "" {
			require.NoError(t, err, "case %d", i)
		} else {
			require.ErrorContains(t, err, test.expected, "case %d", i)
		}
	}
}

func TestAWaitingBotDeclinesSessionsAndHandsOutsideItsPolicy(t *testing.T) {
	runOnNetwork(t, newRealMoneyWallet, func(t *testing.T, n network) {
		house, stranger := n.join("House", session.Options{}), n.join("Stranger", session.Options{})
		policy := bot.Policy{MaxBuyIn: buyIn, Games: []string{"calpoker", "spacepoker"}, MinStake: stake, MaxStake: 2 * stake}
		running := n.startBot(bot.Bot{Policy: policy, KeepDealing: true}, bot.Bot.Run, house)

		for cause, terms := range map[string]api.SessionTerms{
			"our buy-in of 1000000000000 mojos exceeds the opponent's 500000000000": {MyBuyIn: buyIn / 2, TheirBuyIn: buyIn},
			"our buy-in of 1000000000001 mojos exceeds the maximum":                 {MyBuyIn: buyIn + 1},
		} {
			n.sendChallenge(stranger, terms)
			n.requireDeclined(stranger, api.TopicChallenge)
			require.Contains(t, running.readLog(), `Declining a challenge from "Stranger": `+cause)
		}
		n.sendChallenge(stranger, api.SessionTerms{MyBuyIn: buyIn})
		waitForObject[api.BetweenHands](n.environment, house, nil)
		n.do(house, api.DisconnectWallet{}) // a hand is judged by the session's network

		for cause, terms := range map[string]api.HandTerms{
			"the move timeout of 4608 blocks exceeds the maximum of 192": {Game: "calpoker", Stake: stake, Timeout: 4608},
			"the stack of 101 units exceeds the maximum of 100":          {Game: "spacepoker", Stake: stake / 100 * 101, Unit: stake / 100},
			`game "krunk" is not one of calpoker, spacepoker`:            {Game: "krunk", Stake: stake},
			"the stake of 99999999999 mojos is less than the minimum":    {Game: "calpoker", Stake: stake - 1},
			"the stake of 200000000001 mojos exceeds the maximum":        {Game: "calpoker", Stake: 2*stake + 1},
		} {
			n.propose(stranger, terms)
			n.requireDeclined(stranger, api.TopicHandDeclined)
			require.Contains(t, running.readLog(), `Declining a hand from "Stranger": `+cause)
		}
		atTheLimits := api.HandTerms{Game: "spacepoker", Stake: 2 * stake, Unit: 2 * stake / 100, Timeout: 192}
		n.propose(stranger, atTheLimits)
		require.Equal(t, atTheLimits, waitForObject(n.environment, house, func(table api.Table) bool { return table.Number == 1 }).Terms)
	})
}

func TestAChallengerDeclinesARaisedUnrollTimeout(t *testing.T) {
	runOnNetwork(t, newRealMoneyWallet, func(t *testing.T, n network) {
		house, stranger := n.join("House", session.Options{}), n.join("Stranger", session.Options{})
		n.setWindow(stranger, 4608)
		n.startBot(bot.Bot{Policy: bot.Policy{MaxBuyIn: buyIn}}, bot.Bot.Run, stranger)
		challenger := bot.Bot{Order: &bot.Order{Alias: "Stranger", BuyIn: buyIn, Terms: calpoker, Hands: 1}}
		require.ErrorContains(t, n.startBot(challenger, bot.Bot.Run, house).wait(), "unroll timeout of 4608 blocks exceeds the maximum of 192")
		require.Empty(t, api.Current[api.Dashboard](house).Session)

		challenger.Policy.MaxTimeout = 4608
		n.startBot(challenger, bot.Bot.Run, house)
		require.EqualValues(t, 4608, waitForObject(n.environment, house, func(table api.Table) bool { return table.Number == 1 }).Terms.Timeout)
	})
}

func TestAChallengerDeclinesItsOwnHandWithALongerTimeout(t *testing.T) {
	runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
		house, stranger := n.join("House", session.Options{}), n.join("Stranger", session.Options{})
		running := n.startBot(bot.Bot{Order: &bot.Order{Alias: "Stranger", BuyIn: buyIn, Terms: calpoker, Hands: 2}}, bot.Bot.Run, house)
		n.do(stranger, api.Answer{Choice: n.acceptChallenge(stranger).ID, Option: api.Yes})
		n.playUntilIdle(stranger)
		running.stop()
		synctest.Wait()
		n.do(house, api.Withdraw{State: api.Current[api.BetweenHands](house).State})
		n.propose(stranger, api.HandTerms{Game: "calpoker", Stake: stake, Timeout: 4608})
		waitForObject(n.environment, house, func(c api.Choice) bool { return c.Topic == api.TopicProposal })

		running = n.startBot(bot.Bot{Order: &bot.Order{Alias: "Stranger", BuyIn: buyIn, Terms: calpoker, Hands: 2}}, bot.Bot.Run, house)
		require.Contains(t, running.readLog(), "the move timeout of 4608 blocks exceeds the maximum of 15")
		require.Equal(t, 1, api.Current[api.Table](house).Number)
	})
}

func TestAMaxTimeoutUnderTheProtectionWindowIsAnError(t *testing.T) {
	runOnNetwork(t, newRealMoneyWallet, func(t *testing.T, n network) {
		running := n.startBot(bot.Bot{Policy: bot.Policy{MaxBuyIn: buyIn, MaxTimeout: 191}}, bot.Bot.Run, n.join("House", session.Options{}))
		require.ErrorContains(t, running.wait(), "191 blocks is less than the profile's protection window of 192")
	})
}

func TestKeepDealingObeysThePolicyOfALaterRun(t *testing.T) {
	for name, restartsInMidHand := range map[string]bool{"in mid-hand": true, "between hands": false} {
		t.Run(name, func(t *testing.T) {
			runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
				house, stranger := n.join("House", session.Options{}), n.join("Stranger", session.Options{})
				first := n.startBot(bot.Bot{KeepDealing: true}, bot.Bot.Run, house)
				n.sendChallenge(stranger, api.SessionTerms{MyBuyIn: buyIn})
				n.propose(stranger, calpoker)
				waitForObject(n.environment, stranger, func(table api.Table) bool { return table.ActionRequired })
				if !restartsInMidHand {
					n.playUntilIdle(stranger)
				}
				synctest.Wait()
				first.stop()
				require.True(t, api.Current[api.Dashboard](house).KeepDealing)

				second := n.startBot(bot.Bot{KeepDealing: true, Policy: bot.Policy{MaxStake: stake - 1}}, bot.Bot.Run, house)
				require.Contains(t, second.readLog(), `Declining to repeat the last hand with "Stranger": the stake of 100000000000 mojos exceeds`)
				n.playUntilIdle(stranger)
				synctest.Wait()
				require.Nil(t, api.Current[api.BetweenHands](stranger).RemoteProposal)
				n.propose(stranger, calpoker)
				n.requireDeclined(stranger, api.TopicHandDeclined)

				n.propose(stranger, api.HandTerms{Game: "calpoker", Stake: stake - 1})
				require.Equal(t, stake-1, waitForObject(n.environment, house, func(table api.Table) bool { return table.Number == 2 }).Terms.Stake)
				waitForObject(n.environment, house, func(d api.Dashboard) bool { return d.KeepDealing && d.Phase == engine.Active })
			})
		})
	}
}
