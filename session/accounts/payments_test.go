package accounts_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

// A scriptedWallet is a wallet with some calls replaced. It is not a wallet.CoinSelector.
type scriptedWallet struct {
	chain.Wallet
	sendsPayments bool
	network       func() (chia.Network, bool)
	balance       func(context.Context) (chia.Mojos, error)
	pay           func(context.Context, chain.PaymentRequest) (chain.Payment, error)
}

func (w *scriptedWallet) SignsOnly() bool { return !w.sendsPayments }

func (w *scriptedWallet) Network(ctx context.Context) (chia.Network, error) {
	if w.network != nil {
		if network, ok := w.network(); ok {
			return network, nil
		}
	}
	return w.Wallet.Network(ctx)
}

func (w *scriptedWallet) Balance(ctx context.Context) (chia.Mojos, error) {
	if w.balance != nil {
		return w.balance(ctx)
	}
	return w.Wallet.Balance(ctx)
}

func (w *scriptedWallet) Pay(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	if w.pay != nil {
		return w.pay(ctx, request)
	}
	return w.Wallet.Pay(ctx, request)
}

func (h *harness) connectScripted(w *scriptedWallet) {
	w.Wallet = h.wallet
	h.connect = func(wallets.Config, func(string, string)) (chain.Wallet, error) { return w, nil }
	h.connectWallet()
}

func TestReservationsAreSummedOnce(t *testing.T) {
	h := newHarness(t)
	h.Reserve("a", 5)
	h.Reserve("a", 5)
	h.Reserve("b", 7)
	require.EqualValues(t, 12, h.published.Reserved)
	h.Reserve("c", math.MaxUint64)
	require.Equal(t, chia.Mojos(math.MaxUint64), h.published.Reserved)
	h.Release("c")
	h.Release("a")
	h.Release("a")
	require.EqualValues(t, 7, h.published.Reserved)
}

func TestLonePaymentIsTheWalletsOwn(t *testing.T) {
	h := newHarness(t, 1000).connectWallet()
	expected, err := h.wallet.Pay(t.Context(), newRequest("a", 10))
	require.NoError(t, err)
	require.Equal(t, expected, h.waitForPayment(h.startOpening("a", 10)))
}

func TestConcurrentPaymentsConfirmInOneBlock(t *testing.T) {
	h := newHarness(t, 100, 200, 300).connectWallet()
	for _, r := range []*result{h.startOpening("a", 90), h.startOpening("b", 90), h.startOpening("c", 90)} {
		h.push(h.waitForPayment(r))
	}
	require.False(t, h.Status().CanPay)
	h.farm(1)
	require.EqualValues(t, 600-3*90, h.Status().Balance.Amount)
	h.waitUntil(func() bool { return h.Status().CanPay })
}

func TestABacklogOfPaymentsAdmitsNoMore(t *testing.T) {
	h := newHarness(t, 100, 200, 300, 400, 500).connectWallet()
	results := []*result{h.startOpening("a", 90), h.startOpening("b", 90)}
	require.True(t, h.Status().CanPay)
	results = append(results, h.startOpening("c", 90))
	require.False(t, h.Status().CanPay)
	for _, r := range results {
		h.waitForPayment(r)
	}
	require.True(t, h.Status().CanPay)
}

func TestPaymentWaitsForHeldCoins(t *testing.T) {
	for name, isSelector := range map[string]bool{"the wallet excludes coins": true, "the wallet ignores exclusions": false} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, 1000)
			if isSelector {
				h.connectWallet()
			} else {
				h.connectScripted(&scriptedWallet{})
			}
			first := h.waitForPayment(h.startOpening("a", 10))
			second := h.startOpening("b", 20)
			h.waitUntilBlocked(second)
			h.farm(1)
			h.waitUntilBlocked(second)
			h.push(first)
			h.farm(1)
			h.push(h.waitForPayment(second))
			h.farm(1)
			require.EqualValues(t, 970, h.Status().Balance.Amount)
		})
	}
}

