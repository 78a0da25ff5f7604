// Package keyring defines a profile's recovery key: its text form, the secrets that derive from it,
// and its encryption under a passphrase. It does no I/O. docs/recovery.md specifies the formats.
//
// Every type here that holds a secret prints as "(secret)" under fmt and JSON, and no error
// contains any part of its input.
package keyring

import (
	"fmt"
	"io"

	"hotpotato/internal/recoverykey"
)

// GroupSeparator joins the groups of a formatted key. The first group is the prefix.
const GroupSeparator = recoverykey.GroupSeparator

// The errors of [ParseRecoveryKey]. It may wrap them to add a length or a position.
var (
	ErrMnemonicPhrase = recoverykey.ErrMnemonicPhrase
	ErrChiaAddress    = recoverykey.ErrChiaAddress
	ErrWrongPrefix    = recoverykey.ErrWrongPrefix
	ErrWrongLength    = recoverykey.ErrWrongLength
	ErrTypo           = recoverykey.ErrTypo
)

// A RecoveryKey is the root secret of a profile. Keys are comparable with ==.
type RecoveryKey struct {
	redacted
	secret Seed
}

// GenerateRecoveryKey reads a new key from entropy.
func GenerateRecoveryKey(entropy io.Reader) (key RecoveryKey, err error) {
	if _, err := io.ReadFull(entropy, key.secret[:]); err != nil {
		return RecoveryKey{}, fmt.Errorf("generating a recovery key: %w", err)
	}
	return key, nil
}

// Reveal returns the key in bech32m, in groups joined by [GroupSeparator].
func (k RecoveryKey) Reveal() string { return recoverykey.Format(k.secret) }

// MatchesGroup reports whether text is the group of k with this number, counted from 1. It accepts
// the same variations as [ParseRecoveryKey].
func (k RecoveryKey) MatchesGroup(number int, text string) bool {
	return recoverykey.MatchesGroup(k.secret, number, text)
}

// ParseRecoveryKey reads a key in either case. It ignores white space, punctuation and invisible characters.
func ParseRecoveryKey(text string) (RecoveryKey, error) {
	secret, err := recoverykey.Parse(text)
	return RecoveryKey{secret: secret}, err
}
