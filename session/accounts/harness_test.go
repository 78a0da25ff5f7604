package accounts_test

import (
	"context"
	"crypto/sha256"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

const waitTimeout = 60 * time.Second

var simulatorChoice = accounts.Choice{Kind: api.SimulatorWallet}

// A harness runs a Manager on a simulated chain. The test's goroutine is the loop.
type harness struct {
	*accounts.Manager
	t      *testing.T
	chain  *sim.Chain
	wallet *wallet.Practice
	inputs chan func()
	// connect replaces the practice wallet, if it is set before Connect.
	connect func(config wallets.Config, show func(prompt, pairingURI string)) (chain.Wallet, error)

	published accounts.Status // at the last OnChange
	networks  []chia.Network
	memory    []byte
}

type harnessKind struct {
	wallets.Simulator
	h *harness
}

func (k harnessKind) Connect(_ context.Context, config wallets.Config, _ chain.Source, show func(string, string)) (chain.Wallet, error) {
	if k.h.connect != nil {
		return k.h.connect(config, show)
	}
	return k.h.wallet, nil
}

// newHarness gives the wallet one coin of each amount, and does not connect it.
func newHarness(t *testing.T, amounts ...chia.Mojos) *harness {
	h := &harness{t: t, chain: sim.New(chia.Hash{1}), inputs: make(chan func())}
	h.wallet = wallet.NewPractice([32]byte{1}, h.chain)
	h.deposit(amounts...)
	var workers sync.WaitGroup
	t.Cleanup(workers.Wait)
	h.Manager = accounts.New(accounts.Config{
		Kinds:      []wallets.Kind{harnessKind{wallets.Simulator{Source: h.chain}, h}, wallets.Chia{}},
		DeriveSeed: func(kind string) [32]byte { return sha256.Sum256([]byte(kind)) },
		Context:    t.Context(), Post: h.post, Go: workers.Go, Logf: t.Logf,
		OnChange:  func() { h.published = h.Status() },
		OnMemory:  func(memory []byte) { h.memory = memory },
		OnNetwork: func(network chia.Network) { h.networks = append(h.networks, network) },
	})
	h.published = h.Status()
	return h
}

func (h *harness) post(ctx context.Context, input func()) bool {
	select {
	case h.inputs <- func() {
		if ctx.Err() == nil {
			input()
		}
	}:
		return true
	case <-ctx.Done():
		return false
	}
}

// waitUntil runs the loop until condition holds. It checks that OnChange follows every change.
func (h *harness) waitUntil(condition func() bool) {
	h.t.Helper()
	timeout := time.After(waitTimeout)
	for {
		require.Equal(h.t, h.Status(), h.published)
		if condition() {
			return
		}
		select {
		case input := <-h.inputs:
			input()
		case <-timeout:
			h.t.Fatalf("timed out with status %+v", h.Status())
		}
	}
}

func (h *harness) connectWallet() *harness {
	h.Connect(simulatorChoice, nil)
	h.waitUntil(func() bool { return h.Status().Link == api.Connected })
	return h
}

func (h *harness) deposit(amounts ...chia.Mojos) {
	address, err := h.wallet.Address(h.t.Context())
	require.NoError(h.t, err)
	for _, amount := range amounts {
		h.chain.Faucet(address, amount)
	}
	h.chain.Farm(1)
}

// farm adds blocks, and waits until the manager has read the last.
func (h *harness) farm(blockCount uint32) {
	h.chain.Farm(blockCount)
	h.waitUntil(func() bool { return h.Status().Peak == h.chain.Tip() })
}

// A result is the outcome of one call of Pay.
type result struct {
	chain.Payment
	err    error
	isDone bool
	cancel func()
}

func newRequest(sessionID string, amount chia.Mojos) chain.PaymentRequest {
	return chain.PaymentRequest{PuzzleHash: sha256.Sum256([]byte(sessionID)), Amount: amount, Expiry: 50}
}

func (h *harness) startPayment(sessionID string, request chain.PaymentRequest) *result {
	r := &result{}
	r.cancel = h.Pay(sessionID, request, func(payment chain.Payment, err error) {
		require.False(h.t, r.isDone, "done was called twice")
		r.Payment, r.err, r.isDone = payment, err, true
	})
	require.False(h.t, r.isDone, "done was called inside Pay")
	return r
}

// startOpening reserves amount for sessionID, and requests its payment.
func (h *harness) startOpening(sessionID string, amount chia.Mojos) *result {
	h.Reserve(sessionID, amount)
	return h.startPayment(sessionID, newRequest(sessionID, amount))
}

func (h *harness) waitForPayment(r *result) chain.Payment {
	h.t.Helper()
	h.waitUntil(func() bool { return r.isDone })
	require.NoError(h.t, r.err)
	return r.Payment
}

func (h *harness) waitForRefusal(r *result, cause string) {
	h.t.Helper()
	h.waitUntil(func() bool { return r.isDone })
	require.ErrorIs(h.t, r.err, chain.ErrNotPaid)
	require.ErrorContains(h.t, r.err, cause)
}

// waitUntilBlocked returns once the wallet has refused r because its coins are held.
func (h *harness) waitUntilBlocked(r *result) {
	h.t.Helper()
	h.waitUntil(func() bool { return r.isDone || h.IsBlocked() })
	require.False(h.t, r.isDone, "the payment did not wait: %v", r.err)
}

func (h *harness) push(payment chain.Payment) {
	h.t.Helper()
	require.Equal(h.t, chain.Accepted, h.chain.Submit(*payment.Bundle).Status)
}
