package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games/catalog"
	"hotpotato/games/oracle"
	"hotpotato/session/api"
)

// TestMain puts this test binary on the PATH as playd.
func TestMain(m *testing.M) {
	// Under the race detector, each of the many runs would otherwise sleep a second as it exits.
	os.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	testscript.Main(m, map[string]func(){"playd": main})
}

func TestScripts(t *testing.T) { testscript.Run(t, testscript.Params{Dir: "testdata"}) }

func runPlayd(t *testing.T, arguments ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "playd", arguments...)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, stderr.String())
	return output
}

func decodeJSON[T any](t *testing.T, line []byte) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(line, &value), string(line))
	return value
}

type playedGame struct {
	Hand                                 int
	Net                                  int64 `json:",string"`
	Role                                 string
	Mine, Theirs, Board, Secret, Guesses any
}

// verifyHistory checks each of a profile's games against the independent evaluator, and their sum
// against the receipt.
func verifyHistory(t *testing.T, dir string, receipt api.Receipt) (played []playedGame) {
	t.Helper()
	var won int64
	for line := range bytes.Lines(runPlayd(t, "history", "--data", dir)) {
		require.NoError(t, oracle.Check(line), string(line))
		game := decodeJSON[playedGame](t, line)
		played, won = append(played, game), won+game.Net
	}
	require.Equal(t, receipt.Hands, played[len(played)-1].Hand)
	require.Equal(t, int64(receipt.Payout)-int64(receipt.BuyIn), won)
	return played
}

func TestSelfplayPaysWhatTheRulesGive(t *testing.T) {
	hands := 20
	if *soak {
		hands = 10_000
	}
	for _, game := range catalog.Standard() {
		t.Run(game.Info().Name, func(t *testing.T) {
			run := func(seed string) []playedGame {
				dir := t.TempDir()
				result := decodeJSON[selfplayResult](t, runPlayd(t, "selfplay", "--game", game.Info().Name, "--hands", strconv.Itoa(hands), "--strategy", "random", "--seed", seed, "--data", dir))
				require.Equal(t, hands, result.A.Hands)
				require.Positive(t, result.CPUSeconds)
				a := verifyHistory(t, filepath.Join(dir, "a"), result.A)
				require.Len(t, verifyHistory(t, filepath.Join(dir, "b"), result.B), len(a))
				// Which of a hand's games ends first depends on timing.
				slices.SortFunc(a, func(x, y playedGame) int { return cmp.Or(x.Hand-y.Hand, cmp.Compare(x.Role, y.Role)) })
				return a
			}
			first := run("7")
			require.Equal(t, first, run("7"))
			require.NotEqual(t, first, run("8"))
		})
	}
}

func TestPayoutVerificationDetectsAOneMojoError(t *testing.T) {
	source := sim.New(chia.Hash{1})
	source.Faucet(chia.Hash{'a'}, 1029)
	source.Faucet(chia.Hash{'b'}, 970)
	source.Farm(1)
	for cause, corrupt := range map[string]func(a, b *api.Receipt){
		"":                                   func(_, _ *api.Receipt) {},
		"and 201 came out":                   func(a, _ *api.Receipt) { a.Payout++ },
		"1029 mojos for player a":            func(a, b *api.Receipt) { a.Payout++; b.Payout-- },
		"for player b, who is due 969":       func(_, b *api.Receipt) { b.Fees++ },
		"after 4 of 5 hands":                 func(_, b *api.Receipt) { b.Hands-- },
		"player a ended resolved_unrolled a": func(a, _ *api.Receipt) { a.End = engine.ResolvedUnrolled },
	} {
		a := &selfplayPlayer{name: "a", initialBalance: 1000, receipt: api.Receipt{End: engine.ResolvedClean, Hands: 5, BuyIn: 100, Payout: 130, Fees: 1, PayoutPuzzleHash: chia.Hash{'a'}}}
		b := &selfplayPlayer{name: "b", initialBalance: 1000, receipt: api.Receipt{End: engine.ResolvedClean, Hands: 5, BuyIn: 100, Payout: 70, PayoutPuzzleHash: chia.Hash{'b'}}}
		corrupt(&a.receipt, &b.receipt)
		if err := errors.Join(verifyPayouts(t.Context(), source, a, b), verifyCleanClose(5, a, b)); cause == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, cause)
		}
	}
}
