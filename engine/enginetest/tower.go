package enginetest

import (
	"context"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

// A TowerMode is how a player's watchtower behaves.
type TowerMode string

// The ways in which towers behave.
const (
	// NoTower also stands for a dead one: nothing is acknowledged, and no latch is broken.
	NoTower TowerMode = ""
	// HonestTower breaks the latch of every state that it can.
	HonestTower TowerMode = "honest"
	// LyingTower acknowledges updates, and breaks nothing.
	LyingTower TowerMode = "lying"
	// ColludingTower breaks the latch of a current state, on a junk signature from the opponent, and
	// of no other.
	ColludingTower TowerMode = "colluding"
	// PinningTower holds the latch of any state in the mempool, with such a break that pays no fee.
	PinningTower TowerMode = "pinning"
)

// towerFee outbids every fee spike of a test.
const towerFee chia.Mojos = 1e11

// A Tower guards one channel for one player. It knows only what the engine exports for towers.
type Tower struct {
	Mode TowerMode
	// Proof is the latest that the tower has acknowledged.
	Proof puzzles.StateProof
	// BreakCount is the number of breaks that it has pushed.
	BreakCount int

	registration *engine.TowerRegistration
	feeCoin      chia.Coin
}

// UpdateTower registers the channel if need be, and sends the peer's latest signature.
func (p *Player) UpdateTower() {
	t, tower := p.table.t, &p.Tower
	registration, ok := p.TowerRegistration()
	if !ok || tower.Mode == NoTower {
		return
	}
	if tower.registration == nil {
		require.Equal(t, registration.Coin.PuzzleHash, registration.Puzzle.Output().PuzzleHash)
		tower.registration = &registration
	}
	if state, _ := p.PeerSignedState(); state.Sequence > tower.Proof.Sequence {
		tower.Proof = state.Proof()
		require.NoError(t, tower.Proof.Verify(registration.Puzzle.ID, registration.Puzzle.Players[registration.Side.Other()].StateKey))
	}
}

// Coverage is that of what the player's tower has acknowledged.
func (p *Player) Coverage() engine.Coverage { return p.ComputeCoverage(p.Tower.Proof.Sequence) }

// GetCovered has the potato passed as an idle session does, and updates the tower.
func (p *Player) GetCovered() {
	p.SeekCoverage()
	p.Step()
	p.table.Deliver()
	p.UpdateTower()
}

// CheckCoverage compares the amount at risk with each state that the peer holds, and that the tower
// could not stop.
func (p *Player) CheckCoverage() {
	status, coverage := p.Status(), p.Coverage()
	for _, state := range p.peer.States {
		if (puzzles.Latch{Sequence: state.Sequence}).CanBreak(p.Tower.Proof.Sequence) {
			continue
		}
		var paid chia.Mojos
		for _, output := range state.Outputs {
			if output.PuzzleHash == p.Config.PayoutPuzzleHash {
				paid = output.Amount
			}
		}
		require.GreaterOrEqual(p.table.t, paid+coverage.AtRisk, status.LocalBalance+status.LocalInPlay, "%s in state %d", p.Name, state.Sequence)
	}
}

// runTower lets the player's tower read the chain, whether or not the player is running.
func (p *Player) runTower() {
	tower, chain := &p.Tower, p.table.Chain
	latch, coin, found := p.findUnspentLatch()
	if !found {
		return
	}
	proof, fee := tower.Proof, towerFee
	switch isStale := latch.CanBreak(proof.Sequence); {
	case tower.Mode == HonestTower && isStale:
	case tower.Mode == ColludingTower && !isStale:
		proof = p.peer.signJunkState(latch.Sequence + 2)
	case tower.Mode == PinningTower:
		proof, fee = p.peer.signJunkState(latch.Sequence+2), 0
	default:
		return
	}
	// The remark makes the bundle differ from one that a reorg has undone.
	remark := chia.Condition(chia.OpRemark, clvm.Uint(uint64(tower.BreakCount)))
	feeSpend := outsidePuzzle.Spend(tower.feeCoin, remark, chia.CreateCoin(outsidePuzzleHash, tower.feeCoin.Amount-fee))
	bundle, err := chia.Join(latch.Break(coin, proof).Sign(chain.Net(), tower.registration.Key), feeSpend.Sign(chain.Net(), outsideKey))
	require.NoError(p.table.t, err)
	tower.BreakCount++
	p.table.t.Logf("height %d: %s's %s tower pushes a break: %v", chain.Tip().Height, p.Name, tower.Mode, chain.Submit(bundle))
}

// findUnspentLatch returns the latch of the opponent's unroll, if no bundle in the mempool spends it.
func (p *Player) findUnspentLatch() (latch puzzles.Latch, coin chia.Coin, found bool) {
	t, chain, registration, ctx := p.table.t, p.table.Chain, p.Tower.registration, context.Background()
	if registration == nil {
		return latch, coin, false
	}
	children, err := chain.CoinsByParent(ctx, []chia.Hash{registration.Coin.ID()})
	require.NoError(t, err)
	if len(children) == 0 || children[0].Spent+children[len(children)-1].Spent != 0 {
		return latch, coin, false
	}
	spend, err := chain.Spend(ctx, registration.Coin.ID(), children[0].Confirmed)
	require.NoError(t, err)
	latch, found, err = registration.Puzzle.FindLatch(spend.Solution)
	require.NoError(t, err)
	if !found || latch.Publisher == int(registration.Side) {
		return latch, coin, false
	}
	coin = latch.Output().ChildOf(registration.Coin)
	items, err := chain.MempoolItems(ctx, coin.ID())
	require.NoError(t, err)
	return latch, coin, len(items) == 0
}

// signJunkState signs a state that no channel has reached.
func (p *Player) signJunkState(sequence uint64) puzzles.StateProof {
	d, _ := p.Introspect()
	state := puzzles.State{Sequence: sequence}
	return puzzles.SignedState{State: state, Signature: d.Keys.State.Sign(state.Digest(d.Puzzle.ID))}.Proof()
}

// SleepBlockCount is how long Sleep keeps a player away.
const SleepBlockCount = 10_000

// Sleep stops the player, and has the opponent publish state and finish it if it can. The player
// returns after SleepBlockCount blocks.
func (p *Player) Sleep(state puzzles.SignedState) {
	table := p.table
	p.Stopped = true
	p.peer.PublishState(state)
	for end := table.Chain.Tip().Height + 2*p.Config.Terms.UnrollTimeout; table.Chain.Tip().Height < end; {
		table.Farm(1)
	}
	table.Chain.Farm(SleepBlockCount)
	p.peer.tryToFinish(state.State)
	p.Stopped = false
	table.ObserveChain()
}

// tryToFinish pushes both forms of the finish of the player's published state, whatever its engine
// thinks of their chances.
func (p *Player) tryToFinish(state puzzles.State) {
	d, _ := p.Introspect()
	unroll := puzzles.Unroll{Channel: d.Puzzle, Publisher: int(d.Config.Side), State: state}
	coin := unroll.Output().ChildOf(d.Coin)
	for _, spends := range [][]chia.CoinSpend{
		{unroll.Finish(coin).CoinSpend(), unroll.Latch().Release(coin).CoinSpend()},
		{unroll.FinishWithoutLatch(coin).CoinSpend()},
	} {
		p.table.Chain.Submit(p.table.joinOutsideFee(chia.SpendBundle{Spends: spends}, towerFee))
	}
	p.table.farmTransactionBlock()
}
