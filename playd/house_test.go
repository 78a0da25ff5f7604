package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/oracle"
	"hotpotato/hubd/hub"
	"hotpotato/internal/hubwire"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/monitor"
	"hotpotato/session/wallets"
)

var visitorCount = flag.Int("visitors", 8, "the number of visitors that one house serves at once")

const (
	houseAlias              = "House"
	visitorBuyIn chia.Mojos = 1e9
)

// A houseFixture is a hub and a chain on loopback, and visitors in this process who challenge houseAlias.
// The visitors read the chain directly, so every call to the node is the house's.
type houseFixture struct {
	t             testing.TB
	url           string
	chain         *sim.Node
	monitor       *monitor.Monitor
	nodeCallCount atomic.Int64

	visitors       *errgroup.Group
	visitorsCtx    context.Context // ends when a visitor fails
	visitorResults []bot.Result
}

func newHouseFixture(t testing.TB, options sim.Options) *houseFixture {
	chain, err := sim.Start(options)
	require.NoError(t, err)
	f := &houseFixture{t: t, chain: chain, monitor: monitor.New()}
	relay, mux := hub.New(hub.Config{MaxConnectionsPerIP: math.MaxUint64}), http.NewServeMux()
	mux.Handle("/", relay)
	mux.HandleFunc(hubwire.RPCPath+"/", func(w http.ResponseWriter, r *http.Request) {
		f.nodeCallCount.Add(1)
		chain.ServeHTTP(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		f.monitor.Close()
		relay.Close()
		require.NoError(t, chain.Close())
		server.Close()
	})
	f.url = server.URL
	return f
}

func (f *houseFixture) startHouse(dir string, tableCount int) *service {
	return startService(f.t, *botPath, "bot", "--hub", f.url, "--data", dir, "--alias", houseAlias,
		"--strategy", "fixed", "--tables", strconv.Itoa(tableCount))
}

func (f *houseFixture) openPlayer(alias string, options session.Options) api.Player {
	options.Wallets, options.Monitor = []wallets.Kind{wallets.Simulator{Source: f.chain}}, f.monitor
	player, err := session.Open(options)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { require.NoError(f.t, player.Close()) })
	require.NoError(f.t, player.Do(f.t.Context(), api.ConnectHub{Address: f.url, Alias: alias}))
	require.NoError(f.t, player.Do(f.t.Context(), api.ConnectWallet{Kind: api.SimulatorWallet}))
	return player
}

// A barrier stops each visitor once its channel is active and has handCount finished hands.
type barrier struct {
	handCount    int
	arrivalCount atomic.Int64
	released     chan struct{}
}

func newBarrier(handCount int) *barrier {
	return &barrier{handCount: handCount, released: make(chan struct{})}
}

func formatVisitorAlias(index int) string { return fmt.Sprint("Visitor ", index) }

// startVisitors starts count bots that each play handCount hands, and stop at each of barriers in turn.
func (f *houseFixture) startVisitors(count, handCount int, barriers ...*barrier) {
	f.visitors, f.visitorsCtx = errgroup.WithContext(f.t.Context())
	f.visitorResults = make([]bot.Result, count)
	order := &bot.Order{Alias: houseAlias, BuyIn: visitorBuyIn, Hands: handCount, Terms: api.HandTerms{Game: "calpoker", Stake: 1000}}
	for i := range count {
		player, remaining := f.openPlayer(formatVisitorAlias(i), session.Options{}), barriers
		visitor := bot.Bot{
			Strategy: games.Fixed, Order: order,
			Report: func(result bot.Result) error { f.visitorResults[i] = result; return nil },
			Watch: func(dashboard api.Dashboard) {
				if len(remaining) == 0 || dashboard.Phase != engine.Active || dashboard.Hands < remaining[0].handCount {
					return
				}
				remaining[0].arrivalCount.Add(1)
				select {
				case <-remaining[0].released:
				case <-f.visitorsCtx.Done():
				}
				remaining = remaining[1:]
			},
		}
		f.visitors.Go(func() error { return visitor.Run(f.visitorsCtx, player) })
	}
}

