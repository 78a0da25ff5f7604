package sim

import (
	"errors"
	"math"
	"slices"
	"sort"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
)

// The limits of Chia's simulator.
const (
	poolMaxCost     = 6 * chia.MaxBlockCost
	pendingMaxCost  = chia.MaxBlockCost
	pendingMaxItems = 1000
	seenMaxItems    = 10_000
	maxFee          = 1 << 50

	// minFeeQuoteCost is the bundle cost for which a node reports its pool's
	// minimum fee rate.
	minFeeQuoteCost = 5_000_000
)

var (
	acceptedResult = chain.PushResult{Status: chain.Accepted}
	pendingResult  = chain.PushResult{Status: chain.Pending}
)

// mempool holds bundles that could all confirm in the next transaction block, space allowing.
type mempool struct {
	ledger *ledger

	items  []*mempoolItem // best rate first, then oldest first
	cost   uint64
	byID   map[chia.Hash]*mempoolItem
	byCoin map[chia.Hash][]*mempoolItem

	pending        []*mempoolItem // oldest first
	seen           map[chia.Hash]bool
	congestionRate float64
}

func newMempool(l *ledger) *mempool {
	return &mempool{
		ledger: l,
		byID:   map[chia.Hash]*mempoolItem{}, byCoin: map[chia.Hash][]*mempoolItem{}, seen: map[chia.Hash]bool{},
	}
}

// pushKnown returns the result for bundle id if the pool already knows it,
// without running it again.
func (p *mempool) pushKnown(id chia.Hash) (result chain.PushResult, known bool) {
	if p.byID[id] != nil {
		delete(p.seen, id)
		return acceptedResult, true
	}
	if p.seen[id] {
		return chain.NewRefusal(chain.AlreadySeen), true
	}
	i := slices.IndexFunc(p.pending, func(it *mempoolItem) bool { return it.id == id })
	if i < 0 {
		return chain.PushResult{}, false
	}
	it := p.pending[i]
	p.pending = slices.Delete(p.pending, i, i+1)
	return p.push(it), true
}

// push returns the result for a valid bundle that the pool does not know.
func (p *mempool) push(it *mempoolItem) chain.PushResult {
	result := p.tryAdd(it)
	if result == acceptedResult {
		p.markSeen(it.id)
	}
	return result
}

// markSeen makes the pool refuse bundle id while it is not in the pool. As on a
// node, the mark is cleared only if it is pushed again while in the pool, or an
// input is spent.
func (p *mempool) markSeen(id chia.Hash) {
	if len(p.seen) >= seenMaxItems {
		clear(p.seen)
	}
	p.seen[id] = true
}

func refusalFromError(err error) chain.PushResult {
	cause, _ := errors.AsType[consensus.Error](err)
	return chain.NewRefusal(chain.RefusalCause(cause))
}

// tryAdd adds it to the pool or to the pending list, or refuses it.
func (p *mempool) tryAdd(it *mempoolItem) chain.PushResult {
	switch floor, full := p.minFeeRate(it.Cost); {
	case len(it.Spends) == 0:
		return chain.NewRefusal("INVALID_SPEND_BUNDLE")
	case it.Fee > maxFee:
		return refusalFromError(consensus.ErrFeeTooLarge)
	case full && it.feeRate() < chain.MinFullPoolFeeRate:
		return chain.NewRefusal(chain.FeeNearZero)
	case full && it.feeRate() <= floor:
		return chain.NewRefusal(chain.FeeTooLow)
	}
	switch err := p.checkAgainstLedger(it); {
	case errors.Is(err, consensus.ErrHeightAbsolute), errors.Is(err, consensus.ErrHeightRelative):
		return p.addPending(it)
	case err != nil:
		return refusalFromError(err)
	}
	conflicts := p.findConflicts(it)
	if len(conflicts) > 0 && !it.canReplace(conflicts) {
		return p.addPending(it)
	}
	for _, conflict := range conflicts {
		p.remove(conflict)
	}
	for p.cost+it.Cost > poolMaxCost {
		p.remove(p.items[len(p.items)-1])
	}
	p.insert(it)
	return acceptedResult
}

// checkAgainstLedger computes the window of it, and returns why it cannot
// confirm after the newest transaction block, or nil.
func (p *mempool) checkAgainstLedger(it *mempoolItem) error {
	l := p.ledger
	it.window = windowOf(it.Absolute, 0, 0)
	spent := false
	for _, spend := range it.Spends {
		if spend.Ephemeral {
			continue
		}
		record, exists := l.coins[spend.ID]
		if !exists {
			return consensus.ErrUnknownCoin
		}
		spent = spent || record.Spent != 0
		it.window = it.window.intersect(windowOf(spend.Relative, record.Confirmed, record.Timestamp))
	}
	switch {
	case spent:
		return consensus.ErrDoubleSpend
	case it.window.height.From > 0 && it.window.height.From >= it.window.height.Before:
		return consensus.ErrImpossibleHeightAbsolute
	}
	txHeight := l.txHeight(l.height)
	return it.CheckLocks(l.coins, txHeight, l.timestamp(txHeight))
}

