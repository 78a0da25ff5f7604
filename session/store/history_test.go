package store

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
)

var testSessions = []Session{
	{ID: "one", Network: "simulator", Peer: Peer{ID: "p1", Alias: "Émile 100%"}},
	{ID: "two", Network: "mainnet", Peer: Peer{ID: "p2", Alias: "Grace"}, Receipt: Receipt{BuyIn: 1e18, Won: -3}},
}

// newGame returns a game of California Poker's size, staked at 100.
func newGame(session string, id int, net int64) Game {
	hand := referee.GameState{Terms: referee.Terms{Game: "calpoker", Stake: 100, Timeout: 15}, Choice: []byte{15}}
	for _, size := range []int{32, 16, 48, 2, 18} {
		hand.Moves = append(hand.Moves, referee.Move{Data: make([]byte, size), Share: 200})
	}
	return Game{
		Session: session, ID: uint64(id), Number: id + 1, Time: time.Unix(1_800_000_000, 0), Hand: hand,
		Summary: fmt.Sprintf("As Kd 7c 7h 2s 3s 9d Td Qs Qd 4c 4h 5s 6s 8d Jd #%d;", id),
		Result:  referee.Result{Ending: referee.Accepted, Paid: 100, Share: chia.Mojos(100 + net)},
	}
}

func openWithHistory(t *testing.T) *Store {
	t.Helper()
	s := mustOpen(t, t.TempDir())
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	games := []Game{newGame("one", 0, 10), newGame("two", 0, -20), newGame("one", 1, 0), newGame("two", 1, 40), newGame("one", 2, -80)}
	require.NoError(t, s.Commit(Batch{Sessions: testSessions, Games: games}))
	return s
}

func TestQueriesFilterAndOrderGames(t *testing.T) {
	history := openWithHistory(t).History()
	for query, expected := range map[Query][]int64{
		{}:                              {-80, 40, 0, -20, 10},
		{Limit: 2}:                      {-80, 40},
		{Limit: 2, After: 4}:            {0, -20},
		{OldestFirst: true, After: 3}:   {40, -80},
		{OldestFirst: true, Limit: 1}:   {10},
		{Session: "two"}:                {40, -20},
		{Session: "none"}:               nil,
		{Search: "  éMILE "}:            {-80, 0, 10},
		{Search: "won grace"}:           {40},
		{Search: "TIED calpoker kd"}:    {0},
		{Search: "%"}:                   {-80, 0, 10},
		{Search: "' OR TRUE --"}:        nil,
		{Search: "#1;", Session: "one"}: {0},
	} {
		page, err := history.Games(t.Context(), query)
		require.NoError(t, err)
		var nets []int64
		for _, record := range page {
			nets = append(nets, record.Result.Net())
		}
		require.Equal(t, expected, nets, "%+v", query)
	}
	_, err := history.Games(t.Context(), Query{Search: strings.Repeat("a ", maxSearchWords+1)})
	require.ErrorContains(t, err, "has 33 words, the limit is 32")
}

func TestCommitUpdatesExistingHistoryRows(t *testing.T) {
	s := openWithHistory(t)
	ended, reorged := testSessions[1], newGame("two", 0, 100)
	ended.Receipt.End, reorged.Result.Ending = engine.ResolvedUnrolled, referee.SlashedOpponent
	require.NoError(t, s.Commit(Batch{Sessions: []Session{ended}, Games: []Game{reorged}}))

	games, err := s.History().Games(t.Context(), Query{Search: "slashed"})
	require.NoError(t, err)
	reorged.Summary = ""
	require.Equal(t, []GameRow{{Game: reorged, Row: 2, PeerAlias: "Grace"}}, games)
	series, err := s.History().Profit(t.Context(), Query{}, "", 1)
	require.NoError(t, err)
	require.Equal(t, []Total{{Games: 5, Net: 70}}, series)

	page, err := s.History().Sessions(t.Context(), Query{Search: "GRACE"})
	require.NoError(t, err)
	ended.Row = 2
	require.Equal(t, []Session{ended}, page)
}

