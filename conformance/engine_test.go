//go:build conformance

package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
	"hotpotato/games"
	"hotpotato/games/catalog"
)

// Every bundle of every scripted dispute and of some simulated ones, cheats
// included, is validated by chia_rs against the chain's state at that time, and
// again with its signature removed.
func TestChiaAgreesOnEveryBundleOfTheEngine(t *testing.T) {
	t.Run("scripts", func(t *testing.T) {
		watch := makeBundleChecker(t)
		scripts, err := filepath.Glob("../engine/testdata/*.script")
		require.NoError(t, err)
		require.NotEmpty(t, scripts)
		for _, path := range scripts {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			for _, version := range protocol.Versions {
				enginetest.RunScript(t, string(text), version, watch)
			}
		}
	})
	t.Run("free rules", func(t *testing.T) {
		pushes := simulateSeeds(t, sim.FreeRules, 100, makeBundleChecker(t))
		require.Subset(t, listPurposes(pushes), freePurposes)
	})
	t.Run("mainnet rules", func(t *testing.T) {
		watch := makeBundleChecker(t)
		pushes := simulateSeeds(t, sim.MainnetRules, 50, watch)
		for _, play := range []func(*testing.T, *enginetest.Table, games.Game){playPinnedHand, playCongestedHand} {
			for _, version := range protocol.Versions {
				table := newMainnetTable(t, enginetest.Options{Version: version})
				watch(table.Chain)
				play(t, table, catalog.Standard()[0])
				pushes = slices.Concat(pushes, table.A.Pushed, table.B.Pushed)
			}
		}
		require.Subset(t, listPurposes(pushes), append(freePurposes, engine.PurposeTopUp, engine.PurposeRival))
		require.True(t, slices.ContainsFunc(pushes, hasSeveralFeeSpends), "no unroll was paid for from several coins")
	})
}

// freePurposes are those that occur on a network with no fees.
var freePurposes = []engine.Purpose{
	engine.PurposeFunding, engine.PurposeClose, engine.PurposeUnroll, engine.PurposePreempt, engine.PurposeFinish,
	engine.PurposeAgree, engine.PurposeMove, engine.PurposeAccept, engine.PurposeTimeout, engine.PurposeSlash, engine.PurposeSweep,
}

func simulateSeeds(t *testing.T, rules sim.Rules, seedCount uint64, watch func(*sim.Chain)) (pushes []engine.Push) {
	for seed := range seedCount {
		s := enginetest.Simulate(quietT{t}, seed, rules, watch)
		pushes = slices.Concat(pushes, s.A.Pushed, s.B.Pushed)
	}
	return pushes
}

func listPurposes(pushes []engine.Push) (purposes []engine.Purpose) {
	for _, push := range pushes {
		if !slices.Contains(purposes, push.Purpose) {
			purposes = append(purposes, push.Purpose)
		}
	}
	return purposes
}

func hasSeveralFeeSpends(push engine.Push) bool {
	return push.Purpose == engine.PurposeUnroll && len(push.Bundle.Spends) > 2
}

// makeBundleChecker returns a function that has chia_rs validate every bundle
// pushed to a chain.
func makeBundleChecker(t *testing.T) func(*sim.Chain) {
	o := startOracle(t)
	checked := map[chia.Hash]bool{}
	t.Cleanup(func() { t.Logf("%d bundles", len(checked)) })
	return func(simulator *sim.Chain) {
		simulator.OnPush(func(bundle chia.SpendBundle, result chain.PushResult) {
			if checked[bundle.ID()] {
				return
			}
			checked[bundle.ID()] = true
			require.NoError(t, o.requireSameValidation(t, bundle, simulator.Net(), nil))
			if result.Status == chain.Accepted {
				require.NoError(t, o.requireSameValidation(t, bundle, simulator.Net(), chainStateFor(t, simulator, bundle)))
			}
			if bundle.Signature != (chia.Signature{}) && bundle.Signature != (chia.Signature{0xc0}) {
				bundle.Signature = chia.Signature{}
				require.Error(t, o.requireSameValidation(t, bundle, simulator.Net(), nil))
			}
		})
	}
}

func chainStateFor(t *testing.T, simulator *sim.Chain, bundle chia.SpendBundle) *chainState {
	var ids []chia.Hash
	for _, spend := range bundle.Spends {
		ids = append(ids, spend.Coin.ID())
	}
	records, err := simulator.CoinsByID(t.Context(), ids)
	require.NoError(t, err)
	state := &chainState{Records: map[chia.Hash]chia.CoinRecord{}, TxHeight: simulator.Tip().TxHeight}
	for _, record := range records {
		state.Records[record.ID()] = record
		state.Timestamp = max(state.Timestamp, record.Timestamp) // our spends have no time locks
	}
	return state
}
