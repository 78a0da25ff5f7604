//go:build conformance && linux

package hub

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/conformance/rig"
	"hotpotato/hubclient"
	"hotpotato/hubd/cluster/natstest"
)

func TestBotsPlayOnThroughADeadNodeAndARestartOfNATS(t *testing.T) {
	hubd, playd, nats := rig.Build(t, "../../hubd"), rig.Build(t, "../../playd"), natstest.New(t, 0)
	nodes := startCluster(t, hubd, nats, 3)
	leader, spare, steady := nodes[0], nodes[1], nodes[2]
	failover := startProxy(t, func() node { return nodes[slices.IndexFunc(nodes, func(n node) bool { return !n.Exited() })] })

	address, err := hubclient.ParseAddress(leader.host)
	require.NoError(t, err)
	defer hubclient.Connect(hubclient.Config{Address: address, Token: "token", Alias: "Stranded"}).Close()
	d := startBotSession(t, playd, [2]string{failover, steady.host}, startHub(t, hubd, "--sim", "--block-time", "1s"), 500)
	waitForRelayedFrames := func(n node) {
		from := n.readMetric("hub_relayed_frames_total")
		rig.WaitUntil(t, "play", func() bool { return n.readMetric("hub_relayed_frames_total") > from+100 })
	}

	waitForRelayedFrames(leader)
	steady.waitForMetric("hub_players", 3)
	leader.Kill()
	waitForRelayedFrames(spare)
	nats.Stop()
	require.False(t, d.bots[0].Exited(), "the hands ran out too soon")
	steady.waitForMetric("hub_nodes", 1)
	nats.Start()
	steady.waitForMetric("hub_nodes", 2)
	waitForRelayedFrames(spare)
	d.requireCleanClose(t)
	steady.waitForMetric("hub_players", 0)
}
