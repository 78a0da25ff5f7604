// Package identity is a player's lasting Ed25519 key, and the proof that binds it to one end of a channel.
package identity

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/chia"
)

const (
	proofTag  = "hotpotato identity"
	proofSize = ed25519.PublicKeySize + ed25519.SignatureSize
	// fingerprintSize is in bytes. An impostor needs a second preimage, which a collision does not give.
	fingerprintSize = 16
)

// A Seed is the private half of an identity key.
type Seed [ed25519.SeedSize]byte

// ComputeFingerprint returns the text by which others know the key.
func (s Seed) ComputeFingerprint() string {
	return computeFingerprint(ed25519.NewKeyFromSeed(s[:]).Public().(ed25519.PublicKey))
}

// SignProof returns the public key, followed by its signature on channelID and our side.
func (s Seed) SignProof(channelID chia.Hash, side engine.Side) []byte {
	key := ed25519.NewKeyFromSeed(s[:])
	return slices.Concat(key.Public().(ed25519.PublicKey), ed25519.Sign(key, buildProofMessage(channelID, side)))
}

// VerifyProof returns the fingerprint of the key in proof, if that has signed channelID and side. The
// channel id covers both frame keys, so a proof cannot be relayed from another channel, and the side
// keeps it from being reflected.
func VerifyProof(proof []byte, channelID chia.Hash, side engine.Side) (fingerprint string, err error) {
	if len(proof) != proofSize {
		return "", fmt.Errorf("identity proof has %d bytes, expected %d", len(proof), proofSize)
	}
	key, signature := proof[:ed25519.PublicKeySize], proof[ed25519.PublicKeySize:]
	if !ed25519.Verify(key, buildProofMessage(channelID, side), signature) {
		return "", fmt.Errorf("invalid identity signature on side %d of channel %v", side, channelID)
	}
	return computeFingerprint(key), nil
}

// IsFingerprint reports whether text has the form of a fingerprint: 32 lowercase hexadecimal digits.
func IsFingerprint(text string) bool {
	decoded, _ := hex.DecodeString(text)
	return len(decoded) == fingerprintSize && hex.EncodeToString(decoded) == text
}

func buildProofMessage(channelID chia.Hash, side engine.Side) []byte {
	return slices.Concat([]byte(proofTag), channelID[:], []byte{byte(side)})
}

func computeFingerprint(key ed25519.PublicKey) string {
	hash := sha256.Sum256(key)
	return hex.EncodeToString(hash[:fingerprintSize])
}
