package accounts

import (
	"context"
	"time"

	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
)

// transferLookupTimeout is the longest that the list of transfers may delay a balance. What is left of
// a longer rebuild is done at the next block.
const transferLookupTimeout = 10 * time.Second

// A builtinReading is what the built-in wallet adds to an account. It is zero for any other wallet.
type builtinReading struct {
	builtin *wallet.Builtin
	coins   *wallet.Coins
	log     wallet.TransferLog
}

// resumeLedger continues from the one of ledgers that has this network and address, if there is one.
func (r *builtinReading) resumeLedger(ledgers []Ledger, network chia.Network, address chia.Hash) {
	for _, l := range ledgers {
		if l.Network.Genesis == network.Genesis && l.Address == address {
			r.log = l.Log
			for _, withdrawal := range l.Withdrawals {
				r.builtin.WatchWithdrawal(withdrawal)
			}
		}
	}
}

// updateCoins must follow a reading of the balance. The log stays as it was if it cannot be updated.
func (r *builtinReading) updateCoins(ctx context.Context, peakHeight uint32) {
	ctx, cancel := context.WithTimeout(ctx, transferLookupTimeout)
	defer cancel()
	r.coins = r.builtin.Coins()
	if log, err := r.builtin.UpdateTransfers(ctx, r.log, r.coins, peakHeight); err == nil {
		r.log = log
	}
}
