package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
)

func TestBotsPlayThroughACoinsetShapedNodeNamedByVariable(t *testing.T) {
	hub := startHub(t)
	_, nodeURL := startHubService(t, "--block-time", "250ms", "--node-shape", "coinset")
	t.Setenv(nodeEnvVar, nodeURL+"/rpc?key=topsecret")
	ann := startBot(t, hub, t.TempDir(), "--challenge", "Bob", "--buy-in", "1000", "--game", "calpoker", "--stake", "10", "--hands", "1")
	bob := startBot(t, hub, t.TempDir(), "--alias", "Bob", "--once", "--node", nodeURL+"/rpc")
	require.Equal(t, engine.ResolvedClean, ann.waitForReceipt(t).End)
	require.Equal(t, 1, bob.waitForReceipt(t).Hands)
	require.NotContains(t, ann.stdout.String()+ann.stderr.String(), "topsecret")
}
