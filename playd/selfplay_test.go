package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/games/catalog"
)

func TestSelfplayUnderMainnetRulesPaysFeesAndTheLeastStake(t *testing.T) {
	for _, game := range catalog.Standard() {
		t.Run(game.Info().Name, func(t *testing.T) {
			dir := t.TempDir()
			arguments := []string{"selfplay", "--rules", "mainnet", "--game", game.Info().Name, "--hands", "1", "--seed", "3"}
			stored := decodeJSON[selfplayResult](t, runPlayd(t, append(arguments, "--data", dir)...))
			verifyHistory(t, filepath.Join(dir, "a"), stored.A)
			cost, _, err := games.ComputeStakes(game, games.MinTerms(game, mainnetSchedule))
			require.NoError(t, err)
			require.Equal(t, cost, stored.A.BuyIn)
			require.Positive(t, stored.A.Fees)
			require.Positive(t, stored.B.Fees)

			inMemory := decodeJSON[selfplayResult](t, runPlayd(t, append(arguments, "--in-memory")...))
			require.Equal(t, stored.A.Payout, inMemory.A.Payout)
		})
	}
}

func TestAChallengeThatCannotBeEnforcedIsRefusedAtOnce(t *testing.T) {
	_, hub := startHubService(t, "--rules", "mainnet")
	for _, game := range catalog.Standard() {
		smallest := games.MinTerms(game, mainnetSchedule)
		for term, buyIn := range map[engine.Term]string{engine.TermBuyIn: "0.0001xch", engine.TermStake: "1xch"} {
			// Nobody of that name is in the lobby, so nothing can have been paid.
			challenger := startBot(t, hub, t.TempDir(), "--challenge", "Bob", "--buy-in", buyIn, "--game", smallest.Game, "--stake", "1000", "--hands", "1")
			require.Error(t, challenger.Wait())
			require.Regexp(t, fmt.Sprintf(`a %s of .* the minimum is %d\n$`, term, smallest.Stake), challenger.stderr.String())
		}
	}
}
