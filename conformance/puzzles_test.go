//go:build conformance

package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/puzzles/puzzlestest"
)

func TestOurSpendsAreJudgedAsInChia(t *testing.T) {
	chiaRS := startOracle(t)
	for _, c := range puzzlestest.Cases() {
		t.Run(c.FullName(), func(t *testing.T) {
			records, height := c.Chain()
			err := chiaRS.requireSameValidation(t, c.Bundle(), puzzlestest.Network, &chainState{Records: records, TxHeight: height})
			require.True(t, c.Expects(err), "expected %v, got %v", c.ExpectedErr, err)
		})
	}
}
