package wallets

import (
	"cmp"
	"context"

	"hotpotato/chain"
	"hotpotato/chain/walletconnect"
	"hotpotato/session/api"
)

// WalletConnect is the kind of wallet that is paired by a QR code: Chia's own app, or Sage.
type WalletConnect struct{}

// Option implements Kind.
func (WalletConnect) Option() api.WalletOption {
	project := api.Field{Name: api.ProjectField, Label: "WalletConnect project id", Hint: "this build's own"}
	if walletconnect.BuiltInProjectID == "" {
		project.Hint = "free from dashboard.reown.com"
	}
	return api.WalletOption{
		Kind: api.WalletConnect, Label: "WalletConnect",
		About:  "Chia's app or Sage, on any device. It asks you to approve one payment for each session.",
		Fields: []api.Field{project, newNodesField(), {Name: api.RelayField, Label: "Relay", Hint: walletconnect.DefaultRelay}},
	}
}

func projectID(fields map[string]string) string {
	return cmp.Or(fields[api.ProjectField], walletconnect.BuiltInProjectID)
}

// Complete implements Completer.
func (WalletConnect) Complete(fields map[string]string) error {
	if projectID(fields) == "" {
		return newFieldError(api.ProjectField, "WalletConnect's relay needs a project id, and this build has none. "+
			"Create a free project at dashboard.reown.com, and paste its id here")
	}
	return completeLocalNode(fields)
}

// Chain implements Kind.
func (WalletConnect) Chain(config Config) (chain.Source, error) { return newNodeSource(config.Fields) }

// Connect implements Kind. The wallet is asked for the network that the chain source is on.
func (WalletConnect) Connect(ctx context.Context, config Config, source chain.Source, show func(string, string)) (chain.Wallet, error) {
	network, err := source.Network(ctx)
	if err != nil {
		return nil, err
	}
	return walletconnect.Connect(ctx, walletconnect.Config{
		Relay: cmp.Or(config.Fields[api.RelayField], walletconnect.DefaultRelay), ProjectID: projectID(config.Fields),
		Seed: config.Seed, Network: network, Saved: config.SavedState, Save: config.SaveState, Show: show,
	})
}
