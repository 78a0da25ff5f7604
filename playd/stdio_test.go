package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
)

func TestStdioClosesTheSessionWhenItsClientExitsMidHand(t *testing.T) {
	t.Parallel()
	hub, dir := startHub(t), t.TempDir()
	ann := startBot(t, hub, t.TempDir(), "--challenge", "Bob", "--buy-in", "5000", "--game", "calpoker", "--stake", "1000", "--hands", "5")
	bob := exec.CommandContext(t.Context(), "playd", "stdio", "--data", dir, "--hub", hub, "--alias", "Bob", "--watch", "challenge, Choice,table")
	in, err := bob.StdinPipe()
	require.NoError(t, err)
	out, err := bob.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, bob.Start())

	for lines := bufio.NewScanner(out); lines.Scan() && !bytes.Contains(lines.Bytes(), []byte(`"asked":true`)); {
		for _, patch := range decodeJSON[struct {
			Patches []struct{ Op, Kind, ID string }
		}](t, lines.Bytes()).Patches {
			if answer := map[string]string{
				"add challenge": `{"do":"answer_challenge","id":%q,"accept":true}`, "add choice": `{"do":"answer","choice":%q,"option":"yes"}`,
			}[patch.Op+" "+patch.Kind]; answer != "" {
				fmt.Fprintf(in, answer+"\r\n", patch.ID)
			}
		}
	}
	require.NoError(t, out.Close())
	require.NoError(t, in.Close())
	_ = bob.Wait() // it may have met the broken pipe, and says so once the payout has confirmed

	receipt := ann.waitForReceipt(t)
	require.Equal(t, []any{engine.ResolvedClean, 1}, []any{receipt.End, receipt.Hands})
	won, _ := sumVerifiedHistory(t, dir)
	require.Equal(t, -receipt.Won, won)
	after := runPlayd(t, "stdio", "--data", dir, "--watch", "safety")
	require.Contains(t, string(after), `"guarding":0`)
}

func TestStdioWithTablesShowsAndEndsEverySession(t *testing.T) {
	t.Parallel()
	hub := startHub(t)
	order := []string{"--challenge", "Bob", "--buy-in", "5000", "--game", "calpoker", "--stake", "1000", "--hands", "5"}
	visitors := []*process{startBot(t, hub, t.TempDir(), order...), startBot(t, hub, t.TempDir(), order...)}
	bob := exec.CommandContext(t.Context(), "playd", "stdio", "--tables", "2", "--data", t.TempDir(), "--hub", hub, "--alias", "Bob", "--watch", "challenge,choice,table")
	in, err := bob.StdinPipe()
	require.NoError(t, err)
	out, err := bob.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, bob.Start())

	sessionIDs := map[string]bool{}
	for lines := bufio.NewScanner(out); len(sessionIDs) < len(visitors) && lines.Scan(); {
		for _, patch := range decodeJSON[struct {
			Patches []struct {
				Op, Kind, ID string
				Object       struct{ Session any }
			}
		}](t, lines.Bytes()).Patches {
			switch patch.Op + " " + patch.Kind {
			case "add challenge":
				fmt.Fprintf(in, `{"do":"answer_challenge","id":%q,"accept":true}`+"\n", patch.ID)
			case "add choice":
				fmt.Fprintf(in, `{"do":"answer","choice":%q,"option":"yes"}`+"\n", patch.ID)
			case "add table":
				require.Equal(t, patch.Object.Session, patch.ID)
				sessionIDs[patch.ID] = true
			}
		}
	}
	require.NoError(t, in.Close())
	_, err = io.Copy(io.Discard, out)
	require.NoError(t, err)
	require.NoError(t, bob.Wait())
	for _, visitor := range visitors {
		receipt := visitor.waitForReceipt(t)
		require.Equal(t, []any{engine.ResolvedClean, 1}, []any{receipt.End, receipt.Hands})
	}
}
