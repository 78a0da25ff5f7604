package main

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"hotpotato/games/catalog"
)

// A limit on the size of its files makes each of a process's writes fail, as a full disk does.
func TestABotPausesOnAFullDiskAndResumes(t *testing.T) {
	pair := startPairInPlay(t)
	pid := pair.ann.process.Process.Pid
	var originalLimit unix.Rlimit
	require.NoError(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &originalLimit))
	require.NoError(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: originalLimit.Max}, nil))
	pair.ann.waitForLog("cannot save the profile")
	require.LessOrEqual(t, pair.bob.lastHandNumber(), pair.ann.lastHandNumber()+1)

	require.NoError(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &originalLimit, nil))
	pair.requireSettled()
}

func TestABotStartedOnAFullDiskWaitsAndThenPlays(t *testing.T) {
	t.Parallel()
	pair := startBotPair(t, catalog.Standard()[0], 60)
	pair.waitUntil(func() bool { return pair.ann.lastHandNumber() > 1 }, "the first hands")
	command := pair.ann.command
	// The first limit stops the profile from opening. The second fits the log's index, but no commit.
	for _, test := range []struct{ maxFileBytes, expected string }{
		{"0", "cannot open the profile"}, {"32768", "cannot save the profile"},
	} {
		pair.ann.kill()
		pair.ann.command = append([]string{"prlimit", "--fsize=" + test.maxFileBytes + ":"}, command...)
		pair.ann.start()
		pair.ann.waitForLog("Waiting until the profile can be written: " + test.expected)

		handCount := pair.ann.lastHandNumber()
		var originalLimit unix.Rlimit
		require.NoError(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &originalLimit))
		require.NoError(t, unix.Prlimit(pair.ann.process.Process.Pid, unix.RLIMIT_FSIZE, &originalLimit, nil))
		pair.waitUntil(func() bool { return pair.ann.lastHandNumber() > handCount }, "another hand")
	}
	pair.requireSettled()
}

func TestHistoryIsReadFromAReadOnlyMount(t *testing.T) {
	t.Parallel()
	if output, err := exec.Command("unshare", "--map-root-user", "--mount", "true").CombinedOutput(); err != nil {
		t.Skipf("cannot create a mount namespace: %v: %s", err, output)
	}
	dir := filepath.Join(t.TempDir(), "caf\xe9") // Latin-1
	runPlayd(t, "selfplay", "--game", "calpoker", "--hands", "3", "--data", dir)
	const script = `mount --bind -o ro "$0" "$0" && playd history --data "$0/a"`
	output, err := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", script, dir).CombinedOutput()
	require.NoError(t, err, string(output))
	require.Equal(t, 3, bytes.Count(output, []byte(`"game":"calpoker"`)))
}
