//go:build conformance && linux

package realchia

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/conformance/rig"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/session/keyring"
)

const sendTransaction rpc.Method[sendRequest, rpc.Empty] = "send_transaction"

const passphraseEnv = "HOTPOTATO_PASSPHRASE=correct horse"

type sendRequest struct {
	Wallet  uint32     `json:"wallet_id"`
	Address string     `json:"address"`
	Amount  chia.Mojos `json:"amount"`
	Fee     chia.Mojos `json:"fee"`
}

// A builtinWallet is Ann's built-in wallet, which her Chia wallet deposits to.
type builtinWallet struct {
	*fixture
	t                         *testing.T
	dir, recoveryKey, address string
}

// testBuiltinWallet is testCleanClose with Ann on the built-in wallet, between a deposit and a withdrawal.
func (c *fixture) testBuiltinWallet(t *testing.T, game string) {
	w := c.playFromBuiltinWallet(t, game)
	w.requireAllWithdrawn(0)
}

// testRestoredWallet withdraws from the recovery key alone. It also leaves money under a session's key.
func (c *fixture) testRestoredWallet(t *testing.T, game string) {
	const strandedAmount = 1e10
	w := c.playFromBuiltinWallet(t, game)
	key, err := keyring.ParseRecoveryKey(w.recoveryKey)
	require.NoError(t, err)
	_, unusedPuzzleHash := engine.DeriveSpendKey(key.DeriveSessionSeed(chia.Simulator.Genesis, 1), protocol.V1)
	w.deposit(chia.Simulator.Address(unusedPuzzleHash), strandedAmount)

	require.NoError(t, os.RemoveAll(w.dir))
	w.dir = t.TempDir()
	w.runCommand(w.recoveryKey, "restore")
	w.requireAllWithdrawn(strandedAmount)
}

func (c *fixture) playFromBuiltinWallet(t *testing.T, game string) *builtinWallet {
	w := &builtinWallet{fixture: c, t: t, dir: t.TempDir()}
	w.recoveryKey = w.runCommand("", "create")["recovery_key"]
	w.address = w.runCommand("", "status", "--chia-root", string(c.ann.root))["address"]
	w.deposit(w.address, 1.9e12)
	require.Equal(t, "1900000000000", w.runCommand("", "status")["balance"])

	ann := &player{
		dir: w.dir, env: []string{passphraseEnv}, walletFlags: []string{"--wallet", "builtin"},
		readBalance: func() int64 { return int64(w.sumUnspent(w.address)) },
	}
	s := c.startSessionWith(t, ann, game, 5, "--strategy", "house")
	s.requireCleanClose()
	s.ann.Kill() // it would run until its payout is final
	return w
}

// runCommand runs playd wallet with input, and returns the JSON object that it prints, if any.
func (w *builtinWallet) runCommand(input string, arguments ...string) (result map[string]string) {
	w.t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(w.t.Context(), w.playd, append([]string{"wallet", arguments[0], "--data", w.dir}, arguments[1:]...)...)
	command.Env, command.Stdin, command.Stderr = append(os.Environ(), passphraseEnv), strings.NewReader(input), &stderr
	output, err := command.Output()
	require.NoError(w.t, err, stderr.String())
	if len(output) > 0 {
		require.NoError(w.t, json.Unmarshal(output, &result))
	}
	return result
}

// deposit has Ann's Chia wallet send amount to address.
func (w *builtinWallet) deposit(address string, amount chia.Mojos) {
	w.balance(w.t, w.ann) // the wallet must have taken in every block
	_, err := rpc.Call(w.t.Context(), w.ann.rpc, sendTransaction, sendRequest{Wallet: rpc.XCHWallet, Address: address, Amount: amount})
	require.NoError(w.t, err)
	w.confirmNext(w.t)
}

func (w *builtinWallet) sumUnspent(address string) chia.Mojos {
	puzzleHash, err := chia.Simulator.ParseAddress(address)
	require.NoError(w.t, err)
	records, err := w.node.CoinsByPuzzleHash(w.t.Context(), []chia.Hash{puzzleHash})
	require.NoError(w.t, err)
	return chain.SumUnspent(records)
}

// requireAllWithdrawn withdraws all to Ann's Chia wallet, which must gain the balance and strandedAmount,
// less the fees in the blocks. The recovery scan has to sweep strandedAmount first.
func (w *builtinWallet) requireAllWithdrawn(strandedAmount chia.Mojos) {
	t, expectedTotal := w.t, w.sumUnspent(w.address)+strandedAmount
	recipient, err := rpc.Call(t.Context(), w.ann.rpc, rpc.GetNextAddress, rpc.AddressQuery{Wallet: rpc.XCHWallet})
	require.NoError(t, err)
	initialBalance, blocks := w.balance(t, w.ann), &table{fixture: w.fixture, t: t, startHeight: w.height(t)}
	send := rig.Start(t, []string{passphraseEnv}, w.playd, "wallet", "send", "--data", w.dir, "--chia-root", string(w.ann.root), recipient.Address, "all")
	if strandedAmount > 0 {
		blocks.confirmNextBundle()
		w.farm(t, engine.ConfirmationDepth)
	}
	blocks.confirmNextBundle()
	require.NoError(t, send.Wait(t))
	var result struct {
		Amount int64 `json:",string"`
	}
	require.NoError(t, json.Unmarshal([]byte(send.Stdout.String()), &result))
	fees := w.sumBlockFees(t, blocks.startHeight)
	require.Equal(t, result.Amount, w.balance(t, w.ann)-initialBalance)
	require.Equal(t, int64(expectedTotal-fees), result.Amount)
	require.Zero(t, w.sumUnspent(w.address))
	t.Logf("Chia's wallet received %d mojos, after %d in fees for %d bundles", result.Amount, fees, blocks.bundleCount)
}
