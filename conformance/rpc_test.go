//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// recordedCall is a call to a real node, and its answer.
type recordedCall struct {
	Method            string
	Status            int
	Request, Response json.RawMessage
}

func loadRecordedCalls(t *testing.T) map[string]recordedCall {
	const prefix = publicVectors + "chia-rpc/node-"
	files, err := filepath.Glob(prefix + "*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	calls := map[string]recordedCall{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		calls[strings.TrimSuffix(strings.TrimPrefix(file, prefix), ".json")] = decodeAs[recordedCall](t, text)
	}
	return calls
}

func decodeAs[T any](t *testing.T, text []byte) (value T) {
	require.NoError(t, json.Unmarshal(text, &value))
	return value
}

var (
	prefixedHex = regexp.MustCompile(`^0x[0-9a-f]*$`)
	bareHash    = regexp.MustCompile(`^[0-9a-f]{64}$`)
	upperName   = regexp.MustCompile(`^[A-Z_]+$`)
)

// jsonShape maps the path of each leaf to its kind. Booleans and names such as
// statuses and error codes stand for themselves, so they must match exactly.
func jsonShape(t *testing.T, text []byte) map[string]string {
	shape := map[string]string{}
	var walk func(string, any)
	walk = func(at string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, field := range value {
				walk(at+"."+key, field)
			}
		case []any:
			if len(value) > 0 {
				walk(at+"[]", value[0])
			}
		case bool:
			shape[at] = fmt.Sprint(value)
		case string:
			switch {
			case prefixedHex.MatchString(value):
				shape[at] = "hex with 0x"
			case bareHash.MatchString(value):
				shape[at] = "bare hash"
			case upperName.MatchString(value):
				shape[at] = value
			default:
				shape[at] = "text"
			}
		default:
			shape[at] = fmt.Sprintf("%T", value)
		}
	}
	walk("", decodeAs[any](t, text))
	return shape
}

// requiredFieldsOfPartialReplies lists, for the replies in which the simulator leaves out proofs of
// space and time or statistics, the fields that it must still give.
var requiredFieldsOfPartialReplies = map[string][]string{
	"get_blockchain_state": {
		".blockchain_state.peak.height", ".blockchain_state.peak.header_hash", ".blockchain_state.peak.timestamp",
		".blockchain_state.peak.prev_transaction_block_height", ".blockchain_state.sync.synced",
		".blockchain_state.sync.sync_mode", ".blockchain_state.mempool_min_fees.cost_5000000",
	},
	"get_constants":                  {".constants.GENESIS_CHALLENGE", ".constants.AGG_SIG_ME_ADDITIONAL_DATA"},
	"get_fee_estimate":               {".estimates[]", ".target_times[]"},
	"get_mempool_items_by_coin_name": {".mempool_items[].spend_bundle.aggregated_signature", ".mempool_items[].fee"},
}

// recordedCallChecker puts the simulator in the states of the recorded calls,
// and compares its replies with theirs.
type recordedCallChecker struct {
	t         *testing.T
	node      *sim.Node
	network   chia.Network
	server    *httptest.Server
	remaining map[string]recordedCall
}

// compareCall makes the recorded call name with request, or with the recorded
// request if that is nil.
func (r *recordedCallChecker) compareCall(name string, request any) {
	t := r.t
	call, recorded := r.remaining[name]
	require.True(t, recorded, name)
	delete(r.remaining, name)
	body := []byte(call.Request)
	if request != nil {
		var err error
		body, err = json.Marshal(request)
		require.NoError(t, err)
	}
	response, err := r.server.Client().Post(r.server.URL+"/rpc/"+call.Method, "application/json", bytes.NewReader(body))
	require.NoError(t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, call.Status, response.StatusCode, name)

	theirs, ours := jsonShape(t, call.Response), jsonShape(t, reply)
	if needed, ok := requiredFieldsOfPartialReplies[name]; ok {
		maps.DeleteFunc(theirs, func(at, _ string) bool { return ours[at] == "" && !slices.Contains(needed, at) })
	}
	require.Equal(t, theirs, ours, name)
}

func (r *recordedCallChecker) comparePush(name string, bundle chia.SpendBundle) {
	r.compareCall(string(rpc.PushTx)+name, rpc.PushRequest{Bundle: &bundle})
}

// fundCoin confirms a new coin that anyone can spend.
func (r *recordedCallChecker) fundCoin() chia.Coin {
	require.NoError(r.t, r.node.Faucet(r.t.Context(), rpc.FaucetRequest{Address: r.network.Address(chaintest.OpenPuzzleHash), Amount: 1e12}))
	require.NoError(r.t, r.node.Farm(1))
	records, err := r.node.CoinsByPuzzleHash(r.t.Context(), []chia.Hash{chaintest.OpenPuzzleHash})
	require.NoError(r.t, err)
	return records[len(records)-1].Coin
}

