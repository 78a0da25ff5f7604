package sim

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/chaintest"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

const testAmount chia.Mojos = 1e12

func startNode(t testing.TB, options Options) *Node {
	if options.BlockTime == 0 {
		options.BlockTime = time.Hour
	}
	n, err := Start(options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, n.Close()) })
	return n
}

// startServedNode starts a node that farms only on request, and a client of it.
func startServedNode(t *testing.T) (*Node, *node.Client) {
	n := startNode(t, Options{})
	server := httptest.NewServer(n)
	t.Cleanup(server.Close)
	client := node.New(server.URL+"/rpc/", server.Client())
	require.NoError(t, client.SetAutoFarming(t.Context(), false))
	return n, client
}

func fundCoin(c *Chain) chia.Coin {
	coin := c.Faucet(chaintest.OpenPuzzleHash, testAmount)
	c.Farm(1)
	return coin
}

func TestCoreIsASource(t *testing.T) {
	chaintest.TestSource(t, func(*testing.T) chaintest.Backend {
		c := New(chia.Hash{1})
		return chaintest.Backend{Source: c, Fund: func() chia.Coin { return fundCoin(c) }, Farm: c.Farm, Reorg: c.Reorg}
	})
}

func TestNodeClientIsASource(t *testing.T) {
	chaintest.TestSource(t, func(t *testing.T) chaintest.Backend {
		n, client := startServedNode(t)
		farm := func(blocks uint32) { require.NoError(t, client.Farm(t.Context(), "", blocks)) }
		return chaintest.Backend{
			Source: client,
			Farm:   farm,
			Reorg:  func(depth, extra uint32) { require.NoError(t, client.Reorg(t.Context(), depth, extra)) },
			Fund: func() chia.Coin {
				require.NoError(t, client.Faucet(t.Context(), grantTo(n, chaintest.OpenPuzzleHash)))
				farm(1)
				records, err := client.CoinsByPuzzleHash(t.Context(), []chia.Hash{chaintest.OpenPuzzleHash})
				require.NoError(t, err)
				return records[len(records)-1].Coin
			},
		}
	})
}

func grantTo(n *Node, puzzleHash chia.Hash) rpc.FaucetRequest {
	return rpc.FaucetRequest{Address: n.core.Net().Address(puzzleHash), Amount: testAmount}
}

func TestClientQuotesWhatAFullPoolTakes(t *testing.T) {
	n, client := startServedNode(t)
	for congestion, expected := range map[float64]float64{0.5: 5, 20: 21, 0: 0} {
		n.SetCongestion(congestion)
		rate, err := client.FeeRate(t.Context())
		require.NoError(t, err)
		require.Equal(t, expected, rate)
	}
}
