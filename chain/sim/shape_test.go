package sim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chaintest"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

func TestNodeClientIsASourceInCoinsetShape(t *testing.T) {
	chaintest.TestSource(t, func(t *testing.T) chaintest.Backend {
		n := startNode(t, Options{Shape: CoinsetShape})
		n.SetAutoFarming(false)
		server := httptest.NewServer(n)
		t.Cleanup(server.Close)
		return chaintest.Backend{
			Source: node.New(server.URL, server.Client()),
			Fund:   func() chia.Coin { return fundCoin(n.core) }, Farm: n.core.Farm, Reorg: n.core.Reorg,
		}
	})
}

func TestCoinsetShapeOnTheWire(t *testing.T) {
	n := startNode(t, Options{Shape: CoinsetShape})
	call := func(method, body string) *httptest.ResponseRecorder {
		return serveRequest(n, newRequest(t.Context(), method, body))
	}
	require.JSONEq(t, `{"success":true,"network_name":"simulator","network_prefix":"txch"}`, call("get_network_info", "{}").Body.String())
	require.Equal(t, http.StatusNotFound, call("wait_for_block", "{}").Code)

	bundle := spendWithFee(chia.Coin{PuzzleHash: chaintest.OpenPuzzleHash}, 0)
	push, err := json.Marshal(rpc.PushRequest{Bundle: &bundle})
	require.NoError(t, err)
	id := bundle.ID()
	message := fmt.Sprintf("Failed to include transaction %x, error UNKNOWN_UNSPENT", id[:])
	require.JSONEq(t,
		fmt.Sprintf(`{"success":false,"error":%q,"traceback":null,"structuredError":{"code":"TRANSACTION_FAILED","message":%[1]q,"data":{}}}`, message),
		call("push_tx", string(push)).Body.String())
}

func TestCoinsetPagesSurviveANewBlock(t *testing.T) {
	n := startNode(t, Options{Shape: CoinsetShape})
	n.SetAutoFarming(false)
	var expected, found []chia.Coin
	for range 5 {
		expected = append(expected, n.core.Faucet(chaintest.OpenPuzzleHash, testAmount))
	}
	n.core.Farm(1)
	query := rpc.CoinQuery{PuzzleHash: &chaintest.OpenPuzzleHash}
	for truncated := true; truncated; {
		page, err := n.getCoinsByPuzzle(t.Context(), query)
		require.NoError(t, err)
		require.Len(t, page.Records, minPageSize)
		for _, record := range page.Records {
			found = append(found, record.Coin)
		}
		if query.Cursor == "" {
			expected = append(expected, fundCoin(n.core))
		}
		truncated, query.Cursor = page.Truncated, page.NextCursor
	}
	require.ElementsMatch(t, expected, found)
}

func TestMainnetFarmerIsFastUntilASpendIsSixBlocksDeep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const blockTime, leastGap = 10 * time.Second, 2 * time.Second
		n := startNode(t, Options{Rules: MainnetRules, BlockTime: blockTime, MinBlockInterval: leastGap})
		coin := n.core.Faucet(chaintest.OpenPuzzleHash, testAmount)
		require.NoError(t, n.Farm(3))
		require.Equal(t, blockTime, timeNextBlock(t, n, func() { n.core.Submit(spendWithFee(coin, 1)) }), "an underpaying bundle speeds up nothing")

		require.Equal(t, leastGap, timeNextBlock(t, n, func() { n.core.Submit(spendWithFee(coin, 1e9)) }))
		for n.core.Tip().Height < 12 {
			require.Equal(t, leastGap, timeNextBlock(t, n, func() {}))
		}
		require.Equal(t, blockTime, timeNextBlock(t, n, func() {}))
		records, err := n.CoinsByID(t.Context(), chaintest.IDs(coin))
		require.NoError(t, err)
		require.EqualValues(t, 6, records[0].Spent)
	})
}
