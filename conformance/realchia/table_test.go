//go:build conformance && linux

package realchia

import (
	"bytes"
	"encoding/json"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/conformance/rig"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games/oracle"
	"hotpotato/session"
	"hotpotato/session/api"
)

const (
	// requiredRate is the least that a bundle must pay, in mojos per cost. This node has no such floor.
	requiredRate = 5
	// timeoutBlocks is the shortest timeout under mainnet rules. This node makes blocks slowly.
	timeoutBlocks = 30
)

// A fixture is the network and the paths of our programs.
type fixture struct {
	*network
	playd, hubd string
}

// A table is one session between two playd processes. Ann is honest, and Bob challenges her.
type table struct {
	*fixture
	t           *testing.T
	ann, bob    *player
	startHeight uint32
	// bundleCount and lowestRate describe the bundles that the session has had confirmed.
	bundleCount int
	lowestRate  float64
}

type player struct {
	*rig.Process
	dir              string
	env, walletFlags []string
	// readBalance gives the wallet's balance, without asking playd.
	readBalance    func() int64
	initialBalance int64
	// startBot starts playd on the player's profile, with more flags.
	startBot func(flags ...string)
}

// startSession starts a session between two of Chia's wallets.
func (c *fixture) startSession(t *testing.T, game string, hands int, bobFlags ...string) *table {
	ann := &player{
		dir: t.TempDir(), env: []string{"CHIA_ROOT=" + string(c.ann.root)}, walletFlags: []string{"--wallet", "chia"},
		readBalance: func() int64 { return c.balance(t, c.ann) },
	}
	return c.startSessionWith(t, ann, game, hands, bobFlags...)
}

// startSessionWith starts a session in which nothing depends on the clock: the bots have no peer timeout,
// and blocks come only when the test farms them.
func (c *fixture) startSessionWith(t *testing.T, ann *player, game string, hands int, bobFlags ...string) *table {
	hub := rig.Start(t, nil, c.hubd, "--listen", "127.0.0.1:0").WaitForLog(t, `listening on (\S+)\n`)[1]
	join := func(alias string, p *player, flags ...string) *player {
		p.initialBalance = p.readBalance()
		shortenProtectionWindow(t, p.dir)
		p.startBot = func(moreFlags ...string) {
			p.Process = rig.Start(t, p.env, c.playd, slices.Concat([]string{
				"bot", "--data", p.dir, "--hub", hub, "--alias", alias, "--strategy", "fixed", "--patience", "0",
			}, p.walletFlags, flags, moreFlags)...)
		}
		p.startBot()
		return p
	}
	bob := &player{
		dir: t.TempDir(), walletFlags: []string{"--wallet", "chia", "--chia-root", string(c.bob.root)},
		readBalance: func() int64 { return c.balance(t, c.bob) },
	}
	// The first buy-in takes two of a wallet's coins.
	order := []string{"--challenge", "Ann", "--buy-in", "1.8xch", "--game", game, "--stake", "0.03xch", "--hands", strconv.Itoa(hands)}
	return &table{
		fixture: c, t: t, startHeight: c.height(t), lowestRate: math.Inf(1),
		ann: join("Ann", ann, "--once"), bob: join("Bob", bob, slices.Concat(order, bobFlags)...),
	}
}

// shortenProtectionWindow makes a profile in dir whose sessions have timeouts of timeoutBlocks.
func shortenProtectionWindow(t *testing.T, dir string) {
	profile, err := session.Open(session.Options{Dir: dir})
	require.NoError(t, err)
	settings := api.Current[api.Settings](profile)
	settings.Window = timeoutBlocks
	require.NoError(t, profile.Do(t.Context(), api.SetSettings{Settings: settings}))
	require.NoError(t, profile.Close())
}

// confirmMempool checks the fee rate of each bundle in the mempool, by the node's own figures, and farms
// them. It reports whether there were any.
func (s *table) confirmMempool() bool {
	s.t.Helper()
	items := s.listMempoolItems(s.t)
	for _, item := range items {
		require.GreaterOrEqual(s.t, uint64(item.Fee), requiredRate*item.Cost, "the fee for a cost of %d", item.Cost)
		s.bundleCount, s.lowestRate = s.bundleCount+1, min(s.lowestRate, float64(item.Fee)/float64(item.Cost))
	}
	if len(items) > 0 {
		s.farm(s.t, 1)
	}
	return len(items) > 0
}

// confirmNextBundle waits for either player to push, and then does confirmMempool.
func (s *table) confirmNextBundle() {
	s.t.Helper()
	rig.WaitUntil(s.t, "a bundle", s.confirmMempool)
}

// confirmFunding makes the funding deep enough to play on.
func (s *table) confirmFunding() {
	s.t.Helper()
	s.confirmNextBundle()
	s.farm(s.t, engine.ConfirmationDepth)
}

// isFinished reports whether the bot has printed its receipt or exited.
func (p *player) isFinished() bool { return p.Exited() || strings.HasSuffix(p.Stdout.String(), "\n") }

var progressPattern = regexp.MustCompile(`Session with "\w+": \w+(?:, awaiting (\w+) at height (\d+)(?: until (\d+))?)?`)