func (r *recordedCallChecker) checkLookups() {
	coin, hint := r.fundCoin(), chia.Hash{7}
	id, child := coin.ID(), chaintest.Child(coin, chia.Hash{8}, 1)
	bundle := chaintest.Spend(coin, chia.Condition(chia.OpCreateCoin, child.PuzzleHash.Node(), clvm.Uint(1), clvm.List(hint.Node())))
	r.comparePush("", bundle)
	r.compareCall("get_mempool_items_by_coin_name", rpc.MempoolQuery{CoinID: &id})
	r.compareCall("farm_block", nil)
	peak, err := r.node.Peak(r.t.Context())
	require.NoError(r.t, err)

	r.compareCall("get_coin_records_by_names", rpc.CoinQuery{Names: []chia.Hash{id}, IncludeSpent: true})
	r.compareCall("get_coin_records_by_parent_ids", rpc.CoinQuery{Parents: []chia.Hash{id}})
	r.compareCall("get_coin_records_by_puzzle_hash", rpc.CoinQuery{PuzzleHash: &child.PuzzleHash})
	r.compareCall("get_coin_records_by_puzzle_hashes", rpc.CoinQuery{PuzzleHashes: []chia.Hash{child.PuzzleHash}})
	r.compareCall("get_coin_records_by_hint", rpc.CoinQuery{Hint: &hint})
	r.compareCall("get_puzzle_and_solution", rpc.SpendQuery{CoinID: &id, Height: peak.Height})
	r.compareCall("get_puzzle_and_solution-error-height", rpc.SpendQuery{CoinID: &id, Height: peak.Height - 1})
	r.comparePush("-error-double-spend", bundle)
}

func (r *recordedCallChecker) checkPushes() {
	coin := r.fundCoin()
	pass := func(fee chia.Mojos, conditions ...*clvm.Node) chia.SpendBundle {
		bundle, _ := chaintest.SpendToChild(coin, fee, conditions...)
		return bundle
	}
	r.comparePush("-error-too-early-seconds", pass(0, chaintest.LockCondition(chia.OpAssertSecondsAbsolute, 4e9)))
	r.comparePush("-error-too-late-absolute", pass(0, chia.AssertBeforeHeight(1)))
	require.NoError(r.t, r.node.Farm(1))
	r.comparePush("-error-too-late-relative", pass(0, chaintest.LockCondition(chia.OpAssertBeforeHeightRelative, 1)))
	r.comparePush("-pending-height", pass(0, chaintest.LockCondition(chia.OpAssertHeightRelative, 9)))
	r.node.SetCongestion(100)
	r.comparePush("-error-fee-near-zero", pass(1))
	r.comparePush("-error-fee-low", pass(1e8))
	r.node.SetCongestion(0)
	r.comparePush("-funding", pass(1))
	r.comparePush("-pending-conflict", pass(2))
	r.comparePush("-replace", pass(1e8))

	key, message := chia.NewSecretKey([32]byte{1}), []byte("potato")
	public := key.Public()
	parentSuffix := chia.AnnouncementID(r.network.AggSigData, []byte{byte(chia.OpAggSigParent)})
	for name, op := range map[string]chia.Opcode{"-agg-sig-unsafe": chia.OpAggSigUnsafe, "-agg-sig-parent": chia.OpAggSigParent} {
		coin = r.fundCoin()
		bundle, signed := pass(0, chia.Condition(op, clvm.Atom(public[:]), clvm.Atom(message))), message
		if op == chia.OpAggSigParent {
			signed = slices.Concat(message, coin.Parent[:], parentSuffix[:])
		}
		bundle.Signature = key.Sign(signed)
		r.comparePush(name, bundle)
	}
}

func TestTheSimulatorAnswersAsARealNodeDid(t *testing.T) {
	simulator, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	defer simulator.Close()
	r := recordedCallChecker{t: t, node: simulator, server: httptest.NewServer(simulator), remaining: loadRecordedCalls(t)}
	defer r.server.Close()
	r.network, err = simulator.Network(t.Context())
	require.NoError(t, err)

	r.compareCall("set_auto_farming", nil)
	r.checkLookups()
	r.checkPushes()
	for _, name := range []string{
		"get_network_info", "get_aggsig_additional_data", "get_constants", "get_fee_estimate", "reorg_blocks", "revert_blocks",
		"get_coin_records_by_names-error-missing-field", "push_tx-error-malformed", "push_tx-error-raise",
		"push_tx-error-announcement", "push_tx-error-unknown-coin", "push_tx-error-signature", "push_tx-error-seen",
	} {
		r.compareCall(name, nil)
	}

	// The recorded peak is not a transaction block.
	for peak := (chain.Peak{}); peak.Height == peak.TxHeight; {
		r.remaining["farm_block"] = loadRecordedCalls(t)["farm_block"]
		r.compareCall("farm_block", rpc.FarmRequest{AllTx: new(false)})
		peak, err = simulator.Peak(t.Context())
		require.NoError(t, err)
	}
	r.compareCall("get_blockchain_state", nil)
	require.Empty(t, slices.Collect(maps.Keys(r.remaining)), "recorded calls that were not tried")
}

