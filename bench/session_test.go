package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/internal/cputime"
	"hotpotato/practice"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/store"
)

var longHands = flag.Int("hands", 10_000, "the length of the long session")

func openVenue(b *testing.B) *practice.Environment {
	venue, err := practice.OpenEnvironment(sim.Options{})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, venue.Close()) })
	return venue
}

func openPlayer(b *testing.B, venue *practice.Environment, alias string, options session.Options) *session.Player {
	player, err := venue.OpenPlayer(b.Context(), alias, options)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, player.Close()) })
	return player
}

// playSession runs one session of California Poker to a clean close. watch
// receives the challenger's dashboard.
func playSession(ctx context.Context, challenger, host api.Player, hands int, watch func(api.Dashboard)) error {
	order := &bot.Order{
		Alias: api.Current[api.Hub](host).Me.Alias, BuyIn: 1000 * chia.Mojos(hands), Hands: hands,
		Terms: api.HandTerms{Game: "calpoker", Stake: 1000},
	}
	check := func(receipt bot.Result) error {
		if receipt.End != engine.ResolvedClean || receipt.Hands != hands {
			return fmt.Errorf("the session ended %+v", receipt)
		}
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return bot.Bot{Strategy: games.Fixed, Order: order, Watch: watch, Report: check}.Run(ctx, challenger)
	})
	group.Go(func() error {
		return bot.Bot{Strategy: games.Fixed, Once: true, KeepDealing: true, Report: check}.Run(ctx, host)
	})
	return group.Wait()
}

// sizeTrackingStore records the peak size of the live state that is committed.
type sizeTrackingStore struct {
	*store.Store
	groupSizes map[string]int
	peakSize   atomic.Int64
}

func (s *sizeTrackingStore) Commit(batch store.Batch) error {
	total := 0
	for name, records := range batch.Groups {
		s.groupSizes[name] = 0
		for _, record := range records {
			s.groupSizes[name] += len(record)
		}
	}
	for _, size := range s.groupSizes {
		total += size
	}
	s.peakSize.Store(max(s.peakSize.Load(), int64(total)))
	return s.Store.Commit(batch)
}

type memorySample struct{ heap, objects float64 }

func takeSample(player api.Player) memorySample {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	everything := player.Subscribe()
	defer everything.Close()
	snapshot, _ := everything.Next(context.Background())
	return memorySample{heap: float64(memory.HeapAlloc) / 1e6, objects: float64(len(snapshot.Patches))}
}

// Other load on a machine only adds time, so each end of the session is
// measured by its fastest lap.
func BenchmarkLongSession(b *testing.B) {
	const lap, lapsAtEachEnd = 100, 20
	hands, venue, dir := *longHands, openVenue(b), b.TempDir()
	require.Greater(b, hands, 2*lap*lapsAtEachEnd, "too few hands to compare")
	profile, err := store.Open(dir)
	require.NoError(b, err)
	trackedStore := &sizeTrackingStore{Store: profile, groupSizes: map[string]int{}}
	a, host := openPlayer(b, venue, "a", session.Options{Dir: dir, Store: trackedStore}), openPlayer(b, venue, "b", session.Options{Dir: b.TempDir()})

	var laps []time.Duration
	var first, last memorySample
	used := cputime.Used()
	require.NoError(b, playSession(b.Context(), a, host, hands, func(dashboard api.Dashboard) {
		if dashboard.Hands/lap == len(laps) {
			return
		}
		switch laps = append(laps, cputime.Used()-used); len(laps) {
		case lapsAtEachEnd:
			first = takeSample(a)
		case hands/lap - 1:
			last = takeSample(a)
		}
		used = cputime.Used()
	}))
	file, err := os.Stat(filepath.Join(dir, store.FileName))
	require.NoError(b, err)
	for unit, value := range map[string]float64{
		"hands":    float64(hands),
		"slowdown": float64(slices.Min(laps[len(laps)-lapsAtEachEnd:])) / float64(slices.Min(laps[:lapsAtEachEnd])),
		"first-MB": first.heap, "last-MB": last.heap,
		"first-objects": first.objects, "last-objects": last.objects,
		"state-kB": float64(trackedStore.peakSize.Load()) / 1000, "history-kB": float64(file.Size()) / 1000 / float64(hands),
	} {
		b.ReportMetric(value, unit)
	}
}

// The channels open one after another, since blocks come on demand and an opening has only 15.
// They then all play at once.
func BenchmarkManyChannels(b *testing.B) {
	const channels, hands = 200, 25
	venue, allOpen := openVenue(b), make(chan struct{})
	group, ctx := errgroup.WithContext(b.Context())
	for i := range channels {
		a, host := openPlayer(b, venue, fmt.Sprint("a", i), session.Options{}), openPlayer(b, venue, fmt.Sprint("b", i), session.Options{})
		open := make(chan struct{}, 1)
		group.Go(func() error {
			return playSession(ctx, a, host, hands, func(dashboard api.Dashboard) {
				if dashboard.Phase == engine.Active && dashboard.Hands == 0 {
					select {
					case open <- struct{}{}:
					default:
					}
					<-allOpen
				}
			})
		})
		select {
		case <-open:
		case <-ctx.Done():
		}
	}
	start := cputime.Used()
	close(allOpen)
	require.NoError(b, group.Wait())
	b.ReportMetric(float64(cputime.Used()-start)/(channels*hands), "ns/hand")
}
