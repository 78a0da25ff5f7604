package wallet

import "hotpotato/engine/chia"

// These methods are for a holder of the key that builds its own spends.

// ListUnspent returns the unspent coins, largest first.
func (c *Coins) ListUnspent() []chia.Coin {
	coins := make([]chia.Coin, len(c.unspent))
	for index, unspent := range c.unspent {
		coins[index] = unspent.Coin
	}
	return coins
}

// WatchInputs has each read check whether inputs were spent, until the height expiry. A spend that
// leaves no change could otherwise be missed.
func (w *Keyed) WatchInputs(inputs []chia.Coin, expiry uint32) { w.tracker.watchInputs(inputs, expiry) }
