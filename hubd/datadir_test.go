package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/node"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/internal/hubwire"
)

// fetchNetwork runs hubd --sim once, and returns its address and its chain's network.
func fetchNetwork(t *testing.T, flags ...string) (address string, network chia.Network) {
	origin, stop := startHubd(t, append(flags, "--sim")...)
	defer stop()
	network, err := node.NewRemote(origin + hubwire.RPCPath).Network(t.Context())
	require.NoError(t, err)
	return strings.TrimPrefix(origin, "http://"), network
}

func TestTheChainIsKeptByDefaultUnlessThePortIsZero(t *testing.T) {
	stateDirectory := t.TempDir()
	t.Setenv(stateDirectoryVariable, stateDirectory)
	address, _ := fetchNetwork(t)
	entries, err := os.ReadDir(stateDirectory)
	require.NoError(t, err)
	require.Empty(t, entries)

	_, free := fetchNetwork(t, "--listen", address)
	_, mainnet := fetchNetwork(t, "--listen", address, "--rules", "mainnet")
	require.True(t, mainnet.HasMainnetRules())
	require.NotEqual(t, free.Genesis, mainnet.Genesis)
	_, restarted := fetchNetwork(t, "--listen", address)
	require.Equal(t, free, restarted)
}

func TestTheChainsLocationIsReported(t *testing.T) {
	home := t.TempDir()
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "LocalAppData"} {
		t.Setenv(variable, home)
	}
	t.Setenv(stateDirectoryVariable, "")
	for name, c := range map[string]*command{
		"chain-5801":         {Listen: ":5801"},
		"chain-5802-mainnet": {Listen: "127.0.0.1:5802", Rules: sim.MainnetRules},
	} {
		line := c.resolveDataDirectory()
		require.Contains(t, line, "is kept in "+home)
		require.Contains(t, line, filepath.Join("hotpotato-hubd", name))
		require.DirExists(t, c.Data)
	}

	file := filepath.Join(home, "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	t.Setenv(stateDirectoryVariable, file)
	c := &command{Listen: ":5801"}
	require.Regexp(t, "in memory, and a restart loses it: mkdir .*; keep it with --data", c.resolveDataDirectory())
	require.Empty(t, c.Data)
}

func TestRulesMustMatchTheStoredChain(t *testing.T) {
	directory := t.TempDir()
	fetchNetwork(t, "--data", directory, "--rules", "mainnet")
	output, err := newHubdCommand(t, "--sim", "--data", directory).CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), "it has mainnet rules, not free")
}

func TestNodeShapeFlag(t *testing.T) {
	origin, stop := startHubd(t, "--sim", "--node-shape", "coinset")
	defer stop()
	require.JSONEq(t, `{"success":true,"network_name":"simulator","network_prefix":"txch"}`, fetchBody(t, http.MethodPost, origin+"/rpc/get_network_info"))
}
