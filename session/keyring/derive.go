package keyring

import (
	"encoding/binary"

	"hotpotato/engine/chia"
	"hotpotato/internal/recoverykey"
)

// The HKDF labels. Changing one loses the money of every existing key.
const (
	profileSecretLabel = "profile secret"
	identitySeedLabel  = "identity seed"
	sessionSeedLabel   = "session seed"
)

// A Seed is a 32-byte secret. It is assignable to [32]byte.
type Seed [32]byte

// DeriveWalletSeed returns the seed of the built-in wallet's spending key, which is the same on every network.
func (k RecoveryKey) DeriveWalletSeed() Seed { return k.deriveSeed(recoverykey.WalletSeedLabel) }

// DeriveWalletPublicKey returns the public key of [RecoveryKey.DeriveWalletSeed].
func (k RecoveryKey) DeriveWalletPublicKey() chia.PublicKey {
	return chia.NewSecretKey(k.DeriveWalletSeed()).Public()
}

// DeriveProfileSecret returns the secret of a new profile, which controls no real money.
func (k RecoveryKey) DeriveProfileSecret() Seed { return k.deriveSeed(profileSecretLabel) }

// DeriveIdentitySeed returns the seed of the Ed25519 identity key, which controls no money.
func (k RecoveryKey) DeriveIdentitySeed() Seed { return k.deriveSeed(identitySeedLabel) }

// DeriveSessionSeed returns the seed of the session with this index, on the network with this genesis challenge.
func (k RecoveryKey) DeriveSessionSeed(genesis chia.Hash, index uint32) Seed {
	return k.deriveSeed(sessionSeedLabel + string(binary.BigEndian.AppendUint32(genesis[:], index)))
}

func (k RecoveryKey) deriveSeed(info string) Seed { return recoverykey.DeriveSeed(k.secret, info) }
