package bot_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

// openTable has a new player open a session with the running house, and stop at its first decision.
func (n network) openTable(alias string) api.Player {
	visitor := n.join(alias, session.Options{})
	house := waitForObject(n.environment, visitor, func(p api.LobbyPlayer) bool { return p.Alias == "Bob" && p.UnavailableReason == "" })
	n.do(visitor, api.SendChallenge{Player: house.ID, Terms: api.SessionTerms{MyBuyIn: buyIn}, First: &calpoker})
	waitForObject(n.environment, visitor, func(table api.Table) bool { return table.ActionRequired })
	synctest.Wait()
	return visitor
}

func TestEachTableHasItsOwnPeerTimeout(t *testing.T) {
	runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
		const timeout = 5 * time.Minute
		house := n.join("Bob", session.Options{MaxTables: 2})
		n.startBot(bot.Bot{PeerTimeout: timeout}, bot.Bot.Run, house)
		openedAt := map[string]time.Time{}
		for _, alias := range []string{"Ann", "Cy"} {
			n.openTable(alias)
			openedAt[alias] = time.Now()
			time.Sleep(time.Minute)
		}
		for _, alias := range []string{"Ann", "Cy"} {
			waitForObject(n.environment, house, func(d api.Dashboard) bool { return d.Peer.Alias == alias && d.Phase != engine.Active })
			require.InDelta(t, timeout, time.Since(openedAt[alias]), float64(time.Second), alias)
		}
	})
}

// The house is restarted with room for one table.
func TestEverySessionOfAProfileIsPlayedAndReported(t *testing.T) {
	for name, test := range map[string]struct {
		run         func(bot.Bot, context.Context, api.Player) error
		expectedEnd engine.Phase
	}{
		"Run":   {bot.Bot.Run, engine.ResolvedClean},
		"Leave": {bot.Bot.Leave, engine.ResolvedClean},
		"Guard": {bot.Bot.Guard, engine.ResolvedUnrolled},
	} {
		t.Run(name, func(t *testing.T) {
			runOnNetwork(t, newPlayMoneyWallet, func(t *testing.T, n network) {
				dir := t.TempDir()
				house := n.join("Bob", session.Options{Dir: dir, MaxTables: 3})
				firstRun := n.startBot(bot.Bot{}, bot.Bot.Run, house)
				visitors := map[string]api.Player{}
				for i := range 3 {
					alias := fmt.Sprint("Visitor ", i)
					visitors[alias] = n.openTable(alias)
				}
				firstRun.stop()
				require.NoError(t, house.Close())

				house = n.openPlayer(session.Options{Dir: dir})
				secondRun := n.startBot(bot.Bot{Once: true}, test.run, house)
				for _, visitor := range visitors {
					if test.expectedEnd == engine.ResolvedUnrolled {
						n.do(visitor, api.Press{Session: api.Current[api.Dashboard](visitor).Session, Button: api.GoOnChain, Confirmed: true})
					}
					n.startBot(bot.Bot{}, bot.Bot.Leave, visitor)
				}
				require.NoError(t, secondRun.wait())
				results := secondRun.readResults()
				require.Len(t, results, len(visitors))
				for _, result := range results {
					theirs := waitForObject(n.environment, visitors[result.Peer.Alias], func(d api.Dashboard) bool { return d.Receipt != nil }).Receipt
					require.Equal(t, []any{test.expectedEnd, 1, -theirs.Won}, []any{result.End, result.Hands, result.Won})
					require.Empty(t, api.Current[api.Table](visitors[result.Peer.Alias]).Outcome.Badge, "nobody timed out")
					delete(visitors, result.Peer.Alias)
				}
			})
		})
	}
}
