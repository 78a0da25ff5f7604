package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
)

// testdata/released_bot.py is the example of the first release. Never edit it: it stands for the
// bots that users have written.
func TestExampleBotsPlayEveryGame(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	for script, flags := range map[string][]string{
		"../examples/bot.py":       {"--watch", "dashboard,table,between"},
		"testdata/released_bot.py": nil,
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			hub := startHub(t)
			house := startBot(t, hub, t.TempDir(), "--alias", "House", "--once")
			arguments := append([]string{script, "House", "playd", "stdio", "--data", t.TempDir(), "--hub", hub, "--alias", "Py"}, flags...)
			output, err := exec.CommandContext(t.Context(), "python3", arguments...).CombinedOutput()
			require.NoError(t, err, string(output))
			receipt := house.waitForReceipt(t)
			require.Equal(t, engine.ResolvedClean, receipt.End)
			require.Equal(t, 3, receipt.Hands)
		})
	}
}
