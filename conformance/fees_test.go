//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/games/catalog"
)

const (
	// requiredRate, in mojos per cost, is not taken from package fees, so that it tests that package.
	requiredRate = 5
	// postForkFlags are those of a mempool after the 3.0 fork.
	postForkFlags = 0xb8a2b1f
)

// An era is one side of Chia's 3.0 hard fork.
type era string

const (
	beforeFork era = "before"
	afterFork  era = "after"
)

var eras = []era{beforeFork, afterFork}

func TestEveryKindOfBundlePaysEnoughBeforeAndAfterTheFork(t *testing.T) {
	interpreter := os.Getenv("FORK_PYTHON")
	require.NotEmpty(t, interpreter, "FORK_PYTHON must name a Python whose chia_rs has the 3.0 fork: use make conformance")
	audit := &feeAudit{t: t, oracle: startOracleWith(t, interpreter), kinds: map[string]*kindSummary{}}

	audit.runSimulations()
	audit.runWalletScenarios()
	audit.runCheatScenarios()
	for _, nodeEra := range eras {
		audit.runRivalScenarios(nodeEra)
	}

	t.Log(audit.formatTable())
	require.Subset(t, slices.Collect(maps.Keys(audit.kinds)), listExpectedKinds())
	for kind, summary := range audit.kinds {
		for _, e := range eras {
			assert.Contains(t, summary.lowestRates, e, "no %s was measured %s the fork", kind, e)
			assert.GreaterOrEqual(t, summary.lowestRates[e], float64(requiredRate), "the lowest rate of a %s %s the fork", kind, e)
		}
		assert.False(t, summary.lowestCostRatio == 1 && summary.highestCostRatio == 1, "the fork did not change the cost of any %s", kind)
	}
}

func listExpectedKinds() []string {
	kinds := []string{
		"funding, 0 of 2 wallets send", "funding, 1 of 2 wallets send", "funding, 2 of 2 wallets send",
		"close", "unroll", "preempt", "finish", "agree", "move", "accept", "timeout", "sweep", "top-up", "rival",
	}
	for _, game := range catalog.Standard() {
		kinds = append(kinds, "slash, "+game.Info().Name)
	}
	return kinds
}

// A feeAudit has chia_rs measure the bundles of honest players, and summarizes them by kind.
type feeAudit struct {
	t      *testing.T
	oracle *oracle
	kinds  map[string]*kindSummary
}

type kindSummary struct {
	bundleCount int
	lowestRates map[era]float64
	// The ratios are of a bundle's cost after the fork to its cost before.
	lowestCostRatio, highestCostRatio float64
}

func (a *feeAudit) runSimulations() {
	const seedCount = 50
	for seed := range uint64(seedCount) {
		a.recordTable(enginetest.Simulate(quietT{a.t}, seed, sim.MainnetRules, nil).Table, beforeFork)
	}
}

// runWalletScenarios has each pair of wallet kinds fund a channel and top up its reserve, once while
// fees are high and once at the lowest rate.
func (a *feeAudit) runWalletScenarios() {
	modes := []enginetest.WalletMode{enginetest.Unpushed, enginetest.Sends}
	for _, first := range modes {
		for _, second := range modes {
			options := enginetest.Options{Wallets: [2]enginetest.WalletMode{first, second}}
			table := newMainnetTable(a.t, options)
			playCongestedHand(a.t, table, catalog.Standard()[0])
			a.recordTable(table, beforeFork)

			options.Configure = func(config *engine.Config) { config.FeeReserve = 5e8 } // too little for an unroll and its finish
			table = newMainnetTable(a.t, options)
			table.Open()
			table.A.ForceClose()
			table.A.Step()
			table.Finish()
			require.Positive(a.t, table.A.TopUpCount)
			a.recordTable(table, beforeFork)
		}
	}
}

func (a *feeAudit) runCheatScenarios() {
	for _, game := range catalog.Standard() {
		for _, kind := range cheat.Kinds(game.Info().Name) {
			table, role := newCheatTable(a.t, kind)
			playAgainstCheater(a.t, table, role, game)
			a.recordTable(table, beforeFork)
		}
	}
}

