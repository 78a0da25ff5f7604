package krunk

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/games/krunk"
)

func TestTilesTurnInOrderAndLaterRowsWait(t *testing.T) {
	f := flipAnimation{revealedRowCount: 1, scoredRowCount: 3, progress: 0.25} // 400 ms into the second row
	require.InDelta(t, 2800*time.Millisecond, f.remainingDuration(), float64(time.Millisecond))
	for column, want := range []float32{0.5, 0.25, 0, 0, 0} {
		require.InDelta(t, 1, f.tileProgress(0, column), 1e-4)
		require.InDelta(t, want, f.tileProgress(1, column), 1e-4)
		require.Zero(t, f.tileProgress(2, column))
	}
}

func TestAKeysColourOnlyImproves(t *testing.T) {
	rows := []krunk.Row{ // against ABBEY
		{Word: "BOBBY", Clue: &krunk.Clue{1, 0, 2, 0, 2}},
		{Word: "BREAD", Clue: &krunk.Clue{1, 0, 1, 1, 0}},
	}
	for letter, want := range map[byte]krunk.Mark{'B': krunk.Correct, 'E': krunk.Misplaced, 'O': krunk.Absent} {
		mark, earned := bestMark(rows, letter)
		require.True(t, earned)
		require.Equal(t, want, mark, "%c", letter)
	}
	_, earned := bestMark(rows, 'Z')
	require.False(t, earned)
}
