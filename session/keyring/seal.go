package keyring

import (
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/chacha20poly1305"
	"golang.org/x/text/unicode/norm"
)

const (
	// MinPassphraseLength is the minimum number of characters in a new passphrase.
	MinPassphraseLength = 8

	// These bounds keep a corrupt record from exhausting memory or time.
	maxMemoryKiB = 1 << 20
	maxPassCount = 16

	sealAssociatedData = "hotpotato sealed recovery key"
)

// The errors of sealing and opening a key.
var (
	ErrWrongPassphrase = errors.New("the passphrase is wrong")
	ErrShortPassphrase = fmt.Errorf("a passphrase needs at least %d characters", MinPassphraseLength)
)

// KDFParams are the cost parameters of Argon2id.
type KDFParams struct {
	PassCount uint32 `cbor:"1,keyasint"`
	MemoryKiB uint32 `cbor:"2,keyasint"`
	LaneCount uint8  `cbor:"3,keyasint"`
}

// DefaultKDFParams returns the parameters for a new passphrase: 3 passes over 64 MiB, in 4 lanes.
func DefaultKDFParams() KDFParams { return KDFParams{PassCount: 3, MemoryKiB: 64 << 10, LaneCount: 4} }

// MinKDFParams returns the cheapest valid parameters. They are for tests.
func MinKDFParams() KDFParams { return KDFParams{PassCount: 1, MemoryKiB: 8, LaneCount: 1} }

func (p KDFParams) validate() error {
	if p.PassCount < 1 || p.PassCount > maxPassCount || p.LaneCount < 1 || p.MemoryKiB < 8*uint32(p.LaneCount) || p.MemoryKiB > maxMemoryKiB {
		return fmt.Errorf("the Argon2id parameters are out of range: %d passes (1 to %d), %d lanes (at least 1), %d KiB (8 a lane to %d)",
			p.PassCount, maxPassCount, p.LaneCount, p.MemoryKiB, maxMemoryKiB)
	}
	return nil
}

// A SealedKey is a recovery key encrypted under a passphrase. It is redacted too, since it allows
// offline guessing.
type SealedKey struct {
	redacted
	Params     KDFParams                         `cbor:"1,keyasint"`
	Salt       [16]byte                          `cbor:"2,keyasint"`
	Nonce      [chacha20poly1305.NonceSizeX]byte `cbor:"3,keyasint"`
	Ciphertext []byte                            `cbor:"4,keyasint"`
}

// Seal encrypts k under passphrase, with a random salt and nonce. It is slow by design.
func (k RecoveryKey) Seal(passphrase string, params KDFParams) (*SealedKey, error) {
	if utf8.RuneCountInString(normalizePassphrase(passphrase)) < MinPassphraseLength {
		return nil, ErrShortPassphrase
	}
	sealed := &SealedKey{Params: params}
	rand.Read(sealed.Salt[:])
	rand.Read(sealed.Nonce[:])
	aead, err := sealed.deriveCipher(passphrase)
	if err != nil {
		return nil, err
	}
	sealed.Ciphertext = aead.Seal(nil, sealed.Nonce[:], k.secret[:], []byte(sealAssociatedData))
	return sealed, nil
}

// Open decrypts the key, or returns [ErrWrongPassphrase]. It is slow by design.
func (s *SealedKey) Open(passphrase string) (RecoveryKey, error) {
	aead, err := s.deriveCipher(passphrase)
	if err != nil {
		return RecoveryKey{}, err
	}
	secret, err := aead.Open(nil, s.Nonce[:], s.Ciphertext, []byte(sealAssociatedData))
	if err != nil || len(secret) != len(Seed{}) {
		return RecoveryKey{}, ErrWrongPassphrase
	}
	return RecoveryKey{secret: Seed(secret)}, nil
}

func (s *SealedKey) deriveCipher(passphrase string) (cipher.AEAD, error) {
	p := s.Params
	if err := p.validate(); err != nil {
		return nil, err
	}
	normalized := []byte(normalizePassphrase(passphrase))
	return chacha20poly1305.NewX(argon2.IDKey(normalized, s.Salt[:], p.PassCount, p.MemoryKiB, p.LaneCount, chacha20poly1305.KeySize))
}

// normalizePassphrase drops surrounding white space, which a paste or a file's line end can add unseen.
func normalizePassphrase(passphrase string) string {
	return strings.TrimSpace(norm.NFKC.String(passphrase))
}
