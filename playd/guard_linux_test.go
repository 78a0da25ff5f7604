package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/internal/cli"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

// leaveSessionOpen kills two bots in mid-session, and returns the profile of the one that is not in dir.
func leaveSessionOpen(t *testing.T, dir string) (peerDir string) {
	hub, peerDir := startHub(t), t.TempDir()
	ann := startBot(t, hub, dir, "--challenge", "Bob", "--buy-in", "0.5xch", "--game", "calpoker", "--stake", "1000", "--hands", "100000")
	bob := startBot(t, hub, peerDir, "--alias", "Bob", "--once")
	waitForGames(t, dir, 1)
	for _, bot := range []*process{ann, bob} {
		require.NoError(t, bot.Process.Kill())
		require.Error(t, bot.Wait())
	}
	return peerDir
}

func startDefaultGuard(t *testing.T, configDir string) *service {
	return startService(t, "env", "XDG_CONFIG_HOME="+configDir, "playd", "guard")
}

func TestGuardSharesTheWindowsProfileWithTheWindow(t *testing.T) {
	t.Parallel()
	configDir := t.TempDir()
	windowDir, playdDir := filepath.Join(configDir, cli.WindowProfile), filepath.Join(configDir, cli.PlaydProfile)
	peerDir := leaveSessionOpen(t, windowDir)
	runPlayd(t, "stdio", "--data", playdDir)

	window, err := store.Open(windowDir)
	require.NoError(t, err)
	guard := startDefaultGuard(t, configDir)
	guard.waitForLog(playdDir + ": Nothing is left to guard.")
	guard.waitForLog(windowDir + ": Another program is using this profile.")
	require.NoError(t, window.Close())
	guarding := windowDir + `: Guarding the session with "Bob"`
	guard.waitForLog(guarding)

	require.NoError(t, store.RequestTakeover(t.Context(), windowDir))
	guard.waitForLog(windowDir + ": Another program has taken this profile over.")
	window, err = store.Open(windowDir)
	require.NoError(t, err)
	lineCount := strings.Count(guard.stderr.String(), guarding)
	require.NoError(t, window.Close())
	waitUntil(t, func() bool { return strings.Count(guard.stderr.String(), guarding) > lineCount }, "the guard to resume")

	runPlayd(t, "stdio", "--data", peerDir, "--watch", "safety", "--patience", "2s")
	guard.waitForLog(windowDir + ": Nothing is left to guard.")
	<-guard.exited
	require.False(t, guard.hasFailed())
	receipt := decodeJSON[api.Receipt](t, []byte(guard.stdout.String()))
	require.Contains(t, []engine.Phase{engine.ResolvedClean, engine.ResolvedUnrolled}, receipt.End)
	require.True(t, receipt.FundsReturned)
}

func TestGuardNamesEachDefaultProfileThatItCannotOpen(t *testing.T) {
	t.Parallel()
	configDir := t.TempDir()
	windowDir, playdDir := filepath.Join(configDir, cli.WindowProfile), filepath.Join(configDir, cli.PlaydProfile)
	guard := startDefaultGuard(t, configDir)
	<-guard.exited
	require.True(t, guard.hasFailed())
	require.Contains(t, guard.stderr.String(), windowDir+": file does not exist")
	require.Contains(t, guard.stderr.String(), playdDir+": file does not exist")
	require.NoDirExists(t, windowDir)

	runPlayd(t, "stdio", "--data", windowDir)
	require.NoError(t, os.Mkdir(playdDir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(playdDir, store.FileName), []byte("not a database"), 0o600))
	guard = startDefaultGuard(t, configDir)
	<-guard.exited
	require.True(t, guard.hasFailed())
	require.Contains(t, guard.stderr.String(), playdDir+": Not guarded: ")
	require.Contains(t, guard.stderr.String(), windowDir+": Nothing is left to guard.")
}

func TestEachStopSignalWarnsOfUnguardedMoney(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	leaveSessionOpen(t, dir)
	for _, command := range []string{"bot", "guard", "stdio"} {
		for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
			// The tests themselves may run under nohup.
			running := startService(t, "env", "--default-signal=HUP", "playd", command, "--data", dir)
			running.waitForLog(`ession with "Bob"`)
			require.NoError(t, running.process.Process.Signal(signal))
			<-running.exited
			require.True(t, running.hasFailed(), "%s on %v", command, signal)
			require.Contains(t, running.stderr.String(), "in a channel that nobody is guarding", "%s on %v", command, signal)
		}
	}

	detached := startService(t, "nohup", "playd", "guard", "--data", dir)
	detached.waitForLog("Guarding the session")
	require.NoError(t, detached.process.Process.Signal(syscall.SIGHUP))
	require.NoError(t, store.RequestTakeover(t.Context(), dir))
	detached.waitForLog("has taken this profile over")
}
