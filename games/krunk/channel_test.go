package krunk_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/games/krunk"
)

func openTable(t *testing.T) *enginetest.Table {
	table := enginetest.New(t, enginetest.Options{Catalogs: [2]referee.Catalog{catalog.Standard().Rules(), catalog.Standard().Rules()}})
	table.Open()
	return table
}

// The catalog has the newest rules, and the channel selects those of its own version.
func TestAChannelStoresItsVersionAndAScopeInEachGame(t *testing.T) {
	previous := engine.Protocol
	t.Cleanup(func() { engine.Protocol = previous })
	for version, expectedScopeCount := range map[*protocol.Version]int{protocol.V1: 1, protocol.V2: 2} {
		engine.Protocol = version.Name
		table := openTable(t)
		table.PlayHand(krunk.Game{}, 100, games.Fixed, rand.New(rand.NewPCG(1, 1)))
		scopes := map[referee.Scope]bool{}
		for id, game := range table.A.EndedGames {
			require.Equal(t, version.Rules, game.Hand.Version)
			require.Equal(t, table.B.EndedGames[id].Hand.Scope, game.Hand.Scope)
			require.NoError(t, games.Verify(krunk.Game{}, games.PlayerGame{Hand: game.Hand, Result: game.Result}))
			scopes[game.Hand.Scope] = true
		}
		require.Len(t, scopes, expectedScopeCount)
	}
}

// A proposal, its acceptance, and twelve turns in each game, the second one batch behind the first.
// The fifteenth batch settles the second game, and has room for the next proposal.
func TestBothGamesShareTheirBatches(t *testing.T) {
	table := openTable(t)
	before := table.A.Status().UpdateCount
	table.PlayHand(krunk.Game{}, 100, games.Fixed, rand.New(rand.NewPCG(1, 1)))
	require.Len(t, table.A.EndedGames, 2)
	require.EqualValues(t, 15, table.A.Status().UpdateCount-before)
}

func TestAGuessWaitsForOurOwnWord(t *testing.T) {
	table := openTable(t)
	a, b := table.A, table.B
	id, err := a.Propose(referee.Terms{Game: krunk.Name, Stake: 100, Timeout: a.Config.Terms.UnrollTimeout})
	do := func(p *enginetest.Player, err error) []int {
		require.NoError(t, err)
		p.Step()
		table.Deliver()
		return []int{len(a.Games()[0].Hand.Moves), len(a.Games()[1].Hand.Moves)}
	}
	require.NoError(t, err)
	a.Step()
	table.Deliver()
	do(b, b.Accept(id))
	first, second := a.Games()[0].ID, a.Games()[1].ID
	do(a, a.ApplyGameAction(first, krunk.Pick("CRANE")))
	require.Equal(t, []int{1, 0}, do(b, b.ApplyGameAction(first, krunk.Guess("SLATE"))))
	require.Equal(t, []int{3, 1}, do(b, b.ApplyGameAction(second, krunk.Pick("MOUSE"))))
}

func TestOneCoinIsClaimedAfterThePeerSpendsTheOther(t *testing.T) {
	table := openTable(t)
	a, b := table.A, table.B
	id, err := a.Propose(referee.Terms{Game: krunk.Name, Stake: 100, Timeout: a.Config.Terms.UnrollTimeout})
	do := func(p *enginetest.Player, err error) {
		require.NoError(t, err)
		p.Step()
		table.Deliver()
	}
	do(a, err)
	do(b, b.Accept(id))
	ourWord, theirWord := a.Games()[0].ID, a.Games()[1].ID
	do(a, a.ApplyGameAction(ourWord, krunk.Pick("CRANE")))
	do(b, b.ApplyGameAction(theirWord, krunk.Pick("MOUSE")))
	a.ForceClose()
	do(a, nil)

	// We are stopped from before the two coins exist until the peer has spent the one with our word.
	table.RunUntil(func() bool { return b.Status().Phase == engine.Unrolling })
	a.Stopped = true
	table.RunUntil(func() bool { return b.Status().Phase == engine.ResolvedUnrolled })
	do(b, b.ApplyGameAction(ourWord, krunk.Guess("SLATE")))
	table.Farm(2)
	a.Stopped, b.Stopped = false, true
	a.Restart()
	a.ObserveChain()
	require.Len(t, a.Games()[0].Hand.Moves, 3, "their guess is on chain, and our clue on its way")
	do(a, a.ApplyGameAction(theirWord, krunk.Guess("MOUSE")))

	table.Finish()
	for _, game := range []uint64{ourWord, theirWord} {
		require.Equal(t, referee.OpponentTimedOut, a.EndedGames[game].Result.Ending)
		require.EqualValues(t, 100, a.EndedGames[game].Result.Share)
	}
	require.EqualValues(t, 100, a.Profit())
}