// runRivalScenarios has A pay for rivals while its node reports the costs of nodeEra.
func (a *feeAudit) runRivalScenarios(nodeEra era) {
	for _, game := range catalog.Standard() {
		table, role := newCheatTable(a.t, "pin")
		table.A.Source.Source = eraSource{table.Chain, a, nodeEra}
		playAgainstCheater(a.t, table, role, game)
		a.recordTable(table, nodeEra)

		table = newMainnetTable(a.t, enginetest.Options{})
		for _, p := range table.Players() {
			p.Source.Source = eraSource{table.Chain, a, nodeEra}
		}
		playPinnedHand(a.t, table, game)
		a.recordTable(table, nodeEra)
	}
}

// An eraSource reports each mempool item at the cost that chia_rs gives it in one era.
type eraSource struct {
	*sim.Chain
	audit *feeAudit
	era   era
}

var _ chain.Source = eraSource{}

func (s eraSource) MempoolItems(ctx context.Context, coinID chia.Hash) ([]chia.MempoolItem, error) {
	items, err := s.Chain.MempoolItems(ctx, coinID)
	for i, item := range items {
		items[i].Cost = s.audit.measureBundle(item.Bundle, s.Net(), s.era).Cost
	}
	return items, err
}

// recordTable measures what the honest players have pushed. A rival's price comes from the cost that
// the node reports, so it is judged only in nodeEra. Every other bundle is judged in both.
func (a *feeAudit) recordTable(table *enginetest.Table, nodeEra era) {
	for _, p := range table.Players() {
		if p.Tamper != nil {
			continue
		}
		for _, push := range p.Pushed {
			responses := map[era]oracleResponse{}
			for _, e := range eras {
				responses[e] = a.measureBundle(push.Bundle, table.Chain.Net(), e)
			}
			costRatio := float64(responses[afterFork].Cost) / float64(responses[beforeFork].Cost)
			if push.Purpose == engine.PurposeRival {
				responses = map[era]oracleResponse{nodeEra: responses[nodeEra]}
			}
			a.recordBundle(classifyPush(table, p, push), responses, costRatio)
		}
	}
}

// classifyPush returns the purpose of p's push, with the wallet kinds of a funding or the game of a slash.
func classifyPush(table *enginetest.Table, p *enginetest.Player, push engine.Push) string {
	if push.Purpose == engine.PurposeFunding {
		senders := slices.DeleteFunc(table.Players(), func(p *enginetest.Player) bool { return !p.Config.WalletSends })
		return fmt.Sprintf("funding, %d of 2 wallets send", len(senders))
	}
	for _, game := range p.EndedGames {
		if push.Purpose == engine.PurposeSlash && game.Coin == push.Bundle.Spends[0].Coin.ID() {
			return "slash, " + game.Hand.Terms.Game
		}
	}
	return string(push.Purpose)
}

func (a *feeAudit) measureBundle(bundle chia.SpendBundle, network chia.Network, e era) oracleResponse {
	response := a.oracle.query(a.t, map[string]any{"bundle": bundle, "agg_sig_data": network.AggSigData, "max_cost": chia.MaxBundleCost, "fork": e})
	require.Empty(a.t, response.Refusal, "%s the fork", e)
	require.Equal(a.t, e == afterFork, response.Flags == postForkFlags, "the flags %s the fork are %#x", e, response.Flags)
	return response
}

func (a *feeAudit) recordBundle(kind string, responses map[era]oracleResponse, costRatio float64) {
	summary := a.kinds[kind]
	if summary == nil {
		summary = &kindSummary{lowestRates: map[era]float64{}, lowestCostRatio: math.Inf(1)}
		a.kinds[kind] = summary
	}
	summary.bundleCount++
	summary.lowestCostRatio, summary.highestCostRatio = min(summary.lowestCostRatio, costRatio), max(summary.highestCostRatio, costRatio)
	for e, response := range responses {
		rate := float64(response.Fee) / float64(response.Cost)
		if lowest, exists := summary.lowestRates[e]; !exists || rate < lowest {
			summary.lowestRates[e] = rate
		}
	}
}

func (a *feeAudit) formatTable() string {
	var text strings.Builder
	writer := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(writer, "\nkind\tbundles\tlowest rate before\tlowest rate after\tcost after / before")
	for _, kind := range slices.Sorted(maps.Keys(a.kinds)) {
		s := a.kinds[kind]
		fmt.Fprintf(writer, "%s\t%d\t%.3f\t%.3f\t%.3f to %.3f\n",
			kind, s.bundleCount, s.lowestRates[beforeFork], s.lowestRates[afterFork], s.lowestCostRatio, s.highestCostRatio)
	}
	require.NoError(a.t, writer.Flush())
	return text.String()
}
