package wallets

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chiatest"
	"hotpotato/chain/sim"
	"hotpotato/session/api"
)

// Chain opens no connection, so no public node is contacted here.
func TestLocalNodeIsOfferedFirstIfThereIsOne(t *testing.T) {
	simulator, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, simulator.Close()) })
	root := string(chiatest.Start(t, simulator).Root)
	t.Setenv("CHIA_ROOT", root)
	listNodes := func() (nodes []string) {
		kind := DefaultKinds()[0]
		for _, source := range kind.Option().Sources {
			require.NotEmpty(t, source.Trust)
			require.NoError(t, kind.(Completer).Complete(source.Fields))
			_, err := kind.Chain(Config{Fields: source.Fields, HubRPC: "http://127.0.0.1:1/rpc"})
			require.NoError(t, err)
			nodes = append(nodes, source.Fields[api.NodeField])
		}
		return nodes
	}
	remoteNodes := []string{coinsetMainnetURL, coinsetTestnet11URL, api.HubNode}
	require.Equal(t, remoteNodes, listNodes(), "an installation with only a wallet")

	require.NoError(t, os.MkdirAll(filepath.Join(root, "db"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(root, "db", "blockchain_v2_mainnet.sqlite"), nil, 0o600))
	require.Equal(t, append([]string{localNode}, remoteNodes...), listNodes())
}

func TestHubChainCannotBeListedWithNodes(t *testing.T) {
	require.ErrorContains(t, Builtin{}.Complete(map[string]string{api.NodeField: "hub, 127.0.0.1:1"}), "cannot be listed with other nodes")
}
