package app_test

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/app/apptest"
	"hotpotato/chain"
	"hotpotato/chain/chiatest"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/chain/walletconnect/relaytest"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

func TestChiaIsFoundWithNoTypingAndItsNodesAreNamed(t *testing.T) {
	simulator, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, simulator.Close()) })
	computer, spare := chiatest.Start(t, simulator), httptest.NewServer(simulator)
	t.Cleanup(spare.Close)

	t.Setenv("CHIA_ROOT", t.TempDir())
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Tap("Wallet")
	w.Shot("wallet-choices")
	w.Tap("Use Chia wallet")
	w.See("There is no Chia set-up in")
	w.See("You then trust its view of the chain")
	w.Shot("wallet-options")

	t.Setenv("CHIA_ROOT", string(computer.Root))
	w.Press("3")
	w.See("Off on a simulator")
	w.See("Chia's node on this computer is in use.")

	w.Tap("Rescan")
	w.See("Checked 0 finished sessions, and found no money.")

	w.Tap("Disconnect")
	w.Fill("Nodes, in order of preference", "local, "+spare.URL+"/rpc")
	w.Press("3")
	w.See("is standing by.")
	w.See("in sync")
	computer.Node.Close()
	w.See("Chia's node on this computer is unreachable")
	w.See(spare.Listener.Addr().String() + " is in use.")
	w.Shot("wallet-failover")
	spare.Close()
	w.See("Start or mend a node")
}

// renamedNetwork is the simulator, as both wallet and chain, under a public network's name and prefix.
type renamedNetwork struct {
	wallets.Simulator
	chain.Source
	chain.Wallet
	like chia.Network
}

func (r renamedNetwork) Network(ctx context.Context) (chia.Network, error) {
	network, err := r.Source.Network(ctx)
	network.Name, network.Prefix = r.like.Name, r.like.Prefix
	return network, err
}

func (r renamedNetwork) Chain(wallets.Config) (chain.Source, error) { return r, nil }

func (r renamedNetwork) Connect(context.Context, wallets.Config, chain.Source, func(string, string)) (chain.Wallet, error) {
	return r, nil
}

func TestRealMoneyLooksDifferent(t *testing.T) {
	for badge, network := range map[string]chia.Network{"Real money": chia.Mainnet, "Test network": chia.Testnet11} {
		apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
			room.Players.Wallets = []wallets.Kind{renamedNetwork{Source: room.Chain, Wallet: wallet.NewPractice([32]byte{1}, room.Chain), like: network}}
			w := room.Launch(t.TempDir())
			w.Do(api.ConnectWallet{Kind: api.SimulatorWallet})
			w.Tap("Wallet")
			w.See("192 blocks (about 60 minutes)")
			for _, text := range []string{"Real money", "Test network", "Play money"} {
				require.Equal(t, text == badge, w.Shows(text), text)
			}
			w.Shot("wallet-" + network.Name)
		})
	}
}

func TestWalletConnectAsksForAProjectIDAndThenShowsACode(t *testing.T) {
	simulator, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	node := httptest.NewServer(simulator)
	t.Cleanup(func() {
		require.NoError(t, simulator.Close())
		node.Close()
	})
	relay := relaytest.Start(t)
	w := apptest.NewDesktop(t).Launch(t.TempDir())
	w.Tap("Wallet")
	w.Find("Use WalletConnect")
	w.Press("4")
	w.See("Create a free project")

	w.Do(api.ConnectWallet{Kind: api.WalletConnect, Fields: map[string]string{
		api.ProjectField: relaytest.ProjectID, api.RelayField: relay.URL, api.NodeField: node.URL,
	}})
	w.See("Scan this code")
	w.Shot("wallet-pairing")
	w.Tap("Copy")
	require.Equal(t, api.Current[api.Wallet](w.Player()).PairingURI, fyne.CurrentApp().Clipboard().Content())
}

// pollingWallet is a wallet that polls its own balance.
type pollingWallet struct {
	renamedNetwork
	reading chain.BalanceReading
}

func (p pollingWallet) LastBalance() (chain.BalanceReading, error) { return p.reading, nil }

func (p pollingWallet) Connect(context.Context, wallets.Config, chain.Source, func(string, string)) (chain.Wallet, error) {
	return p, nil
}

func TestAPolledBalanceShowsItsAge(t *testing.T) {
	for expected, age := range map[string]time.Duration{"The balance was read 3 hours ago.": 3 * time.Hour, "Balance unknown": 0} {
		apptest.InRoom(t, func(t *testing.T, room *apptest.Room) {
			kind := pollingWallet{Source: room.Chain, Wallet: wallet.NewPractice([32]byte{1}, room.Chain), like: chia.Testnet11}
			if age > 0 {
				kind.reading = chain.BalanceReading{Amount: 5, ReadAt: time.Now().Add(-age)}
			}
			room.Players.Wallets = []wallets.Kind{kind}
			w := room.Launch(t.TempDir())
			w.Do(api.ConnectWallet{Kind: api.SimulatorWallet})
			w.Tap("Wallet")
			w.See(expected)
		})
	}
}
