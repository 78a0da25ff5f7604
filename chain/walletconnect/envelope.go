package walletconnect

import (
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"

	"golang.org/x/crypto/chacha20poly1305"
)

// A symmetricKey encrypts the messages of one topic.
type symmetricKey [chacha20poly1305.KeySize]byte

func randomKey() (k symmetricKey) {
	rand.Read(k[:])
	return k
}

// deriveSessionKey returns the ECDH key of ours and the wallet's hex public
// key, responder.
func deriveSessionKey(ours *ecdh.PrivateKey, responder string) (symmetricKey, error) {
	raw, err := hex.DecodeString(responder)
	if err != nil {
		return symmetricKey{}, err
	}
	theirs, err := ecdh.X25519().NewPublicKey(raw)
	if err != nil {
		return symmetricKey{}, err
	}
	secret, err := ours.ECDH(theirs)
	if err != nil {
		return symmetricKey{}, err
	}
	derived, err := hkdf.Key(sha256.New, secret, nil, "", len(symmetricKey{}))
	if err != nil {
		return symmetricKey{}, err
	}
	return symmetricKey(derived), nil
}

// topic returns the relay topic of k: its SHA-256 hash.
func (k symmetricKey) topic() string {
	hash := sha256.Sum256(k[:])
	return hex.EncodeToString(hash[:])
}

// An envelope is its type (0), a nonce and the ciphertext.
const envelopeHeaderSize = 1 + chacha20poly1305.NonceSize

func (k symmetricKey) seal(text []byte) string {
	cipher, _ := chacha20poly1305.New(k[:]) // the key has the right length
	envelope := make([]byte, envelopeHeaderSize)
	rand.Read(envelope[1:])
	return base64.StdEncoding.EncodeToString(cipher.Seal(envelope, envelope[1:envelopeHeaderSize], text, nil))
}

func (k symmetricKey) open(message string) ([]byte, error) {
	envelope, err := base64.StdEncoding.DecodeString(message)
	if err != nil {
		return nil, err
	}
	if len(envelope) < envelopeHeaderSize || envelope[0] != 0 {
		return nil, fmt.Errorf("message of %d bytes is not an envelope of type 0", len(envelope))
	}
	cipher, _ := chacha20poly1305.New(k[:])
	return cipher.Open(nil, envelope[1:envelopeHeaderSize], envelope[envelopeHeaderSize:], nil)
}
