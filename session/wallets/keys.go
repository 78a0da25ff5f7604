package wallets

import (
	"hotpotato/engine/chia"
	"hotpotato/session/keyring"
)

// Keys are the built-in wallet's keys. They are safe for concurrent use. [keyring.Keyring]
// implements them, and documents the methods and their errors.
type Keys interface {
	Ready() <-chan struct{}
	PublicKey() (chia.PublicKey, error)
	SpendingSeed() (keyring.Seed, error)
	// OpenSpendingSeed is slow, and must not be called on the player's loop.
	OpenSpendingSeed(passphrase string) (keyring.Seed, error)
}
