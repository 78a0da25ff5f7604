//go:build conformance && linux

package hub

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/conformance/rig"
	"hotpotato/hubd/cluster/natstest"
)

// advisedPayload is the max_payload that the manual gives, which fits the
// largest frame.
const advisedPayload = 11 << 20

func TestHubcheck(t *testing.T) {
	hubcheck, hubd := rig.Build(t, "../../../shared/hubcheck"), rig.Build(t, "../../hubd")
	conform := func(t *testing.T, host string) {
		t.Parallel()
		report, err := exec.CommandContext(t.Context(), hubcheck, "conform", "-url", "ws://"+host).CombinedOutput()
		require.NoError(t, err, "%s", report)
		require.Contains(t, string(report), "\n40 passed, 0 failed")
	}
	t.Run("one node", func(t *testing.T) { conform(t, startHub(t, hubd).host) })
	t.Run("three nodes", func(t *testing.T) {
		conform(t, startRoundRobinProxy(t, startCluster(t, hubd, natstest.New(t, advisedPayload), 3)...))
	})
}
