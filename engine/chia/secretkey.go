package chia

import (
	"errors"

	blst "github.com/supranational/blst/bindings/go"
)

// Export returns the key's scalar, big-endian. It is for a key that another party must hold.
func (k SecretKey) Export() [32]byte { return [32]byte(k.scalar.Serialize()) }

// ImportSecretKey is the inverse of [SecretKey.Export].
func ImportSecretKey(exported [32]byte) (SecretKey, error) {
	scalar := new(blst.SecretKey).Deserialize(exported[:])
	if scalar == nil {
		return SecretKey{}, errors.New("the BLS secret key is zero or not below the group order")
	}
	return SecretKey{scalar: scalar, public: PublicKey(new(blst.P1Affine).From(scalar).Compress())}, nil
}
