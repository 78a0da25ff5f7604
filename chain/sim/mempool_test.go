package sim

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

func spendWithFee(coin chia.Coin, fee chia.Mojos, conditions ...*clvm.Node) chia.SpendBundle {
	bundle, _ := chaintest.SpendToChild(coin, fee, conditions...)
	return bundle
}

func joinBundles(t testing.TB, bundles ...chia.SpendBundle) chia.SpendBundle {
	joined, err := chia.Join(bundles...)
	require.NoError(t, err)
	return joined
}

func paddingCondition(bytes int) *clvm.Node {
	return chia.Condition(chia.OpRemark, clvm.Atom(make([]byte, bytes)))
}

// spendAtRate spends coin at just over the given rate, padded with about that
// many bytes.
func spendAtRate(t *testing.T, coin chia.Coin, rate float64, bytes int) chia.SpendBundle {
	cost, err := chia.Cost(spendWithFee(coin, 1, paddingCondition(bytes)).Spends...)
	require.NoError(t, err)
	return spendWithFee(coin, chia.Mojos(rate*float64(cost))+1, paddingCondition(bytes))
}

func spentAt(c *Chain, coin chia.Coin) uint32 { return c.ledger.coins[coin.ID()].Spent }

func TestSignaturesAreForOneChain(t *testing.T) {
	c, key := New(chia.Hash{1}), chia.NewSecretKey([32]byte{1})
	keyed := puzzles.Keyed{Key: key.Public()}
	spend := keyed.Spend(c.Faucet(keyed.Hash(), testAmount))
	c.Farm(1)

	var results []chain.PushResult
	c.OnPush(func(_ chia.SpendBundle, result chain.PushResult) { results = append(results, result) })
	c.Submit(spend.Sign(New(chia.Hash{2}).Net(), key))
	c.Submit(spend.Sign(c.Net(), key))
	require.Equal(t, []chain.PushResult{chain.NewRefusal("BAD_AGGREGATE_SIGNATURE"), acceptedResult}, results)
}

// The coin is made at height 1, and the push follows height 3.
func TestLocks(t *testing.T) {
	for _, test := range []struct {
		op        chia.Opcode
		value     uint32
		result    chain.PushResult
		confirmed uint32
	}{
		{chia.OpAssertHeightRelative, 2, acceptedResult, 4},
		{chia.OpAssertHeightRelative, 3, pendingResult, 5},
		{chia.OpAssertHeightAbsolute, 3, acceptedResult, 4},
		{chia.OpAssertHeightAbsolute, 6, pendingResult, 7},
		{chia.OpAssertBeforeHeightRelative, 3, acceptedResult, 4},
		{chia.OpAssertBeforeHeightRelative, 2, chain.NewRefusal("ASSERT_BEFORE_HEIGHT_RELATIVE_FAILED"), 0},
		{chia.OpAssertBeforeHeightAbsolute, 4, acceptedResult, 4},
		{chia.OpAssertBeforeHeightAbsolute, 3, chain.NewRefusal("ASSERT_BEFORE_HEIGHT_ABSOLUTE_FAILED"), 0},
		{chia.OpAssertSecondsRelative, 30, acceptedResult, 4},
		{chia.OpAssertSecondsRelative, 60, chain.NewRefusal("ASSERT_SECONDS_RELATIVE_FAILED"), 0},
	} {
		c := New(chia.Hash{1})
		coin := fundCoin(c)
		c.Farm(2)
		require.Equal(t, test.result, c.Submit(spendWithFee(coin, 0, chaintest.LockCondition(test.op, test.value))), test)
		c.Farm(10)
		require.Equal(t, test.confirmed, spentAt(c, coin), test)
	}
}

func TestLocksThatNeverOverlapAreRefused(t *testing.T) {
	c := New(chia.Hash{1})
	bundle := spendWithFee(fundCoin(c), 0, chaintest.LockCondition(chia.OpAssertHeightRelative, 4), chia.AssertBeforeHeight(5))
	require.Equal(t, chain.NewRefusal("IMPOSSIBLE_HEIGHT_ABSOLUTE_CONSTRAINTS"), c.Submit(bundle))
}

func TestNonTransactionBlocksDoNotAdvanceLocks(t *testing.T) {
	c := New(chia.Hash{1})
	expiring, locked := fundCoin(c), fundCoin(c)
	require.Equal(t, acceptedResult, c.Submit(spendWithFee(expiring, 0, chia.AssertBeforeHeight(3))))
	c.FarmWithoutTx(5)
	require.Equal(t, []uint32{7, 2}, []uint32{c.Tip().Height, c.Tip().TxHeight})
	require.Equal(t, pendingResult, c.Submit(spendWithFee(locked, 0, chaintest.LockCondition(chia.OpAssertHeightRelative, 1))))
	require.Zero(t, spentAt(c, expiring))

	c.Farm(2)
	require.Equal(t, []uint32{8, 9}, []uint32{spentAt(c, expiring), spentAt(c, locked)})
}

