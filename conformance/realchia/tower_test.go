//go:build conformance && linux

package realchia

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/cheat"
	"hotpotato/conformance/rig"
	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session"
	"hotpotato/session/api"
)

// openPlayer opens a profile in this process, which lets the test choose the moment of a cheat.
func openPlayer(t *testing.T, options session.Options) api.Player {
	player, err := session.Open(options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, player.Close()) })
	return player
}

func waitForObject[T api.Object](t *testing.T, player api.Player, description string, match func(T) bool) (found T) {
	t.Helper()
	rig.WaitUntil(t, description, func() bool {
		found = api.Current[T](player)
		return match(found)
	})
	return found
}

// playFirstHand answers and moves for each player until both have finished a hand.
func playFirstHand(t *testing.T, players ...api.Player) {
	rig.WaitUntil(t, "a hand", func() bool {
		isOver := true
		for _, player := range players {
			var action api.Action
			if choice := api.Current[api.Choice](player); choice.ID != "" {
				action = api.Answer{Choice: choice.ID, Option: api.Yes}
			} else if table := api.Current[api.Table](player); table.ActionRequired {
				game, _ := catalog.Standard().Find(table.Game)
				action = api.Play{State: table.State, Action: game.ChooseBotAction(games.Fixed, table.Table, rand.New(rand.NewPCG(1, 2)))}
			}
			if action != nil {
				if err := player.Do(t.Context(), action); !api.IsStale(err) {
					require.NoError(t, err)
				}
			}
			isOver = isOver && api.Current[api.Dashboard](player).Hands > 0
		}
		return isOver
	})
}

// Ann is away while Bob publishes state 0 and its timeout passes. The hub's tower reads Chia's node.
func (c *fixture) testTower(t *testing.T) {
	hubd := rig.Start(t, nil, c.hubd, "--listen", "127.0.0.1:0", "--tower", "--data", t.TempDir(), "--node", "local", "--chia-root", string(c.nodeRoot))
	started := hubd.WaitForLog(t, `listening on (\S+)\n.* fees from (\w+),`)
	c.farmTo(t, started[2], 1)
	c.farm(t, 1)
	c.confirmNext(t) // the tower splits its coins

	replayer := cheat.NewReplayer()
	annOptions, bobOptions := session.Options{Dir: t.TempDir()}, session.Options{Dir: t.TempDir(), Cheat: replayer}
	join := func(alias string, options session.Options, wallet *chiaWallet) api.Player {
		c.balance(t, wallet)
		shortenProtectionWindow(t, options.Dir)
		player := openPlayer(t, options)
		require.NoError(t, player.Do(t.Context(), api.ConnectHub{Address: started[1], Alias: alias}))
		require.NoError(t, player.Do(t.Context(), api.ConnectWallet{Kind: api.ChiaWallet, Fields: map[string]string{api.RootField: string(wallet.root)}}))
		waitForObject(t, player, alias+" to be ready", func(hub api.Hub) bool { return hub.UnavailableReason == "" })
		return player
	}
	ann, bob := join("Ann", annOptions, c.ann), join("Bob", bobOptions, c.bob)
	rig.WaitUntil(t, "Ann in the lobby", func() bool {
		return bob.Do(t.Context(), api.SendChallenge{
			Player: api.Current[api.Hub](ann).Me.ID, Terms: api.SessionTerms{MyBuyIn: 5e11, UnrollTimeout: timeoutBlocks},
			First: &api.HandTerms{Game: "calpoker", Stake: 3e10},
		}) == nil
	})
	challenge := waitForObject(t, ann, "the challenge", func(challenge api.Challenge) bool { return challenge.Incoming })
	require.NoError(t, ann.Do(t.Context(), api.AnswerChallenge{ID: challenge.ID, Accept: true}))
	c.confirmNext(t)
	c.farm(t, engine.ConfirmationDepth)
	playFirstHand(t, ann, bob)
	expected := waitForObject(t, ann, "cover", func(d api.Dashboard) bool { return d.Covered }).LocalBalance
	require.NoError(t, ann.Close())
	balance := c.balance(t, c.ann)

	replayer.Publish(0)
	c.farm(t, 1)
	rig.WaitUntil(t, "the break", func() bool {
		if c.hasSpends(t) { // the unroll, unless it was in the last block, and then the break
			c.farm(t, 1)
		}
		return strings.Contains(hubd.Stderr.String(), "a latch is broken")
	})
	c.farm(t, timeoutBlocks)
	require.NotContains(t, hubd.Stderr.String(), "cannot scan blocks")
	height := c.height(t)
	stuck := waitForObject(t, bob, "Bob to see the peak", func(d api.Dashboard) bool { return d.Height == height && !d.Busy })
	require.Equal(t, engine.Unrolling, stuck.Phase)
	require.False(t, c.hasSpends(t), "Bob cannot finish")

	ann = openPlayer(t, annOptions)
	c.confirmNext(t) // the preempt
	receipt := waitForObject(t, ann, "the receipt", func(d api.Dashboard) bool { return d.Receipt != nil }).Receipt
	require.Equal(t, engine.ResolvedUnrolled, receipt.End)
	require.Equal(t, expected, receipt.Payout)
	require.Equal(t, balance+int64(expected), c.balance(t, c.ann))
}
