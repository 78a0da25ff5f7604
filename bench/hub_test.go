package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

var sharedDirectory = flag.String("shared", "../../shared", "the directory that holds the yardstick and hubcheck")

// A loadRunner runs hubcheck against servers that each last for one run.
type loadRunner struct {
	*testing.B
	hubcheck string
}

func (l loadRunner) runAgainst(s serverProcess, flags ...string) (figures map[string]any) {
	defer s.stop()
	line, err := exec.Command(l.hubcheck, append(flags, "-url", "ws://"+s.host, "-pid", strconv.Itoa(s.pid))...).Output()
	require.NoError(l, err, "%s", line)
	require.NoError(l, json.Unmarshal(line, &figures))
	return figures
}

func (l loadRunner) runAgainstHub(flags ...string) map[string]any {
	return l.runAgainst(startHub(l.B), flags...)
}

func (l loadRunner) runAgainstBareRelay(flags ...string) map[string]any {
	return l.runAgainst(startServer(l.B, func(host string) *exec.Cmd { return exec.Command(l.hubcheck, "bare", "-url", "ws://"+host) }), flags...)
}

func BenchmarkHub(b *testing.B) {
	hubcheck := filepath.Join(b.TempDir(), "hubcheck")
	require.NoError(b, exec.Command("go", "build", "-C", *sharedDirectory+"/hubcheck", "-buildvcs=false", "-o", hubcheck, ".").Run())
	run := func(name string, measure func(loadRunner)) {
		b.Run(name, func(b *testing.B) { measure(loadRunner{b, hubcheck}) })
	}

	for _, traffic := range [][2]string{{"pingpong", "300"}, {"window", "300"}, {"window", "65536"}} {
		run("relay/"+traffic[0]+traffic[1], func(l loadRunner) {
			const cost = "server_cpu_us_per_msg"
			flags := []string{"relay", "-pairs", "50", "-mode", traffic[0], "-size", traffic[1], "-duration", "3s"}
			ours, bare := l.runAgainstHub(flags...)[cost].(float64), l.runAgainstBareRelay(flags...)[cost].(float64)
			l.ReportMetric(ours*1e3, "ns/message")
			l.ReportMetric(ours/bare, "B")
		})
	}
	for _, players := range []string{"300", "1000"} {
		run("lobby/"+players, func(l loadRunner) {
			l.ReportMetric(l.runAgainstHub("lobby", "-n", players)["all_see_all_s"].(float64), "s")
		})
	}
	run("idle", func(l loadRunner) {
		l.ReportMetric(l.runAgainstHub("idle", "-n", "5000")["rss_kib_per_conn"].(float64), "KiB")
	})
	run("most", func(l loadRunner) {
		sockets := min(20_000, openFileLimit(l.B)-100) // hubd reserves 100 file descriptors
		l.ReportMetric(l.runAgainstHub("idle", "-n", strconv.Itoa(sockets), "-hold", "5s")["server_peak_rss_mib"].(float64), "MiB")
		l.ReportMetric(float64(sockets), "sockets")
	})
}

// openFileLimit is the hard limit, to which every Go program raises its own.
func openFileLimit(b *testing.B) (limit int) {
	output, err := exec.Command("sh", "-c", "ulimit -Hn").Output()
	require.NoError(b, err)
	_, err = fmt.Sscan(string(output), &limit)
	require.NoError(b, err)
	return limit
}
