package engine

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/dispute"
)

var allPhases = []Phase{
	Handshaking, WaitingForWallet, OfferSent, TransactionPending, Active, ShuttingDown, ShutdownPending,
	GoingOnChain, Unrolling, ResolvedClean, ResolvedUnrolled, ResolvedStale, Failed,
}

// listMonotonicFacts returns the fields of f that never go from true to false.
func listMonotonicFacts(f *phaseFacts) []*bool {
	return []*bool{
		&f.paymentRequested, &f.hasLocalContribution, &f.hasPeerContribution, &f.funded,
		&f.closeAgreed, &f.forceCloseRequested, &f.channelCoinSpent,
	}
}

func implies(a, b bool) bool { return !a || b }

// listConsistentFacts returns every combination of facts that a channel can be in.
func listConsistentFacts() (all []phaseFacts) {
	for stage := range dispute.StageConfirming + 1 {
		for bits := range 1 << 9 {
			f := phaseFacts{stage: stage}
			for i, fact := range append(listMonotonicFacts(&f), &f.resolved, &f.readyToClose) {
				*fact = bits>>i&1 == 1
			}
			isUnspent := stage == dispute.StageUnfunded || stage == dispute.StageConfirming || stage == dispute.StageOpen
			if implies(f.hasLocalContribution || f.hasPeerContribution, f.paymentRequested) &&
				implies(f.funded || f.closeAgreed, f.hasLocalContribution) &&
				implies(stage != dispute.StageUnfunded || f.channelCoinSpent || f.readyToClose, f.funded) &&
				implies(!isUnspent, f.channelCoinSpent) &&
				implies(f.resolved && !f.hasLocalContribution, f.forceCloseRequested) {
				all = append(all, f)
			}
		}
	}
	return all
}

// canFollow reports whether one snapshot can take a channel from before to after.
func canFollow(before, after phaseFacts) bool {
	afterFacts := listMonotonicFacts(&after)
	for i, fact := range listMonotonicFacts(&before) {
		if *fact && !*afterFacts[i] {
			return false
		}
	}
	// A snapshot brings no message, and shows the channel coin only once that is watched.
	return before.hasPeerContribution == after.hasPeerContribution && implies(after.funded || after.closeAgreed, before.hasLocalContribution)
}

// A snapshot may show anything, so this fixes the union of the table's two columns.
func TestThePhaseTableHasExactlyTheDerivableChanges(t *testing.T) {
	t.Parallel()
	all, derivable := listConsistentFacts(), map[[2]Phase]bool{}
	for _, before := range all {
		for _, after := range all {
			if canFollow(before, after) {
				derivable[[2]Phase{before.derivePhase(), after.derivePhase()}] = true
			}
		}
	}
	require.ElementsMatch(t, allPhases, slices.Collect(maps.Keys(phaseTable)))
	for _, from := range allPhases {
		for _, to := range allPhases {
			require.Equal(t, derivable[[2]Phase{from, to}], checkPhaseChange(from, to, true) == nil, "from %s to %s", from, to)
		}
	}
}

func TestTheDocumentedPhaseChangesAreThoseOfTheTable(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/architecture.md")
	require.NoError(t, err)
	groups := map[string][]Phase{
		"spent":    {Unrolling, ResolvedClean, ResolvedUnrolled, ResolvedStale},
		"unfunded": {OfferSent, TransactionPending, Failed},
	}
	parseCell := func(cell string) (phases []Phase) {
		for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(" ,`*", r) }) {
			if phases = append(phases, groups[word]...); groups[word] == nil {
				phases = append(phases, Phase(word))
			}
		}
		return phases
	}
	for _, from := range allPhases {
		_, rest, found := strings.Cut(string(page), "\n| `"+string(from)+"` |")
		require.True(t, found, "no row for %s", from)
		cells := strings.Split(rest, "|")
		byInput, byReorg := parseCell(cells[0]), parseCell(cells[1])
		for _, to := range allPhases {
			isLegal := from == to || slices.Contains(byInput, to)
			require.Equal(t, isLegal, checkPhaseChange(from, to, false) == nil, "from %s to %s", from, to)
			require.Equal(t, isLegal || slices.Contains(byReorg, to), checkPhaseChange(from, to, true) == nil, "from %s to %s by a snapshot", from, to)
		}
	}
}

// SetPhase makes the next change of phase start from phase.
func (c *Channel) SetPhase(phase Phase) { c.phase = phase }
