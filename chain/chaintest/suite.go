package chaintest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

// Backend is a chain source that makes blocks only when told to.
type Backend struct {
	chain.Source
	Fund  func() chia.Coin          // a new, confirmed Open coin of at least 1 XCH
	Farm  func(blocks uint32)       // adds transaction blocks
	Reorg func(depth, extra uint32) // replaces depth blocks with depth+extra empty ones
}

// TestSource checks a chain source, getting a backend for each case.
func TestSource(t *testing.T, start func(*testing.T) Backend) {
	for name, test := range map[string]func(suite){
		"network":      suite.testNetwork,
		"blocks":       suite.testBlocks,
		"block spends": suite.testBlockSpends,
		"coins":        suite.testCoins,
		"push results": suite.testPushResults,
		"mempool":      suite.testMempool,
		"reorg":        suite.testReorg,
		"observer":     suite.testObserver,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, require.New(t), start(t)}) })
	}
}

type suite struct {
	t *testing.T
	*require.Assertions
	Backend
}

func (s suite) requirePeak() chain.Peak {
	peak, err := s.Peak(s.t.Context())
	s.NoError(err)
	return peak
}

func (s suite) requirePush(bundle chia.SpendBundle) chain.PushResult {
	result, err := s.Push(s.t.Context(), bundle)
	s.NoError(err)
	return result
}

func (s suite) pushAndFarm(bundle chia.SpendBundle) {
	s.Equal(chain.Accepted, s.requirePush(bundle).Status)
	s.Farm(1)
}

// spentHeights reduces what a lookup found to each coin's spent height.
func (s suite) spentHeights(records []chia.CoinRecord, err error) map[chia.Coin]uint32 {
	s.NoError(err)
	heights := map[chia.Coin]uint32{}
	for _, record := range records {
		heights[record.Coin] = record.Spent
	}
	s.Len(records, len(heights))
	return heights
}

func (s suite) testNetwork() {
	network, err := s.Network(s.t.Context())
	s.NoError(err)
	s.False(network.IsRealMoney())
	s.Equal("txch", network.Prefix)
	s.NotZero(network.Genesis)
	s.Equal(network.Genesis, network.AggSigData)

	rate, err := s.FeeRate(s.t.Context())
	s.NoError(err)
	s.Zero(rate)
}

func (s suite) testBlocks() {
	s.Farm(1)
	before := s.requirePeak()
	s.Farm(3)
	s.NoError(chain.WaitForBlock(s.t.Context(), s.Source, before))
	after := s.requirePeak()
	s.Equal(chain.Peak{Hash: after.Hash, Height: before.Height + 3, TxHeight: before.Height + 3, Synced: true, BlockTime: before.BlockTime}, after)
	s.NotEqual(before.Hash, after.Hash)

	hash, err := s.BlockHash(s.t.Context(), before.Height)
	s.NoError(err)
	s.Equal(before.Hash, hash)
	_, err = s.BlockHash(s.t.Context(), after.Height+1)
	s.Error(err)
}

func (s suite) testBlockSpends() {
	reader, isReader := s.Source.(chain.BlockReader)
	if !isReader {
		s.t.Skip("the source is not a chain.BlockReader")
	}
	coin := s.Fund()
	bundle, _ := SpendToChild(coin, 0)
	s.pushAndFarm(bundle)
	spending := s.requirePeak()
	s.Farm(1)
	ids, err := reader.SpentCoinIDs(s.t.Context(), spending.Hash)
	s.NoError(err)
	s.Equal([]chia.Hash{coin.ID()}, ids)
	ids, err = reader.SpentCoinIDs(s.t.Context(), s.requirePeak().Hash)
	s.NoError(err)
	s.Empty(ids)
	_, err = reader.SpentCoinIDs(s.t.Context(), chia.Hash{1})
	s.Error(err)
}

