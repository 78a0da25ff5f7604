package tower

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/fees"
)

func TestOnlyTheOpponentsStaleStateIsBroken(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	for side := range 2 {
		for _, test := range []struct {
			isOwn             bool
			published, latest uint64
			isBroken          bool
		}{
			{false, 0, 2, true}, {false, 3, 5, true}, {false, 0, math.MaxUint64, true},
			{false, 4, 5, false}, {false, 6, 5, false}, {true, 0, 5, false},
		} {
			c, publisher := f.openChannel(side, test.latest), 1-side
			if test.isOwn {
				publisher = side
			}
			balance := f.server.Stats().Balance
			p := f.publish(c, publisher, test.published)
			f.farmTxBlocks(2)
			name := fmt.Sprintf("side %d: %+v", side, test)
			require.Equal(t, test.isBroken, f.isBroken(p), name)
			fee := balance - f.server.Stats().Balance
			require.Equal(t, test.isBroken, fee > 0, name)
			require.LessOrEqual(t, fee, fees.NewSchedule(f.chain.Net(), 0).Price(breakCost), "the fee that is set aside suffices")

			f.chain.Farm(unrollTimeout)
			require.Equal(t, test.isBroken, f.submitFinish(c, p, xch/1000).Status == chain.Refused, name)
		}
	}
	require.Equal(t, BreakCounts{Confirmed: 6}, f.server.Stats().Breaks)
}

func TestAnUpdateAfterTheUnrollStillBreaksIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(0, 1)
	p := f.publish(c, 1, 1)
	f.farmTxBlocks(2)
	require.False(t, f.isBroken(p))
	f.register(c, 3)
	f.farmTxBlocks(2)
	require.True(t, f.isBroken(p))
}

func TestABreakIsRaisedThroughCongestionAndARestart(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(0, 5)
	p := f.publish(c, 1, 0)
	f.farmTxBlocks(1)
	f.chain.SetCongestion(600)
	f.farmTxBlocks(1)
	require.Equal(t, 1, f.server.Stats().Breaks.Pending)
	bid := f.server.breaker.bids[p.latchCoin.ID()]
	f.stop()
	f.start()
	require.Equal(t, bid, f.server.breaker.bids[p.latchCoin.ID()])
	f.farmTxBlocks(unrollTimeout/txInterval - 2)
	require.True(t, f.isBroken(p))
}

// pin puts a free break of p in the mempool, joined to a coin of the cheater and padded by paddingSize bytes.
func (f *fixture) pin(c *testChannel, p published, paddingSize int) {
	free := p.Latch().Break(p.latchCoin, c.buildUpdate(99).Proof).Sign(f.chain.Net(), c.towerKeys[c.Side])
	padding := chia.Condition(chia.OpRemark, clvm.Atom(make([]byte, paddingSize)))
	require.Equal(f.t, chain.Accepted, f.submit(c, 0, free, padding).Status)
}

func TestARivalBreakIsPaidFor(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(0, 5)
	p := f.publish(c, 1, 0)
	f.chain.Farm(txInterval)
	f.pin(c, p, 100)
	f.check()
	f.chain.SetCongestion(15) // so that the tower must replace its own fee spend in the rival
	f.farmTxBlocks(4)
	require.True(t, f.isBroken(p))
}

func TestAReleaseIsNeverPaidFor(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(0, 5)
	p := f.publish(c, 1, 0)
	f.chain.Farm(2 * unrollTimeout)
	require.Equal(t, chain.Accepted, f.submitFinish(c, p, 0).Status)
	f.farmTxBlocks(4)
	require.Zero(t, f.readCoin(p.coin).Spent)

	require.Equal(t, BreakCounts{Pending: 1}, f.server.Stats().Breaks)
}

func TestAnUnpayableRivalHoldsUpNoOtherBreakAndCannotDrainTheWallet(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	pinned, other := f.openChannel(0, 5), f.openChannel(1, 5)
	first := f.publish(pinned, 1, 0)
	f.chain.Farm(txInterval)
	f.pin(pinned, first, (chia.MaxBundleCost-22_000_000)/chia.CostPerByte)
	f.farmTxBlocks(unrollTimeout/txInterval - 1)
	require.False(t, f.isBroken(first))
	require.Less(t, f.server.breaker.bids[first.latchCoin.ID()].Fee, xch/100)

	second := f.publish(other, 0, 0)
	f.farmTxBlocks(2)
	require.True(t, f.isBroken(second))
}

