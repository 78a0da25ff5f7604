package chia

import (
	"errors"
	"fmt"
	"io"
	"slices"

	blst "github.com/supranational/blst/bindings/go"

	"hotpotato/engine/clvm"
)

// augmentedScheme is the BLS variant that Chia uses: each message is prefixed with its signer's key.
var augmentedScheme = []byte("BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_AUG_")

// SecretKey is a BLS12-381 signing key. Keep its seed to store it.
type SecretKey struct {
	scalar *blst.SecretKey
	public PublicKey
}

// NewSecretKey derives a key from a secret, random seed.
func NewSecretKey(seed [32]byte) SecretKey {
	scalar := blst.KeyGen(seed[:])
	return SecretKey{scalar: scalar, public: PublicKey(new(blst.P1Affine).From(scalar).Compress())}
}

// Public returns the key that verifies k's signatures.
func (k SecretKey) Public() PublicKey { return k.public }

// Sign signs message.
func (k SecretKey) Sign(message []byte) Signature {
	cache, augmented := activeSignatureCache.Load(), slices.Concat(k.public[:], message)
	point := cache.find(augmented)
	if point == nil {
		point = new(blst.P2Affine).Sign(k.scalar, augmented, augmentedScheme)
		cache.add(augmented, point)
	}
	return Signature(point.Compress())
}

// Format keeps the secret out of logs.
func (SecretKey) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "(secret key)") }

// PublicKey is a compressed point of G1.
type PublicKey [48]byte

// Validate refuses a key that is infinity or outside the group.
func (k PublicKey) Validate() error {
	if point := new(blst.P1Affine).Uncompress(k[:]); point == nil || !point.KeyValidate() {
		return errors.New("not a valid BLS public key")
	}
	return nil
}

// MarshalText writes k in hex with 0x.
func (k PublicKey) MarshalText() ([]byte, error) { return clvm.EncodeHex(k[:]), nil }

// UnmarshalText reads hex with or without 0x.
func (k *PublicKey) UnmarshalText(text []byte) error { return clvm.DecodeHexInto(k[:], text) }

// Signature is a compressed point of G2. The zero value is the signature of nothing, which Chia
// writes as infinity.
type Signature [96]byte

var (
	infinity        = Signature{0xc0}
	errBadSignature = errors.New("not a valid BLS signature")
)

func (s Signature) wire() []byte {
	if s == (Signature{}) {
		s = infinity
	}
	return s[:]
}

func signatureFromWire(s Signature) Signature {
	if s == infinity {
		return Signature{}
	}
	return s
}

// MarshalText writes s in hex with 0x.
func (s Signature) MarshalText() ([]byte, error) { return clvm.EncodeHex(s.wire()), nil }

// UnmarshalText reads hex with or without 0x.
func (s *Signature) UnmarshalText(text []byte) error {
	var wire Signature
	if err := clvm.DecodeHexInto(wire[:], text); err != nil {
		return err
	}
	if wire == (Signature{}) {
		return errBadSignature
	}
	*s = signatureFromWire(wire)
	return nil
}

// Aggregate adds signatures into one that stands for them all.
func Aggregate(signatures ...Signature) (Signature, error) {
	var sum blst.P2Aggregate
	for _, signature := range signatures {
		if point := new(blst.P2Affine).Uncompress(signature.wire()); point == nil || !sum.Add(point, true) {
			return Signature{}, errBadSignature
		}
	}
	return signatureFromWire(Signature(sum.ToAffine().Compress())), nil
}

// Negate returns the signature that cancels s in an aggregate.
func (s Signature) Negate() Signature {
	const signBit = 0x20 // of a compressed point's y coordinate
	if signatureFromWire(s) != (Signature{}) {
		s[0] ^= signBit
	}
	return s
}

// SignedMessage is a message and the key that must have signed it.
type SignedMessage struct {
	Key     PublicKey
	Message []byte
}

// Verify reports whether signature is the aggregate for exactly these messages.
func Verify(signature Signature, messages []SignedMessage) bool {
	if len(messages) == 0 {
		return signatureFromWire(signature) == Signature{}
	}
	keys := make([][]byte, len(messages))
	augmented := make([]blst.Message, len(messages))
	for i, m := range messages {
		keys[i], augmented[i] = m.Key[:], slices.Concat(m.Key[:], m.Message)
	}
	if expected, ok := activeSignatureCache.Load().sum(augmented); ok {
		return expected == Signature(signature.wire())
	}
	return new(blst.P2Affine).AggregateVerifyCompressed(signature.wire(), true, keys, true, augmented, augmentedScheme)
}
