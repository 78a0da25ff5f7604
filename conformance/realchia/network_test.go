//go:build conformance && linux

// Package realchia plays against Chia's own simulator node and wallets.
package realchia

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chiaroot"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/conformance/rig"
	"hotpotato/engine/chia"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The calls that only the test makes, so that it verifies the product
// independently.
const (
	getMempool      rpc.Method[rpc.Empty, mempool]             = "get_all_mempool_items"
	getBlockRecords rpc.Method[heightRange, blockRecords]      = "get_block_records"
	getBalance      rpc.Method[rpc.BalanceQuery, balanceReply] = "get_wallet_balance"
)

type mempool struct {
	Items map[string]mempoolItem `json:"mempool_items"`
}

type mempoolItem struct {
	Bundle chia.SpendBundle `json:"spend_bundle"`
	Fee    chia.Mojos       `json:"fee"`
	Cost   uint64           `json:"cost"`
}

// A heightRange includes Start, and not End.
type heightRange struct {
	Start uint32 `json:"start"`
	End   uint32 `json:"end"`
}

type blockRecords struct {
	Records []struct {
		Fees chia.Mojos `json:"fees"`
	} `json:"block_records"`
}

type balanceReply struct {
	Wallet struct {
		Confirmed int64 `json:"confirmed_wallet_balance"`
	} `json:"wallet_balance"`
}

// blockReward is what a wallet starts with, in coins of 1.75 and 0.25 XCH, for each block farmed to it.
const blockReward = 2e12

// A network is Chia's simulator node, which farms only when told to, and two wallets.
type network struct {
	node     *node.Client
	nodeRoot chiaroot.Root
	rpc      *rpc.Client
	http     *http.Client
	ann, bob *chiaWallet
}

// A chiaWallet is one of Chia's wallets.
type chiaWallet struct {
	root chiaroot.Root
	rpc  *rpc.Client
}

func startNetwork(t *testing.T) *network {
	python, dir := os.Getenv("CHIA_PYTHON"), t.TempDir()
	require.NotEmpty(t, python, "CHIA_PYTHON must name a Python that has chia-blockchain: use make conformance")
	start := func(name string, arguments ...string) (chiaroot.Root, *rig.Process) {
		root := filepath.Join(dir, name)
		env := []string{"CHIA_ROOT=" + root, "CHIA_KEYS_ROOT=" + root + "-keys"}
		return chiaroot.Root(root), rig.Start(t, env, python, append([]string{"services.py"}, arguments...)...)
	}
	await := func(process *rig.Process, call func() error) {
		rig.WaitUntil(t, "Chia to start", func() bool {
			require.False(t, process.Exited(), "one of Chia's services has exited")
			return call() == nil
		})
	}

	nodeRoot, nodeProcess := start("node", "node")
	nodeProcess.WaitForLog(t, "made the root")
	client := nodeRoot.Client(chiaroot.FullNode)
	n := &network{node: node.New(chiaroot.URL, client), nodeRoot: nodeRoot, rpc: rpc.NewClient("node", chiaroot.URL, client), http: client}
	annRoot, annProcess := start("ann", "wallet", string(nodeRoot), "40001")
	bobRoot, bobProcess := start("bob", "wallet", string(nodeRoot), "40002")
	await(nodeProcess, func() error { _, err := n.node.Network(t.Context()); return err })
	identity, err := n.node.Network(t.Context())
	require.NoError(t, err)
	require.True(t, identity.HasMainnetRules(), "the client must apply mainnet rules to %s", identity.Name)
	n.farm(t, 1)

	fund := func(root chiaroot.Root, process *rig.Process) *chiaWallet {
		p := &chiaWallet{root, rpc.NewClient("wallet", chiaroot.URL, root.Client(chiaroot.Wallet))}
		var reply rpc.AddressReply
		await(process, func() (err error) {
			reply, err = rpc.Call(t.Context(), p.rpc, rpc.GetNextAddress, rpc.AddressQuery{Wallet: rpc.XCHWallet})
			return err
		})
		n.farmTo(t, reply.Address, 2)
		return p
	}
	n.ann, n.bob = fund(annRoot, annProcess), fund(bobRoot, bobProcess)
	n.farm(t, 1)
	require.EqualValues(t, 2*blockReward, n.balance(t, n.ann))
	require.EqualValues(t, 2*blockReward, n.balance(t, n.bob))
	return n
}

// callWithoutTimeout posts request to method. Unlike the product's calls it has
// no timeout, since farming is slow on a busy machine.
func (n *network) callWithoutTimeout(t *testing.T, method string, request any) {
	t.Helper()
	body, err := json.Marshal(request)
	require.NoError(t, err)
	response, err := n.http.Post(chiaroot.URL+"/"+method, "application/json", bytes.NewReader(body))
	require.NoError(t, err)
	defer response.Body.Close()
	var reply map[string]any
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	require.Equal(t, true, reply["success"], reply)
}

func (n *network) farmTo(t *testing.T, address string, blocks uint32) {
	t.Helper()
	if blocks > 0 {
		n.callWithoutTimeout(t, string(rpc.FarmBlock), rpc.FarmRequest{Address: address, Blocks: &blocks, AllTx: new(true)})
	}
}

func (n *network) farm(t *testing.T, blocks uint32) {
	t.Helper()
	n.farmTo(t, chia.Simulator.Address(chia.Hash{}), blocks)
}

func (n *network) reorg(t *testing.T, depth, extra uint32) {
	t.Helper()
	n.callWithoutTimeout(t, string(rpc.ReorgBlocks), rpc.ReorgRequest{Depth: depth, Extra: extra})
}

func (n *network) height(t *testing.T) uint32 {
	t.Helper()
	peak, err := n.node.Peak(t.Context())
	require.NoError(t, err)
	return peak.Height
}

func (n *network) listMempoolItems(t *testing.T) []mempoolItem {
	t.Helper()
	reply, err := rpc.Call(t.Context(), n.rpc, getMempool, rpc.Empty{})
	require.NoError(t, err)
	return slices.Collect(maps.Values(reply.Items))
}

func (n *network) hasSpends(t *testing.T) bool {
	t.Helper()
	return len(n.listMempoolItems(t)) > 0
}

// sumBlockFees adds up the fees of the blocks above startHeight, as the node has recorded them.
func (n *network) sumBlockFees(t *testing.T, startHeight uint32) (total chia.Mojos) {
	t.Helper()
	reply, err := rpc.Call(t.Context(), n.rpc, getBlockRecords, heightRange{Start: startHeight + 1, End: n.height(t) + 1})
	require.NoError(t, err)
	for _, record := range reply.Records {
		total += record.Fees
	}
	return total
}

// confirmNext waits for somebody to push a spend, and farms it.
func (n *network) confirmNext(t *testing.T) {
	t.Helper()
	rig.WaitUntil(t, "a spend", func() bool { return n.hasSpends(t) })
	n.farm(t, 1)
}

// balance is a wallet's own figure, once it has taken in every block.
func (n *network) balance(t *testing.T, p *chiaWallet) int64 {
	t.Helper()
	height := n.height(t)
	rig.WaitUntil(t, "a wallet to catch up", func() bool {
		info, err := rpc.Call(t.Context(), p.rpc, rpc.GetHeightInfo, rpc.Empty{})
		require.NoError(t, err)
		return info.Height == height
	})
	reply, err := rpc.Call(t.Context(), p.rpc, getBalance, rpc.BalanceQuery{Wallet: rpc.XCHWallet})
	require.NoError(t, err)
	return reply.Wallet.Confirmed
}
