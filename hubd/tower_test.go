package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/internal/recoverykey"
	"hotpotato/tower"
)

func TestATowerOnThePracticeChainFundsItselfAndIsAnnounced(t *testing.T) {
	origin, stop := startHubd(t, "--sim", "--rules", "mainnet", "--block-time", "20ms", "--tower", "--tower-registrations-per-minute", "1")
	defer stop()
	require.Eventually(t, func() bool {
		metrics := fetchBody(t, http.MethodGet, origin+"/metrics")
		return strings.Contains(metrics, "\nhub_tower_synced 1\n") && !strings.Contains(metrics, "\nhub_tower_balance_mojos 0\n")
	}, 30*time.Second, 10*time.Millisecond)
	require.Contains(t, fetchBody(t, http.MethodGet, origin), "has a watchtower")
	for _, expected := range []tower.Refusal{tower.ErrInvalid, tower.ErrRateLimited} {
		response, err := http.Post(origin+tower.RegisterPath, "", strings.NewReader("junk"))
		require.NoError(t, err)
		response.Body.Close()
		require.Equal(t, int(expected), response.StatusCode)
	}
}

func TestATowerOnANodePaysFromTheWalletOfItsRecoveryKey(t *testing.T) {
	chain, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	node := httptest.NewServer(chain)
	defer node.Close()
	defer chain.Close()
	directory := t.TempDir()
	origin, stop := startHubd(t, "--tower", "--node", node.URL, "--data", directory)
	defer stop()
	info, err := tower.NewClient(origin, nil).FetchInfo(t.Context())
	require.NoError(t, err)

	text, err := os.ReadFile(filepath.Join(directory, tower.KeyFileName))
	require.NoError(t, err)
	secret, err := recoverykey.Parse(string(text))
	require.NoError(t, err)
	key := chia.NewSecretKey(recoverykey.DeriveSeed(secret, recoverykey.WalletSeedLabel))
	require.Equal(t, chia.Simulator.Address(puzzles.Keyed{Key: key.Public()}.Hash()), info.Address)
}

func TestAHubWithoutATowerSaysSo(t *testing.T) {
	origin, stop := startHubd(t)
	defer stop()
	_, err := tower.NewClient(origin, nil).FetchInfo(t.Context())
	require.ErrorIs(t, err, tower.ErrNoTower)
}
