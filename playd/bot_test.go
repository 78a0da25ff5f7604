package main

import (
	"bytes"
	"net/http"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/node"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

func startHub(t *testing.T) string {
	_, url := startHubService(t, "--block-time", "250ms")
	return url
}

type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func startPlayd(t *testing.T, arguments ...string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), "playd", arguments...)}
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	require.NoError(t, p.Start())
	return p
}

func startBot(t *testing.T, hub, dir string, flags ...string) *process {
	return startPlayd(t, append([]string{"bot", "--hub", hub, "--data", dir}, flags...)...)
}

func (p *process) waitForReceipt(t *testing.T) api.Receipt {
	require.NoError(t, p.Wait(), &p.stderr)
	return decodeJSON[api.Receipt](t, p.stdout.Bytes())
}

func waitForGames(t *testing.T, dir string, count int) {
	require.Eventually(t, func() bool {
		history, err := store.OpenHistory(dir)
		if err != nil {
			return false
		}
		defer history.Close()
		games, err := history.Games(t.Context(), store.Query{Limit: count})
		return err == nil && len(games) == count
	}, time.Minute, 5*time.Millisecond)
}

func TestTwoBotsPlayThroughAHubAndSurviveAKill(t *testing.T) {
	hub, annDir, bobDir := startHub(t), t.TempDir(), t.TempDir()
	order := []string{"--alias", "Ann", "--challenge", "bob", "--buy-in", "0.5xch", "--game", "calpoker", "--stake", "1000", "--hands", "100", "--strategy", "random"}
	ann := startBot(t, hub, annDir, order...)
	bob := startBot(t, hub, bobDir, "--alias", "Bob", "--once", "--node", hub+"/rpc", "--strategy", "easy")

	waitForGames(t, annDir, 3)
	require.NoError(t, ann.Process.Kill())
	require.Error(t, ann.Wait())
	require.Empty(t, ann.stdout.String())
	second := startBot(t, hub, bobDir)
	require.Error(t, second.Wait())
	require.Contains(t, second.stderr.String(), "another program is using it")
	ann = startBot(t, hub, annDir, order...)

	chain := node.New(hub+"/rpc", http.DefaultClient)
	var histories [][]playedGame
	for dir, bot := range map[string]*process{annDir: ann, bobDir: bob} {
		receipt := bot.waitForReceipt(t)
		require.Equal(t, engine.ResolvedClean, receipt.End)
		require.Equal(t, 100, receipt.Hands)
		balance, err := fetchBalance(t.Context(), chain, receipt.PayoutPuzzleHash)
		require.NoError(t, err)
		require.Equal(t, wallet.StartingBalance-500e9+receipt.Payout-receipt.Fees, balance)
		histories = append(histories, verifyHistory(t, dir, receipt))
	}
	require.Len(t, histories[0], 100)
	for i, ours := range histories[0] {
		require.Equal(t, playedGame{Hand: i + 1, Net: -ours.Net, Mine: ours.Theirs, Theirs: ours.Mine}, histories[1][i])
	}
}

func TestABotSurvivesAClosedStderr(t *testing.T) {
	t.Parallel()
	hub := startHub(t)
	bob := exec.CommandContext(t.Context(), "playd", "bot", "--hub", hub, "--data", t.TempDir(), "--alias", "Bob", "--once")
	log, err := bob.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, bob.Start())
	require.NoError(t, log.Close())
	ann := startBot(t, hub, t.TempDir(), "--challenge", "Bob", "--buy-in", "5000", "--game", "calpoker", "--stake", "1000", "--hands", "1")
	require.NoError(t, bob.Wait())
	require.Equal(t, engine.ResolvedClean, ann.waitForReceipt(t).End)
}

func TestChallengeMatchesAnAliasInEitherUnicodeForm(t *testing.T) {
	t.Parallel()
	hub := startHub(t)
	// Each of the two spellings has one composed accent and one decomposed.
	host := startBot(t, hub, t.TempDir(), "--alias", "Ze\u0301li\u00eb", "--once")
	guest := startBot(t, hub, t.TempDir(), "--challenge", "z\u00e9lie\u0308", "--buy-in", "5000", "--game", "calpoker", "--stake", "1000", "--hands", "1")
	require.Equal(t, 1, guest.waitForReceipt(t).Hands)
	require.Equal(t, 1, host.waitForReceipt(t).Hands)
}
