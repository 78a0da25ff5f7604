package session_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/games/calpoker"
	"hotpotato/games/oracle"
	"hotpotato/session"
	"hotpotato/session/api"
)

func TestFromChallengeToPayout(t *testing.T) { inWorld(t, fromChallengeToPayout) }

func fromChallengeToPayout(t *testing.T, w *world) {
	const n = 6
	a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{Dir: t.TempDir()})
	openSession(a, b, &poker)
	a.do(api.KeepDealing{Session: a.awaitSessionID(), On: true, Hands: n})
	b.do(api.KeepDealing{Session: b.awaitSessionID(), On: true})
	b.answer(api.TopicProposal, api.Yes)
	play(hands(n/2), a, b)
	b.awaitAsked()
	b.restart()
	play(hasFundsReturned, a, b)
	requireBothSettled(a, b, engine.ResolvedClean, n)

	ours, theirs := a.history(), b.history()
	require.Len(t, ours, n)
	require.Len(t, theirs, n)
	var won int64
	for i, game := range ours {
		require.Equal(t, i+1, game.Number)
		require.Equal(t, -game.Net, theirs[i].Net)
		require.NotEqual(t, game.Hand.Seat, ours[(i+1)%n].Hand.Seat, "who goes first must alternate")
		line, err := json.Marshal(games.BuildHistoryLine(calpoker.Game{}, games.PlayerGame{Hand: game.Hand, Result: &game.Result}))
		require.NoError(t, err)
		require.NoError(t, oracle.Check(line))
		won += game.Net
	}
	receipt := a.requireSettled(engine.ResolvedClean)
	require.Equal(t, won, receipt.Won)
	sessions, err := a.Sessions(w.ctx, api.Query{})
	require.NoError(t, err)
	require.Len(t, sessions, 1)
	require.Equal(t, receipt, sessions[0].Receipt)

	// The hub lets both play again, with the first channel still being watched.
	a.awaitFree()
	b.awaitFree()
	openSession(b, a, nil)
}

func (s *testPlayer) history() []api.GameRecord {
	played, err := s.Games(s.ctx, api.Query{OldestFirst: true, Search: "california"})
	require.NoError(s.t, err)
	return played
}