func TestReplacement(t *testing.T) {
	const fee, raised = 100, 100 + minFeeIncrease
	c := New(chia.Hash{1})
	coin, feeCoin, extra := fundCoin(c), fundCoin(c), fundCoin(c)
	expiry := chia.AssertBeforeHeight(50)
	conflict := func(fee chia.Mojos, conditions ...*clvm.Node) chia.SpendBundle {
		return joinBundles(t, spendWithFee(coin, 1, conditions...), spendWithFee(feeCoin, fee))
	}
	first := conflict(fee, expiry)
	require.Equal(t, acceptedResult, c.Submit(first))

	for name, bundle := range map[string]chia.SpendBundle{
		"too small a raise": conflict(raised-1, expiry),
		"another fee coin":  joinBundles(t, spendWithFee(coin, 1, expiry), spendWithFee(extra, raised)),
		"another expiry":    conflict(raised, chia.AssertBeforeHeight(51)),
		"no expiry":         conflict(raised),
		"a new height lock": conflict(raised, expiry, chaintest.LockCondition(chia.OpAssertHeightRelative, 1)),
	} {
		require.Equal(t, pendingResult, c.Submit(bundle), name)
	}
	require.Equal(t, acceptedResult, c.Submit(conflict(raised, expiry)))
	require.Equal(t, chain.NewRefusal(chain.AlreadySeen), c.Submit(first))
	require.Equal(t, pendingResult, c.Submit(conflict(3*raised, expiry, paddingCondition(10_000))), "a lower rate")

	c.Farm(3)
	require.Equal(t, 3*testAmount-raised-1, c.Balance(chaintest.OpenPuzzleHash))
	require.Empty(t, slices.Concat(c.pool.items, c.pool.pending))
}

func TestPendingConflictConfirmsAfterBundleExpires(t *testing.T) {
	c := New(chia.Hash{1})
	coin := fundCoin(c)
	expiring := spendAtRate(t, coin, 6, 0)
	expiring = joinBundles(t, expiring, spendWithFee(fundCoin(c), 1, chia.AssertBeforeHeight(4)))
	require.Equal(t, acceptedResult, c.Submit(expiring))
	c.SetCongestion(10)
	require.Equal(t, pendingResult, c.Submit(spendAtRate(t, coin, 11, 0)))

	c.Farm(3)
	require.EqualValues(t, 5, spentAt(c, coin))
	require.Equal(t, chain.NewRefusal(chain.AlreadySeen), c.Submit(expiring))
}

func TestIdenticalUnsignedSpendsAreShared(t *testing.T) {
	c := New(chia.Hash{1})
	coin, mine, theirs := fundCoin(c), fundCoin(c), fundCoin(c)
	shared := spendWithFee(coin, 0)
	require.Equal(t, acceptedResult, c.Submit(joinBundles(t, shared, spendWithFee(mine, 7))))
	require.Equal(t, acceptedResult, c.Submit(joinBundles(t, shared, spendWithFee(theirs, 9))))
	outbidding := joinBundles(t, spendWithFee(coin, 1e9), spendWithFee(mine, 1e9), spendWithFee(theirs, 1e9))
	require.Equal(t, pendingResult, c.Submit(outbidding))
	require.Equal(t, pendingResult, c.Submit(spendWithFee(coin, 0, paddingCondition(1))))

	c.Farm(1)
	require.Equal(t, 3*testAmount-7-9, c.Balance(chaintest.OpenPuzzleHash))
}

func TestCongestion(t *testing.T) {
	c := New(chia.Hash{1})
	waiting, coin := fundCoin(c), fundCoin(c)
	require.Equal(t, acceptedResult, c.Submit(spendWithFee(waiting, 0)))
	c.SetCongestion(20)
	rate, err := c.FeeRate(t.Context())
	require.NoError(t, err)

	require.Equal(t, chain.NewRefusal(chain.FeeNearZero), c.Submit(spendAtRate(t, coin, 4.9, 0)))
	require.Equal(t, chain.NewRefusal(chain.FeeTooLow), c.Submit(spendAtRate(t, coin, 19.9, 0)))
	require.Equal(t, acceptedResult, c.Submit(spendAtRate(t, coin, rate, 0)))
	c.Farm(2)
	c.SetCongestion(0)
	c.Farm(1)
	require.Equal(t, []uint32{3, 5}, []uint32{spentAt(c, coin), spentAt(c, waiting)})
}

