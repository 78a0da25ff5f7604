package main

import (
	"archive/zip"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/session/api"
)

func TestRescanChecksAnArchivedSessionThroughTheGivenNode(t *testing.T) {
	t.Parallel()
	saved, err := zip.OpenReader("../session/testdata/profiles/format-2/archived.zip")
	require.NoError(t, err)
	defer saved.Close()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, saved))
	node, err := sim.Start(sim.Options{Dir: filepath.Join(dir, "chain")})
	require.NoError(t, err)
	defer node.Close()
	server := httptest.NewServer(node)
	defer server.Close()

	output := runPlayd(t, "rescan", "--data", filepath.Join(dir, "Ann"), "--node", server.URL+"/rpc")
	require.Equal(t, api.RescanStatus{Full: true, SessionCount: 1}, decodeJSON[api.RescanStatus](t, output))
}
