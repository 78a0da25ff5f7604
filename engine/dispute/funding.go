package dispute

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// A FundingInput is a coin of ours that the funding spends.
type FundingInput struct {
	CoinID chia.Hash
	// Solution is the one with which the funding spends it, or nil if that is not known.
	Solution chia.Program
}

// A FundingState is why a snapshot has no channel coin.
type FundingState uint8

// The reasons for which a snapshot has no channel coin.
const (
	// FundingUnexplained means that nothing in the snapshot accounts for the absence.
	FundingUnexplained FundingState = iota
	// FundingPending means that an input is unspent, and that the funding can still confirm.
	FundingPending
	// FundingVoid means that an input is unspent after the expiry, or was spent in another way.
	FundingVoid
)

// CheckFunding looks for positive evidence that a funding with this expiry is not on chain. Each of
// inputs is the parent of the one before it. They must be our own: the peer can fund the same
// channel from other coins than it named.
func CheckFunding(chain Chain, inputs []FundingInput, expiry uint32) FundingState {
	for _, input := range inputs {
		record, exists := chain.Coins[input.CoinID]
		switch {
		case !exists:
			continue
		case record.Spent == 0 && chain.TxHeight < expiry:
			return FundingPending
		case record.Spent == 0 || areDifferentPrograms(chain.Solutions[input.CoinID], input.Solution):
			return FundingVoid
		}
		break
	}
	return FundingUnexplained
}

// areDifferentPrograms is false unless both can be read. A block may serialize a solution in another
// way than its bundle did.
func areDifferentPrograms(a, b chia.Program) bool {
	first, firstErr := clvm.Parse(a)
	second, secondErr := clvm.Parse(b)
	return firstErr == nil && secondErr == nil && first.Hash() != second.Hash()
}
