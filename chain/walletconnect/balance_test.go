package walletconnect

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
)

func requireReading(t *testing.T, w *Wallet) chain.BalanceReading {
	t.Helper()
	synctest.Wait()
	reading, err := w.LastBalance()
	require.NoError(t, err)
	return reading
}

func TestAnUnansweredPollKeepsTheBalanceAndDelaysNoPayment(t *testing.T) {
	withFakeWallet(t, "Sage", respondWith(sageBalance), func(t *testing.T, w *Wallet, f *fakeWallet) {
		first := requireReading(t, w)
		require.Equal(t, chain.BalanceReading{Amount: 7, ReadAt: time.Now()}, first)

		f.setResponder(func(method string) string { return map[string]string{sage.payMethod: `{"result":{}}`}[method] })
		time.Sleep(minPollInterval + time.Second)
		require.Len(t, f.listRequests(), 2)
		startedAt := time.Now()
		_, err := w.Pay(t.Context(), chain.PaymentRequest{Amount: 1})
		require.NoError(t, err)
		require.Less(t, time.Since(startedAt), promptThreshold)

		time.Sleep(requestTTL)
		stale := requireReading(t, w)
		require.Equal(t, []any{first.Amount, first.ReadAt}, []any{stale.Amount, stale.ReadAt})
		require.Contains(t, stale.Problem, "did not answer")

		f.setResponder(respondWith(`{"result":{"spendable":"9"}}`))
		amount, err := w.Balance(t.Context())
		require.NoError(t, err)
		require.EqualValues(t, 9, amount)
		require.Equal(t, chain.BalanceReading{Amount: 9, ReadAt: time.Now()}, requireReading(t, w))
	})
}

func TestPollingBacksOffOnlyWhileTheWalletMayBePrompting(t *testing.T) {
	const responseTime = 10 * time.Second
	const guiBalance = `{"result":{"data":{"spendableBalance":7}}}`
	for _, test := range []struct {
		name, response string
		slowCount      int
		intervals      []time.Duration
	}{
		{"Sage", sageBalance, 3, []time.Duration{30 * time.Second, 30 * time.Second, 30 * time.Second}},
		{"Chia", guiBalance, 1, []time.Duration{2 * time.Minute, 30 * time.Second}},
		{"Chia", guiBalance, 4, []time.Duration{2 * time.Minute, 8 * time.Minute, 30 * time.Minute, 30 * time.Minute, 30 * time.Second}},
	} {
		slowResponses := make(chan struct{}, test.slowCount)
		respond := func(string) string {
			select {
			case slowResponses <- struct{}{}:
				time.Sleep(responseTime)
			default:
			}
			return test.response
		}
		withFakeWallet(t, test.name, respond, func(t *testing.T, _ *Wallet, f *fakeWallet) {
			time.Sleep(80 * time.Minute)
			requests := f.listRequests()
			for i, expected := range test.intervals {
				if i < test.slowCount {
					expected += responseTime
				}
				require.Equal(t, expected, requests[i+1].time.Sub(requests[i].time), "%s: poll %d", test.name, i)
			}
		})
	}
}

func TestARequestNeverCloselyFollowsAnAnswer(t *testing.T) {
	withFakeWallet(t, "Sage", respondWith(sageBalance), func(t *testing.T, w *Wallet, f *fakeWallet) {
		_, err := w.Balance(t.Context())
		require.NoError(t, err)
		_, err = w.Pay(t.Context(), chain.PaymentRequest{Amount: 1})
		require.NoError(t, err)
		requests := f.listRequests()
		require.Len(t, requests, 3)
		for i := range 2 {
			require.Greater(t, requests[i+1].time.Sub(requests[i].time), time.Second)
		}
	})
}
