package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const runAsHubdVariable = "HOTPOTATO_TEST_RUN_HUBD"

// The tests run this binary again as hubd, to observe real exit codes and
// signals.
func TestMain(m *testing.M) {
	if os.Getenv(runAsHubdVariable) != "" {
		main()
	}
	m.Run()
}

func newHubdCommand(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], append([]string{"--listen", "127.0.0.1:0"}, args...)...)
	cmd.Env = append(os.Environ(), runAsHubdVariable+"=1")
	return cmd
}

func startHubd(t *testing.T, args ...string) (origin string, stop func()) {
	return startCommand(t, newHubdCommand(t, args...))
}

func startCommand(t *testing.T, cmd *exec.Cmd) (origin string, stop func()) {
	progress, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	line, err := bufio.NewReader(progress).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "listening on ")), func() {
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		require.NoError(t, cmd.Wait())
	}
}

func fetchBody(t *testing.T, method, url string) string {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader("{}"))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", body)
	return string(body)
}

func TestTheChainSurvivesARestart(t *testing.T) {
	data, site := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(site, "index.html"), []byte("welcome"), 0o600))
	var identities []string
	for _, dir := range []string{data, data, t.TempDir()} {
		origin, stop := startHubd(t, "--sim", "--data", dir, "--dir", site)
		require.Equal(t, "ok\n", fetchBody(t, http.MethodGet, origin+"/healthz"))
		require.Equal(t, "welcome", fetchBody(t, http.MethodGet, origin))
		identities = append(identities, fetchBody(t, http.MethodPost, origin+"/rpc/get_aggsig_additional_data"))
		stop()
	}
	require.Equal(t, identities[0], identities[1])
	require.NotEqual(t, identities[0], identities[2])
}

func TestHelpAndVersion(t *testing.T) {
	for flag, expected := range map[string]string{"--help": `\nExamples:\n  hubd\n`, "--version": `^hubd \S+\n$`} {
		output, err := newHubdCommand(t, flag).Output()
		require.NoError(t, err)
		require.Regexp(t, expected, string(output))
	}
}

func TestAFailureIsOneLine(t *testing.T) {
	requireFailure := func(cmd *exec.Cmd, status int, cause string) {
		output, err := cmd.Output()
		var exit *exec.ExitError
		require.ErrorAs(t, err, &exit)
		require.Equal(t, status, exit.ExitCode())
		require.Empty(t, output)
		require.Regexp(t, `^hubd: .*`+cause+`.*\n$`, string(exit.Stderr))
	}
	requireFailure(newHubdCommand(t, "--potato"), 2, "unknown flag")
	requireFailure(newHubdCommand(t, "--data", t.TempDir()), 2, "needs --sim")
	requireFailure(newHubdCommand(t, "--tower"), 2, "one of --sim and --node")
	requireFailure(newHubdCommand(t, "--tower", "--node", "local"), 2, "needs --data")
	requireFailure(newHubdCommand(t, "--tower", "--node", "node", "--data", t.TempDir()), 1, "neither 'local' nor")
	requireFailure(newHubdCommand(t, "--rules", "mainnet"), 2, "need --sim")
	requireFailure(newHubdCommand(t, "--sim", "--rules", "cheap"), 2, "expected free or mainnet")
	requireFailure(newHubdCommand(t, "--tls-cert", "main.go"), 2, "must be used together")
	requireFailure(newHubdCommand(t, "--tls-cert", "main.go", "--tls-key", "main.go"), 1, "TLS certificate")
	requireFailure(newHubdCommand(t, "--nats", "nats://ann:secret@127.0.0.1:port"), 1, "joining the cluster: invalid port")
	requireFailure(newHubdCommand(t, "--listen", "127.0.0.1"), 1, "missing port")
	badSetting := newHubdCommand(t)
	badSetting.Env = append(badSetting.Env, "HUB_MAX_TOTAL_CONNECTIONS=many")
	requireFailure(badSetting, 2, "HUB_MAX_TOTAL_CONNECTIONS")
}
