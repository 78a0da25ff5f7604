package main

import (
	"bufio"
	"fmt"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStdioIsCoveredByATowerOfAnotherHub(t *testing.T) {
	t.Parallel()
	hub := startHub(t)
	hubd, err := buildHub()
	require.NoError(t, err)
	tower := startService(t, hubd, "--listen", "127.0.0.1:0", "--tower", "--node", hub+"/rpc", "--data", t.TempDir())
	tower.waitForLog("fees from")
	towerURL := regexp.MustCompile(`http://\S+`).FindString(tower.stderr.String())
	startBot(t, hub, t.TempDir(), "--challenge", "Bob", "--buy-in", "5000", "--game", "calpoker", "--stake", "1000", "--hands", "1")
	bob := exec.CommandContext(t.Context(), "playd", "stdio", "--data", t.TempDir(), "--hub", hub, "--alias", "Bob", "--tower", towerURL, "--watch", "challenge,dashboard")
	in, err := bob.StdinPipe()
	require.NoError(t, err)
	out, err := bob.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, bob.Start())

	isCovered := false
	for lines := bufio.NewScanner(out); !isCovered && lines.Scan(); {
		for _, patch := range decodeJSON[struct {
			Patches []struct {
				Op, Kind, ID string
				Object       struct{ Covered bool }
			}
		}](t, lines.Bytes()).Patches {
			if patch.Op+" "+patch.Kind == "add challenge" {
				fmt.Fprintf(in, `{"do":"answer_challenge","id":%q,"accept":true}`+"\n", patch.ID)
			}
			isCovered = isCovered || patch.Object.Covered
		}
	}
	require.True(t, isCovered)
	require.NoError(t, bob.Process.Kill())
	require.Error(t, bob.Wait())
}