func (s suite) testCoins() {
	ctx, parent := s.t.Context(), s.Fund()
	kept, paid := Child(parent, OpenPuzzleHash, 5), Child(parent, parent.ID(), parent.Amount-5)
	bundle := Spend(parent, CreateCoinCondition(kept), CreateCoinCondition(paid))
	s.pushAndFarm(bundle)
	height := s.requirePeak().Height

	unknown := make([]chia.Hash, 1200) // more than fit in one call
	for i := range unknown {
		unknown[i] = chia.Hash{1, byte(i), byte(i >> 8)}
	}
	s.Equal(map[chia.Coin]uint32{parent: height, paid: 0}, s.spentHeights(s.CoinsByID(ctx, append(unknown, IDs(parent, paid)...))))
	s.Equal(map[chia.Coin]uint32{kept: 0, paid: 0}, s.spentHeights(s.CoinsByParent(ctx, IDs(parent, kept))))
	s.Equal(map[chia.Coin]uint32{paid: 0}, s.spentHeights(s.CoinsByPuzzleHash(ctx, []chia.Hash{paid.PuzzleHash})))
	s.Subset(s.spentHeights(s.CoinsByPuzzleHash(ctx, []chia.Hash{OpenPuzzleHash})), map[chia.Coin]uint32{parent: height, kept: 0})
	s.Empty(s.spentHeights(s.CoinsByID(ctx, nil)))

	spend, err := s.Spend(ctx, parent.ID(), height)
	s.NoError(err)
	s.Equal(bundle.Spends[0], spend)
	_, err = s.Spend(ctx, parent.ID(), height-1)
	s.Error(err)
	_, err = s.Spend(ctx, kept.ID(), height)
	s.Error(err)
}

func (s suite) testPushResults() {
	coin := s.Fund()
	first, child := SpendToChild(coin, 1)
	conflict, _ := SpendToChild(coin, 2)
	early, _ := SpendToChild(child, 0, LockCondition(chia.OpAssertHeightRelative, 5))
	minting := Spend(coin, chia.CreateCoin(OpenPuzzleHash, coin.Amount+1))

	s.Equal(chain.NewRefusal("MINTING_COIN"), s.requirePush(minting))
	s.Equal(chain.NewRefusal(chain.AlreadySeen), s.requirePush(minting))
	s.Equal(chain.PushResult{Status: chain.Accepted}, s.requirePush(first))
	s.Equal(chain.PushResult{Status: chain.Accepted}, s.requirePush(first))
	s.Equal(chain.PushResult{Status: chain.Pending}, s.requirePush(conflict))
	s.Equal(chain.NewRefusal(chain.UnknownCoin), s.requirePush(early))
	s.Farm(1)
	s.Equal(chain.NewRefusal(chain.DoubleSpend), s.requirePush(first))
	s.Equal(chain.PushResult{Status: chain.Pending}, s.requirePush(early))
}

func (s suite) testMempool() {
	coin := s.Fund()
	listItems := func() []chia.MempoolItem {
		items, err := s.MempoolItems(s.t.Context(), coin.ID())
		s.NoError(err)
		return items
	}
	s.Empty(listItems())

	bundle, _ := SpendToChild(coin, 7)
	conflicting, _ := SpendToChild(coin, 8)
	cost, err := chia.CostWithin(chia.MaxBundleCost, bundle.Spends...)
	s.NoError(err)
	s.Equal(chain.Accepted, s.requirePush(bundle).Status)
	s.Equal(chain.Pending, s.requirePush(conflicting).Status)
	items := listItems()
	s.Len(items, 1)
	s.Equal(bundle.ID(), items[0].Bundle.ID())
	s.Equal(chia.Mojos(7), items[0].Fee)
	s.Equal(cost, items[0].Cost)

	s.Farm(1)
	s.Empty(listItems())
}

func (s suite) testReorg() {
	ctx, coin := s.t.Context(), s.Fund()
	bundle, child := SpendToChild(coin, 0)
	s.pushAndFarm(bundle)
	old := s.requirePeak()

	s.Reorg(1, 1)
	s.Farm(1)
	hash, err := s.BlockHash(ctx, old.Height)
	s.NoError(err)
	s.NotEqual(old.Hash, hash)
	s.Equal(map[chia.Coin]uint32{coin: 0}, s.spentHeights(s.CoinsByID(ctx, IDs(coin, child))))

	s.pushAndFarm(bundle)
	s.Equal(map[chia.Coin]uint32{coin: old.Height + 3, child: 0}, s.spentHeights(s.CoinsByID(ctx, IDs(coin, child))))
}

func (s suite) testObserver() {
	network, err := s.Network(s.t.Context())
	s.NoError(err)
	observer, root := chain.NewObserver(s.Source, network), s.Fund()
	for fee := range chia.Mojos(2) {
		bundle, child := SpendToChild(root, fee)
		s.pushAndFarm(bundle)
		snapshot, peak, err := observer.Observe(s.t.Context(), chia.Watch{Families: IDs(root)})
		s.NoError(err)
		s.Equal(s.requirePeak(), peak)
		s.Len(snapshot.Coins, 2)
		s.Equal(peak.Height, snapshot.Coins[child.ID()].Confirmed)
		s.Equal(map[chia.Hash]chia.Program{root.ID(): bundle.Spends[0].Solution}, snapshot.Solutions)
		s.Reorg(1, 1)
	}
}
