package accounts_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

func TestChoiceKeepsItsStoredKeys(t *testing.T) {
	stored, err := cbor.Marshal(map[int]any{1: "chia", 2: map[string]string{"node": "n"}, 3: "rpc"})
	require.NoError(t, err)
	var choice accounts.Choice
	require.NoError(t, cbor.Unmarshal(stored, &choice))
	require.Equal(t, accounts.Choice{Kind: "chia", Fields: map[string]string{"node": "n"}, HubRPC: "rpc"}, choice)
}

func TestChoiceKeyAgreesWithEqual(t *testing.T) {
	choices := []accounts.Choice{
		{}, {Fields: map[string]string{}}, {Kind: "a"}, {HubRPC: "a"},
		{Fields: map[string]string{"a": "b", "c": "d"}}, {Fields: map[string]string{"c": "d", "a": "b"}},
		{Fields: map[string]string{"a": `b" "c":"d`}},
	}
	for _, a := range choices {
		for _, b := range choices {
			require.Equal(t, a.Equal(b), a.Key() == b.Key(), "%v and %v", a, b)
		}
	}
}

func TestParseChoice(t *testing.T) {
	h := newHarness(t)
	form := api.ConnectWallet{Kind: api.SimulatorWallet, Fields: map[string]string{api.NodeField: " http://127.0.0.1:1/rpc ", "empty": " "}}
	choice, err := h.ParseChoice(form, accounts.Choice{}, "http://127.0.0.1:2")
	require.NoError(t, err)
	require.Equal(t, map[string]string{api.NodeField: "http://127.0.0.1:1/rpc"}, choice.Fields)
	require.Equal(t, "http://127.0.0.1:2/rpc", choice.HubRPC)
	require.Equal(t, api.Disconnected, h.Status().Link)
	require.Empty(t, accounts.Choice{Kind: api.ChiaWallet}.WithHub("http://127.0.0.1:2").HubRPC)

	for field, form := range map[string]api.ConnectWallet{
		"kind":        {Kind: "unknown"},
		api.NodeField: {Kind: api.SimulatorWallet, Fields: map[string]string{api.NodeField: "ftp://127.0.0.1"}},
	} {
		_, err := h.ParseChoice(form, accounts.Choice{}, "")
		var refusal *api.ActionError
		require.ErrorAs(t, err, &refusal)
		require.Equal(t, field, refusal.Field)
	}
}

func TestStatusFollowsTheWallet(t *testing.T) {
	h := newHarness(t, 100)
	require.Nil(t, h.RefreshBalance())
	h.Reread(errors.New("ignored with no wallet"))
	h.Tick()

	status := h.connectWallet().Status()
	require.True(t, status.Identified && status.CanPay && status.IsBalanceFresh(time.Now()))
	require.Equal(t, []chia.Network{status.Network, status.Network}, h.networks)
	require.EqualValues(t, 100, h.chain.Balance(status.Address))
	h.deposit(50)
	h.waitUntil(func() bool { return h.Status().Balance.Amount == 150 })

	h.Reread(errors.New("a session saw another chain"))
	h.waitUntil(func() bool { return h.Status().Link == api.Reconnecting })
	require.Equal(t, "a session saw another chain", h.Status().Problem)
	require.False(t, h.Status().CanPay)
	h.waitUntil(func() bool { return h.Status().Link == api.Connected })
	require.Empty(t, h.Status().Problem)

	h.Connect(accounts.Choice{}, nil)
	require.Equal(t, accounts.Status{Link: api.Disconnected}, h.published)
	h.Connect(accounts.Choice{Kind: "unknown"}, nil)
	require.Contains(t, h.published.Problem, `no wallet of the kind "unknown"`)
}

func TestSourceIsReportedWhileTheWalletIsPairing(t *testing.T) {
	h := newHarness(t)
	h.connect = func(config wallets.Config, show func(string, string)) (chain.Wallet, error) {
		config.SaveState(append(config.SavedState, " and new"...))
		show("scan this", "wc:uri")
		return nil, errors.New("not approved")
	}
	h.Connect(simulatorChoice, []byte("old"))
	h.waitUntil(func() bool { return h.Status().Problem != "" })
	require.Equal(t, accounts.Status{Link: api.Connecting, Problem: "not approved", Prompt: "scan this", PairingURI: "wc:uri"}, h.Status())
	require.Equal(t, "old and new", string(h.memory))
	require.Len(t, h.networks, 1)
}

func TestWalletOnAnotherNetworkIsNotConnected(t *testing.T) {
	h := newHarness(t)
	h.connect = func(wallets.Config, func(string, string)) (chain.Wallet, error) {
		return &scriptedWallet{Wallet: h.wallet, network: func() (chia.Network, bool) { return chia.Mainnet, true }}, nil
	}
	h.Connect(simulatorChoice, nil)
	h.waitUntil(func() bool { return h.Status().Problem != "" })
	require.Equal(t, "the wallet is on mainnet, but the chain source is on simulator", h.Status().Problem)
	require.False(t, h.Status().Identified)
}

type polledWallet struct {
	chain.Wallet
	reading atomic.Pointer[chain.BalanceReading] // nil once the wallet has ended
}

func (w *polledWallet) LastBalance() (chain.BalanceReading, error) {
	if reading := w.reading.Load(); reading != nil {
		return *reading, nil
	}
	return chain.BalanceReading{}, chain.ErrWalletDisconnected
}

func TestPolledWallet(t *testing.T) {
	h, now := newHarness(t), time.Now()
	w := &polledWallet{Wallet: h.wallet}
	memories := make(chan []byte, 2)
	h.connect = func(config wallets.Config, _ func(string, string)) (chain.Wallet, error) {
		memories <- config.SavedState
		w.reading.Store(&chain.BalanceReading{})
		return w, nil
	}
	h.Connect(simulatorChoice, []byte("pairing"))
	h.waitUntil(func() bool { return h.Status().BalanceIsPolled })
	require.False(t, h.Status().IsBalanceFresh(now))

	w.reading.Store(&chain.BalanceReading{Amount: 7, ReadAt: now})
	h.Tick()
	require.EqualValues(t, 7, h.published.Balance.Amount)
	require.True(t, h.Status().IsBalanceFresh(now))
	require.False(t, h.Status().IsBalanceFresh(now.Add(time.Minute)))

	w.reading.Store(nil)
	h.Tick()
	h.waitUntil(func() bool { return h.Status().Link == api.Reconnecting })
	h.waitUntil(func() bool { return h.Status().Link == api.Connected })
	require.Equal(t, "pairing", string(<-memories))
	require.Nil(t, <-memories, "the pairing of a wallet that has ended is not used again")
}

func TestRefreshBalance(t *testing.T) {
	h := newHarness(t)
	var amount atomic.Uint64
	h.connectScripted(&scriptedWallet{balance: func(context.Context) (chia.Mojos, error) {
		if amount.Load() == 2 {
			return 0, context.DeadlineExceeded
		}
		return chia.Mojos(amount.Load()), nil
	}})
	refresh, errs := h.RefreshBalance(), make(chan error, 1)
	amount.Store(1)
	go func() { errs <- refresh(t.Context()) }()
	h.waitUntil(func() bool { return h.Status().Balance.Amount == 1 })
	require.NoError(t, <-errs)

	amount.Store(2)
	require.ErrorContains(t, refresh(t.Context()), "did not answer in 15 seconds")
}
