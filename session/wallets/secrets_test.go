package wallets

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/session/api"
)

func TestRedactedFieldsRoundTrip(t *testing.T) {
	saved := map[string]string{api.RootField: "/chia/root", api.NodeField: "local, a.example/rpc?key=one a.example/rpc?key=two"}
	fields := RedactFields(saved)
	require.Equal(t, map[string]string{
		api.RootField: "/chia/root", api.NodeField: "local, a.example/rpc?key=REDACTED a.example/rpc?key=REDACTED",
	}, fields)
	_, err := newNodeSource(fields)
	require.ErrorContains(t, err, "enter it in full")

	RestoreFields(fields, saved)
	require.Equal(t, saved, fields)
}

func TestAKeyIsNotRestoredForAnotherHost(t *testing.T) {
	fields := map[string]string{api.NodeField: "b.example?key=REDACTED"}
	RestoreFields(fields, map[string]string{api.NodeField: "a.example?key=one"})
	require.Equal(t, "b.example?key=REDACTED", fields[api.NodeField])
}

func TestARefusedURLIsQuotedWithoutItsKey(t *testing.T) {
	for _, nodeURL := range []string{"ftp://a.example?key=secret", "https://a.example/%zz?key=secret", "http://ann:secret@a.example"} {
		_, err := newNodeSource(map[string]string{api.NodeField: nodeURL})
		require.ErrorContains(t, err, "a.example")
		require.NotContains(t, err.Error(), "secret")
	}
}
