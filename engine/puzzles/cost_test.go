package puzzles_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/puzzles/puzzlestest"
)

func TestV2MeetsItsCostTargets(t *testing.T) {
	costs, err := puzzlestest.MeasureCosts(puzzles.V2, chia.Mojos(1e12))
	require.NoError(t, err)
	t.Logf("%+v", costs)
	require.LessOrEqual(t, costs.Close, uint64(13_000_000))
	require.LessOrEqual(t, costs.SumDispute(), uint64(80_000_000))
}
