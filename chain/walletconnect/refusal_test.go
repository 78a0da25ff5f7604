package walletconnect

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/walletconnect/relaytest"
	"hotpotato/engine/chia"
)

func TestAFailedPaymentIsCertainOnlyIfTheAnswerProvesIt(t *testing.T) {
	failure := func(code int, message string) string {
		return fmt.Sprintf(`{"error":{"code":%d,"message":%q}}`, code, message)
	}
	for _, test := range []struct {
		name, response, cause string
		certain               bool
	}{
		{"Sage", `{"result":null}`, "declined in the wallet", false},
		{"Sage", `{}`, "cannot be read", false},
		{"Sage", "", "did not answer", false},
		{"Sage", failure(4001, "User rejected the request"), "declined in the wallet", true},
		{"Sage", failure(4001, "Peer rejected the request"), "Peer rejected", false},
		{"Sage", failure(4100, "Unauthorized"), "another key or network", true},
		{"Sage", failure(-32005, "Limit exceeded"), "too many prompts", true},
		{"Sage", failure(5000, "User rejected the request"), "code 5000", false},
		{"Chia", `{"result":null}`, "declined in the wallet", false},
		{"Chia", failure(5000, "No"), "declined in the wallet", true},
		{"Chia", failure(3001, "No"), "not granted", true},
		{"Chia", failure(5100, "No"), "another network", true},
		{"Chia", failure(-32603, "Timeout"), "Timeout", false},
		{"Chia", failure(4001, "User rejected the request"), "code 4001", false},
	} {
		withFakeWallet(t, test.name, respondWith(test.response), func(t *testing.T, w *Wallet, _ *fakeWallet) {
			_, err := w.Pay(t.Context(), chain.PaymentRequest{Amount: 1})
			require.ErrorContains(t, err, test.cause, test)
			require.Equal(t, test.certain, errors.Is(err, chain.ErrNotPaid), test)
		})
	}
}

func TestNothingIsProposedForAnUnidentifiedNetwork(t *testing.T) {
	misstated := chia.Mainnet
	misstated.Prefix = "txch"
	relay := relaytest.Start(t)
	for _, test := range []struct {
		network chia.Network
		cause   string
	}{
		{chia.Network{}, "no genesis"},
		{chia.Network{Name: "mainnet", Prefix: "xch", AggSigData: chia.Mainnet.AggSigData}, "no genesis"},
		{chia.Network{Name: "simulator0", Prefix: "txch"}, "no genesis"},
		{misstated, "not its prefix"},
		{chia.Network{Name: "testnet10", Prefix: "txch", Genesis: chia.Hash{1}}, "works only on"},
		{chia.Network{Name: "simulator0", Prefix: "xch", Genesis: chia.Hash{1}}, "works only on"},
	} {
		config := newConfig(relay)
		config.Network = test.network
		_, err := Connect(t.Context(), config)
		require.ErrorContains(t, err, test.cause, test.network)
	}
	require.Empty(t, relay.Handshakes())

	for network, expected := range map[chia.Network]string{chia.Mainnet: "chia:mainnet", chia.Testnet11: "chia:testnet"} {
		chains, err := proposeChains(network)
		require.NoError(t, err)
		require.Equal(t, []string{expected}, chains)
	}
}

func TestAGrantMustCoverTheNetworkAndTheMethods(t *testing.T) {
	for _, test := range []struct {
		dialect        dialect
		network        chia.Network
		account, cause string
		methods        []string
	}{
		{sage, chia.Mainnet, "chia:mainnet:1", "", sage.methods()},
		{sage, chia.Testnet11, "chia:testnet:1", "", allMethods()},
		{sage, chia.Simulator, "chia:unknown:1", "", allMethods()},
		{chiaGUI, chia.Simulator, "chia:testnet:1", "", chiaGUI.methods()},
		{sage, chia.Mainnet, "chia:testnet:1", "is on testnet11, but the node is on mainnet", allMethods()},
		{sage, chia.Simulator, "chia:testnet:1", "is on testnet11, but the node is on simulator0", allMethods()},
		{sage, chia.Testnet11, "chia:unknown:1", "is on a custom network", allMethods()},
		{chiaGUI, chia.Testnet11, "chia:mainnet:1", "is on mainnet", allMethods()},
		{chiaGUI, chia.Mainnet, "eip155:1:0x01", `"eip155:1:0x01"`, allMethods()},
		{sage, chia.Mainnet, "chia:mainnet:1", "did not grant chia_send:", []string{sage.addressMethod, sage.balanceMethod, chiaGUI.payMethod}},
	} {
		var g grant
		namespace := map[string]any{"accounts": []string{test.account}, "methods": test.methods}
		require.NoError(t, json.Unmarshal(mustMarshal(map[string]any{"namespaces": map[string]any{"chia": namespace}}), &g))
		account, err := g.selectAccount(test.dialect, test.network)
		if test.cause != "" {
			require.ErrorContains(t, err, test.cause)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, test.account, account)
	}
}