// parseAwaited is what a bot that has acted on the peak waits for, and up to which height.
func (p *player) parseAwaited(peak uint32) (engine.Awaited, uint32) {
	lines := progressPattern.FindAllStringSubmatch(p.Stderr.String(), -1)
	if len(lines) == 0 || lines[len(lines)-1][2] != strconv.Itoa(int(peak)) {
		return engine.AwaitNothing, 0
	}
	last := lines[len(lines)-1]
	until, _ := strconv.Atoi(last[3]) // zero if there is none
	return engine.Awaited(last[1]), uint32(until)
}

// idleBlocks is how many blocks can pass with no use to any of these bots. isSettled says that
// any push has had time to reach the mempool.
func idleBlocks(peak uint32, running []*player, isSettled bool) uint32 {
	blocks, expectMove := uint32(math.MaxUint32), 0
	for _, p := range running {
		what, until := p.parseAwaited(peak)
		switch {
		case what == engine.AwaitTheirMove:
			expectMove++
		case what == engine.AwaitDepth:
			blocks = min(blocks, engine.ConfirmationDepth)
		case what != engine.AwaitUnroll && what != engine.AwaitFinality && what != engine.AwaitExpiry:
			return 0
		}
		blocks = min(blocks, until-min(until, peak))
	}
	// Either a move is on its way, or each player has lost one of two games and leaves it to time out.
	if expectMove == 2 && !isSettled {
		return 0
	}
	return blocks
}

// farmUntilFundsReturn confirms each spend as it comes, and skips the waits that no running bot is using.
func (s *table) farmUntilFundsReturn() {
	s.t.Helper()
	// A bot repeats a lost push only at the next block, so an idle chain still needs one now and then.
	const idleBlockInterval, maxIdleBlockCount = 20 * time.Second, 5
	for idleBlockCount, isDone := 0, false; !isDone; {
		startTime := time.Now()
		rig.WaitUntil(s.t, "the next block or the receipts", func() bool {
			running := slices.DeleteFunc([]*player{s.ann, s.bob}, (*player).isFinished)
			if isDone = len(running) == 0; isDone {
				return true
			}
			isSettled := time.Since(startTime) > idleBlockInterval
			blockCount := idleBlocks(s.height(s.t), running, isSettled)
			if s.confirmMempool() {
				return true
			}
			if blockCount == 0 && isSettled {
				blockCount, idleBlockCount = 1, idleBlockCount+1
				s.t.Logf("nothing was pushed for %v at height %d", idleBlockInterval, s.height(s.t))
				require.LessOrEqual(s.t, idleBlockCount, maxIdleBlockCount, "the session makes no progress")
			}
			s.farm(s.t, blockCount)
			return blockCount > 0
		})
	}
}

// requireSettled sees the session out, holds each receipt to the wallet's own balance and to the hands
// played, and returns how Ann's games ended.
func (s *table) requireSettled(end engine.Phase) []referee.Ending {
	s.t.Helper()
	s.farmUntilFundsReturn()
	var gains int64
	var fees chia.Mojos
	var receipts []api.Receipt
	for _, p := range []*player{s.ann, s.bob} {
		if end == engine.Failed { // otherwise it runs until its payout is final
			require.Error(s.t, p.Wait(s.t), "the exit status")
		}
		var receipt api.Receipt
		require.NoError(s.t, json.Unmarshal([]byte(p.Stdout.String()), &receipt))
		gain := p.readBalance() - p.initialBalance
		require.Equal(s.t, int64(receipt.Payout)-int64(receipt.BuyIn)-int64(receipt.Fees), gain)
		fees += receipt.Fees
		gains, receipts = gains+gain+int64(receipt.Fees), append(receipts, receipt)
	}
	require.Equal(s.t, end, receipts[0].End)
	require.Zero(s.t, gains)
	require.Positive(s.t, receipts[0].Fees)
	require.Equal(s.t, s.sumBlockFees(s.t, s.startHeight), fees, "the receipts have all the fees that the blocks collected")
	won, endings := s.checkHistory(s.ann)
	require.Equal(s.t, won, receipts[0].Won)
	s.t.Logf("by height %d Ann won %d mojos and paid %d in fees: %v. %d bundles paid at least %.2f mojos per cost",
		s.height(s.t), won, receipts[0].Fees, endings, s.bundleCount, s.lowestRate)
	return endings
}

// checkHistory checks each game that was played out against the independent evaluator.
func (s *table) checkHistory(p *player) (won int64, endings []referee.Ending) {
	lines, err := exec.CommandContext(s.t.Context(), s.playd, "history", "--data", p.dir).Output()
	require.NoError(s.t, err)
	for line := range bytes.Lines(lines) {
		var game struct {
			Game       string
			End        referee.Ending
			Net, Stake int64 `json:",string"`
			Mine       []string
		}
		require.NoError(s.t, json.Unmarshal(line, &game))
		switch {
		case game.Game == "calpoker" && game.End == referee.Forfeited && game.Mine == nil:
			// The loser has left out the showdown, so the history has no cards to evaluate.
			require.Equal(s.t, -game.Stake, game.Net, "%s", line)
		case slices.Contains([]referee.Ending{referee.Accepted, referee.SettledCleanly, referee.Forfeited}, game.End):
			require.NoError(s.t, oracle.Check(line), "%s", line)
		default:
			require.GreaterOrEqual(s.t, game.Net, int64(0), "%s", line)
		}
		won, endings = won+game.Net, append(endings, game.End)
	}
	return won, endings
}
