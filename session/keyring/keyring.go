package keyring

import (
	"errors"
	"sync"

	"hotpotato/engine/chia"
)

// The errors of a [Keyring].
var (
	ErrLocked      = errors.New("the wallet is locked: enter its passphrase")
	ErrNoWallet    = errors.New("the built-in wallet has not been created")
	ErrUnconfirmed = errors.New("the recovery key has not been confirmed")
)

// A Keyring shares a key record, and its key while that is unlocked, between goroutines.
type Keyring struct {
	redacted
	ready chan struct{}

	mutex  sync.Mutex
	record Record
	key    *RecoveryKey // nil while locked
}

// New returns a Keyring for a valid record. It is locked if the record has a passphrase.
func New(record Record) *Keyring {
	k := &Keyring{ready: make(chan struct{})}
	if key, err := record.Open(""); err == nil {
		k.Update(record, &key)
	} else {
		k.Update(record, nil)
	}
	return k
}

// Update replaces the record. key is the record's key, or nil to lock the Keyring.
func (k *Keyring) Update(record Record, key *RecoveryKey) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.record, k.key = record, key
	select {
	case <-k.ready:
	default:
		if record.Confirmed {
			close(k.ready)
		}
	}
}

// Record returns the current record.
func (k *Keyring) Record() Record {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.record
}

// RecoveryKey returns the key, or [ErrLocked].
func (k *Keyring) RecoveryKey() (RecoveryKey, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.key == nil {
		return RecoveryKey{}, ErrLocked
	}
	return *k.key, nil
}

// Ready is closed once [Keyring.PublicKey] succeeds.
func (k *Keyring) Ready() <-chan struct{} { return k.ready }

// PublicKey returns the wallet's public key, even while locked, or [ErrNoWallet] or [ErrUnconfirmed].
func (k *Keyring) PublicKey() (chia.PublicKey, error) {
	switch record := k.Record(); {
	case !record.HasWallet():
		return chia.PublicKey{}, ErrNoWallet
	case !record.Confirmed:
		return chia.PublicKey{}, ErrUnconfirmed
	default:
		return *record.WalletPublicKey, nil
	}
}

// SpendingSeed returns the wallet's seed, or [ErrLocked].
func (k *Keyring) SpendingSeed() (Seed, error) { return deriveWalletSeed(k.RecoveryKey()) }

// OpenSpendingSeed returns the wallet's seed as [Record.Open] returns the key. It checks passphrase
// even if the Keyring is unlocked, and does not unlock it.
func (k *Keyring) OpenSpendingSeed(passphrase string) (Seed, error) {
	return deriveWalletSeed(k.Record().Open(passphrase))
}

func deriveWalletSeed(key RecoveryKey, err error) (Seed, error) {
	if err != nil {
		return Seed{}, err
	}
	return key.DeriveWalletSeed(), nil
}
