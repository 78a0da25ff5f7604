package calpoker

import (
	"math/bits"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games/gametest"
)

func TestOnlyOneByteOfFiveBitsIsEvidence(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		convictions := 0
		for seed := range uint64(12) {
			last := playHand(t, version, seed).Turns[moveShow]
			convicts := func(evidence ...byte) bool {
				return !isLegal(t, version, last.Before.State, last.Move.Data, 0, clvm.Atom(evidence))
			}
			require.True(t, isLegal(t, version, last.Before.State, last.Move.Data, 0, clvm.List(clvm.Int(31))), "a list is no mask")
			for b := range 256 {
				if convicts(byte(b)) {
					convictions++
					require.Equal(t, 5, bits.OnesCount(uint(b)))
					require.False(t, convicts(0, byte(b)) || convicts(0xff, byte(b)), "%08b, padded", b)
				}
			}
		}
		require.NotZero(t, convictions)
	})
}

// As a number, a padded mask has the same low bits.
func TestAPaddedGiveMaskIsIllegal(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		turn := playHand(t, version, 1).Turns[moveSendGive]
		require.True(t, isLegal(t, version, turn.Before.State, []byte{0x0f}, 0, clvm.Nil))
		require.False(t, isLegal(t, version, turn.Before.State, []byte{0, 0x0f}, 0, clvm.Nil))
	})
}
