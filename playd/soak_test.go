package main

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/node"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

var (
	soak    = flag.Bool("soak", false, "play 10,000 hands of each game, and 300 through 240 kills or more")
	botPath = flag.String("playd", "playd", "the program to run as the two bots")
)

// A botPair is two bots and their hub, each a real process with its own files.
type botPair struct {
	t        *testing.T
	hands    int
	hub      *service
	url      string
	ann, bob botProcess
}

type botProcess struct {
	*service
	dir string
}

const pairBuyIn chia.Mojos = 1e12

func startBotPair(t *testing.T, game games.Game, hands int) *botPair {
	pair := &botPair{t: t, hands: hands}
	pair.hub, pair.url = startHubService(t, "--data", t.TempDir(), "--block-time", "2s")
	startPlayer := func(flags ...string) botProcess {
		dir := t.TempDir()
		return botProcess{startService(t, append([]string{*botPath, "bot", "--strategy", "random", "--hub", pair.url, "--data", dir}, flags...)...), dir}
	}
	pair.bob = startPlayer("--alias", "Bob", "--once")
	pair.ann = startPlayer("--alias", "Ann", "--challenge", "Bob", "--buy-in", "1xch", "--game", game.Info().Name,
		"--stake", game.DefaultTerms(1000).Stake.FormatIn(chia.Mojo), "--hands", strconv.Itoa(hands))
	return pair
}

// lastHandNumber returns the number of the last hand in the bot's history.
func (b botProcess) lastHandNumber() int {
	history, err := store.OpenHistory(b.dir)
	if err != nil {
		return 0 // the profile does not exist yet
	}
	defer history.Close()
	last, err := history.Games(b.t.Context(), store.Query{Limit: 1})
	if err != nil || len(last) == 0 {
		return 0
	}
	return last[0].Number
}

func (b botProcess) hasReported() bool { return strings.HasSuffix(b.stdout.String(), "\n") }

func (b botProcess) hasExitedEarly() bool { return b.hasFailed() || !b.isRunning() && !b.hasReported() }

// waitUntil waits for a condition, and fails at once if a process exits early.
func (pair *botPair) waitUntil(condition func() bool, description string) {
	pair.t.Helper()
	waitUntil(pair.t, func() bool {
		require.True(pair.t, pair.hub.isRunning() && !pair.ann.hasExitedEarly() && !pair.bob.hasExitedEarly(), "a process exited early")
		return condition()
	}, description)
}

// killRandomProcess kills a process at a random moment and starts it again, unless its work is done.
func (pair *botPair) killRandomProcess(maxDelay time.Duration) (killed bool) {
	time.Sleep(rand.N(maxDelay))
	target := []*service{pair.ann.service, pair.bob.service, pair.ann.service, pair.bob.service, pair.hub}[rand.N(5)]
	if killed = target.kill(); killed && target.stdout.String() == "" {
		target.start()
	}
	return killed
}

// requireSettled checks the receipts against the chain and the histories, and those against each other.
func (pair *botPair) requireSettled() {
	t := pair.t
	pair.waitUntil(func() bool { return pair.ann.hasReported() && pair.bob.hasReported() }, "both receipts")
	chain := node.New(pair.url+"/rpc", http.DefaultClient)
	var histories [2][]playedGame
	var paid chia.Mojos
	for i, bot := range []botProcess{pair.ann, pair.bob} {
		receipt := decodeJSON[api.Receipt](t, []byte(bot.stdout.String()))
		require.Equal(t, engine.ResolvedClean, receipt.End)
		require.Equal(t, pair.hands, receipt.Hands)
		var balance chia.Mojos
		waitUntil(t, func() bool {
			var err error
			balance, err = fetchBalance(t.Context(), chain, receipt.PayoutPuzzleHash)
			return err == nil
		}, "the hub")
		require.Equal(t, wallet.StartingBalance-pairBuyIn+receipt.Payout-receipt.Fees, balance)
		histories[i], paid = verifyHistory(t, bot.dir, receipt), paid+receipt.Payout
	}
	require.Equal(t, 2*pairBuyIn, paid)
	requireMirrored(t, histories[0], histories[1], pair.hands)
}

func requireMirrored(t *testing.T, ours, theirs []playedGame, hands int) {
	require.Len(t, theirs, len(ours))
	require.Zero(t, len(ours)%hands)
	for i, a := range ours {
		b := theirs[i]
		require.Equal(t, 1+i/(len(ours)/hands), a.Hand, "a hand is missing or doubled")
		require.Equal(t, []any{a.Hand, a.Net, a.Board, a.Guesses}, []any{b.Hand, -b.Net, b.Board, b.Guesses})
		for _, shown := range [][2]any{{a.Mine, b.Theirs}, {a.Theirs, b.Mine}, {a.Secret, b.Secret}} {
			if shown[0] != nil && shown[1] != nil { // a fold shows nothing
				require.Equal(t, shown[0], shown[1])
			}
		}
	}
}

// playThroughKills returns how many kills landed. Those in play are spread by the hands played. Any
// that fall behind come back to back, and hit processes as they recover.
func (pair *botPair) playThroughKills(killsInPlay, killsAtEachEnd int) (kills int) {
	kill := func(maxDelay time.Duration) {
		if pair.killRandomProcess(maxDelay) {
			kills++
		}
	}
	for range killsAtEachEnd {
		kill(time.Second)
	}
	for i := range killsInPlay {
		pair.waitUntil(func() bool { return pair.ann.lastHandNumber() >= i*(pair.hands-5)/killsInPlay+1 }, "the next hands")
		kill(20 * time.Millisecond)
	}
	pair.waitUntil(func() bool { return pair.ann.lastHandNumber() == pair.hands }, "the last hand")
	for range killsAtEachEnd {
		kill(300 * time.Millisecond)
	}
	pair.requireSettled()
	return kills
}

func TestBotsAndTheirHubAreKilledAtRandom(t *testing.T) {
	const maxSessions = 10
	hands, killsInPlay, killsAtEachEnd := 30, 6, 2
	if *soak {
		hands, killsInPlay, killsAtEachEnd = 300, 240/len(catalog.Standard()), 6
	}
	for _, game := range catalog.Standard() {
		t.Run(game.Info().Name, func(t *testing.T) {
			t.Parallel()
			// Bots can finish a short session between two kills. Then they play another.
			kills := 0
			for sessionCount := 0; kills < killsInPlay && sessionCount < maxSessions; sessionCount++ {
				kills = startBotPair(t, game, hands).playThroughKills(killsInPlay, killsAtEachEnd)
			}
			require.GreaterOrEqual(t, kills, killsInPlay)
			t.Logf("%d hands through %d kills", hands, kills)
		})
	}
}

// These steps last milliseconds, so a kill at a random moment seldom meets them.
func TestTheHubIsKilledAtEachStepOfAnOpening(t *testing.T) {
	for _, step := range []string{"Challenging", "handshaking", "waiting_for_wallet"} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			pair := startBotPair(t, catalog.Standard()[0], 2)
			pair.waitUntil(func() bool { return strings.Contains(pair.ann.stderr.String()+pair.bob.stderr.String(), step) }, step)
			pair.hub.kill()
			pair.hub.start()
			pair.requireSettled()
		})
	}
}