func TestObstructedBreaksCannotHoldEveryFeeCoin(t *testing.T) {
	t.Parallel()
	f := newFixture(t, minFeeCoinAmount) // one coin, too small to split
	pinned, other := f.openChannel(0, 5), f.openChannel(1, 5)
	first := f.publish(pinned, 1, 0)
	f.chain.Farm(txInterval)
	f.pin(pinned, first, (chia.MaxBundleCost-22_000_000)/chia.CostPerByte)
	f.farmTxBlocks(2)
	require.Len(t, f.server.breaker.bids[first.latchCoin.ID()].Coins, 1)

	second := f.publish(other, 0, 0)
	f.farmTxBlocks(2)
	require.True(t, f.isBroken(second))
}

func TestMoreBreaksThanFeeCoinsAllConfirm(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	channels := make([]*testChannel, maxSplitCount+8)
	for index := range channels {
		channels[index] = f.newChannel(index%2, 2*xch)
	}
	f.farmTxBlocks(1)
	var unrolls []published
	for _, c := range channels {
		f.register(c, 2)
		unrolls = append(unrolls, f.publish(c, 1-c.Side, 0))
	}
	f.farmTxBlocks(3)
	for _, p := range unrolls {
		require.True(t, f.isBroken(p))
	}
}

func TestABreakIsRepeatedAfterAReorg(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(0, 5)
	p := f.publish(c, 1, 0)
	f.farmTxBlocks(2)
	f.chain.Reorg(txInterval, txInterval)
	require.False(t, f.isBroken(p))
	f.check()
	f.farmTxBlocks(1)
	require.True(t, f.isBroken(p))
}

func TestAnUnrollIsFoundWhereverItLands(t *testing.T) {
	t.Parallel()
	for name, confirm := range map[string]func(f *fixture){
		"below the peak":   func(f *fixture) { f.chain.Farm(4 * txInterval) },
		"after a long gap": func(f *fixture) { f.chain.Farm(2 * maxScanDepth) },
		"while stopped":    func(f *fixture) { f.stop(); f.chain.Farm(txInterval); f.start() },
		"while the node shows no coins": func(f *fixture) {
			f.chain.omitsCoins = true
			f.farmTxBlocks(engine.FinalityDepth)
			f.chain.omitsCoins = false
		},
		"at a scanned height": nil,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, xch)
			c := f.openChannel(0, 5)
			f.farmTxBlocks(engine.FinalityDepth / 2)
			require.Empty(t, f.server.index.listTrackedIDs())
			if confirm == nil {
				f.chain.Revert(2 * txInterval)
				confirm = func(f *fixture) { f.chain.Farm(2 * txInterval) }
			}
			p := f.publish(c, 1, 0)
			confirm(f)
			f.check()
			f.farmTxBlocks(1)
			require.True(t, f.isBroken(p))
		})
	}
}

func TestAChannelIsForgottenOnlyOnceItsResultIsFinal(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	closed, cheated := f.openChannel(0, 5), f.openChannel(0, 5)
	opponent := *closed
	opponent.Side = 1
	f.register(&opponent, 4)
	spend := closed.Puzzle.Close(closed.Coin, closed.signState(0, 5).Outputs)
	signature, err := chia.Aggregate(spend.Sign(f.chain.Net(), closed.spendKeys[0]).Signature, spend.Sign(f.chain.Net(), closed.spendKeys[1]).Signature)
	require.NoError(t, err)
	require.Equal(t, chain.Accepted, f.submit(closed, xch/1000, spend.WithSignature(signature)).Status)
	p := f.publish(cheated, 1, 0)
	f.farmTxBlocks(1 + engine.FinalityDepth/txInterval)
	require.Equal(t, 3, f.server.Stats().ChannelCount)
	f.farmTxBlocks(1)
	require.Equal(t, 1, f.server.Stats().ChannelCount)
	_, err = f.store(closed, closed.buildUpdate(6))
	require.ErrorIs(t, err, ErrNoCoin)

	f.chain.Farm(10_000)
	f.check()
	_, err = f.openRecord(cheated).Fetch(t.Context())
	require.NoError(t, err, "the player may need the sealed state for the preempt")
	preempt := p.Preempt(p.coin, cheated.signState(1, 5)).Sign(f.chain.Net(), cheated.spendKeys[0])
	require.Equal(t, chain.Accepted, f.submit(cheated, xch/1000, preempt).Status)
	f.farmTxBlocks(2 + engine.FinalityDepth/txInterval)
	f.stop()
	f.start()
	require.Zero(t, f.server.Stats().ChannelCount)
}
