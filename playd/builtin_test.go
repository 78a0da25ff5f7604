package main

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
)

var recipientPuzzleHash = chia.Hash{0xee}

// A scriptChain is the chain of one script: a node of Coinset's shape under mainnet rules.
type scriptChain struct {
	*sim.Node
	t       *testing.T
	network chia.Network
}

type scriptChainKey struct{}

func startScriptChain(t *testing.T, env *testscript.Env) error {
	simulator, err := sim.Start(sim.Options{Rules: sim.MainnetRules, Shape: sim.CoinsetShape})
	if err != nil {
		return err
	}
	server := httptest.NewServer(simulator)
	env.Defer(func() {
		require.NoError(t, simulator.Close())
		server.Close()
	})
	network, err := simulator.Network(t.Context())
	env.Values[scriptChainKey{}] = &scriptChain{Node: simulator, t: t, network: network}
	env.Setenv("NODE", server.URL+"/rpc")
	env.Setenv("RECIPIENT", network.Address(recipientPuzzleHash))
	return err
}

// farmTransactionBlock farms three blocks, of which one carries transactions.
func (c *scriptChain) farmTransactionBlock() error { return c.Farm(3) }

func (c *scriptChain) deposit(script *testscript.TestScript, address, amountText string) {
	amount, err := chia.ParseAmount(amountText, chia.Mojo)
	script.Check(err)
	script.Check(c.Faucet(c.t.Context(), rpc.FaucetRequest{Address: address, Amount: amount}))
	script.Check(c.farmTransactionBlock())
}

// walletScriptCommands are the commands of the scripts in testdata/wallet, each with its arguments.
var walletScriptCommands = map[string]func(*scriptChain, *testscript.TestScript, []string){
	// NAME KEY: sets a variable to a string in the last JSON output.
	"setenv-json": func(_ *scriptChain, script *testscript.TestScript, args []string) {
		var object map[string]string
		script.Check(json.Unmarshal([]byte(script.ReadFile("stdout")), &object))
		script.Setenv(args[0], object[args[1]])
	},
	// FILE TEXT
	"write": func(_ *scriptChain, script *testscript.TestScript, args []string) {
		script.Check(os.WriteFile(script.MkAbs(args[0]), []byte(args[1]), 0o600))
	},
	// ADDRESS AMOUNT
	"deposit": func(c *scriptChain, script *testscript.TestScript, args []string) {
		c.deposit(script, args[0], args[1])
	},
	// RECOVERY_KEY AMOUNT: pays the key of the first session, as an opening that was never funded does.
	"deposit-to-session": func(c *scriptChain, script *testscript.TestScript, args []string) {
		key, err := keyring.ParseRecoveryKey(args[0])
		script.Check(err)
		_, puzzleHash := engine.DeriveSpendKey(key.DeriveSessionSeed(c.network.Genesis, 0), protocol.V1)
		c.deposit(script, c.network.Address(puzzleHash), args[1])
	},
	// on|off
	"autofarm": func(c *scriptChain, _ *testscript.TestScript, args []string) { c.SetAutoFarming(args[0] == "on") },
	"farm": func(c *scriptChain, script *testscript.TestScript, _ []string) {
		script.Check(c.farmTransactionBlock())
	},
	// COUNT
	"farm-blocks": func(c *scriptChain, script *testscript.TestScript, args []string) {
		blockCount, err := strconv.ParseUint(args[0], 10, 32)
		script.Check(err)
		script.Check(c.Farm(uint32(blockCount)))
	},
	// RATE: in mojos per cost.
	"congestion": func(c *scriptChain, script *testscript.TestScript, args []string) {
		rate, err := strconv.ParseFloat(args[0], 64)
		script.Check(err)
		c.SetCongestion(rate)
	},
	"await-push": func(c *scriptChain, _ *testscript.TestScript, _ []string) {
		waitUntil(c.t, c.HasPendingTransactions, "a bundle in the mempool")
	},
	// AMOUNT: checks the recipient's balance.
	"received": func(c *scriptChain, script *testscript.TestScript, args []string) {
		records, err := c.CoinsByPuzzleHash(c.t.Context(), []chia.Hash{recipientPuzzleHash})
		script.Check(err)
		if actual := strconv.FormatUint(uint64(chain.SumUnspent(records)), 10); actual != args[0] {
			script.Fatalf("the recipient has %s mojos, expected %s", actual, args[0])
		}
	},
}

func TestWalletScripts(t *testing.T) {
	t.Parallel()
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range walletScriptCommands {
		commands[name] = func(script *testscript.TestScript, _ bool, args []string) {
			command(script.Value(scriptChainKey{}).(*scriptChain), script, args)
		}
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/wallet", Cmds: commands, Setup: func(env *testscript.Env) error { return startScriptChain(t, env) }})
}

func TestBotPlaysFromTheBuiltinWalletOnTheHubsChain(t *testing.T) {
	t.Parallel()
	type walletStatus struct {
		Address string
		Balance chia.Mojos `json:",string"`
	}
	const deposit = 1e12
	hub, dir := startHub(t), t.TempDir()
	runPlayd(t, "wallet", "create", "--data", dir)
	status := decodeJSON[walletStatus](t, runPlayd(t, "wallet", "status", "--data", dir, "--hub", hub))
	require.NoError(t, node.NewRemote(hub+"/rpc").Faucet(t.Context(), rpc.FaucetRequest{Address: status.Address, Amount: deposit}))

	ann := startBot(t, hub, dir, "--wallet", "builtin", "--alias", "Ann", "--once")
	bob := startBot(t, hub, t.TempDir(), "--challenge", "Ann", "--buy-in", "1000", "--game", "calpoker", "--stake", "10", "--hands", "2")
	receipt := ann.waitForReceipt(t)
	require.Equal(t, 2, bob.waitForReceipt(t).Hands)
	status = decodeJSON[walletStatus](t, runPlayd(t, "wallet", "status", "--data", dir))
	require.Equal(t, deposit+receipt.Payout-receipt.BuyIn-receipt.Fees, status.Balance)
}

func TestRecoveryKeyIsReadOverSeveralLines(t *testing.T) {
	const firstLine, lastLine = "hpkey1 qqqsyq cyq5rq wzqfpg 9scrgw pugpzy", "snzs23 v9ccry dpk8qa rc0set krwv"
	for _, test := range []struct {
		lines         []string
		expectedError error
	}{
		{[]string{firstLine + lastLine}, nil},
		{[]string{firstLine, lastLine}, nil},
		{[]string{firstLine, ""}, keyring.ErrWrongLength},
		{[]string{firstLine, lastLine + "q"}, keyring.ErrWrongLength},
		{[]string{firstLine + "b", lastLine[1:]}, keyring.ErrTypo},
		{[]string{"correct horse"}, keyring.ErrWrongPrefix},
	} {
		unreadLines := test.lines
		text, err := readKeyLines(func(string) (line api.Secret, _ error) {
			line, unreadLines = api.Secret(unreadLines[0]), unreadLines[1:]
			return line, nil
		})
		require.NoError(t, err)
		require.Empty(t, unreadLines, "the shell would get these lines")
		_, err = keyring.ParseRecoveryKey(string(text))
		require.ErrorIs(t, err, test.expectedError)
	}
}
