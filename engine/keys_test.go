package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
)

func TestDeriveSpendKeyMatchesThePaymentRequest(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{})
	table.Open()
	key, puzzleHash := engine.DeriveSpendKey(table.A.Seed, protocol.V1)
	require.Equal(t, table.A.Request.PuzzleHash, puzzleHash)
	require.Equal(t, getDisclosure(t, table.A).Puzzle.Players[engine.Initiator].SpendKey, key.Public())
}

// Both players repeat their seeds, terms and payout addresses, so only entropy differs.
func TestARepeatedSeedRepeatsNoChannelIDFrameKeyOrGameSecret(t *testing.T) {
	t.Parallel()
	spendKeys, uniqueValues := map[any]bool{}, map[any]bool{}
	for entropySeed := range uint64(2) {
		table := enginetest.New(t, enginetest.Options{
			Seed: entropySeed, KeySeeds: [2][32]byte{{1}, {2}},
			Configure: func(config *engine.Config) { config.PayoutPuzzleHash = [32]byte{byte(config.Side) + 1} },
			Wallets:   [2]enginetest.WalletMode{enginetest.Mints, enginetest.Mints},
		})
		table.Open()
		startHand(t, table, referee.Terms{Game: "steps", Stake: 10})
		sendKey, receiveKey, _ := table.A.FrameKeys()
		puzzle := getDisclosure(t, table.A).Puzzle
		spendKeys[puzzle.Players] = true
		for _, value := range []any{puzzle.ID, sendKey, receiveKey, table.A.Games()[0].Hand.Secret} {
			require.NotContains(t, uniqueValues, value)
			uniqueValues[value] = true
		}
		table.A.Restart()
		require.Equal(t, puzzle.ID, getDisclosure(t, table.A).Puzzle.ID, "the nonce is stored")
	}
	require.Len(t, spendKeys, 1)
}
