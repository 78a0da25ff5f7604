package walletconnect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hotpotato/engine/chia"
)

// WalletConnect's ids for Chia's networks.
const (
	mainnetChain = "chia:mainnet"
	testnetChain = "chia:testnet" // testnet11 in Sage, and any test network in Chia's GUI
	customChain  = "chia:unknown" // any other network in Sage
)

// proposeChains returns the chain ids that a wallet on network may use. It fails for a network
// that no id identifies, since the wallet could then pay on a chain that nobody is watching.
func proposeChains(network chia.Network) ([]string, error) {
	switch {
	case network.Genesis == chia.Hash{}:
		return nil, fmt.Errorf("the node's network %.40q has no genesis challenge, so no wallet can be paired for it", network.Name)
	case network.IsInconsistent():
		return nil, fmt.Errorf("the node's network %.40q has a public network's genesis challenge, but not its prefix and signing data", network.Name)
	case network.Genesis == chia.Mainnet.Genesis:
		return []string{mainnetChain}, nil
	case network.Genesis == chia.Testnet11.Genesis:
		return []string{testnetChain}, nil
	case !network.IsRealMoney():
		return []string{testnetChain, customChain}, nil
	}
	return nil, fmt.Errorf("the node is on %.40q, but WalletConnect works only on mainnet, testnet11 and simulators", network.Name)
}

// chainID returns the wallet's id for network, which proposeChains must have accepted.
func (d dialect) chainID(network chia.Network) string {
	switch network.Genesis {
	case chia.Mainnet.Genesis:
		return mainnetChain
	case chia.Testnet11.Genesis:
		return testnetChain
	}
	return d.simulatorChain
}

// isAccountOn reports whether account is on network, in this wallet's naming.
func (d dialect) isAccountOn(account string, network chia.Network) bool {
	return strings.HasPrefix(account, d.chainID(network)+":")
}

// describeNetwork names the network of account for the player.
func (d dialect) describeNetwork(account string) string {
	switch {
	case strings.HasPrefix(account, mainnetChain+":"):
		return chia.Mainnet.Name
	case strings.HasPrefix(account, testnetChain+":"):
		return d.testnetName
	case strings.HasPrefix(account, customChain+":"):
		return "a custom network (" + customChain + ")"
	}
	return fmt.Sprintf("another chain (account %.60q)", account)
}

// A grant is the parameters of a wallet's wc_sessionSettle or wc_sessionUpdate.
type grant struct {
	Controller struct {
		Metadata struct {
			Name string `json:"name"`
		} `json:"metadata"`
	} `json:"controller"`
	Namespaces map[string]struct {
		Accounts []string `json:"accounts"`
		Methods  []string `json:"methods"`
	} `json:"namespaces"`
	Expiry int64 `json:"expiry"`
}

// selectAccount returns the granted account on network. It fails if there is none, or if a method
// that d needs is not granted.
func (g grant) selectAccount(d dialect, network chia.Network) (string, error) {
	var otherAccounts []string
	for _, namespace := range g.Namespaces {
		index := slices.IndexFunc(namespace.Accounts, func(account string) bool { return d.isAccountOn(account, network) })
		if index < 0 {
			otherAccounts = append(otherAccounts, namespace.Accounts...)
			continue
		}
		missing := slices.DeleteFunc(d.methods(), func(method string) bool { return slices.Contains(namespace.Methods, method) })
		if len(missing) > 0 {
			return "", fmt.Errorf("the wallet did not grant %s: allow it there, or update the wallet", strings.Join(missing, " or "))
		}
		return namespace.Accounts[index], nil
	}
	if len(otherAccounts) == 0 {
		return "", errors.New("the wallet granted no account")
	}
	return "", fmt.Errorf("the wallet is on %s, but the node is on %s", d.describeNetwork(otherAccounts[0]), network.Name)
}
