package session_test

import (
	"context"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/wallets"
)

// switchableSource forwards to a node that a test can replace, and counts coin lookups.
type switchableSource struct {
	node        atomic.Pointer[sim.Node]
	lookupCount atomic.Int64
	dropsPushes atomic.Bool
}

func newSwitchableSource(node *sim.Node) *switchableSource {
	s := &switchableSource{}
	s.node.Store(node)
	return s
}

func (s *switchableSource) options(dir string) session.Options {
	return session.Options{Dir: dir, Wallets: []wallets.Kind{wallets.Simulator{Source: s}}}
}

func (s *switchableSource) Network(ctx context.Context) (chia.Network, error) {
	return s.node.Load().Network(ctx)
}

func (s *switchableSource) Peak(ctx context.Context) (chain.Peak, error) {
	return s.node.Load().Peak(ctx)
}

func (s *switchableSource) BlockHash(ctx context.Context, height uint32) (chia.Hash, error) {
	return s.node.Load().BlockHash(ctx, height)
}

func (s *switchableSource) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	s.lookupCount.Add(1)
	return s.node.Load().CoinsByID(ctx, ids)
}

func (s *switchableSource) CoinsByParent(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	s.lookupCount.Add(1)
	return s.node.Load().CoinsByParent(ctx, ids)
}

func (s *switchableSource) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	s.lookupCount.Add(1)
	return s.node.Load().CoinsByPuzzleHash(ctx, hashes)
}

func (s *switchableSource) Spend(ctx context.Context, id chia.Hash, height uint32) (chia.CoinSpend, error) {
	return s.node.Load().Spend(ctx, id, height)
}

func (s *switchableSource) MempoolItems(ctx context.Context, id chia.Hash) ([]chia.MempoolItem, error) {
	return s.node.Load().MempoolItems(ctx, id)
}

func (s *switchableSource) Push(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	if s.dropsPushes.Load() {
		return chain.PushResult{Status: chain.Accepted}, nil
	}
	return s.node.Load().Push(ctx, bundle)
}

func (s *switchableSource) FeeRate(ctx context.Context) (float64, error) {
	return s.node.Load().FeeRate(ctx)
}

func (s *switchableSource) Faucet(ctx context.Context, grant rpc.FaucetRequest) error {
	return s.node.Load().Faucet(ctx, grant)
}

// replaceChain switches source to a chain with another genesis, as a hub without --data does.
func (w *world) replaceChain(source *switchableSource) {
	node, err := sim.Start(sim.Options{})
	require.NoError(w.t, err)
	w.t.Cleanup(func() { require.NoError(w.t, node.Close()) })
	source.node.Store(node)
}
