package main

import (
	"bytes"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/referee"
	"hotpotato/games/catalog"
	"hotpotato/games/oracle"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed with which to run every cheat")
	seedCount = flag.Uint64("seeds", 1, "how many seeds to run every cheat with")
)

// slashableCheats are the cheats that must end in a slash.
var slashableCheats = []string{"illegal-move", "wrong-share", "bad-raise", "early-reveal", "false-clue", "bad-word"}

func TestCheatListNamesEveryKind(t *testing.T) {
	require.Equal(t, cheat.Kinds(""), strings.Fields(string(runPlayd(t, "selfplay", "--cheat", "list"))))
}

func TestSelfplayPaysTheHonestPlayerWhateverTheCheat(t *testing.T) {
	t.Parallel()
	for _, rules := range []sim.Rules{sim.FreeRules, sim.MainnetRules} {
		for _, game := range catalog.Standard() {
			for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
				name := game.Info().Name
				t.Run(fmt.Sprintf("%s/%s/%d", rules, name, seed), func(t *testing.T) { testEveryCheat(t, rules, name, seed) })
			}
		}
	}
}

func testEveryCheat(t *testing.T, rules sim.Rules, game string, seed uint64) {
	// Many of the runs wait for a peer timeout, so they all start at once.
	dir, runs := t.TempDir(), map[string]*process{}
	for _, kind := range cheat.Kinds(game) {
		runs[kind] = startPlayd(t, "selfplay", "--rules", rules.String(), "--game", game, "--hands", "8", "--strategy", "random",
			"--seed", strconv.FormatUint(seed, 10), "--cheat", kind, "--data", filepath.Join(dir, kind))
	}
	for kind, run := range runs {
		t.Run(kind, func(t *testing.T) {
			// selfplay has checked that the wallet holds all but the fees, and so that the reserve is back.
			require.NoError(t, run.Wait(), &run.stderr)
			honest := decodeJSON[selfplayResult](t, run.stdout.Bytes()).A
			expectedNet, endings := sumHistory(t, filepath.Join(dir, kind, "a"), kind == "pin")
			require.Equal(t, int64(honest.BuyIn)+expectedNet, int64(honest.Payout+honest.Unclaimed))
			require.True(t, honest.FundsReturned)
			require.Zero(t, honest.Loss)
			require.NotEqual(t, engine.ResolvedClean, honest.End)
			require.Equal(t, slices.Contains(slashableCheats, kind), slices.Contains(endings, referee.SlashedOpponent))
			if rules == sim.FreeRules {
				require.Zero(t, honest.Unclaimed)
				return
			}
			require.LessOrEqual(t, honest.Unclaimed, mainnetSchedule.MinPrice(mainnetSchedule.Costs().Move), "only what is not worth a claim is left")
			require.Less(t, honest.Fees, mainnetSchedule.DefaultReserve(honest.BuyIn, catalog.Standard().MaxHandCost()), "the default reserve suffices")
		})
	}
}

// sumVerifiedHistory adds up an honest player's history, checking each game that was played out against
// the independent evaluator. A game that the cheater corrupted can only have been a gain.
func sumVerifiedHistory(t *testing.T, dir string) (expectedNet int64, endings []referee.Ending) {
	return sumHistory(t, dir, false)
}

// sumHistory is sumVerifiedHistory for an opponent who, with allowConcession, may accept their share in
// mid-hand. That pays the same as their timeout.
func sumHistory(t *testing.T, dir string, allowConcession bool) (expectedNet int64, endings []referee.Ending) {
	for line := range bytes.Lines(runPlayd(t, "history", "--data", dir)) {
		game := decodeJSON[struct {
			End        referee.Ending
			Net, Stake int64 `json:",string"`
			Role       string
		}](t, line)
		theirStake := game.Stake
		if game.Role == "picker" {
			theirStake = 0
		}
		end := game.End
		if allowConcession && end == referee.SettledCleanly {
			end = referee.OpponentTimedOut
		}
		switch end {
		case referee.Accepted, referee.SettledCleanly, referee.Forfeited:
			require.NoError(t, oracle.Check(line), string(line))
		case referee.Cancelled:
			require.Zero(t, game.Net, string(line))
		case referee.SlashedOpponent:
			require.Equal(t, theirStake, game.Net, string(line))
		default:
			require.Equal(t, referee.OpponentTimedOut, end, string(line))
			if oracle.Check(line) != nil {
				require.GreaterOrEqual(t, game.Net, int64(0), string(line))
			}
		}
		expectedNet, endings = expectedNet+game.Net, append(endings, game.End)
	}
	return expectedNet, endings
}

func TestGuardDefendsAProfileAndDealsNoHand(t *testing.T) {
	t.Parallel()
	hub, annDir, bobDir := startHub(t), t.TempDir(), t.TempDir()
	ann := startBot(t, hub, annDir, "--challenge", "Bob", "--buy-in", "0.5xch", "--game", "calpoker", "--stake", "1000", "--hands", "100000")
	bob := startBot(t, hub, bobDir, "--alias", "Bob", "--once")
	waitForGames(t, annDir, 3)
	for _, bot := range []*process{ann, bob} {
		require.NoError(t, bot.Process.Kill())
		require.Error(t, bot.Wait())
	}
	_, before := sumVerifiedHistory(t, annDir)

	// With no input, stdio leaves: by a close, or on chain if the guard owes a move.
	guard := startPlayd(t, "guard", "--data", annDir)
	runPlayd(t, "stdio", "--data", bobDir, "--watch", "safety", "--patience", "2s")
	receipt := guard.waitForReceipt(t)
	expectedNet, after := sumVerifiedHistory(t, annDir)
	require.Equal(t, int64(receipt.BuyIn)+expectedNet, int64(receipt.Payout))
	require.NotContains(t, after, referee.OpponentTimedOut)
	require.LessOrEqual(t, len(after), len(before)+1, "only the hand in play, or already proposed, is finished")
	won, _ := sumVerifiedHistory(t, bobDir)
	require.Equal(t, -expectedNet, won)
}
