package wallets

import (
	"context"

	"hotpotato/chain"
	"hotpotato/chain/chiaroot"
	"hotpotato/chain/wallet"
	"hotpotato/session/api"
)

// Chia is the kind of wallet that is Chia's own, running on this computer.
type Chia struct{}

// Option implements Kind.
func (Chia) Option() api.WalletOption {
	return api.WalletOption{
		Kind: api.ChiaWallet, Label: "Chia wallet",
		About: "The Chia app or command line on this computer, with the key that it has open. " +
			"It pays without asking: starting or accepting a session here is your approval.",
		Fields: []api.Field{{Name: api.RootField, Label: "Chia folder", Hint: "found by itself"}, newNodesField()},
	}
}

// Complete implements Completer.
func (Chia) Complete(fields map[string]string) error { return resolveChiaRoot(fields) }

// Chain implements Kind.
func (Chia) Chain(config Config) (chain.Source, error) { return newNodeSource(config.Fields) }

// Connect implements Kind.
func (Chia) Connect(_ context.Context, config Config, source chain.Source, _ func(string, string)) (chain.Wallet, error) {
	client := chiaroot.Root(config.Fields[api.RootField]).Client(chiaroot.Wallet)
	return wallet.NewLocal(chiaroot.URL, client, source), nil
}
