// Package channelbackup seals what a player gives the opponent and the watchtower for safekeeping: a
// session's backup, and its latest signed state. docs/protocol.md has the formats.
package channelbackup

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
	"golang.org/x/crypto/chacha20poly1305"

	"hotpotato/engine/puzzles"
	"hotpotato/session/api"
	"hotpotato/session/identity"
)

// MaxSize is the most bytes of a sealed backup or state.
const MaxSize = 16_000

// The first byte of what is sealed.
const (
	formatBackup = 1
	formatState  = 2
)

const (
	nonceEnd   = 1 + chacha20poly1305.NonceSizeX
	indexSize  = 4
	indexLabel = "hotpotato backup index"
)

// ErrNotAuthentic marks data that was not sealed under the given key, or has been altered.
var ErrNotAuthentic = errors.New("backup authentication failed")

// A Key is engine.DeriveBackupKey of a session's seed.
type Key [32]byte

// A Backup is all that restores a session, with its seed index.
type Backup struct {
	SessionID string     `cbor:"1,keyasint"`
	Started   time.Time  `cbor:"2,keyasint"`
	Peer      api.Person `cbor:"3,keyasint"`
	HandCount int        `cbor:"4,keyasint"`
	// Channel is from engine.Channel.Backup.
	Channel map[string][]byte `cbor:"5,keyasint"`
}

// SealBackup seals backup. Its header names seedIndex, which only the owner of mask can read, since it
// would tell the keeper how many sessions the player has had.
func (k Key) SealBackup(backup Backup, seedIndex uint32, mask identity.Seed) ([]byte, error) {
	header := newHeader(formatBackup)
	return k.seal(binary.BigEndian.AppendUint32(header, seedIndex^computeIndexMask(header, mask)), backup)
}

// ReadSeedIndex returns the index whose key may open sealed. Only OpenBackup authenticates it.
func ReadSeedIndex(sealed []byte, mask identity.Seed) (uint32, error) {
	if err := checkEnvelope(sealed, formatBackup, nonceEnd+indexSize); err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint32(sealed[nonceEnd:]) ^ computeIndexMask(sealed[:nonceEnd], mask), nil
}

// OpenBackup reverses SealBackup.
func (k Key) OpenBackup(sealed []byte) (Backup, error) {
	return open[Backup](k, sealed, formatBackup, nonceEnd+indexSize)
}

// SealState seals a state that the peer has signed.
func (k Key) SealState(state puzzles.SignedState) ([]byte, error) {
	return k.seal(newHeader(formatState), state)
}

// OpenState reverses SealState.
func (k Key) OpenState(sealed []byte) (puzzles.SignedState, error) {
	return open[puzzles.SignedState](k, sealed, formatState, nonceEnd)
}

func newHeader(format byte) []byte {
	header := make([]byte, nonceEnd)
	header[0] = format
	rand.Read(header[1:])
	return header
}

func computeIndexMask(header []byte, mask identity.Seed) uint32 {
	mac := hmac.New(sha256.New, mask[:])
	mac.Write(slices.Concat([]byte(indexLabel), header))
	return binary.BigEndian.Uint32(mac.Sum(nil))
}

func (k Key) seal(header []byte, value any) ([]byte, error) {
	plaintext, err := cbor.Marshal(value)
	if err != nil {
		return nil, err
	}
	aead, _ := chacha20poly1305.NewX(k[:]) // the key has the right length
	sealed := slices.Concat(header, aead.Seal(nil, header[1:nonceEnd], plaintext, header))
	if len(sealed) > MaxSize {
		return nil, fmt.Errorf("the sealed backup has %d bytes, limit is %d", len(sealed), MaxSize)
	}
	return sealed, nil
}

func checkEnvelope(sealed []byte, format byte, headerSize int) error {
	switch minSize := headerSize + chacha20poly1305.Overhead; {
	case len(sealed) < minSize || len(sealed) > MaxSize:
		return fmt.Errorf("the sealed backup has %d bytes, expected %d to %d", len(sealed), minSize, MaxSize)
	case sealed[0] != format:
		return fmt.Errorf("the sealed backup has format %d, expected %d", sealed[0], format)
	}
	return nil
}

func open[T any](key Key, sealed []byte, format byte, headerSize int) (value T, err error) {
	if err := checkEnvelope(sealed, format, headerSize); err != nil {
		return value, err
	}
	aead, _ := chacha20poly1305.NewX(key[:]) // the key has the right length
	plaintext, err := aead.Open(nil, sealed[1:nonceEnd], sealed[headerSize:], sealed[:headerSize])
	if err != nil {
		return value, ErrNotAuthentic
	}
	if err := cbor.Unmarshal(plaintext, &value); err != nil {
		return value, fmt.Errorf("reading the backup: %w", err)
	}
	return value, nil
}
