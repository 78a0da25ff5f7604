package catalog_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/games/gametest"
)

func TestEveryGame(t *testing.T) {
	for _, game := range catalog.Standard() {
		t.Run(game.Info().Name, func(t *testing.T) {
			gametest.RunVersions(t, func(t *testing.T, version referee.Version) { gametest.Run(t, game.WithVersion(version)) })
		})
	}
}

func FuzzValidators(f *testing.F) { gametest.Fuzz(f, gametest.ListVersions(catalog.Standard())) }

func TestFind(t *testing.T) {
	for _, name := range []string{"calpoker", " CalPoker\n", "california poker", "cal-poker", "California_Poker"} {
		game, err := catalog.Standard().Find(name)
		require.NoError(t, err)
		require.Equal(t, catalog.Standard().Rules()["calpoker"], game)
	}
	_, err := catalog.Standard().Find("snap")
	require.ErrorContains(t, err, `no game called "snap": choose from calpoker`)
}

// A different validator is a different protocol.
func TestValidatorsArePinned(t *testing.T) {
	for version, expected := range map[*protocol.Version]map[string]string{
		protocol.V1: {
			"calpoker":   "5b016e98910fa8ac63c70ee041f664373566c9d89261ca4f9fea681bffce0b34",
			"spacepoker": "29558779a414584121bb0116c4b6c0db047a0a4f0f2cc6eaf17a73c4e83eb40e",
			"krunk":      "3b592d342f82990a9e41997a256f2428ad3fd58254a7bdafe3aa91270febe042",
		},
		protocol.V2: {
			"calpoker":   "2f91eca33485079dcd6c4b7ccac02e2f5128115aec40e66983f8d05a932c5b09",
			"spacepoker": "71cf9a8f73c7a2b3bd8d0f223e0d48d672522f691ff5597855840e78b6f305bd",
			"krunk":      "a73378dfbc34b6ad692b9a25809845b94a070434ee597923a8852e3394d99cfe",
		},
	} {
		actual := map[string]string{}
		for name, hash := range version.SelectGames(catalog.Standard().Rules()).ValidatorHashes() {
			actual[name] = hash.String()
		}
		require.Equal(t, expected, actual, version.Name)
	}
}

// BenchmarkHand is all that a game costs both players in one hand: validator, rules and tables.
func BenchmarkHand(b *testing.B) {
	for _, game := range catalog.Standard() {
		for _, strategy := range []games.Strategy{games.Fixed, games.House} {
			for _, version := range referee.Versions {
				b.Run(fmt.Sprint(game.Info().Name, "/", strategy, "/", version), func(b *testing.B) {
					b.ReportAllocs()
					for seed := uint64(0); b.Loop(); seed++ {
						gametest.Play(b, game.WithVersion(version), game.DefaultTerms(1000), strategy, strategy, seed)
					}
				})
			}
		}
	}
}
