package bot_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

// A challengeCounter counts the challenges that a bot sends.
type challengeCounter struct {
	api.Player
	count *atomic.Int64
}

func (c challengeCounter) Do(ctx context.Context, action api.Action) error {
	if _, isChallenge := action.(api.SendChallenge); isChallenge {
		c.count.Add(1)
	}
	return c.Player.Do(ctx, action)
}

func TestChallengersOfABusyBotWaitTheirTurn(t *testing.T) {
	const challengerCount = 12
	runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
		house := n.join("Bob", session.Options{})
		var challengeCount atomic.Int64
		var challengers []*runningBot
		for i := range challengerCount {
			player := challengeCounter{n.join(fmt.Sprint("Visitor ", i), session.Options{}), &challengeCount}
			challengers = append(challengers, n.startBot(bot.Bot{Order: newOrder(1)}, bot.Bot.Run, player))
		}
		synctest.Wait()
		require.EqualValues(t, challengerCount, challengeCount.Load())

		running := n.startBot(bot.Bot{}, bot.Bot.Run, house)
		for _, challenger := range challengers {
			require.NoError(t, challenger.wait())
		}
		time.Sleep(time.Minute) // of the simulated clock, in which the house sees the last payout
		require.Len(t, running.readResults(), challengerCount)
		for _, result := range running.readResults() {
			require.Equal(t, engine.ResolvedClean, result.End)
		}
		// Retrying whenever the house is free would take 12 + 11 + … + 1 = 78.
		require.LessOrEqual(t, challengeCount.Load(), int64(4*challengerCount))
	})
}

func TestADeclinedChallengerGivesUpWithinSeconds(t *testing.T) {
	runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
		n.startBot(bot.Bot{Policy: bot.Policy{MaxBuyIn: 1}}, bot.Bot.Run, n.join("Bob", session.Options{}))
		visitor := n.join("Ann", session.Options{})
		startedAt := time.Now()
		require.ErrorContains(t, n.startBot(bot.Bot{Order: newOrder(1)}, bot.Bot.Run, visitor).wait(), "declined")
		require.Less(t, time.Since(startedAt), 10*time.Second)
	})
}

// The opponent accepts, and so shows as busy, each time.
func TestAChallengerGivesUpOnSessionsThatItRejects(t *testing.T) {
	runOnNetwork(t, newRealMoneyWallet, func(t *testing.T, n network) {
		n.startBot(bot.Bot{Policy: bot.Policy{MaxBuyIn: buyIn}}, bot.Bot.Run, n.join("Bob", session.Options{}))
		visitor := n.join("Ann", session.Options{})
		n.setWindow(visitor, 4608) // longer than a hub carries, so Bob offers his own
		challenger := bot.Bot{Order: &bot.Order{Alias: "Bob", BuyIn: buyIn, Terms: calpoker, Hands: 1}}
		require.ErrorContains(t, n.startBot(challenger, bot.Bot.Run, visitor).wait(), "protection window of at least 4608")
	})
}

func TestAHouseOfSeveralTablesAdmitsEveryChallenger(t *testing.T) {
	runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
		n.startBot(bot.Bot{}, bot.Bot.Run, n.join("Bob", session.Options{MaxTables: 3}))
		var challengers []*runningBot
		for i := range 8 {
			challengers = append(challengers, n.startBot(bot.Bot{Order: newOrder(1)}, bot.Bot.Run, n.join(fmt.Sprint("Visitor ", i), session.Options{})))
		}
		for _, challenger := range challengers {
			require.NoError(t, challenger.wait())
		}
	})
}
