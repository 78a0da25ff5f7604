package crash

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

type key struct{ limbs [2]uint64 }

const secret = "(?i)5ec2e7|6210279" // in hex and in decimal

//go:noinline
func sign(k key, panicKind string) uint64 {
	if panicKind == "value" {
		panic(k)
	}
	return k.limbs[len(panicKind)]
}

func crasher() {
	if dir := os.Args[2]; dir != "" {
		SetReportDirectory(dir)
	}
	var workers Group
	workers.Go(func() { sign(key{[2]uint64{0x5ec2e7, 0x5ec2e7}}, os.Args[1]) })
	workers.Wait()
}

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"crasher": crasher}) }

func runCrasher(t *testing.T, panicKind, dir string) string {
	output, err := exec.CommandContext(t.Context(), "crasher", panicKind, dir).CombinedOutput()
	require.ErrorContains(t, err, "exit status 2")
	return string(output)
}

func TestAReportSaysWhereAndHoldsNoKey(t *testing.T) {
	require.Regexp(t, secret, runCrasher(t, "value", ""), "the runtime's own report gives the key away")
	for panicKind, cause := range map[string]string{"index": "index out of range", "value": "a value of type crash.key"} {
		dir := t.TempDir()
		output := runCrasher(t, panicKind, dir)
		reports, err := filepath.Glob(filepath.Join(dir, "crash-*.txt"))
		require.NoError(t, err)
		require.Len(t, reports, 1)
		require.Contains(t, output, reports[0])
		report, err := os.ReadFile(reports[0])
		require.NoError(t, err)
		require.Contains(t, string(report), cause)
		require.Regexp(t, `crash\.sign\n\t.*crash_test\.go:\d+`, string(report))
		require.NotRegexp(t, secret, string(report))
	}
}

func TestAReportThatCannotBeWrittenIsPrinted(t *testing.T) {
	output := runCrasher(t, "value", filepath.Join(t.TempDir(), "missing"))
	require.Contains(t, output, "crash.sign")
	require.NotRegexp(t, secret, output)
}
