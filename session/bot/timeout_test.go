package bot_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

func TestPossibleDataLossNeverGoesOnChainUnasked(t *testing.T) {
	for name, run := range map[string]func(bot.Bot, context.Context, api.Player) error{
		"Run": bot.Bot.Run, "Guard": bot.Bot.Guard, "Leave": bot.Bot.Leave,
	} {
		t.Run(name, func(t *testing.T) {
			runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
				role, err := cheat.New("false-ack", 0)
				require.NoError(t, err)
				honest, cheater := n.join("Ann", session.Options{}), n.join("Bob", session.Options{Cheat: role})
				n.startBot(bot.Bot{}, bot.Bot.Run, cheater)
				n.sendChallenge(honest, api.SessionTerms{MyBuyIn: buyIn})
				n.propose(honest, calpoker)
				id := waitForObject(n.environment, honest, func(d api.Dashboard) bool { return d.PossibleDataLoss }).Session

				running := n.startBot(bot.Bot{PeerTimeout: time.Second, Once: true}, run, honest)
				time.Sleep(5 * time.Minute)
				require.Equal(t, engine.Active, api.Current[api.Dashboard](honest).Phase)
				instruction := `{"do":"press","session":"` + id + `","button":"go_on_chain","confirmed":true}`
				require.Equal(t, 1, strings.Count(running.readLog(), instruction), running.readLog())

				press := api.Press{Session: id, Button: api.GoOnChain, Confirmed: true, Automatic: true}
				require.True(t, api.IsStale(honest.Do(n.ctx, press)), "a press decided before the mark must be refused")
				press.Automatic = false
				n.do(honest, press)
				require.NoError(t, running.wait())
				require.Equal(t, engine.ResolvedUnrolled, api.Current[api.Dashboard](honest).Receipt.End)
			})
		})
	}
}

// A pausablePlayer blocks its subscriber once, as a stopped process would, and leaves the session
// running. The bot then resumes before the session has accounted for the pause.
type pausablePlayer struct {
	api.Player
	nextPause *atomic.Int64 // a time.Duration
}

type pausableSubscription struct {
	api.Subscription
	nextPause *atomic.Int64
}

func (p pausablePlayer) Subscribe(kinds ...api.Kind) api.Subscription {
	return pausableSubscription{p.Player.Subscribe(kinds...), p.nextPause}
}

func (s pausableSubscription) Next(ctx context.Context) (api.Update, error) {
	update, err := s.Subscription.Next(ctx)
	time.Sleep(time.Duration(s.nextPause.Swap(0)))
	return update, err
}

func TestAPauseDoesNotCountTowardThePeerTimeout(t *testing.T) {
	for name, test := range map[string]struct{ timeout, beforePause, pause, expectedRemainder time.Duration }{
		"no pause":         {5 * time.Minute, time.Minute, 0, 4 * time.Minute},
		"long pause":       {5 * time.Minute, time.Minute, 10 * time.Minute, 4 * time.Minute},
		"near the timeout": {5 * time.Minute, 298 * time.Second, 10 * time.Minute, 30 * time.Second},
		"short timeout":    {5 * time.Second, 3 * time.Second, 4 * time.Second, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
				house, stranger := n.join("House", session.Options{}), n.join("Stranger", session.Options{})
				pausable := pausablePlayer{house, new(atomic.Int64)}
				n.startBot(bot.Bot{PeerTimeout: test.timeout}, bot.Bot.Run, pausable)
				n.sendChallenge(stranger, api.SessionTerms{MyBuyIn: buyIn})
				n.propose(stranger, calpoker)
				waitForObject(n.environment, stranger, func(table api.Table) bool { return table.ActionRequired })
				synctest.Wait()

				time.Sleep(test.beforePause)
				pausable.nextPause.Store(int64(test.pause))
				resumedAt := time.Now().Add(test.pause)
				waitForObject(n.environment, house, func(d api.Dashboard) bool { return d.Phase != engine.Active })
				require.InDelta(t, test.expectedRemainder, time.Since(resumedAt), float64(time.Second))
			})
		})
	}
}
