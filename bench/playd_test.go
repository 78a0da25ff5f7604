package main

import (
	"encoding/json"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/games/gametest"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store/storetest"
)

const playdPath = "../bin/playd"

func measureY(b *testing.B) float64 {
	y, err := measureYardstick(b.Context(), *sharedDirectory)
	require.NoError(b, err)
	return y
}

func BenchmarkSelfplay(b *testing.B) {
	const hands = 1000
	for _, game := range catalog.Standard() {
		for _, storage := range []string{"memory", "stored"} {
			name := game.Info().Name
			b.Run(name+"/"+storage, func(b *testing.B) {
				var result struct {
					A     api.Receipt
					CPU   float64 `json:"play_cpu_s"`
					Bytes float64 `json:"peer_bytes"`
				}
				before := measureY(b)
				for b.Loop() {
					line, err := exec.Command(playdPath, "selfplay", "--game", name, "--hands", strconv.Itoa(hands), "--strategy", "fixed",
						"--in-memory="+strconv.FormatBool(storage == "memory")).Output()
					require.NoError(b, err)
					require.NoError(b, json.Unmarshal(line, &result))
				}
				// A shared machine's speed drifts, so Y is taken on both sides of each run.
				b.ReportMetric(result.CPU*1e3/hands/((before+measureY(b))/2), "Y/hand")
				// Opening and closing add a few updates to the whole run.
				b.ReportMetric(float64(result.A.Updates*10/hands)/10, "updates/hand")
				b.ReportMetric(result.Bytes/1000/hands, "kB/hand")
			})
		}
	}
}

func BenchmarkLargeProfile(b *testing.B) {
	dir, game := b.TempDir(), catalog.Standard()[0]
	var played []games.PlayerGame
	for seed := range uint64(100) {
		played = append(played, gametest.Play(b, game, game.DefaultTerms(1000), games.Random, games.Random, seed).Plays[0]...)
	}
	require.NoError(b, storetest.CreateProfile(dir, 100_000, played))
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			player, err := session.Open(session.Options{Dir: dir})
			require.NoError(b, err)
			require.NoError(b, player.Close())
		}
	})
	b.Run("history", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, exec.Command(playdPath, "history", "--data", dir).Run())
		}
	})
}