func TestAFullPoolDropsItsCheapest(t *testing.T) {
	const large = 450_000 // bytes: two such bundles fill a block, and twelve the pool
	c := New(chia.Hash{1})
	var coins []chia.Coin
	for range 12 {
		coins = append(coins, fundCoin(c))
	}
	late := fundCoin(c)
	for i, coin := range coins {
		require.Equal(t, acceptedResult, c.Submit(spendAtRate(t, coin, float64(10+i), large)))
	}
	require.Equal(t, chain.NewRefusal(chain.FeeNearZero), c.Submit(spendAtRate(t, late, 4, large)))
	require.Equal(t, chain.NewRefusal(chain.FeeTooLow), c.Submit(spendAtRate(t, late, 9, large)))
	require.Equal(t, acceptedResult, c.Submit(spendAtRate(t, late, c.pool.estimateFeeRate(), large)))
	require.Equal(t, chain.NewRefusal(chain.AlreadySeen), c.Submit(spendAtRate(t, coins[0], 10, large)))

	next := c.Tip().Height + 1
	c.Farm(10)
	require.Equal(t, next, spentAt(c, late))
	require.Equal(t, []uint32{next, next + 1, next + 5, 0},
		[]uint32{spentAt(c, coins[11]), spentAt(c, coins[10]), spentAt(c, coins[1]), spentAt(c, coins[0])})
}

func TestReorgRevalidatesThePool(t *testing.T) {
	c := New(chia.Hash{1})
	kept := fundCoin(c)
	undone := fundCoin(c)
	require.Equal(t, acceptedResult, c.Submit(spendWithFee(undone, 0)))
	require.Equal(t, acceptedResult, c.Submit(spendWithFee(kept, 0, chaintest.LockCondition(chia.OpAssertHeightAbsolute, 2))))
	c.Revert(1)
	c.Farm(3)
	require.EqualValues(t, 3, spentAt(c, kept), "it waited for its lock again")
	require.Equal(t, testAmount, c.Balance(chaintest.OpenPuzzleHash))
}

// After any sequence of pushes, blocks and reorgs, each spent coin has the
// children that its spend created, and no block hash is reused with other
// contents.
func TestLedgerInvariantsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := New(chia.Hash{1})
		coins, balances := []chia.Coin{fundCoin(c)}, map[chia.Hash]chia.Mojos{}
		t.Repeat(map[string]func(*rapid.T){
			"push": func(t *rapid.T) {
				fee := rapid.SampledFrom([]chia.Mojos{0, 1, 2 * minFeeIncrease}).Draw(t, "fee")
				lock := chaintest.LockCondition(chia.OpAssertHeightRelative, rapid.Uint32Range(0, 2).Draw(t, "lock"))
				bundle, child := chaintest.SpendToChild(rapid.SampledFrom(coins).Draw(t, "coin"), fee, lock)
				c.Submit(bundle)
				coins = append(coins, child)
			},
			"faucet": func(*rapid.T) { coins = append(coins, c.Faucet(chaintest.OpenPuzzleHash, testAmount)) },
			"farm":   func(*rapid.T) { c.Farm(1) },
			"skip":   func(*rapid.T) { c.FarmWithoutTx(1) },
			"reorg":  func(*rapid.T) { c.Reorg(2, 1) },
			"revert": func(*rapid.T) { c.Revert(1) },
			"": func(t *rapid.T) {
				l := c.ledger
				require.Len(t, l.byPuzzle[chaintest.OpenPuzzleHash], len(l.coins))
				for id, record := range l.coins {
					children := l.findCoins(l.byParent, []chia.Hash{id})
					require.Len(t, children, min(int(record.Spent), 1))
					for _, child := range children {
						require.Equal(t, record.Spent, child.Confirmed)
						require.Equal(t, child.Confirmed, l.txHeight(child.Confirmed))
					}
				}
				peak, balance := c.Tip().Hash, c.Balance(chaintest.OpenPuzzleHash)
				if earlier, seen := balances[peak]; seen {
					require.Equal(t, earlier, balance)
				}
				balances[peak] = balance
			},
		})
	})
}

func BenchmarkPushAndFarm(b *testing.B) {
	c := New(chia.Hash{1})
	coin := fundCoin(c)
	for b.Loop() {
		var bundle chia.SpendBundle
		bundle, coin = chaintest.SpendToChild(coin, 0)
		c.Submit(bundle)
		c.Farm(1)
	}
}

func BenchmarkIdleBlock(b *testing.B) {
	c := New(chia.Hash{1})
	for b.Loop() {
		c.Farm(1)
	}
}
