// Package statekey signs channel states with P-256, which CLVM can verify and which is some
// fifteen times faster than BLS.
package statekey

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"errors"
	"math/big"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

type (
	// Public is a compressed point.
	Public [33]byte
	// Signature is R then S, each padded to 32 bytes, with S in the lower half of its range.
	Signature [64]byte
)

var (
	curve     = elliptic.P256()
	order     = curve.Params().N
	halfOrder = new(big.Int).Rsh(order, 1)
)

// A Signer holds a secret key.
type Signer struct {
	key *ecdsa.PrivateKey
}

// NewSigner derives a key from seed.
func NewSigner(seed [32]byte) Signer {
	for {
		if key, err := ecdsa.ParseRawPrivateKey(curve, seed[:]); err == nil {
			return Signer{key}
		}
		seed = sha256.Sum256(seed[:]) // one seed in four billion is out of range
	}
}

// Public is the key that verifies this signer.
func (s Signer) Public() Public {
	point := must(s.key.PublicKey.Bytes()) // 04 ‖ X ‖ Y
	public := Public{2 | point[64]&1}
	copy(public[1:], point[1:33])
	return public
}

// Sign signs digest, deterministically.
func (s Signer) Sign(digest [32]byte) Signature {
	var pair struct{ R, S big.Int }
	var sequence cryptobyte.String
	encoded := cryptobyte.String(must(s.key.Sign(nil, digest[:], crypto.SHA256)))
	if !encoded.ReadASN1(&sequence, asn1.SEQUENCE) || !sequence.ReadASN1Integer(&pair.R) || !sequence.ReadASN1Integer(&pair.S) {
		panic("crypto/ecdsa returned a signature that is not a DER sequence of two integers")
	}
	if pair.S.Cmp(halfOrder) > 0 {
		pair.S.Sub(order, &pair.S)
	}
	var signature Signature
	pair.R.FillBytes(signature[:32])
	pair.S.FillBytes(signature[32:])
	return signature
}

// A Verifier holds a public key, decompressed once.
type Verifier struct {
	key *ecdsa.PublicKey
}

// NewVerifier refuses a key that is not on the curve.
func NewVerifier(public Public) (Verifier, error) {
	x, y := elliptic.UnmarshalCompressed(curve, public[:])
	if x == nil {
		return Verifier{}, errors.New("not a point of P-256")
	}
	point := [65]byte{4}
	x.FillBytes(point[1:33])
	y.FillBytes(point[33:])
	key, err := ecdsa.ParseUncompressedPublicKey(curve, point[:])
	return Verifier{key}, err
}

// Verify reports whether signature is this key's, over digest and in the low-S form.
func (v Verifier) Verify(digest [32]byte, signature Signature) bool {
	r, s := new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])
	return s.Cmp(halfOrder) <= 0 && ecdsa.Verify(v.key, digest[:], r, s)
}

// must unwraps calls that fail only for a malformed key, which NewSigner never makes.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
