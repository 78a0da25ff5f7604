package wallet

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
)

// A meteredChain is a simulator behind HTTP that farms only on request, and counts the bytes of its replies.
type meteredChain struct {
	*sim.Node
	t          *testing.T
	client     *node.Client
	wallet     *Practice
	replyBytes atomic.Int64
	callCount  atomic.Int64
	// intercept, if set, reports whether it has answered a request in place of the simulator.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

type meteredWriter struct {
	http.ResponseWriter
	byteCount *atomic.Int64
}

func (w meteredWriter) Write(data []byte) (int, error) {
	w.byteCount.Add(int64(len(data)))
	return w.ResponseWriter.Write(data)
}

func startMeteredChain(t *testing.T) *meteredChain { return startMeteredChainWith(t, sim.Options{}) }

func startMeteredChainWith(t *testing.T, options sim.Options) *meteredChain {
	options.BlockTime = time.Hour
	simulator, err := sim.Start(options)
	require.NoError(t, err)
	simulator.SetAutoFarming(false)
	c := &meteredChain{Node: simulator, t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Accept-Encoding", "identity")
		c.callCount.Add(1)
		if intercept := c.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			simulator.ServeHTTP(meteredWriter{w, &c.replyBytes}, r)
		}
	}))
	t.Cleanup(func() {
		require.NoError(t, simulator.Close())
		server.Close()
	})
	c.client = node.New(server.URL, server.Client())
	c.wallet = NewPractice(seed, c.client)
	return c
}

// deposit creates coinCount coins of about amount, in a block each.
func (c *meteredChain) deposit(coinCount int, amount chia.Mojos) {
	network, err := c.Network(c.t.Context())
	require.NoError(c.t, err)
	for index := range coinCount {
		require.NoError(c.t, c.Faucet(c.t.Context(), rpc.FaucetRequest{Address: network.Address(c.wallet.puzzleHash), Amount: amount + chia.Mojos(index)}))
		require.NoError(c.t, c.Farm(1))
	}
}

func (c *meteredChain) confirmPayment(payer *Practice, amount chia.Mojos, selection CoinSelection) {
	payment, err := payer.PayWith(c.t.Context(), chain.PaymentRequest{PuzzleHash: payee, Amount: amount, Expiry: 1e6}, selection)
	require.NoError(c.t, err)
	result, err := c.Push(c.t.Context(), *payment.Bundle)
	require.NoError(c.t, err)
	require.Equal(c.t, chain.Accepted, result.Status)
	require.NoError(c.t, c.Farm(1))
}

// checkBalance compares the wallet's balance with a full lookup, and returns the bytes that the wallet downloaded.
func (c *meteredChain) checkBalance() (byteCount int64) {
	c.t.Helper()
	records, err := c.CoinsByPuzzleHash(c.t.Context(), []chia.Hash{c.wallet.puzzleHash})
	require.NoError(c.t, err)
	before := c.replyBytes.Load()
	require.Equal(c.t, chain.SumUnspent(records), balance(c.t, c.wallet))
	return c.replyBytes.Load() - before
}

func TestDownloadForABlockDoesNotGrowWithSessions(t *testing.T) {
	const sessionCount, maxBytes = 273, 8 << 10
	c := startMeteredChain(t)
	c.deposit(1, 1e12)
	var peakBytes int64
	for range sessionCount {
		c.confirmPayment(c.wallet, 1e6, CoinSelection{})
		peakBytes = max(peakBytes, c.checkBalance())
		c.deposit(2, 1e3) // the payout and the rest of the fee reserve, which stay unspent
		peakBytes = max(peakBytes, c.checkBalance())
	}
	require.NoError(t, c.Farm(1))
	t.Logf("%d coins: at most %d bytes a block, and %d for an empty block", c.wallet.CoinCount(), peakBytes, c.checkBalance())
	require.Positive(t, peakBytes)
	require.Less(t, peakBytes, int64(maxBytes))
}

func TestCachedBalanceFollowsReorgsAndOtherSigners(t *testing.T) {
	c := startMeteredChain(t)
	c.deposit(3*maxRescannedCoins, 1e6)
	require.NoError(t, c.Farm(10))
	c.checkBalance()
	random, otherSigner := rand.New(rand.NewPCG(1, 2)), NewPractice(seed, c.Node)
	for range 100 {
		selection := CoinSelection{RequiredID: c.wallet.Coins().unspent[random.IntN(c.wallet.CoinCount())].id}
		switch random.IntN(4) {
		case 0:
			c.deposit(2, 1e6)
		case 1:
			c.confirmPayment(c.wallet, 1+random.N[chia.Mojos](2e6), selection)
		case 2:
			c.confirmPayment(otherSigner, 1+random.N[chia.Mojos](2e6), selection)
		case 3:
			require.NoError(t, c.Reorg(1+random.Uint32N(2), 1))
		}
		c.checkBalance()
	}
}

// Another signer's payment of one whole coin leaves no change from which its spend could be noticed.
func TestPaymentNeverUsesACoinThatTheCacheMissed(t *testing.T) {
	c := startMeteredChain(t)
	c.deposit(2*maxRescannedCoins, 1e6)
	c.checkBalance()
	c.checkBalance()
	coin := c.wallet.Coins().unspent[1]
	c.confirmPayment(NewPractice(seed, c.Node), coin.Amount, CoinSelection{RequiredID: coin.id})
	c.confirmPayment(c.wallet, 3e6, CoinSelection{})
	c.checkBalance()
}

func TestEmptyWalletDoesNotReadItsHistory(t *testing.T) {
	c := startMeteredChain(t)
	c.deposit(maxRescannedCoins, 1e6)
	c.confirmPayment(c.wallet, balance(t, c.wallet), CoinSelection{})
	require.Less(t, c.checkBalance(), int64(1<<10))
	require.False(t, c.HasPendingTransactions(), "the faucet was asked again")
}
