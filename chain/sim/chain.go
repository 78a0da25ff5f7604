// Package sim is a strict Chia chain for practice and tests. It runs every
// puzzle, checks every signature, lock and cost, and keeps a mempool by a full
// node's rules.
//
// A [Chain] is deterministic: it has no clock or goroutine, and changes only
// through its methods. A [Node] adds a farmer, a full node's RPC and,
// optionally, a database that survives a restart.
package sim

import (
	"sync"
	"time"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
)

// defaultGenesisTime is the timestamp of height 0 for a Chain that no Node
// runs.
const defaultGenesisTime = 1_800_000_000

// Chain is a simulated chain and its mempool. It is a [chain.Source], and is
// safe for concurrent use.
type Chain struct {
	blockTime time.Duration // of the Node that farms it, if one does

	network chia.Network

	mu      sync.Mutex
	ledger  *ledger
	pool    *mempool
	grants  []output // from the faucet, for the next transaction block
	onPush  func(chia.SpendBundle, chain.PushResult)
	newPeak chan struct{} // closed and replaced at each change of peak
}

// New returns a chain at height 0 with [FreeRules]. Signatures made for another genesis are not valid on it.
func New(genesis chia.Hash) *Chain { return NewWithRules(genesis, FreeRules) }

// NewWithRules is [New] for a chain with the given rules.
func NewWithRules(genesis chia.Hash, rules Rules) *Chain {
	return newChain(newLedger(genesis, defaultGenesisTime, rules))
}

func newChain(l *ledger) *Chain {
	network := chia.Network{Name: l.rules.networkName(), Prefix: chia.Simulator.Prefix, Genesis: l.genesis, AggSigData: l.genesis}
	return &Chain{network: network, ledger: l, pool: newMempool(l), newPeak: make(chan struct{})}
}

// Net is the chain's network.
func (c *Chain) Net() chia.Network { return c.network }

// Submit pushes bundle to the mempool. The chain retains bundle, so the caller
// must not modify it.
func (c *Chain) Submit(bundle chia.SpendBundle) chain.PushResult {
	result := c.validateAndPush(bundle)
	c.mu.Lock()
	onPush := c.onPush
	c.mu.Unlock()
	if onPush != nil {
		onPush(bundle, result)
	}
	return result
}

// validateAndPush runs bundle outside the lock, so that a costly one blocks no
// other caller.
func (c *Chain) validateAndPush(bundle chia.SpendBundle) chain.PushResult {
	id := bundle.ID()
	c.mu.Lock()
	result, known := c.pool.pushKnown(id)
	c.mu.Unlock()
	if known {
		return result
	}
	effects, err := consensus.Validate(bundle, c.network)

	c.mu.Lock()
	defer c.mu.Unlock()
	if result, known := c.pool.pushKnown(id); known {
		return result
	}
	if err != nil {
		c.pool.markSeen(id)
		return refusalFromError(err)
	}
	return c.pool.push(newMempoolItem(id, bundle, effects))
}

// OnPush registers callback for every bundle submitted from now on, with its
// result.
func (c *Chain) OnPush(callback func(chia.SpendBundle, chain.PushResult)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onPush = callback
}

// SetCongestion simulates a pool and blocks full of other bundles that pay rate mojos
// per cost. A bundle that pays no more is refused or, if it is already in the
// pool, stays unconfirmed. A rate of 0 ends the congestion.
func (c *Chain) SetCongestion(rate float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pool.congestionRate = rate
}

// Faucet returns a coin of amount at puzzleHash, which the next transaction
// block will mint.
func (c *Chain) Faucet(puzzleHash chia.Hash, amount chia.Mojos) chia.Coin {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.addGrant(puzzleHash, amount)
}

func (c *Chain) addGrant(puzzleHash chia.Hash, amount chia.Mojos) chia.Coin {
	parent := deriveHash(c.ledger.hash(c.ledger.height), uint64(len(c.grants)))
	coin := chia.Coin{Parent: parent, PuzzleHash: puzzleHash, Amount: amount}
	c.grants = append(c.grants, output{Coin: coin})
	return coin
}

// Farm adds blocks. Each is a transaction block if the rules allow one at its height.
func (c *Chain) Farm(blocks uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for target := c.ledger.height + blocks; c.ledger.height < target; {
		c.applyUpdate(c.planFarm(target))
	}
}

// FarmWithoutTx adds non-transaction blocks, which confirm nothing and do not
// advance locks, like most of Chia's.
func (c *Chain) FarmWithoutTx(blocks uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for range blocks {
		c.applyUpdate(c.planNonTxBlock())
	}
}

// Reorg replaces the newest depth blocks with depth+extra empty ones. The
// spends undone do not return to the pool.
func (c *Chain) Reorg(depth, extra uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applyUpdate(c.planFork(depth, c.ledger.height+extra))
}

// Revert drops the newest depth blocks, so that others can be farmed at their heights.
func (c *Chain) Revert(depth uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applyUpdate(c.planFork(depth, 0))
}

// planFarm returns the update for the next transaction block, or for the other
// blocks before it. It extends to height target, and never beyond, if no later
// block can confirm anything.
func (c *Chain) planFarm(target uint32) ledgerUpdate {
	l := c.ledger
	b := &block{Height: l.height + 1, Branch: l.branch}
	update := ledgerUpdate{keepHeight: l.height, height: b.Height, branch: l.branch}
	idle := !c.pool.hasConfirmable() && len(c.pool.pending) == 0
	if nextTxHeight := l.rules.floorTxHeight(l.height) + l.rules.txInterval(); b.Height < nextTxHeight {
		update.height = min(target, nextTxHeight-1)
		idle = idle && len(c.grants) == 0
	} else {
		b.Created, b.Spends = c.pool.fillBlock()
		b.Created = append(b.Created, c.grants...)
	}
	if len(b.Created) > 0 || len(b.Spends) > 0 || b.Branch != l.branchAt(l.height) {
		update.block = b
	}
	if idle {
		update.height = target
	}
	return update
}

func (c *Chain) planNonTxBlock() ledgerUpdate {
	l := c.ledger
	b := &block{Height: l.height + 1, Branch: l.branch, NoTx: true}
	return ledgerUpdate{keepHeight: l.height, block: b, height: b.Height, branch: l.branch}
}

// planFork returns an update that drops up to depth blocks, then adds empty
// ones up to height.
func (c *Chain) planFork(depth, height uint32) ledgerUpdate {
	l := c.ledger
	update := ledgerUpdate{keepHeight: l.height - min(depth, l.height), branch: l.branch + 1}
	if update.height = max(update.keepHeight, height); update.height > update.keepHeight {
		update.block = &block{Height: update.keepHeight + 1, Branch: update.branch}
	}
	return update
}

// applyUpdate applies update to the ledger and the mempool, and wakes
// AwaitBlock.
func (c *Chain) applyUpdate(update ledgerUpdate) {
	l := c.ledger
	oldBranch, oldTxHeight := l.branch, l.txHeight(l.height)
	l.apply(update)
	if update.block != nil && len(update.block.Created) > 0 {
		c.grants = nil
	}
	if l.branch != oldBranch || l.txHeight(l.height) != oldTxHeight {
		c.pool.revalidate()
	}
	close(c.newPeak)
	c.newPeak = make(chan struct{})
}
