package practice

import (
	"context"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/chain/sim"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
)

var pushLogLine = regexp.MustCompile(`pushed (\S+) with a fee of (\d+) mojos`)

// At the chain's own pace the dispute would take over half an hour.
func TestFastForwardingRaisesNoFee(t *testing.T) {
	t.Run("clean", func(t *testing.T) {
		sweepCount := 0
		for _, player := range playFastForwarded(t, nil, engine.ResolvedClean) {
			// The player whose close confirms has no sweep.
			closeFees, sweepFees := listFees(t, player, engine.PurposeClose), listFees(t, player, engine.PurposeSweep)
			require.LessOrEqual(t, len(closeFees), 1)
			require.LessOrEqual(t, len(sweepFees), 1)
			sweepCount += len(sweepFees)
		}
		require.Equal(t, 1, sweepCount)
	})
	t.Run("dispute", func(t *testing.T) {
		role, err := cheat.New("bad-signature", 3)
		require.NoError(t, err)
		honest := playFastForwarded(t, role, engine.ResolvedUnrolled)[0]
		requireOneFeeEach(t, honest, engine.PurposeUnroll, engine.PurposeSweep)
	})
}

// playFastForwarded plays a session between two bots under mainnet rules. The second has role, if not nil.
func playFastForwarded(t *testing.T, role *cheat.Role, expectedEnd engine.Phase) (players []api.Player) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	venue, err := OpenEnvironmentInMemory(sim.Options{Rules: sim.MainnetRules})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, venue.Close()) })
	for _, alias := range []string{"a", "b"} {
		var options session.Options
		if alias == "b" && role != nil {
			options.Cheat = role
		}
		player, err := venue.OpenPlayer(ctx, alias, options)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, player.Close()) })
		seen := api.Watch(player, api.KindWallet)
		_, err = api.Await(ctx, seen, func(w api.Wallet) bool { return w.Balance > 0 })
		seen.Close()
		require.NoError(t, err)
		players = append(players, player)
	}

	var farmer, bots errgroup.Group
	farmer.Go(func() error { return venue.FastForwardChain(ctx, players...) })
	order := &bot.Order{Alias: "b", BuyIn: 1e11, Terms: api.HandTerms{Game: "calpoker", Stake: 1e10}, Hands: 2}
	bots.Go(func() error { return bot.Bot{Strategy: games.Fixed, Order: order}.Run(ctx, players[0]) })
	bots.Go(func() error { return bot.Bot{Strategy: games.Fixed, Once: true}.Run(ctx, players[1]) })
	require.NoError(t, bots.Wait())
	cancel()
	require.ErrorIs(t, farmer.Wait(), context.Canceled)
	require.Equal(t, expectedEnd, api.Current[api.Dashboard](players[0]).Receipt.End)
	return players
}

// requireOneFeeEach checks that player has pushed a bundle for each purpose, and always with the same fee.
func requireOneFeeEach(t *testing.T, player api.Player, purposes ...engine.Purpose) {
	for _, purpose := range purposes {
		require.Len(t, listFees(t, player, purpose), 1, "the fees of the %s", purpose)
	}
}

// listFees returns the set of fees with which player has pushed a bundle for purpose.
func listFees(t *testing.T, player api.Player, purpose engine.Purpose) map[string]bool {
	seen := api.Watch(player, api.KindLog)
	defer seen.Close()
	_, err := seen.Next(t.Context())
	require.NoError(t, err)
	fees := map[string]bool{}
	for _, line := range api.All[api.LogLine](seen) {
		if match := pushLogLine.FindStringSubmatch(line.Text); match != nil && match[1] == string(purpose) {
			fees[match[2]] = true
		}
	}
	return fees
}
