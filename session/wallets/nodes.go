package wallets

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"hotpotato/chain/chiaroot"
	"hotpotato/chain/failover"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/session/api"
)

const (
	// localNode denotes the full node on this computer in a list of nodes.
	localNode = "local"
	maxNodes  = 8
)

// newNodesField returns the form field that lists a wallet's chain sources.
func newNodesField() api.Field {
	return api.Field{
		Name: api.NodeField, Label: "Nodes, in order of preference", Hint: "the full node on this computer",
		Note: "With no full node of your own, add a public one. You then trust its view of the chain: " +
			"a node that lies can show a buy-in that was never paid, or hide a cheat until it is too late.",
		Offers: []api.Offer{
			{Label: "Add my own node", Value: localNode},
			{Label: "Add Coinset (mainnet)", Value: coinsetMainnetURL},
			{Label: "Add Coinset (testnet11)", Value: coinsetTestnet11URL},
		},
	}
}

// newNodeSource returns a failover source for the nodes listed in fields.
func newNodeSource(fields map[string]string) (*failover.Source, error) {
	entries := parseNodeEntries(fields)
	if len(entries) > maxNodes {
		return nil, newFieldError(api.NodeField, "list at most %d nodes", maxNodes)
	}
	var sources []failover.NamedSource
	for _, entry := range entries {
		if entry == localNode {
			client := chiaroot.Root(fields[api.RootField]).Client(chiaroot.FullNode)
			sources = append(sources, failover.NamedSource{Name: "Chia's node on this computer", Source: node.New(chiaroot.URL, client)})
			continue
		}
		if !strings.Contains(entry, "://") {
			entry = "https://" + entry
		}
		address, err := parseNodeURL(entry, "https://node.example")
		if err != nil {
			return nil, err
		}
		if address.Scheme != "https" && !isLoopback(address.Hostname()) {
			return nil, newFieldError(api.NodeField, "anyone on the way could forge the answers of %s: use https", address.Host)
		}
		// The rest of a URL may hold an access token.
		sources = append(sources, failover.NamedSource{Name: address.Host, Source: node.NewRemote(address.String())})
	}
	return failover.New(sources...), nil
}

func parseNodeEntries(fields map[string]string) (entries []string) {
	for _, entry := range nodeEntryPattern.FindAllString(fields[api.NodeField], -1) {
		if strings.EqualFold(entry, localNode) {
			entry = localNode
		}
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return []string{localNode}
	}
	return entries
}

// resolveChiaRoot stores Chia's root directory in fields, so that a later run
// needs no CHIA_ROOT.
func resolveChiaRoot(fields map[string]string) error {
	root, err := chiaroot.Find(fields[api.RootField])
	if err != nil {
		return newFieldError(api.RootField, "%v", err)
	}
	fields[api.RootField] = string(root)
	return nil
}

// completeLocalNode is resolveChiaRoot if fields list this computer's node.
func completeLocalNode(fields map[string]string) error {
	if slices.Contains(parseNodeEntries(fields), localNode) {
		if err := resolveChiaRoot(fields); err != nil {
			return newFieldError(api.NodeField, "%v. With no node of your own, add a public one", err)
		}
	}
	return nil
}

func parseNodeURL(text, example string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, newFieldError(api.NodeField, "%.80q is not a node's URL, such as %s", rpc.RedactURL(text), example)
	}
	if strings.Contains(text, rpc.Redacted) {
		return nil, newFieldError(api.NodeField, "the URL of %s has %s in place of its key: enter it in full", address.Host, rpc.Redacted)
	}
	return address, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
