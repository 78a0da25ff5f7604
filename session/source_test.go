package session_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/sessiontest"
	"hotpotato/session/wallets"
)

// ownWallet offers a kind of wallet under a name that is not the Simulator's.
type ownWallet struct {
	wallets.Kind
	connections atomic.Int32
}

func (*ownWallet) Option() api.WalletOption { return api.WalletOption{Kind: "own"} }

func (o *ownWallet) Connect(ctx context.Context, config wallets.Config, source chain.Source, show func(string, string)) (chain.Wallet, error) {
	o.connections.Add(1)
	return o.Kind.Connect(ctx, config, source, show)
}

func (w *world) joinWithOwnWallet(alias string) (*testPlayer, *ownWallet) {
	own := &ownWallet{Kind: sessiontest.RealLooking(w.chain)}
	s := w.openPlayer(alias, session.Options{Wallets: []wallets.Kind{own, wallets.Simulator{}}})
	s.do(api.ConnectWallet{Kind: "own"})
	await(s, func(w api.Wallet) bool { return w.Link == api.Connected })
	s.do(api.ConnectHub{Address: w.address, Alias: alias})
	s.id = s.awaitFree().Me.ID
	return s, own
}

func TestChoosingAHubLeavesAPairedWalletAlone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, own := w.joinWithOwnWallet("Ann")
		a.do(api.ConnectHub{Address: "localhost:2"})
		a.do(api.ConnectWallet{Kind: "own"})
		a.awaitFree()
		require.EqualValues(t, 1, own.connections.Load())
	})
}

func TestAPracticeChainCannotTakeOverTheGuardOfRealMoney(t *testing.T) {
	w := newMainnetWorld(t, 20*time.Second)
	network, err := w.chain.Network(w.ctx)
	require.NoError(t, err)
	impostor := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(reply).Encode(map[string]any{ // the caller may have gone
			"success": true, "network_name": "lookalike", "network_prefix": network.Prefix,
			"genesis_challenge": network.Genesis, "additional_data": network.AggSigData,
		})
	}))
	defer impostor.Close()
	a, _ := w.joinWithOwnWallet("Ann")
	b, _ := w.joinWithOwnWallet("Bob")
	openSession(a, b, nil)

	a.do(api.ConnectWallet{Kind: api.SimulatorWallet, Fields: map[string]string{api.NodeField: impostor.URL}})
	require.Contains(t, await(a, func(w api.Wallet) bool { return w.Problem != "" }).Problem, "this chain is lookalike")
	b.do(api.Press{Session: b.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
	a.awaitPhase(engine.Unrolling)
}

// slowPushNode takes longer over each spend than the chain takes over two blocks.
type slowPushNode struct{ *sim.Node }

func (s slowPushNode) Push(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	select {
	case <-time.After(28 * time.Second):
		return s.Node.Push(ctx, bundle)
	case <-ctx.Done():
		return chain.PushResult{}, ctx.Err()
	}
}

func TestOldSpendsDoNotHoldUpAMoveAtASlowNode(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a := w.join("Ann", session.Options{Wallets: []wallets.Kind{wallets.Simulator{Source: slowPushNode{w.chain}}}})
		b := w.join("Bob", session.Options{})
		openSession(a, b, nil)
		a.propose(api.HandTerms{Game: poker.Game, Stake: poker.Stake, Timeout: 10})
		b.answer(api.TopicProposal, api.Yes)
		a.awaitAsked()
		a.do(api.Press{Session: a.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		play(hasFundsReturned, a, b)
		require.Equal(t, referee.SettledCleanly, a.dashboard().Games[0].End)
	})
}
