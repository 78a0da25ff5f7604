// Package sessiontest has stand-ins for the tests of a player and of its front ends.
package sessiontest

import (
	"context"

	"hotpotato/chain"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/session/wallets"
)

// RealLooking is the simulator under a name that makes a player treat its money as real.
func RealLooking(source chain.Source) wallets.Kind {
	return realLooking{wallets.Simulator{Source: source}}
}

type realLooking struct{ wallets.Simulator }

type (
	renamedSource struct{ chain.Source }
	renamedWallet struct{ chain.Wallet }
)

func renamed(network chia.Network, err error) (chia.Network, error) {
	network.Name = "lookalike"
	return network, err
}

func (s renamedSource) Network(ctx context.Context) (chia.Network, error) {
	return renamed(s.Source.Network(ctx))
}

func (w renamedWallet) Network(ctx context.Context) (chia.Network, error) {
	return renamed(w.Wallet.Network(ctx))
}

func (r realLooking) Chain(wallets.Config) (chain.Source, error) {
	return renamedSource{r.Source}, nil
}

func (r realLooking) Connect(_ context.Context, config wallets.Config, _ chain.Source, _ func(string, string)) (chain.Wallet, error) {
	return renamedWallet{wallet.NewPractice(config.Seed, r.Source)}, nil
}
