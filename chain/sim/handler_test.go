package sim

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chaintest"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

func newRequest(ctx context.Context, name, body string) *http.Request {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/rpc/"+name, strings.NewReader(body))
	r.RemoteAddr = "127.0.0.1:1"
	return r
}

func serveRequest(n *Node, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	n.ServeHTTP(w, r)
	return w
}

func TestBadRequestsNameTheCause(t *testing.T) {
	n := startNode(t, Options{})
	for _, test := range []struct {
		name, body string
		status     int
		cause      string
	}{
		{"get_rich", "{}", http.StatusNotFound, "no such call"},
		{"get_network_info", "", http.StatusInternalServerError, "not a JSON object"},
		{"get_network_info", "null", http.StatusInternalServerError, "not a JSON object"},
		{"push_tx", strings.Repeat(" ", rpc.MaxRequestBytes) + "{}", http.StatusRequestEntityTooLarge, "at most 1048576 bytes"},
		{"push_tx", "{}", http.StatusOK, "spend_bundle is not in the request"},
		{"get_coin_records_by_names", `{"names":7}`, http.StatusOK, "names"},
		{"get_fee_estimate", `{"target_times":[1]}`, http.StatusOK, "cost is not in the request"},
		{"farm_block", `{"blocks":4000000000}`, http.StatusOK, "at most 10000 blocks"},
	} {
		w := serveRequest(n, newRequest(t.Context(), test.name, test.body))
		require.Equal(t, test.status, w.Code, test.cause)
		require.Contains(t, w.Body.String(), test.cause)
		require.NotContains(t, w.Body.String(), `"success":true`)
	}
}

func TestOnlyTheOperatorControlsTheChain(t *testing.T) {
	n := startNode(t, Options{})
	for _, makeRemote := range []func(*http.Request){
		func(r *http.Request) { r.RemoteAddr = "192.0.2.1:1" },
		func(r *http.Request) { r.Header.Set("X-Forwarded-For", "192.0.2.1") },
		func(r *http.Request) { r.Header.Set("Origin", "https://example.com") },
	} {
		for name, status := range map[string]int{
			"farm_block": 403, "reorg_blocks": 403, "revert_blocks": 403, "set_auto_farming": 403, "get_blockchain_state": 200,
		} {
			r := newRequest(t.Context(), name, "{}")
			makeRemote(r)
			require.Equal(t, status, serveRequest(n, r).Code, name)
		}
	}
	require.Zero(t, n.core.Tip().Height)
}

func TestFarmBlockPaysAndCanSkipTransactions(t *testing.T) {
	n, client := startServedNode(t)
	body := fmt.Sprintf(`{"address":%q,"blocks":5,"guarantee_tx_block":false}`, n.core.Net().Address(chaintest.OpenPuzzleHash))
	require.JSONEq(t, `{"success":true,"new_peak_height":5}`, serveRequest(n, newRequest(t.Context(), "farm_block", body)).Body.String())
	peak, err := client.Peak(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 3, peak.TxHeight)
	require.Equal(t, n.core.Tip(), peak)
	require.Equal(t, 5*blockReward, n.core.Balance(chaintest.OpenPuzzleHash))
}

func TestCoinQueryFilters(t *testing.T) {
	n, _ := startServedNode(t)
	hint := chia.Hash{7}
	hinted := chia.Condition(chia.OpCreateCoin, chaintest.OpenPuzzleHash.Node(), clvm.Uint(1), clvm.List(hint.Node()))
	n.core.Submit(chaintest.Spend(fundCoin(n.core), hinted))
	n.core.Farm(1)

	count := func(name, body string, key chia.Hash) int {
		var coins rpc.CoinsReply
		require.NoError(t, json.Unmarshal(serveRequest(n, newRequest(t.Context(), name, fmt.Sprintf(body, key))).Body.Bytes(), &coins))
		return len(coins.Records)
	}
	require.Equal(t, 1, count("get_coin_records_by_hint", `{"hint":"%s"}`, hint))
	for filter, expected := range map[string]int{
		``:                            1,
		`,"include_spent_coins":true`: 2,
		`,"end_height":2`:             0,
		`,"start_height":2`:           1,
		`,"start_height":3`:           0,
	} {
		require.Equal(t, expected, count("get_coin_records_by_puzzle_hash", `{"puzzle_hash":"%s"`+filter+`}`, chaintest.OpenPuzzleHash), filter)
	}
}

func FuzzRequest(f *testing.F) {
	coin := fundCoin(New(chia.Hash{1}))
	id, bundle := coin.ID(), spendWithFee(coin, 1, chia.AssertBeforeHeight(9))
	for _, seed := range []any{
		rpc.PushRequest{Bundle: &bundle},
		rpc.FeeQuery{TargetTimes: []uint64{60}, Bundle: &bundle},
		rpc.CoinQuery{Names: []chia.Hash{id}, PuzzleHash: &chaintest.OpenPuzzleHash},
		rpc.SpendQuery{CoinID: &id, Height: 1},
		rpc.FaucetRequest{Address: chia.Simulator.Address(id), Amount: 1},
		rpc.ReorgRequest{Depth: 9, Extra: 1},
	} {
		body, err := json.Marshal(seed)
		require.NoError(f, err)
		for i := range routes {
			f.Add(uint8(i), string(body))
		}
	}
	f.Fuzz(func(t *testing.T, route uint8, body string) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel() // so that no call waits
		n := startNode(t, Options{})
		n.SetAutoFarming(false)
		n.core.mu.Lock()
		n.core.grants = []output{{Coin: coin}}
		n.core.mu.Unlock()
		require.NoError(t, n.Farm(1))

		w := serveRequest(n, newRequest(ctx, routes[int(route)%len(routes)].name, body))
		if w.Code != http.StatusOK {
			require.Contains(t, []int{http.StatusInternalServerError, http.StatusRequestEntityTooLarge}, w.Code)
			return
		}
		var reply struct {
			Success *bool
			rpc.Failure
		}
		require.NoError(t, json.Unmarshal(w.Body.Bytes(), &reply))
		require.Equal(t, *reply.Success, reply.Message == "")
	})
}
