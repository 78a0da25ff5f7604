package main

import (
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chiatest"
	"hotpotato/chain/sim"
	"hotpotato/engine"
)

func TestBotsPlayFromChiaWalletsAndFailOver(t *testing.T) {
	t.Parallel()
	simulator, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, simulator.Close()) })
	hub, annDir, anns, bobs := startHub(t), t.TempDir(), chiatest.Start(t, simulator), chiatest.Start(t, simulator)
	spare := httptest.NewServer(simulator)
	t.Cleanup(spare.Close)
	bobs.Node.Close()

	ann := startBot(t, hub, annDir, "--wallet", "chia", "--chia-root", string(anns.Root),
		"--challenge", "Bob", "--buy-in", "1000", "--game", "calpoker", "--stake", "10", "--hands", "2")
	bob := startBot(t, hub, t.TempDir(), "--wallet", "chia", "--chia-root", string(bobs.Root),
		"--node", "local", "--node", spare.URL+"/rpc", "--alias", "Bob", "--once")
	require.Equal(t, engine.ResolvedClean, ann.waitForReceipt(t).End)
	require.Equal(t, 2, bob.waitForReceipt(t).Hands)
	require.Contains(t, bob.stderr.String(), "Chia's node on this computer is unreachable")

	unasked := startBot(t, hub, annDir)
	require.Error(t, unasked.Wait())
	require.Contains(t, unasked.stderr.String(), "select one with --wallet")
}
