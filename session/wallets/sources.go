package wallets

import (
	"hotpotato/chain/chiaroot"
	"hotpotato/session/api"
)

// The public nodes that are offered.
const (
	coinsetMainnetURL   = "https://api.coinset.org"
	coinsetTestnet11URL = "https://testnet11.api.coinset.org"
)

const coinsetTrust = "You trust Coinset, a public service, to show the chain truthfully. It never gets your key. " +
	"If it lied, it could show a deposit or a buy-in that was never paid, or hide a cheat until it is too late. " +
	"It learns your network address, your wallet's address and your spends."

// detectLocalNode reports whether this computer has Chia's full node. It only reads files.
func detectLocalNode() bool {
	root, err := chiaroot.Find("")
	return err == nil && root.HasFullNode()
}

// listSourceOptions returns the chain sources that the built-in wallet offers, best first.
func listSourceOptions(hasLocalNode bool) (options []api.SourceOption) {
	add := func(label, node, trust string) {
		options = append(options, api.SourceOption{Label: label, Trust: trust, Fields: map[string]string{api.NodeField: node}})
	}
	if hasLocalNode {
		add("Chia's node on this computer", localNode, "Your own node checks the chain, so you trust nobody else. It must be running whenever you play.")
	}
	add("Coinset (mainnet)", coinsetMainnetURL, "Real money. "+coinsetTrust)
	add("Coinset (testnet11)", coinsetTestnet11URL, "Test money, with a balance of its own. "+coinsetTrust)
	add("The hub's practice chain", api.HubNode, "Play money, on a chain that the hub controls. Never send real money to its address.")
	return options
}
