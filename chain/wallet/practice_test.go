package wallet

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/chain"
	"hotpotato/chain/node"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
)

var (
	seed  = [32]byte{1}
	payee = chia.Hash{2}
)

func funded(amounts ...chia.Mojos) (*sim.Chain, *Practice) {
	c := sim.New(chia.Hash{1})
	w := NewPractice(seed, c)
	for _, amount := range amounts {
		c.Faucet(w.puzzle.Hash(), amount)
	}
	c.Farm(1)
	return c, w
}

func request(amount, fee chia.Mojos) chain.PaymentRequest {
	return chain.PaymentRequest{PuzzleHash: payee, Amount: amount, Fee: fee, Expiry: 10}
}

func pay(t testing.TB, w *Practice, amount, fee chia.Mojos) chain.Payment {
	payment, err := w.Pay(t.Context(), request(amount, fee))
	require.NoError(t, err)
	return payment
}

func balance(t *testing.T, w *Practice) chia.Mojos {
	balance, err := w.Balance(t.Context())
	require.NoError(t, err)
	return balance
}

func TestPayment(t *testing.T) {
	for amount, inputs := range map[chia.Mojos]int{1: 1, 293: 1, 294: 2, 593: 3} {
		c, w := funded(100, 300, 200)
		payment := pay(t, w, amount, 7)
		require.Len(t, payment.Bundle.Spends, inputs)
		require.Equal(t, payment, pay(t, w, amount, 7), "asking again is the same payment")
		c.Farm(1)
		require.EqualValues(t, 600, balance(t, w), "it is not pushed")

		require.Equal(t, chain.Accepted, c.Submit(*payment.Bundle).Status)
		c.Farm(1)
		records, err := c.CoinsByID(t.Context(), []chia.Hash{payment.Coin.ID()})
		require.NoError(t, err)
		require.Len(t, records, 1)
		require.Equal(t, amount, c.Balance(payee))
		require.Equal(t, 600-amount-7, balance(t, w))
	}
}

func TestAPaymentExpires(t *testing.T) {
	c, w := funded(100)
	payment := pay(t, w, 1, 0)
	c.Farm(9)
	require.Equal(t, chain.NewRefusal("ASSERT_BEFORE_HEIGHT_ABSOLUTE_FAILED"), c.Submit(*payment.Bundle))
}

func TestRefusalsPayNothing(t *testing.T) {
	_, w := funded(100)
	for cause, request := range map[string]chain.PaymentRequest{
		"the wallet has 0.000 000 000 1": request(100, 1),
		"out of range":                   request(1<<63, 1<<63),
		"no expiry":                      {PuzzleHash: payee, Amount: 1},
		"cannot pay itself":              {PuzzleHash: w.puzzle.Hash(), Amount: 50, Expiry: 9},
	} {
		_, err := w.Pay(t.Context(), request)
		require.ErrorIs(t, err, chain.ErrNotPaid)
		require.ErrorContains(t, err, cause)
	}
}

type mainnet struct{ chain.Source }

func (mainnet) Network(context.Context) (chia.Network, error) { return chia.Mainnet, nil }

func TestRealNetworksAreRefused(t *testing.T) {
	c, _ := funded(100)
	_, err := NewPractice(seed, mainnet{c}).Pay(t.Context(), request(1, 0))
	require.ErrorContains(t, err, "only on a simulator")
}

// serve starts a chain that farms at once when asked to, and returns a client of it.
func serve(t testing.TB, dir string) *node.Client {
	n, err := sim.Start(sim.Options{Dir: dir, BlockTime: time.Hour})
	require.NoError(t, err)
	server := httptest.NewServer(n)
	t.Cleanup(func() {
		require.NoError(t, n.Close())
		server.Close()
	})
	return node.New(server.URL, server.Client())
}

func confirm(t testing.TB, source chain.Source, payment chain.Payment) {
	peak, err := source.Peak(t.Context())
	require.NoError(t, err)
	verdict, err := source.Push(t.Context(), *payment.Bundle)
	require.NoError(t, err)
	require.Equal(t, chain.Accepted, verdict.Status)
	require.NoError(t, chain.WaitForBlock(t.Context(), source, peak))
}

func TestTheStartingBalanceComesOnce(t *testing.T) {
	client := serve(t, "")
	var launches errgroup.Group
	for range 4 {
		launches.Go(func() error {
			_, err := NewPractice(seed, client).Balance(t.Context())
			return err
		})
	}
	require.NoError(t, launches.Wait())
	w := NewPractice(seed, client)
	require.Equal(t, StartingBalance, balance(t, w))

	confirm(t, client, pay(t, w, StartingBalance, 0))
	require.Zero(t, balance(t, NewPractice(seed, client)))
}

func BenchmarkLaunchToFirstPayment(b *testing.B) {
	for b.Loop() {
		client := serve(b, b.TempDir())
		confirm(b, client, pay(b, NewPractice(seed, client), 1, 0))
	}
}
