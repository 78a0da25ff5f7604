package sim

import (
	"fmt"
	"strings"

	"hotpotato/engine/chia"
)

// Rules select which blocks carry transactions and which bundles they include.
type Rules uint8

const (
	// FreeRules make every block a transaction block, and include bundles that pay no fee.
	FreeRules Rules = iota
	// MainnetRules model the worst honest mainnet. The mempool accepts any fee, blocks omit
	// bundles that pay under 4 mojos per cost, only heights divisible by 3 carry transactions,
	// and an idle node estimates a fee rate of 0.
	MainnetRules
)

const (
	// mainnetBlockFeeRate is the minimum that Chia's farmers include by default, in mojos per cost.
	mainnetBlockFeeRate = 4
	// mainnetTxInterval is the number of blocks from one transaction block to the next.
	mainnetTxInterval = 3
	// mainnetConfirmationDepth is the number of blocks that clients await above a funding or a close.
	mainnetConfirmationDepth = 6
)

// String returns "free" or "mainnet".
func (r Rules) String() string {
	if r == MainnetRules {
		return "mainnet"
	}
	return "free"
}

// MarshalText implements [encoding.TextMarshaler].
func (r Rules) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText accepts "free" or "mainnet", in any case.
func (r *Rules) UnmarshalText(text []byte) error {
	for _, rules := range []Rules{FreeRules, MainnetRules} {
		if strings.EqualFold(string(text), rules.String()) {
			*r = rules
			return nil
		}
	}
	return fmt.Errorf("unknown rules %.40q: expected %s or %s", text, FreeRules, MainnetRules)
}

func (r Rules) networkName() string {
	if r == MainnetRules {
		return chia.MainnetRulesSimulatorName
	}
	return "simulator"
}

// txInterval returns the number by which the height of every transaction block is divisible.
func (r Rules) txInterval() uint32 {
	if r == MainnetRules {
		return mainnetTxInterval
	}
	return 1
}

// confirmationDepth returns the number of blocks that clients await above a spend.
func (r Rules) confirmationDepth() uint32 {
	if r == MainnetRules {
		return mainnetConfirmationDepth
	}
	return 0
}

// floorTxHeight returns the greatest height at or below height that may carry transactions.
func (r Rules) floorTxHeight(height uint32) uint32 { return height - height%r.txInterval() }

// minBlockFee returns the fee below which blocks omit a bundle of the given cost.
func (r Rules) minBlockFee(cost uint64) chia.Mojos {
	if r == MainnetRules {
		return chia.Mojos(cost * mainnetBlockFeeRate)
	}
	return 0
}
