package keyring

import (
	"errors"

	"hotpotato/engine/chia"
)

// A Record is the stored form of a recovery key. Exactly one of PlainKey and SealedKey is set.
// What they point to is never modified, so a Record may be copied.
type Record struct {
	redacted
	PlainKey  *Seed      `cbor:"1,keyasint,omitempty"`
	SealedKey *SealedKey `cbor:"2,keyasint,omitempty"`
	// WalletPublicKey is nil until the built-in wallet has been created.
	WalletPublicKey *chia.PublicKey `cbor:"3,keyasint,omitempty"`
	// Confirmed says that the player has shown that they have a copy of the key.
	Confirmed bool `cbor:"4,keyasint,omitempty"`
	// Revision rises with each change, to order two copies of one wallet's record.
	Revision uint64 `cbor:"5,keyasint,omitempty"`
}

// NewRecord returns the record of a key with no wallet and no passphrase.
func NewRecord(key RecoveryKey) Record { return Record{PlainKey: &key.secret} }

// NewWalletRecord returns the record of a key whose wallet exists. It seals the key unless passphrase is empty.
func NewWalletRecord(key RecoveryKey, passphrase string, params KDFParams) (record Record, err error) {
	record = NewRecord(key)
	record.WalletPublicKey = new(key.DeriveWalletPublicKey())
	if passphrase != "" {
		record.PlainKey = nil
		record.SealedKey, err = key.Seal(passphrase, params)
	}
	return record, err
}

// HasWallet reports whether the built-in wallet has been created.
func (r Record) HasWallet() bool { return r.WalletPublicKey != nil }

// HasPassphrase reports whether the key is sealed.
func (r Record) HasPassphrase() bool { return r.SealedKey != nil }

// HasSameWallet reports whether r and other both have a wallet, with the same key.
func (r Record) HasSameWallet(other Record) bool {
	return r.HasWallet() && other.HasWallet() && *r.WalletPublicKey == *other.WalletPublicKey
}

// Validate checks a record that has been read from storage.
func (r Record) Validate() error {
	switch {
	case (r.PlainKey == nil) == (r.SealedKey == nil):
		return errors.New("the key record must have exactly one of a plain key and a sealed key")
	case !r.HasWallet() && (r.HasPassphrase() || r.Confirmed):
		return errors.New("the key record is sealed or confirmed, but has no wallet public key")
	case r.HasPassphrase():
		return r.SealedKey.Params.validate()
	case r.HasWallet() && (RecoveryKey{secret: *r.PlainKey}).DeriveWalletPublicKey() != *r.WalletPublicKey:
		return errors.New("the key record's wallet public key does not match its key")
	}
	return nil
}

// Open returns the key of a valid record. It ignores passphrase if the record has none. Otherwise it
// returns [ErrLocked] for an empty passphrase, and [ErrWrongPassphrase] for a wrong one.
func (r Record) Open(passphrase string) (RecoveryKey, error) {
	switch {
	case !r.HasPassphrase():
		return RecoveryKey{secret: *r.PlainKey}, nil
	case passphrase == "":
		return RecoveryKey{}, ErrLocked
	}
	return r.SealedKey.Open(passphrase)
}

// SelectConfirmGroups returns the numbers of the groups that confirm the key, in ascending order, or
// nil if no confirmation is due. They depend only on the public key, so they survive a restart.
func (r Record) SelectConfirmGroups() (numbers []int) {
	if !r.HasWallet() || r.Confirmed {
		return nil
	}
	// One from each third of groups 2 to 10, which are the full ones after the prefix.
	for third := range 3 {
		numbers = append(numbers, 2+3*third+int(r.WalletPublicKey[1+third])%3)
	}
	return numbers
}