// findConflicts returns the pool's items that cannot confirm together with it.
func (p *mempool) findConflicts(it *mempoolItem) []*mempoolItem {
	var conflicts []*mempoolItem
	for _, spend := range it.Spends {
		for _, other := range p.byCoin[spend.ID] {
			if !it.canDeduplicate(other, spend.ID) && !slices.Contains(conflicts, other) {
				conflicts = append(conflicts, other)
			}
		}
	}
	return conflicts
}

// addPending keeps it to retry at each transaction block, evicting the oldest
// pending items beyond the limits.
func (p *mempool) addPending(it *mempoolItem) chain.PushResult {
	p.pending = append(p.pending, it)
	var cost uint64
	for i, held := range slices.Backward(p.pending) {
		if cost += held.Cost; cost > pendingMaxCost || len(p.pending)-i > pendingMaxItems {
			p.pending = slices.Delete(p.pending, 0, i+1)
			break
		}
	}
	return pendingResult
}

func (p *mempool) insert(it *mempoolItem) {
	at := sort.Search(len(p.items), func(i int) bool { return p.items[i].feeRate() < it.feeRate() })
	p.items = slices.Insert(p.items, at, it)
	p.cost += it.Cost
	p.byID[it.id] = it
	for coin := range it.spendIndexes {
		p.byCoin[coin] = append(p.byCoin[coin], it)
	}
}

func (p *mempool) remove(it *mempoolItem) {
	same := func(other *mempoolItem) bool { return other == it }
	p.items = slices.DeleteFunc(p.items, same)
	p.cost -= it.Cost
	delete(p.byID, it.id)
	for coin := range it.spendIndexes {
		if p.byCoin[coin] = slices.DeleteFunc(p.byCoin[coin], same); len(p.byCoin[coin]) == 0 {
			delete(p.byCoin, coin)
		}
	}
}

// revalidate updates the pool after a transaction block or a reorg.
func (p *mempool) revalidate() {
	items, retry := p.items, p.pending
	p.items, p.pending, p.cost = nil, nil, 0
	clear(p.byID)
	clear(p.byCoin)
	for _, it := range items {
		switch err := p.checkAgainstLedger(it); {
		case err == nil:
			p.insert(it)
		case errors.Is(err, consensus.ErrBeforeHeightAbsolute), errors.Is(err, consensus.ErrBeforeHeightRelative):
			// Expired, and still seen.
		default:
			delete(p.seen, it.id)
			retry = append(retry, it) // a reorg may have made it too early
		}
	}
	for _, it := range retry {
		p.tryAdd(it)
	}
}

// fillBlock returns what the next transaction block would create and spend.
func (p *mempool) fillBlock() (created []output, spends []chia.CoinSpend) {
	var cost uint64
	included := map[chia.Hash]bool{}
	for _, it := range p.items {
		if p.underpays(it) || cost+it.Cost > chia.MaxBlockCost {
			continue
		}
		cost += it.Cost
		for i, spend := range it.Spends {
			if included[spend.ID] {
				continue
			}
			included[spend.ID] = true
			spends = append(spends, it.bundle.Spends[i])
			for _, addition := range spend.Additions {
				out := output{Coin: addition.Coin}
				if len(addition.Hint) == len(chia.Hash{}) {
					out.Hint = new(chia.Hash(addition.Hint))
				}
				created = append(created, out)
			}
		}
	}
	return created, spends
}

// underpays reports whether blocks omit the item because of its fee.
func (p *mempool) underpays(it *mempoolItem) bool {
	return it.Fee < p.ledger.rules.minBlockFee(it.Cost) || p.congestionRate > 0 && it.feeRate() <= p.congestionRate
}

// hasConfirmable reports whether a transaction block made now would confirm
// anything.
func (p *mempool) hasConfirmable() bool { return len(p.items) > 0 && !p.underpays(p.items[0]) }

// minFeeRate returns the rate that a bundle of this cost must exceed, and
// whether the pool is too full for it.
func (p *mempool) minFeeRate(cost uint64) (rate float64, full bool) {
	if p.cost+cost <= poolMaxCost {
		return p.congestionRate, p.congestionRate > 0
	}
	return max(p.congestionRate, p.marginalRate(poolMaxCost-cost)), true
}

// marginalRate returns the best rate among the bundles that do not fit in
// space, or 0 if all do.
func (p *mempool) marginalRate(space uint64) float64 {
	var cost uint64
	for _, it := range p.items {
		if cost += it.Cost; cost > space {
			return it.feeRate()
		}
	}
	return 0
}

// estimateFeeRate returns a rate that gets any bundle into the next block.
func (p *mempool) estimateFeeRate() float64 {
	const space = chia.MaxBlockCost - chia.MaxBundleCost
	if p.congestionRate == 0 && p.cost <= space {
		return 0
	}
	return max(math.Floor(max(p.congestionRate, p.marginalRate(space)))+1, chain.MinFullPoolFeeRate)
}
