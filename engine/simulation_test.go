package engine_test

import (
	"flag"
	"fmt"
	"runtime/debug"
	"testing"

	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed to simulate")
	seeds     = flag.Uint64("seeds", 300, "how many seeds to simulate")
)

// TestMain trades memory for speed: these tests are short of CPU, and verify only what they have signed.
func TestMain(m *testing.M) {
	debug.SetGCPercent(800)
	chia.EnableSignatureCache()
	m.Run()
}

// bufferedLogger keeps a seed's log back unless it fails, so that a long run needs no memory.
type bufferedLogger struct {
	*testing.T
	seed uint64
	log  []string
}

func (q *bufferedLogger) Logf(format string, args ...any) {
	q.log = append(q.log, fmt.Sprintf(format, args...))
}

func (q *bufferedLogger) Errorf(format string, args ...any) {
	for _, line := range q.log {
		q.Log(line)
	}
	q.T.Errorf(format, args...)
	q.T.Errorf("replay with: go test ./engine -run %s -seed %d -seeds 1", q.Name(), q.seed)
}

func TestSimulation(t *testing.T) {
	t.Parallel()
	for _, rules := range []sim.Rules{sim.FreeRules, sim.MainnetRules} {
		t.Run(rules.String(), func(t *testing.T) {
			t.Parallel()
			simulate(t, rules)
		})
	}
}

func simulate(t *testing.T, rules sim.Rules) {
	outcomes := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s := enginetest.Simulate(&bufferedLogger{T: t, seed: seed}, seed, rules, nil)
		for kind, count := range s.Faults {
			outcomes["fault "+kind] += count
		}
		for _, p := range s.Players() {
			outcomes["top-up"] += p.TopUpCount
			if p.Tower.BreakCount > 0 {
				outcomes[string(p.Tower.Mode)+" break"]++
			}
		}
		outcomes[s.Version.Name+" "+string(s.A.Status().Phase)]++
		for _, game := range s.A.EndedGames {
			outcomes[game.Hand.Terms.Game+" "+string(game.Result.Ending)]++
		}
	}
	t.Log(outcomes)
}
