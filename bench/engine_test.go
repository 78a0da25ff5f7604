package main

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/games/gametest"
)

// quietBenchmark keeps the harness's log of pushes out of the results.
type quietBenchmark struct{ *testing.B }

func (quietBenchmark) Logf(string, ...any) {}

func openTable(b *testing.B) *enginetest.Table {
	table := enginetest.New(quietBenchmark{b}, enginetest.Options{
		Terms:    engine.Terms{Stakes: [2]chia.Mojos{1e12, 1e12}, ChannelTimeout: 15, UnrollTimeout: 15},
		Catalogs: [2]referee.Catalog{catalog.Standard().Rules(), catalog.Standard().Rules()},
	})
	table.Open()
	return table
}

func startSixteenGames(b *testing.B, table *enginetest.Table) {
	terms := catalog.Standard()[0].DefaultTerms(100)
	terms.Timeout = 15
	for range engine.MaxGames {
		_, err := table.A.Propose(terms)
		require.NoError(b, err)
	}
	table.A.Step()
	table.Deliver()
	for _, proposal := range table.B.Proposals() {
		require.NoError(b, table.B.Accept(proposal.ID))
	}
	table.B.Step()
	table.Deliver()
	require.Len(b, table.A.Games(), engine.MaxGames)
}

func BenchmarkSixteenGames(b *testing.B) {
	table := openTable(b)
	for b.Loop() {
		startSixteenGames(b, table)
		table.PlayUntilIdle(games.Fixed, nil)
		clear(table.A.EndedGames)
		clear(table.B.EndedGames)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*engine.MaxGames), "ns/game")
}

// A player with 16 live games sleeps through an unroll, their timeouts and 10,000 more blocks.
func BenchmarkCatchUp(b *testing.B) {
	table := openTable(b)
	startSixteenGames(b, table)
	records := table.A.Records()
	table.A.Stopped = true
	table.B.ForceClose()
	table.B.Step()
	table.Finish()
	table.Chain.Farm(10_000)
	table.A.Stopped, table.A.DropsPushes = false, true
	for b.Loop() {
		table.A.RestoreFrom(records)
		table.A.Journal = enginetest.NewJournal(table.A.Channel)
		table.A.ObserveChain()
		require.True(b, table.A.Status().Resolved)
	}
}

func BenchmarkHouseBots(b *testing.B) {
	for _, game := range catalog.Standard() {
		b.Run(game.Info().Name, func(b *testing.B) {
			timed := &timedGame{Game: game}
			for seed := uint64(0); b.Loop(); seed++ {
				gametest.Play(b, timed, game.DefaultTerms(1000), games.House, games.House, seed)
			}
			b.ReportMetric(float64(timed.slowest), "ns/slowest")
		})
	}
}

type timedGame struct {
	games.Game
	slowest time.Duration
}

func (g *timedGame) ChooseBotAction(strategy games.Strategy, table games.Table, random *rand.Rand) referee.Action {
	defer func(start time.Time) { g.slowest = max(g.slowest, time.Since(start)) }(time.Now())
	return g.Game.ChooseBotAction(strategy, table, random)
}
