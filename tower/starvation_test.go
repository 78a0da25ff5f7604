package tower

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// smallBalance is split into four fee coins.
const smallBalance = 9 * minFeeCoinAmount / 2

func TestPinnedLatchesHoldNoFeeCoinWhileMempoolLookupsFail(t *testing.T) {
	t.Parallel()
	f := newFixture(t, smallBalance)
	honest, attackers := f.openChannel(0, 5), make([]*testChannel, 6)
	unrolls := make([]published, len(attackers))
	for index := range attackers {
		attackers[index] = f.openChannel(0, 5)
	}
	for index, c := range attackers {
		unrolls[index] = f.publish(c, 1, 0)
	}
	f.chain.Farm(txInterval)
	var breaks []chia.SpendBundle
	for index, c := range attackers {
		p := unrolls[index]
		breaks = append(breaks, p.Latch().Break(p.latchCoin, c.buildUpdate(99).Proof).Sign(f.chain.Net(), c.towerKeys[c.Side]))
	}
	free, err := chia.Join(breaks...)
	require.NoError(t, err)
	padding := chia.Condition(chia.OpRemark, clvm.Atom(make([]byte, 100_000)))
	require.Equal(t, chain.Accepted, f.submit(attackers[0], 0, free, padding).Status)
	f.check()
	f.chain.failsMempool = true
	f.farmTxBlocks(2)
	require.Equal(t, len(attackers), f.server.Stats().Breaks.Pending)

	p := f.publish(honest, 1, 0)
	f.farmTxBlocks(2)
	require.True(t, f.isBroken(p))
}

func TestAPaddedRivalIsPaidForOnlyFromTheSurplus(t *testing.T) {
	t.Parallel()
	const paddingSize = 30_000 // about 12 times the fee that is set aside for a channel
	for balance, isPaid := range map[chia.Mojos]bool{smallBalance: false, xch: true} {
		f := newFixture(t, balance)
		attacker := f.openChannel(0, 5)
		for range 6 {
			f.openChannel(0, 5)
		}
		p := f.publish(attacker, 1, 0)
		f.chain.Farm(txInterval)
		f.pin(attacker, p, paddingSize)
		f.farmTxBlocks(unrollTimeout / txInterval)
		require.True(t, f.server.Stats().Funded, "balance %d", balance)
		require.Equal(t, isPaid, f.isBroken(p), "balance %d", balance)
	}
}

func TestSmallCoinsDoNotPreventTheSplit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 0)
	for index := range chia.Mojos(2 * minSpareCoinCount) {
		f.chain.Faucet(f.server.breaker.puzzle.Hash(), minFeeCoinAmount/10+index)
	}
	f.chain.Faucet(f.server.breaker.puzzle.Hash(), xch)
	f.farmTxBlocks(2)
	require.Len(t, f.server.wallet.Coins().ListUnspent(), 2*minSpareCoinCount+maxSplitCount)
}

func TestAReplayedRegistrationCostsNoNodeCall(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(0, 5)
	f.chain.omitsCoins = true // a lookup would give ErrNoCoin
	_, err := f.openRecord(c).register(t.Context(), c.Channel, c.buildUpdate(5))
	require.ErrorIs(t, err, ErrRegistered)
}
