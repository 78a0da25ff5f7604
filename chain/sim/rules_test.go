package sim

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hotpotato/chain/chaintest"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

func TestRulesRoundTripAsText(t *testing.T) {
	for text, expected := range map[string]Rules{"free": FreeRules, "mainnet": MainnetRules} {
		var rules Rules
		require.NoError(t, rules.UnmarshalText([]byte(text)))
		require.Equal(t, expected, rules)
		marshalled, err := rules.MarshalText()
		require.NoError(t, err)
		require.Equal(t, text, string(marshalled))
	}
	require.EqualError(t, new(Rules).UnmarshalText([]byte("cheap")), `unknown rules "cheap": expected free or mainnet`)
}

func TestMainnetRulesAreStillPlayMoney(t *testing.T) {
	network := NewWithRules(chia.Hash{1}, MainnetRules).Net()
	require.True(t, network.HasMainnetRules())
	require.False(t, network.IsRealMoney())
	require.False(t, New(chia.Hash{1}).Net().HasMainnetRules())
	require.True(t, chia.Mainnet.HasMainnetRules())
}

func TestMainnetBlocksOmitBundlesUnderFourMojosPerCost(t *testing.T) {
	c := NewWithRules(chia.Hash{1}, MainnetRules)
	underpaid, paid := c.Faucet(chaintest.OpenPuzzleHash, testAmount), c.Faucet(chaintest.OpenPuzzleHash, testAmount)
	c.Farm(3)
	cost, err := chia.CostWithin(chia.MaxBundleCost, spendWithFee(paid, 1).Spends...)
	require.NoError(t, err)
	require.Equal(t, acceptedResult, c.Submit(spendWithFee(underpaid, chia.Mojos(4*cost-1))))
	require.Equal(t, acceptedResult, c.Submit(spendWithFee(paid, chia.Mojos(4*cost))))

	c.Farm(100)
	require.EqualValues(t, 103, c.Tip().Height)
	require.EqualValues(t, 6, c.ledger.coins[paid.ID()].Spent)
	require.Zero(t, c.ledger.coins[underpaid.ID()].Spent)
	items, err := c.MempoolItems(t.Context(), underpaid.ID())
	require.NoError(t, err)
	require.Len(t, items, 1)
	rate, err := c.FeeRate(t.Context())
	require.NoError(t, err)
	require.Zero(t, rate)
}

func TestOnlyHeightsDivisibleByThreeCarryTransactions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := NewWithRules(chia.Hash{1}, MainnetRules)
		isTxBlock := []bool{true} // by height
		extend := func(count uint32, withTx bool) {
			for range count {
				isTxBlock = append(isTxBlock, withTx && len(isTxBlock)%3 == 0)
			}
		}
		hashes := map[chia.Hash]bool{}
		for range 30 {
			count, oldHeight := rapid.Uint32Range(1, 7).Draw(t, "count"), c.Tip().Height
			switch depth := min(count, oldHeight); rapid.IntRange(0, 3).Draw(t, "action") {
			case 0:
				coin := c.Faucet(chaintest.OpenPuzzleHash, testAmount)
				c.Farm(count + 2)
				extend(count+2, true)
				require.Equal(t, oldHeight/3*3+3, c.ledger.coins[coin.ID()].Confirmed)
			case 1:
				c.FarmWithoutTx(count)
				extend(count, false)
			case 2:
				c.Reorg(depth, 1)
				isTxBlock = isTxBlock[:oldHeight-depth+1]
				extend(depth+1, true)
			case 3:
				c.Revert(depth)
				c.Farm(1)
				isTxBlock = isTxBlock[:oldHeight-depth+1]
				extend(1, true)
			}
			require.EqualValues(t, len(isTxBlock)-1, c.Tip().Height)
			require.False(t, hashes[c.Tip().Hash], "block hash reused")
			hashes[c.Tip().Hash] = true
			var txHeight uint32
			for height := range c.Tip().Height + 1 {
				if isTxBlock[height] {
					txHeight = height
				}
				require.Equal(t, txHeight, c.ledger.txHeight(height))
			}
		}
	})
}

func TestIdleMainnetBlocksAreNotStored(t *testing.T) {
	options := Options{Dir: t.TempDir(), Rules: MainnetRules}
	n := startNode(t, options)
	n.SetAutoFarming(false)
	coin := n.core.Faucet(chaintest.OpenPuzzleHash, testAmount)
	require.NoError(t, n.Farm(3))
	require.Equal(t, acceptedResult, n.core.Submit(spendWithFee(coin, 0)))
	require.NoError(t, n.Farm(1_000_000))
	_, err := n.farmBlock(t.Context(), rpc.FarmRequest{Blocks: new(uint32(9_999)), AllTx: new(false)})
	require.NoError(t, err)

	require.EqualValues(t, 1_010_002, n.core.Tip().Height)
	require.EqualValues(t, 1_010_001, n.core.Tip().TxHeight)
	require.Len(t, n.core.ledger.blocks, 1)
	require.NoError(t, n.Close())
	require.Equal(t, n.core.ledger, startNode(t, options).core.ledger)
}

func TestAFormatOneChainHasFreeRules(t *testing.T) {
	directory, genesis := t.TempDir(), chia.Hash{7}
	db, err := sql.Open("sqlite", filepath.Join(directory, storeFile))
	require.NoError(t, err)
	_, err = db.Exec(`
		CREATE TABLE chain (genesis TEXT NOT NULL, born INTEGER NOT NULL, height INTEGER NOT NULL, branch INTEGER NOT NULL) STRICT;
		CREATE TABLE blocks (height INTEGER PRIMARY KEY, block BLOB NOT NULL) STRICT;
		PRAGMA user_version = 1;
		INSERT INTO chain VALUES ('` + genesis.String() + `', 1, 40, 0)`)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	_, err = Start(Options{Dir: directory, Rules: MainnetRules})
	require.ErrorContains(t, err, "it has free rules, not mainnet")
	n := startNode(t, Options{Dir: directory})
	require.Equal(t, genesis, n.core.Net().Genesis)
	require.EqualValues(t, 40, n.core.Tip().TxHeight)
}