// waitForCount waits until readCount gives expected or more. It fails if a visitor does, or if the count stalls.
func (f *houseFixture) waitForCount(readCount func() int, expected int, description string) {
	f.t.Helper()
	for count := readCount(); count < expected; count = readCount() {
		waitUntil(f.t, func() bool {
			if f.visitorsCtx.Err() != nil {
				require.NoError(f.t, f.visitors.Wait())
			}
			return readCount() > count
		}, fmt.Sprintf("more than %d %s", count, description))
	}
}

func (f *houseFixture) waitForArrivals(b *barrier, expected int) {
	f.t.Helper()
	f.waitForCount(func() int { return int(b.arrivalCount.Load()) }, expected, fmt.Sprintf("visitors after %d hands", b.handCount))
}

// readResults returns a house's result lines by peer alias. A kill may make it repeat a line, unchanged.
func readResults(t *testing.T, house *service) map[string]bot.Result {
	results := map[string]bot.Result{}
	for line := range strings.Lines(house.stdout.String()) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		result := decodeJSON[bot.Result](t, []byte(line))
		if previous, isRepeat := results[result.Peer.Alias]; isRepeat {
			require.Equal(t, previous, result)
		}
		results[result.Peer.Alias] = result
	}
	return results
}

func TestAHouseIsKilledAndPaysEveryVisitor(t *testing.T) {
	t.Parallel()
	const handCount = 4
	count, dir, afterFirstHand := *visitorCount, t.TempDir(), newBarrier(1)
	// An opening expires after 15 blocks, so this gap leaves time for a restart.
	f := newHouseFixture(t, sim.Options{MinBlockInterval: time.Second})
	house, startedAt := f.startHouse(dir, count), time.Now()
	restart := func(stage string) {
		require.True(t, house.kill(), "the house exited by itself")
		house.start()
		t.Logf("killed after %v, %s", time.Since(startedAt).Round(time.Second), stage)
	}
	f.startVisitors(count, handCount, afterFirstHand)

	f.waitForArrivals(afterFirstHand, count/2)
	restart("with half of the tables open")
	f.waitForArrivals(afterFirstHand, count)
	close(afterFirstHand.released)
	restart("with every table in mid-hand")
	f.waitForCount(func() int { return strings.Count(house.stdout.String(), "\n") }, count/2, "result lines")
	restart("with half of the sessions reported")
	require.NoError(t, f.visitors.Wait())
	waitUntil(t, func() bool { return len(readResults(t, house)) >= count }, "every result line")
	t.Logf("%d visitors were paid after %v", count, time.Since(startedAt).Round(time.Second))

	wonBySession := map[string]int64{}
	for line := range bytes.Lines(runPlayd(t, "history", "--data", dir)) {
		require.NoError(t, oracle.Check(line), string(line))
		wonBySession[decodeJSON[struct{ Session string }](t, line).Session] += decodeJSON[playedGame](t, line).Net
	}
	houseResults, houseProfit := readResults(t, house), int64(0)
	require.Len(t, houseResults, count)
	for i, theirs := range f.visitorResults {
		ours := houseResults[formatVisitorAlias(i)]
		for _, result := range []bot.Result{ours, theirs} {
			require.Equal(t, engine.ResolvedClean, result.End, result.Cause)
			require.Equal(t, handCount, result.Hands)
		}
		require.EqualValues(t, int64(visitorBuyIn)+wonBySession[ours.Session], ours.Payout)
		require.Equal(t, 2*visitorBuyIn, ours.Payout+theirs.Payout)
		f.requireProfit(theirs.PayoutPuzzleHash, -wonBySession[ours.Session]-int64(theirs.Fees))
		houseProfit += wonBySession[ours.Session] - int64(ours.Fees)
	}
	f.requireProfit(houseResults[formatVisitorAlias(0)].PayoutPuzzleHash, houseProfit)
}

func (f *houseFixture) requireProfit(puzzleHash chia.Hash, expected int64) {
	f.t.Helper()
	balance, err := fetchBalance(f.t.Context(), f.chain, puzzleHash)
	require.NoError(f.t, err)
	require.Equal(f.t, expected, int64(balance)-int64(wallet.StartingBalance))
}
