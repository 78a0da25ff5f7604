package wallets

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/session/api"
)

func TestNodeListAcceptsCommonSeparators(t *testing.T) {
	require.Equal(t, []string{"local"}, parseNodeEntries(nil))
	for _, input := range []string{"local a.example", "LOCAL,a.example", " Local ;\r\n a.example, local,"} {
		require.Equal(t, []string{"local", "a.example"}, parseNodeEntries(map[string]string{api.NodeField: input}))
	}
}

// newNodeSource opens no connection.
func TestAListOfNodesIsChecked(t *testing.T) {
	for input, cause := range map[string]string{
		"a.example HTTPS://b.example:8555/key/ http://[::1]:1/rpc http://localhost:1": "",
		"http://a.example":  "use https",
		"ftp://a.example":   "not a node's URL",
		"https://":          "not a node's URL",
		"a b c d e f g h i": "at most 8",
	} {
		if _, err := newNodeSource(map[string]string{api.NodeField: input}); cause == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, cause)
		}
	}
}