func TestWaitingPaymentEnds(t *testing.T) {
	for cause, end := range map[string]func(*harness, *result){
		"context canceled":        func(_ *harness, r *result) { r.cancel() },
		"no longer needs":         func(h *harness, _ *result) { h.Release("b") },
		"wallet was disconnected": func(h *harness, _ *result) { h.Connect(accounts.Choice{}, nil) },
		"expired at height 50":    func(h *harness, _ *result) { h.farm(50) },
	} {
		t.Run(cause, func(t *testing.T) {
			h := newHarness(t, 1000).connectWallet()
			h.waitForPayment(h.startOpening("a", 10))
			second := h.startOpening("b", 20)
			h.waitUntilBlocked(second)
			end(h, second)
			h.waitForRefusal(second, cause)
		})
	}
}

func TestReleaseFreesTheCoinsOfAFailedSession(t *testing.T) {
	h := newHarness(t, 1000).connectWallet()
	first := h.waitForPayment(h.startOpening("a", 10))
	second := h.startOpening("b", 20)
	h.waitUntilBlocked(second)
	h.Release("a")
	require.Equal(t, first.Coin.Parent, h.waitForPayment(second).Coin.Parent)
}

func TestSessionCannotPayTwice(t *testing.T) {
	h := newHarness(t, 100, 200).connectWallet()
	h.waitForPayment(h.startOpening("other", 10))
	first := h.waitForPayment(h.startOpening("a", 10))
	h.Release("other") // the larger coin is free again
	require.Equal(t, first, h.waitForPayment(h.startOpening("a", 10)))

	replacement := h.waitForPayment(h.startOpening("a", 11))
	h.push(first)
	h.farm(1)
	require.Equal(t, chain.NewRefusal(chain.DoubleSpend), h.chain.Submit(*replacement.Bundle))
	require.Equal(t, replacement, h.waitForPayment(h.startOpening("a", 11)))
}

func TestInputsAreHeldAcrossARestart(t *testing.T) {
	h := newHarness(t, 100, 200)
	signed, err := h.wallet.Pay(t.Context(), newRequest("a", 10))
	require.NoError(t, err)
	h.HoldInputs("a", *signed.Bundle)
	h.connectWallet()
	h.push(h.waitForPayment(h.startOpening("b", 20)))
	h.push(signed)
	h.farm(1)
	require.EqualValues(t, 270, h.Status().Balance.Amount)
}

func TestTopUpHoldsItsCoinUntilItExpires(t *testing.T) {
	h := newHarness(t, 1000).connectWallet()
	h.waitForPayment(h.startPayment("a", newRequest("a", 10)))
	require.False(t, h.Status().CanPay)
	h.farm(50)
	require.True(t, h.Status().CanPay)
}

func TestStalledOpeningDelaysATopUpOnlyBriefly(t *testing.T) {
	h := newHarness(t, 1000).connectWallet()
	h.waitForPayment(h.startOpening("stalled", 10))
	opening := h.startOpening("b", 10)
	h.waitUntilBlocked(opening)
	topUp := h.startPayment("disputed", newRequest("disputed", 10))
	h.farm(5)
	h.waitUntilBlocked(topUp)
	h.farm(1)
	h.push(h.waitForPayment(topUp))
	h.waitUntilBlocked(opening)
}

func TestOneCoinFundsFiveHundredSessions(t *testing.T) {
	const sessionCount, amount, maxBlocks = 500, 1e11, 15
	for name, isGated := range map[string]bool{"all consent at once": false, "consent waits for CanPay": true} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, wallet.StartingBalance).connectWallet()
			pending, startedCount, blockCount := map[string]*result{}, 0, 0
			for ; startedCount < sessionCount || len(pending) > 0; blockCount++ {
				require.Less(t, blockCount, maxBlocks)
				for ; startedCount < sessionCount && (!isGated || h.Status().CanPay); startedCount++ {
					id := fmt.Sprint(startedCount)
					h.Reserve(id, amount)
					pending[id] = nil
				}
				for id, r := range pending {
					if r == nil {
						pending[id] = h.startPayment(id, newRequest(id, amount))
					}
				}
				h.waitUntil(func() bool { return h.IsBlocked() || h.IsIdle() })
				var fundedIDs []string
				for id, r := range pending {
					if r.isDone {
						h.push(h.waitForPayment(r))
						fundedIDs = append(fundedIDs, id)
						delete(pending, id)
					}
				}
				h.farm(1)
				for _, id := range fundedIDs {
					h.Release(id)
				}
			}
			t.Logf("%d blocks, %d coins", blockCount, h.wallet.CoinCount())
			require.EqualValues(t, wallet.StartingBalance-sessionCount*amount, h.Status().Balance.Amount)
			require.Zero(t, h.Status().Reserved)
			h.waitForPayment(h.startOpening("everything", h.Status().Balance.Amount))
		})
	}
}

