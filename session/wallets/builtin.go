package wallets

import (
	"context"
	"slices"
	"strings"

	"hotpotato/chain"
	"hotpotato/chain/node"
	"hotpotato/chain/wallet"
	"hotpotato/session/api"
)

// Builtin is the kind of wallet whose key is in the profile.
type Builtin struct {
	// HasLocalNode puts Chia's node on this computer first among the chain sources on offer.
	HasLocalNode bool
	// HubSource, if set, replaces the hub's practice chain.
	HubSource chain.Source
}

// Option implements Kind.
func (b Builtin) Option() api.WalletOption {
	nodes := newNodesField()
	nodes.Offers = append(nodes.Offers, api.Offer{Label: "Use the hub's practice chain", Value: api.HubNode})
	return api.WalletOption{
		Kind: api.BuiltinWallet, Label: "Built-in wallet",
		About:   "Deposit from an exchange or any wallet, play, and withdraw, with nothing else installed. A recovery key restores it.",
		Fields:  []api.Field{nodes, {Name: api.RootField, Label: "Chia folder", Hint: "found by itself"}},
		Sources: listSourceOptions(b.HasLocalNode),
	}
}

// UsesHub reports whether fields give the built-in wallet the hub's practice chain.
func UsesHub(fields map[string]string) bool {
	return strings.EqualFold(fields[api.NodeField], api.HubNode)
}

// Complete implements Completer.
func (Builtin) Complete(fields map[string]string) error {
	entries := parseNodeEntries(fields)
	if !UsesHub(fields) && slices.ContainsFunc(entries, func(entry string) bool { return strings.EqualFold(entry, api.HubNode) }) {
		return newFieldError(api.NodeField, "%q is the hub's practice chain, and cannot be listed with other nodes", api.HubNode)
	}
	return completeLocalNode(fields)
}

// Chain implements Kind.
func (b Builtin) Chain(config Config) (chain.Source, error) {
	switch {
	case !UsesHub(config.Fields):
		return newNodeSource(config.Fields)
	case b.HubSource != nil:
		return b.HubSource, nil
	case config.HubRPC == "":
		return nil, ErrNoHub
	}
	return practiceNode{node.NewRemote(config.HubRPC)}, nil
}

// Connect implements Kind. It waits until the wallet has been created and its recovery key confirmed.
func (Builtin) Connect(ctx context.Context, config Config, source chain.Source, show func(string, string)) (chain.Wallet, error) {
	if _, err := config.Keys.PublicKey(); err != nil {
		show("Create or restore the wallet, and confirm its recovery key.", "")
		defer show("", "")
		select {
		case <-config.Keys.Ready():
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	publicKey, err := config.Keys.PublicKey()
	if err != nil {
		return nil, err
	}
	return wallet.NewBuiltin(publicKey, func() ([32]byte, error) { return config.Keys.SpendingSeed() }, source), nil
}
