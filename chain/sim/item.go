package sim

import (
	"bytes"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
)

// minFeeIncrease is how much more a replacement must pay than all the items
// that it replaces.
const minFeeIncrease = 10_000_000

// mempoolItem is a valid bundle that is in the mempool or pending.
type mempoolItem struct {
	*consensus.Effects
	id           chia.Hash
	bundle       chia.SpendBundle
	spendIndexes map[chia.Hash]int // index in the bundle, by coin ID
	window       validityWindow
}

// validityWindow is when a bundle may confirm. A replacement must have the same
// one.
type validityWindow struct {
	height        consensus.Window
	beforeSeconds uint64
}

var unboundedWindow = validityWindow{height: consensus.Window{Before: consensus.Never}, beforeSeconds: consensus.Never}

func (w validityWindow) intersect(other validityWindow) validityWindow {
	return validityWindow{
		height:        consensus.Window{From: max(w.height.From, other.height.From), Before: min(w.height.Before, other.height.Before)},
		beforeSeconds: min(w.beforeSeconds, other.beforeSeconds),
	}
}

// windowOf converts locks, relative to height and seconds, into a
// validityWindow.
func windowOf(locks consensus.Locks, height uint32, seconds uint64) validityWindow {
	shift := func(bound, origin uint64) uint64 { return bound + min(origin, consensus.Never-bound) }
	w := validityWindow{beforeSeconds: shift(locks.Seconds.Before, seconds)}
	w.height.Before = shift(locks.Height.Before, uint64(height))
	if locks.Height.From > 0 {
		w.height.From = shift(locks.Height.From, uint64(height))
	}
	return w
}

func newMempoolItem(id chia.Hash, bundle chia.SpendBundle, effects *consensus.Effects) *mempoolItem {
	it := &mempoolItem{Effects: effects, id: id, bundle: bundle, spendIndexes: make(map[chia.Hash]int, len(effects.Spends))}
	for i, spend := range effects.Spends {
		it.spendIndexes[spend.ID] = i
	}
	return it
}

func (it *mempoolItem) feeRate() float64 { return float64(it.Fee) / float64(it.Cost) }

// canDeduplicate reports whether it and other, which both spend coin, can both
// confirm: they can if their spends of it are identical and unsigned.
func (it *mempoolItem) canDeduplicate(other *mempoolItem, coin chia.Hash) bool {
	i, j := it.spendIndexes[coin], other.spendIndexes[coin]
	return it.Spends[i].Dedup && other.Spends[j].Dedup && bytes.Equal(it.bundle.Spends[i].Solution, other.bundle.Spends[j].Solution)
}

// canReplace applies Chia's replacement rules to it and conflicts.
func (it *mempoolItem) canReplace(conflicts []*mempoolItem) bool {
	var fees chia.Mojos
	var cost uint64
	requiredWindow := unboundedWindow
	for _, conflict := range conflicts {
		dropsSpend := slices.ContainsFunc(conflict.Spends, func(spend consensus.Spend) bool {
			i, spent := it.spendIndexes[spend.ID]
			return !spent || spend.Dedup && !it.Spends[i].Dedup
		})
		if dropsSpend {
			return false
		}
		fees, cost, requiredWindow = fees+conflict.Fee, cost+conflict.Cost, requiredWindow.intersect(conflict.window)
	}
	return it.feeRate() > float64(fees)/float64(cost) && it.Fee >= fees+minFeeIncrease && it.window == requiredWindow
}
