package chiaroot_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chiaroot"
	"hotpotato/chain/chiatest"
	"hotpotato/chain/node"
	"hotpotato/chain/sim"
)

func startChia(t *testing.T) *chiatest.Chia {
	simulator, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, simulator.Close()) })
	return chiatest.Start(t, simulator)
}

func TestTheRootIsFoundWhereChiaLooks(t *testing.T) {
	root, home := startChia(t).Root, t.TempDir()
	defaultRoot := filepath.Join(home, ".chia", "mainnet")
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("CHIA_ROOT", "")
	_, err := chiaroot.Find("")
	require.ErrorContains(t, err, "there is no Chia set-up in "+defaultRoot)

	require.NoError(t, os.CopyFS(defaultRoot, os.DirFS(string(root))))
	requireFound := func(expected chiaroot.Root, input string) {
		found, err := chiaroot.Find(input)
		require.NoError(t, err)
		require.Equal(t, expected, found)
	}
	requireFound(chiaroot.Root(defaultRoot), "")
	t.Setenv("CHIA_ROOT", string(root))
	requireFound(root, "")
	requireFound(chiaroot.Root(defaultRoot), ` "~/.chia/mainnet/" `)
}

func TestDamagedRootReportsTheCause(t *testing.T) {
	for _, damage := range []struct{ file, content, cause string }{
		{"config.yaml", "wallet: [", "yaml"},
		{"config.yaml", "wallet: {}", "no wallet.rpc_port"},
		{"config.yaml", "wallet: {rpc_port: 70000}", "70000"},
		{"ssl/ca/private_ca.crt", "", "holds no certificate"},
		{"ssl/wallet/private_wallet.key", "", "key"},
	} {
		root := string(startChia(t).Root)
		require.NoError(t, os.WriteFile(filepath.Join(root, "config", damage.file), []byte(damage.content), 0o600))
		_, err := chiaroot.Find(root)
		require.ErrorContains(t, err, damage.cause)
	}
}

func TestNodeWithAnotherCAIsRejected(t *testing.T) {
	ours, theirs := startChia(t), startChia(t)
	config := func(c *chiatest.Chia) string { return filepath.Join(string(c.Root), "config", "config.yaml") }
	peak := func() error {
		_, err := node.New(chiaroot.URL, ours.Root.Client(chiaroot.FullNode)).Peak(t.Context())
		return err
	}
	require.NoError(t, peak())
	require.NoError(t, os.Rename(config(theirs), config(ours)))
	require.ErrorContains(t, peak(), "unknown authority")
}
