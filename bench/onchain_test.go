package main

import (
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles/puzzlestest"
)

// BenchmarkOnChain reports consensus costs in millions. They do not depend on the machine.
func BenchmarkOnChain(b *testing.B) {
	for _, version := range protocol.Versions {
		b.Run("v"+path.Base(version.Name), func(b *testing.B) {
			for b.Loop() {
				costs, err := puzzlestest.MeasureCosts(version.Puzzles, 1e12)
				require.NoError(b, err)
				b.ReportMetric(float64(costs.Close)/1e6, "close")
				b.ReportMetric(float64(costs.SumDispute())/1e6, "dispute")
				b.ReportMetric(float64(enginetest.MeasureCleanSession(quietBenchmark{b}, version))/1e6, "session")
				b.ReportMetric(float64(enginetest.MeasureBlocksToLeave(quietBenchmark{b}, version)), "blocks")
			}
		})
	}
}
