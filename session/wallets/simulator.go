package wallets

import (
	"cmp"
	"context"
	"errors"

	"hotpotato/chain"
	"hotpotato/chain/node"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// ErrNoHub keeps the Simulator chosen, to connect once there is a hub.
var ErrNoHub = errors.New("join a hub that has a practice chain, or give a node's URL")

// Simulator is the kind of wallet that keeps play money on a practice chain.
type Simulator struct {
	// Source, if set, is the chain to use when the form names none.
	Source chain.Source
}

// Option implements Kind.
func (Simulator) Option() api.WalletOption {
	return api.WalletOption{
		Kind: api.SimulatorWallet, Label: "Simulator",
		About:  "Play money on a practice chain. It starts with a balance from the chain's faucet.",
		Fields: []api.Field{{Name: api.NodeField, Label: "Node URL", Hint: "the hub's practice chain"}},
	}
}

// Chain implements Kind.
func (s Simulator) Chain(config Config) (chain.Source, error) {
	if s.Source != nil && config.Fields[api.NodeField] == "" {
		return s.Source, nil
	}
	address := cmp.Or(config.Fields[api.NodeField], config.HubRPC)
	if address == "" {
		return nil, ErrNoHub
	}
	if _, err := parseNodeURL(address, "http://localhost:5801/rpc"); err != nil {
		return nil, err
	}
	return practiceNode{node.NewRemote(address)}, nil
}

// A practiceNode is usually a hub's, and so is not trusted. It rejects a real
// network's identity, or sessions with real money would use it as their chain
// source.
type practiceNode struct{ *node.Client }

func (n practiceNode) Network(ctx context.Context) (chia.Network, error) {
	return wallet.PracticeNetwork(ctx, n.Client)
}

// Connect implements Kind.
func (Simulator) Connect(_ context.Context, config Config, source chain.Source, _ func(string, string)) (chain.Wallet, error) {
	return wallet.NewPractice(config.Seed, source), nil
}
