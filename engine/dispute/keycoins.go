package dispute

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

// KeyCoins is what a snapshot shows of the coins under a session's own key: its stake, its fee
// reserve, and whatever else was sent there.
type KeyCoins struct {
	// Unspent is ordered from the largest, and has no empty coin.
	Unspent []chia.Coin
	// Deposits are the coins, spent or not, that came from elsewhere than the key itself.
	Deposits []chia.Coin
	// Outflow is what spends of these coins have not passed to their own children: fees, and the stake.
	Outflow chia.Mojos
	// LastSpendHeight is 0 if none has been spent.
	LastSpendHeight uint32
}

// ScanKeyCoins collects the coins at puzzleHash. If it returns ErrCoinMissing, they are incomplete.
func ScanKeyCoins(chain Chain, puzzleHash chia.Hash) (coins KeyCoins, err error) {
	for id, record := range chain.Coins {
		if record.PuzzleHash != puzzleHash {
			continue
		}
		if chain.Coins[record.Parent].PuzzleHash != puzzleHash {
			coins.Deposits = append(coins.Deposits, record.Coin)
		}
		switch {
		case record.Spent != 0:
			coins.LastSpendHeight = max(coins.LastSpendHeight, record.Spent)
			coins.Outflow += record.Amount - min(record.Amount, chain.sumChildren(record.Coin))
			err = cmp.Or(err, chain.checkKeyedSpend(record.Coin, chain.Solutions[id]))
		case record.Amount > 0:
			coins.Unspent = append(coins.Unspent, record.Coin)
		}
	}
	slices.SortFunc(coins.Unspent, compareLargestFirst)
	slices.SortFunc(coins.Deposits, compareLargestFirst)
	return coins, err
}

func compareLargestFirst(a, b chia.Coin) int {
	return cmp.Or(cmp.Compare(b.Amount, a.Amount), bytes.Compare(a.Parent[:], b.Parent[:]))
}

// checkKeyedSpend checks that every coin which solution creates is in the snapshot. The solution of
// a keyed coin is its list of conditions, and is nil if the snapshot was not asked for it.
func (c Chain) checkKeyedSpend(coin chia.Coin, solution chia.Program) error {
	if solution == nil {
		return nil
	}
	tree, err := clvm.Parse(solution)
	if err != nil {
		return fmt.Errorf("the spend of coin %v: %w", coin.ID(), err)
	}
	conditions, _ := tree.Items()
	for _, condition := range conditions {
		if puzzleHash, amount, ok := chia.ParseCreateCoin(condition); ok {
			if _, err := c.findChild(coin, puzzles.Output{PuzzleHash: puzzleHash, Amount: amount}); err != nil {
				return err
			}
		}
	}
	return nil
}
