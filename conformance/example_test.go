//go:build conformance && linux

package conformance

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/conformance/rig"
	"hotpotato/engine"
	judge "hotpotato/games/oracle"
	"hotpotato/session/api"
)

func TestThePythonExamplePlaysEveryGame(t *testing.T) {
	playd, dir := rig.Build(t, "../playd"), t.TempDir()
	hubd := rig.Start(t, nil, rig.Build(t, "../hubd"), "--sim", "--listen", "127.0.0.1:0", "--block-time", "1s")
	hub := hubd.WaitForLog(t, `http://127\.0\.0\.1:\d+`)[0]
	rig.Start(t, nil, playd, "bot", "--data", t.TempDir(), "--hub", hub, "--alias", "House", "--once")
	example := rig.Start(t, nil, "python3", "../examples/bot.py", "House", playd, "stdio", "--data", dir, "--hub", hub, "--alias", "Py")
	require.NoError(t, example.Wait(t))

	var receipt api.Receipt
	require.NoError(t, json.Unmarshal([]byte(example.Stdout.String()), &receipt))
	require.Equal(t, engine.ResolvedClean, receipt.End)
	history, err := exec.Command(playd, "history", "--data", dir).Output()
	require.NoError(t, err)
	for line := range bytes.Lines(history) {
		require.NoError(t, judge.Check(line))
	}
	for _, game := range []string{"calpoker", "spacepoker", "krunk"} {
		require.Contains(t, string(history), `"game":"`+game+`"`)
	}
}
