package main

import (
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/games"
	"hotpotato/session"
	"hotpotato/session/bot"
	"hotpotato/session/store"
)

// houseFigures are measured while every table of a house is open.
type houseFigures struct {
	cpuPerHand        time.Duration
	handsPerSecond    float64
	residentBytes     int
	nodeCallsPerBlock float64
}

// playHands opens tableCount tables, and then has each play handsPerTable hands at once. It calls
// onStart just before the hands, and returns the hands a second. The tables stay open.
func (f *houseFixture) playHands(tableCount, handsPerTable int, onStart func()) float64 {
	start, end := newBarrier(0), newBarrier(handsPerTable)
	f.startVisitors(tableCount, 2*handsPerTable, start, end)
	f.waitForArrivals(start, tableCount)
	onStart()
	startedAt := time.Now()
	close(start.released)
	f.waitForArrivals(end, tableCount)
	return float64(tableCount*handsPerTable) / time.Since(startedAt).Seconds()
}

// measureNodeCalls returns the house's calls for each empty block.
func (f *houseFixture) measureNodeCalls() float64 {
	const blockCount, quietPeriod = 5, 500 * time.Millisecond
	waitUntilQuiet := func() int64 {
		for {
			count := f.nodeCallCount.Load()
			if time.Sleep(quietPeriod); f.nodeCallCount.Load() == count {
				return count
			}
		}
	}
	f.chain.SetAutoFarming(false)
	before := waitUntilQuiet()
	for range blockCount {
		require.NoError(f.t, f.chain.Farm(1))
		waitUntilQuiet()
	}
	return float64(f.nodeCallCount.Load()-before) / blockCount
}

var benchmarkChain = sim.Options{MinBlockInterval: time.Second}

func measureHouse(b *testing.B, tableCount, handsPerTable int) (figures houseFigures) {
	f := newHouseFixture(b, benchmarkChain)
	house := f.startHouse(b.TempDir(), tableCount)
	process, err := procfs.NewProc(house.process.Process.Pid)
	require.NoError(b, err)
	var before procfs.ProcStat
	figures.handsPerSecond = f.playHands(tableCount, handsPerTable, func() { before, err = process.Stat() })
	require.NoError(b, err)
	after, err := process.Stat()
	require.NoError(b, err)
	figures.cpuPerHand = time.Duration((after.CPUTime() - before.CPUTime()) * 1e9 / float64(tableCount*handsPerTable))
	figures.residentBytes, figures.nodeCallsPerBlock = after.ResidentMemory(), f.measureNodeCalls()
	return figures
}

// BenchmarkHouse compares one `playd bot` process at many tables with one at a single table.
func BenchmarkHouse(b *testing.B) {
	var single, fifty houseFigures
	b.Run("single", func(b *testing.B) {
		single = measureHouse(b, 1, 500)
		b.ReportMetric(float64(single.cpuPerHand), "ns/hand")
		b.ReportMetric(single.nodeCallsPerBlock, "calls/block")
		b.ReportMetric(single.handsPerSecond, "hands/s")
		b.ReportMetric(float64(measureSync(b)), "ns/sync")
	})
	b.Run("fifty", func(b *testing.B) {
		fifty = measureHouse(b, 50, 20)
		b.ReportMetric(fifty.handsPerSecond/single.handsPerSecond, "speedup")
		b.ReportMetric(fifty.nodeCallsPerBlock, "calls/block")
	})
	b.Run("full", func(b *testing.B) {
		full := measureHouse(b, *visitorCount, 6)
		b.ReportMetric(float64(full.cpuPerHand)/float64(single.cpuPerHand), "slowdown")
		b.ReportMetric(float64(full.residentBytes-single.residentBytes)/1000/float64(*visitorCount-1), "kB/table")
		// A wallet that has split its change for several tables is read in more calls than one with a single coin.
		b.ReportMetric(full.nodeCallsPerBlock/fifty.nodeCallsPerBlock, "call-growth")
	})
}

// measureSync returns the median time to append a page to a file and sync it.
func measureSync(b *testing.B) time.Duration {
	file, err := os.Create(filepath.Join(b.TempDir(), "sync"))
	require.NoError(b, err)
	defer file.Close()
	durations := make([]time.Duration, 101)
	for i := range durations {
		startedAt := time.Now()
		_, err := file.Write(make([]byte, 4096))
		require.NoError(b, err)
		require.NoError(b, file.Sync())
		durations[i] = time.Since(startedAt)
	}
	slices.Sort(durations)
	return durations[len(durations)/2]
}

// A slowStore stands in for a disk on which a sync takes at least 2 ms.
type slowStore struct {
	*store.Store
	commitCount atomic.Int64
}

func (s *slowStore) Commit(batch store.Batch) error {
	s.commitCount.Add(1)
	time.Sleep(2 * time.Millisecond)
	return s.Store.Commit(batch)
}

// BenchmarkSharedCommits runs the house in this process, so that its store can be slowed.
func BenchmarkSharedCommits(b *testing.B) {
	measureRate := func(b *testing.B, tableCount, handsPerTable int) float64 {
		profile, err := store.Open(b.TempDir())
		require.NoError(b, err)
		f, disk := newHouseFixture(b, benchmarkChain), &slowStore{Store: profile}
		house := f.openPlayer(houseAlias, session.Options{Store: disk, MaxTables: tableCount})
		go bot.Bot{Strategy: games.Fixed, KeepDealing: true}.Run(b.Context(), house) //nolint:errcheck // it ends with the benchmark
		rate := f.playHands(tableCount, handsPerTable, func() { disk.commitCount.Store(0) })
		b.ReportMetric(float64(disk.commitCount.Load())/float64(tableCount*handsPerTable), "commits/hand")
		return rate
	}
	var singleRate float64
	b.Run("single", func(b *testing.B) {
		singleRate = measureRate(b, 1, 200)
		b.ReportMetric(singleRate, "hands/s")
	})
	b.Run("fifty", func(b *testing.B) { b.ReportMetric(measureRate(b, 50, 20)/singleRate, "speedup") })
}