// newReplayClient returns a client of a server that gives the recorded replies:
// that of name, or else a method's default.
func newReplayClient(t *testing.T, calls map[string]recordedCall, name string) *node.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call := calls[path.Base(r.URL.Path)]
		if calls[name].Method == call.Method {
			call = calls[name]
		}
		var ours, theirs map[string]any
		if json.NewDecoder(r.Body).Decode(&ours) != nil || json.Unmarshal(call.Request, &theirs) != nil ||
			!slices.Equal(slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs))) {
			t.Errorf("%s: we sent %v where the recorded request is %s", call.Method, ours, call.Request)
		}
		w.WriteHeader(call.Status)
		_, _ = w.Write(call.Response)
	}))
	t.Cleanup(server.Close)
	return node.New(server.URL, server.Client())
}

func TestTheClientReadsARealNode(t *testing.T) {
	ctx, calls := t.Context(), loadRecordedCalls(t)
	client := newReplayClient(t, calls, "")

	network, err := client.Network(ctx)
	require.NoError(t, err)
	require.Equal(t, chia.Simulator, network)
	peak, err := client.Peak(ctx)
	require.NoError(t, err)
	require.Equal(t, chain.Peak{Hash: peak.Hash, Height: 17, TxHeight: 16, Synced: true, BlockTime: 29 * time.Second}, peak)
	require.Contains(t, peak.Hash.String(), "c428")
	rate, err := client.FeeRate(ctx)
	require.NoError(t, err)
	require.Zero(t, rate)

	names := decodeAs[rpc.CoinQuery](t, calls["get_coin_records_by_names"].Request).Names
	records, err := client.CoinsByID(ctx, names)
	require.NoError(t, err)
	require.Len(t, records, 1)
	require.Equal(t, names[0], records[0].ID())
	require.Equal(t, []uint32{2, 2}, []uint32{records[0].Confirmed, records[0].Spent})
	records, err = client.CoinsByParent(ctx, names)
	require.NoError(t, err)
	require.EqualValues(t, 2_624_000_000_000_000_000, chain.SumUnspent(records))
	records, err = client.CoinsByPuzzleHash(ctx, names)
	require.NoError(t, err)
	require.EqualValues(t, 1000, chain.SumUnspent(records))

	query := decodeAs[rpc.SpendQuery](t, calls["get_puzzle_and_solution"].Request)
	spend, err := client.Spend(ctx, *query.CoinID, query.Height)
	require.NoError(t, err)
	cost, err := chia.Cost(spend)
	require.NoError(t, err)
	require.EqualValues(t, 2_904_044, cost, "as in the node's mempool item")
	_, err = newReplayClient(t, calls, "get_puzzle_and_solution-error-height").Spend(ctx, *query.CoinID, 2)
	require.ErrorContains(t, err, "Invalid height 2")

	require.NoError(t, client.Farm(ctx, network.Address(chia.Hash{}), 1))
	require.NoError(t, client.Reorg(ctx, 2, 1))
	require.NoError(t, client.SetAutoFarming(ctx, false))
}

func TestClientParsesARealNodesPushResults(t *testing.T) {
	calls := loadRecordedCalls(t)
	for name, expected := range map[string]chain.PushResult{
		"":                     {Status: chain.Accepted},
		"-pending-conflict":    {Status: chain.Pending},
		"-error-double-spend":  chain.NewRefusal(chain.DoubleSpend),
		"-error-unknown-coin":  chain.NewRefusal(chain.UnknownCoin),
		"-error-seen":          chain.NewRefusal(chain.AlreadySeen),
		"-error-fee-low":       chain.NewRefusal(chain.FeeTooLow),
		"-error-fee-near-zero": chain.NewRefusal(chain.FeeNearZero),
		"-error-signature":     chain.NewRefusal("BAD_AGGREGATE_SIGNATURE"),
	} {
		result, err := newReplayClient(t, calls, "push_tx"+name).Push(t.Context(), chia.SpendBundle{})
		require.NoError(t, err)
		require.Equal(t, expected, result, name)
	}
	_, err := newReplayClient(t, calls, "push_tx-error-malformed").Push(t.Context(), chia.SpendBundle{})
	require.ErrorContains(t, err, "aggregated_signature")
}
