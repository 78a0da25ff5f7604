package sim

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

func TestClientFindsTheMoneyAmongDust(t *testing.T) {
	// A reply of over maxRecords coins stands in for one of 200,000, which would
	// be slow to create.
	const maxRecords, dustPerBlock, dustyBlocks = 12_000, 1000, 14
	n, key := startNode(t, Options{}), chia.Hash{1}
	n.SetAutoFarming(false)
	pay := func(amount chia.Mojos, blocksAfter uint32) chia.Coin {
		defer n.core.Farm(blocksAfter)
		return n.core.Faucet(key, amount)
	}
	money := []chia.Coin{pay(400, 9_000_000)}
	for block := range dustyBlocks {
		for range dustPerBlock {
			pay(1, 0)
		}
		money = append(money, pay(chia.Mojos(300-block), 1))
	}
	n.core.Farm(100_000)
	money = append(money, pay(2, 1))

	calls, tooLarge := 0, 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := serveRequest(n, r).Body.Bytes()
		if calls++; bytes.Count(reply, []byte("parent_coin_info")) > maxRecords {
			reply = make([]byte, rpc.MaxReplyBytes+1)
			tooLarge++
		}
		_, _ = w.Write(reply)
	}))
	defer server.Close()
	found, err := node.New(server.URL, server.Client()).CoinsByPuzzleHash(t.Context(), []chia.Hash{key})
	require.NoError(t, err)
	require.Len(t, found, chain.MaxCoinsPerPuzzleHash)
	for i, coin := range money {
		require.Equal(t, coin, found[i].Coin)
	}
	require.Positive(t, tooLarge)
	require.Less(t, calls, 100)
}