func TestPayChecksAgainWhatWasAgreed(t *testing.T) {
	h := newHarness(t, 100)
	h.waitForRefusal(h.startOpening("a", 10), "no wallet is connected")

	var hasMoved atomic.Bool
	h.connectScripted(&scriptedWallet{network: func() (chia.Network, bool) { return chia.Testnet11, hasMoved.Load() }})
	h.waitForRefusal(h.startOpening("a", 101), "the wallet can spend 0.000 000 000 1")
	hasMoved.Store(true)
	h.waitForRefusal(h.startOpening("a", 10), "the wallet has moved from simulator to testnet11")
}

func TestOutageReconnectsOnlyAWalletThatSigns(t *testing.T) {
	for sendsPayments, expected := range map[bool]api.ConnectionState{false: api.Reconnecting, true: api.Connected} {
		h := newHarness(t, 100)
		h.connectScripted(&scriptedWallet{sendsPayments: sendsPayments, pay: func(context.Context, chain.PaymentRequest) (chain.Payment, error) {
			return chain.Payment{}, newOutage()
		}})
		var link api.ConnectionState
		var failure error
		h.Pay("a", newRequest("a", 10), func(_ chain.Payment, err error) { link, failure = h.Status().Link, err })
		h.waitUntil(func() bool { return failure != nil })
		require.True(t, accounts.IsOutage(failure))
		require.Equal(t, expected, link)
		h.waitUntil(func() bool { return h.Status().Link == api.Connected })
	}
}

func newOutage() error { return &rpc.UnreachableError{Cause: errors.New("connection refused")} }

func TestSendingWalletWaitsForItsChange(t *testing.T) {
	h := newHarness(t, 1000)
	var isLocked atomic.Bool
	var sentCount atomic.Int32
	h.connectScripted(&scriptedWallet{
		sendsPayments: true,
		balance: func(ctx context.Context) (chia.Mojos, error) {
			if isLocked.Load() {
				return 0, nil
			}
			return h.wallet.Balance(ctx)
		},
		pay: func(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
			payment, err := h.wallet.Pay(ctx, request)
			if err == nil {
				isLocked.Store(true)
				sentCount.Add(1)
				h.chain.Submit(*payment.Bundle)
			}
			return chain.Payment{Coin: payment.Coin}, err
		},
	})
	first := h.waitForPayment(h.startOpening("a", 10))
	require.False(t, h.Status().CanPay)
	require.Equal(t, first, h.waitForPayment(h.startOpening("a", 10)))
	second := h.startOpening("b", 20)
	h.waitUntilBlocked(second)
	isLocked.Store(false)
	h.farm(1)
	h.Release("a")
	h.waitForPayment(second)
	require.EqualValues(t, 2, sentCount.Load())
	require.EqualValues(t, 990, h.Status().Balance.Amount)
}

func TestAnswerOutlivesCancellationAndDisconnection(t *testing.T) {
	h := newHarness(t, 1000)
	asked, approved := make(chan struct{}), make(chan struct{})
	h.connectScripted(&scriptedWallet{sendsPayments: true, pay: func(ctx context.Context, _ chain.PaymentRequest) (chain.Payment, error) {
		close(asked)
		<-approved
		return chain.Payment{Coin: chia.Coin{Amount: 10}}, ctx.Err()
	}})
	r := h.startOpening("a", 10)
	<-asked
	r.cancel()
	h.Connect(accounts.Choice{}, nil)
	close(approved)
	require.EqualValues(t, 10, h.waitForPayment(r).Coin.Amount)
}
