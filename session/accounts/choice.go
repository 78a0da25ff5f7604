package accounts

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"hotpotato/chain"
	"hotpotato/hubclient"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

// A Choice is a [api.WalletChoice] with its operations.
type Choice api.WalletChoice

// Equal treats nil and empty Fields alike.
func (c Choice) Equal(other Choice) bool {
	return c.Kind == other.Kind && c.HubRPC == other.HubRPC && maps.Equal(c.Fields, other.Fields)
}

// WithHub points a wallet that uses the hub's practice chain at that of hubAddress. It changes no other.
func (c Choice) WithHub(hubAddress string) Choice {
	usesHub := c.Kind == api.SimulatorWallet || c.Kind == api.BuiltinWallet && wallets.UsesHub(c.Fields)
	if address, err := hubclient.ParseAddress(hubAddress); err == nil && usesHub {
		c.HubRPC = address.RPCURL()
	}
	return c
}

// Key is a map key under which choices can share a chain source: it is the same for equal choices
// only. It may contain the token of a node's URL, so it must not be shown or logged.
func (c Choice) Key() string {
	return fmt.Sprintf("%q %q %q", c.Kind, c.HubRPC, c.Fields) // fmt sorts a map by key
}

// ParseChoice validates and completes the player's form, without connecting. saved supplies the
// secrets that the form showed redacted. An error is a [*api.ActionError], or a kind's own.
func (m *Manager) ParseChoice(a api.ConnectWallet, saved Choice, hubAddress string) (Choice, error) {
	choice := Choice{Kind: a.Kind, Fields: map[string]string{}}
	for name, text := range a.Fields {
		if text = strings.TrimSpace(text); text != "" {
			choice.Fields[name] = text
		}
	}
	choice = choice.WithHub(hubAddress)
	for _, l := range m.ledgers {
		if a.Kind == api.BuiltinWallet && maps.Equal(choice.Fields, wallets.RedactFields(l.Choice.Fields)) {
			saved = Choice(l.Choice) // the fields are those of an api.WalletAccount
			break
		}
	}
	wallets.RestoreFields(choice.Fields, saved.Fields)
	if kind, ok := m.findKind(a.Kind).(wallets.Completer); ok {
		if err := kind.Complete(choice.Fields); err != nil {
			return Choice{}, err
		}
	}
	_, err := m.OpenSource(choice)
	if refusal, ok := errors.AsType[*api.ActionError](err); ok {
		return Choice{}, refusal
	}
	if err != nil && !errors.Is(err, wallets.ErrNoHub) {
		return Choice{}, &api.ActionError{Cause: err.Error()}
	}
	return choice, nil
}

// OpenSource returns a chain source for choice, without a call to the wallet or the chain.
func (m *Manager) OpenSource(choice Choice) (chain.Source, error) {
	kind := m.findKind(choice.Kind)
	if kind == nil {
		return nil, &api.ActionError{Field: "kind", Cause: fmt.Sprintf("this program has no wallet of the kind %.40q", choice.Kind)}
	}
	return kind.Chain(m.buildWalletConfig(choice))
}

func (m *Manager) buildWalletConfig(choice Choice) wallets.Config {
	return wallets.Config{Fields: choice.Fields, HubRPC: choice.HubRPC, Seed: m.config.DeriveSeed(choice.Kind), Keys: m.config.Keys}
}

func (m *Manager) findKind(name string) wallets.Kind {
	for _, kind := range m.config.Kinds {
		if kind.Option().Kind == name {
			return kind
		}
	}
	return nil
}