func TestProfitIsARunningTotal(t *testing.T) {
	history := openWithHistory(t).History()
	for _, c := range []struct {
		query    Query
		network  string
		points   int
		expected []Total
	}{
		{points: 100, expected: []Total{{Games: 1, Net: 10}, {Games: 2, Net: -10}, {Games: 3, Net: -10}, {Games: 4, Net: 30}, {Games: 5, Net: -50}}},
		{points: 2, expected: []Total{{Games: 3, Net: -10}, {Games: 5, Net: -50}}},
		{network: "mainnet", points: 100, expected: []Total{{Games: 1, Net: -20}, {Games: 2, Net: 20}}},
		{query: Query{Search: "lost"}, points: 100, expected: []Total{{Games: 1, Net: -20}, {Games: 2, Net: -100}}},
		{network: "testnet11", points: 100},
	} {
		series, err := history.Profit(t.Context(), c.query, c.network, c.points)
		require.NoError(t, err)
		require.Equal(t, c.expected, series)
	}
}

func TestHistoryIsReadDuringPlay(t *testing.T) {
	const games = 50
	dir := t.TempDir()
	_, err := OpenHistory(dir)
	require.ErrorIs(t, err, fs.ErrNotExist)
	s := mustOpen(t, dir)
	defer s.Close()
	history, err := OpenHistory(dir)
	require.NoError(t, err)
	defer history.Close()

	var writer errgroup.Group
	stored := make(chan struct{}, games)
	writer.Go(func() (err error) {
		defer close(stored)
		for id := 0; id < games && err == nil; id++ {
			err = s.Commit(Batch{Sessions: testSessions, Games: []Game{newGame("one", id, 1)}})
			stored <- struct{}{}
		}
		return err
	})
	minCount := 0
	for range stored {
		minCount++
		page, err := history.Games(t.Context(), Query{})
		require.NoError(t, err)
		require.GreaterOrEqual(t, len(page), minCount)
	}
	require.NoError(t, writer.Wait())
}

// insertGames stores count games, and returns the database's size per game in bytes.
func insertGames(t testing.TB, s *Store, count int) int {
	batch := Batch{Sessions: testSessions}
	for id := range count {
		batch.Games = append(batch.Games, newGame(testSessions[id%2].ID, id, int64(id%201-100)))
	}
	require.NoError(t, s.Commit(batch))
	var pages int
	require.NoError(t, s.history.db.Load().QueryRow("PRAGMA page_count").Scan(&pages))
	return pages * pageSize / count
}

func TestAGameTakesUnderAKilobyte(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	defer s.Close()
	require.Less(t, insertGames(t, s, 500), 1000)
}

func BenchmarkHistoryOf100000(b *testing.B) {
	s := mustOpen(b, b.TempDir())
	defer s.Close()
	size := insertGames(b, s, 100_000)
	for name, query := range map[string]Query{"newest": {}, "middle": {After: 50_000}, "fruitless search": {Search: "nothing"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := s.History().Games(b.Context(), query)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(size), "B/game")
		})
	}
	b.Run("profit", func(b *testing.B) {
		for b.Loop() {
			_, err := s.History().Profit(b.Context(), Query{}, "mainnet", 200)
			require.NoError(b, err)
		}
	})
}

func TestSearchMatchesComposedAndDecomposedAccents(t *testing.T) {
	forms := []string{"Ren\u00e9e", "RENE\u0301E"}
	s := mustOpen(t, t.TempDir())
	defer s.Close()
	for _, alias := range append(forms, "Renee") {
		session := Session{ID: alias, Peer: Peer{Alias: alias}}
		require.NoError(t, s.Commit(Batch{Sessions: []Session{session}, Games: []Game{newGame(alias, 0, 1)}}))
	}
	for _, search := range forms {
		games, err := s.History().Games(t.Context(), Query{Search: search})
		require.NoError(t, err)
		require.Len(t, games, 2, search)
		sessions, err := s.History().Sessions(t.Context(), Query{Search: search})
		require.NoError(t, err)
		require.Len(t, sessions, 2, search)
	}
}
