package engine

import (
	"crypto/ecdh"
	"crypto/sha256"

	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/statekey"
)

// Keys are a player's keys for one channel.
type Keys struct {
	// Spend signs coin spends, State signs states, and Frame agrees the keys that seal frames.
	Spend chia.SecretKey
	State statekey.Signer
	Frame *ecdh.PrivateKey
	// Tower signs the break of a latch, and is given to watchtowers. It is zero in protocol.V1.
	Tower chia.SecretKey

	keyed     puzzles.Keyed // where the stake and the fee reserve wait
	keyedHash chia.Hash
}

// DeriveSpendKey returns the spend key of a channel of version that was given seed, and the hash of
// the [puzzles.Keyed] that holds its stake and its fee reserve.
func DeriveSpendKey(seed [32]byte, version *protocol.Version) (key chia.SecretKey, keyedPuzzleHash chia.Hash) {
	key = chia.NewSecretKey(deriveSecret(seed, "spend key"))
	return key, puzzles.Keyed{Set: version.Puzzles, Key: key.Public()}.Hash()
}

// DeriveTowerKey returns [Keys.Tower] of the channel that was given seed.
func DeriveTowerKey(seed [32]byte) chia.SecretKey {
	return chia.NewSecretKey(deriveSecret(seed, "tower key"))
}

func deriveKeys(seed [32]byte, version *protocol.Version) Keys {
	frameSeed := deriveSecret(seed, "frame key")
	frame, _ := ecdh.X25519().NewPrivateKey(frameSeed[:]) // any 32 bytes are a key
	spend, keyedHash := DeriveSpendKey(seed, version)
	keys := Keys{
		Spend: spend, State: statekey.NewSigner(deriveSecret(seed, "state key")), Frame: frame,
		keyed: puzzles.Keyed{Set: version.Puzzles, Key: spend.Public()}, keyedHash: keyedHash,
	}
	if !version.Puzzles.IsV1() {
		keys.Tower = DeriveTowerKey(seed)
	}
	return keys
}

func deriveSecret(seed [32]byte, purpose string) [32]byte {
	return sha256.Sum256(append(seed[:], purpose...))
}
