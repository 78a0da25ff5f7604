// Package wallets defines the kinds of wallet that a player can choose: the
// form of each, and how its field values become a wallet and a chain source.
package wallets

import (
	"context"
	"fmt"

	"hotpotato/chain"
	"hotpotato/session/api"
)

// A Kind is one way to reach a wallet and its chain.
type Kind interface {
	// Option is its entry in the list of wallets.
	Option() api.WalletOption
	// Chain returns the chain source, without calling it. It must not depend on
	// the wallet, since it monitors channels after the wallet disconnects. An
	// error means that the Config is invalid.
	Chain(Config) (chain.Source, error)
	// Connect returns the wallet, which is valid until ctx ends. It may block on
	// user input, and may call show at any time to prompt the user.
	Connect(ctx context.Context, config Config, source chain.Source, show func(prompt, pairingURI string)) (chain.Wallet, error)
}

// A Completer is a Kind that detects local defaults when it is chosen.
type Completer interface {
	// Complete fills in the fields that the player left out, or gives a [*api.ActionError].
	Complete(fields map[string]string) error
}

// DefaultKinds returns the default kinds of wallet.
func DefaultKinds() []Kind {
	return []Kind{Builtin{HasLocalNode: detectLocalNode()}, Simulator{}, Chia{}, WalletConnect{}}
}

// Config is the input to a Kind.
type Config struct {
	// Fields are the form's values, trimmed.
	Fields map[string]string
	// HubRPC is where the last hub would serve its practice chain, or empty.
	HubRPC string
	// Seed is a secret that only this kind of wallet in this profile has.
	Seed [32]byte
	// Keys are the built-in wallet's.
	Keys Keys
	// SavedState is the last value passed to Remember, kept while this wallet stays
	// chosen. It is never displayed.
	SavedState []byte
	SaveState  func([]byte)
}

func newFieldError(field, format string, args ...any) error {
	return &api.ActionError{Field: field, Cause: fmt.Sprintf(format, args...)}
}
