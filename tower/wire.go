// Package tower is the watchtower. A [Server] holds the latest state signature of each registered
// channel, and breaks the latch of a stale unroll so that it cannot finish before the player returns.
// A [Client] talks to it over HTTP.
//
// A tower is not trusted: the key that it is given controls no money, and what it keeps for a
// recovery is sealed.
package tower

import (
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/statekey"
)

// PathPrefix starts the path of every request. RegisterPath is the only one that costs a node call.
const (
	PathPrefix   = "/tower/v1/"
	RegisterPath = PathPrefix + string(operationRegister)
)

// An operation is the last element of a request's path.
type operation string

const (
	operationInfo     operation = "info"
	operationRegister operation = "register"
	operationUpdate   operation = "update"
	operationFetch    operation = "fetch"
)

// Size limits, in bytes.
const (
	// MaxSealedStateSize holds a state with 16 games.
	MaxSealedStateSize = 2 << 10
	MaxBackupSize      = 16 << 10
	// maxMessageSize bounds every request and reply.
	maxMessageSize = MaxSealedStateSize + MaxBackupSize + 1<<10
)

// Info is what a tower tells anyone, as JSON.
type Info struct {
	Network string    `json:"network"`
	Genesis chia.Hash `json:"genesis"`
	// Address is that of the wallet which pays for breaks.
	Address string `json:"address"`
	Synced  bool   `json:"synced"`
	Funded  bool   `json:"funded"`
	// RegistrationKey is the X25519 key to which registrations are sealed. It changes at each start.
	RegistrationKey []byte `json:"registration_key"`
}

// A Channel is the public parameters of a channel, as one of its players registers them.
type Channel struct {
	// Puzzle's payout puzzle hashes are not sent.
	Puzzle puzzles.Channel
	Coin   chia.Coin
	// Side is the registering player's: 0 for the initiator, 1 for the receiver.
	Side int
}

// An Update is what a tower keeps for a channel. One with a lower sequence number never replaces it.
type Update struct {
	// Proof is the opponent's signature on the latest state.
	Proof puzzles.StateProof `cbor:"1,keyasint"`
	// SealedState is that whole state, and Backup is the channel's records. The tower reads neither.
	// An empty Backup leaves the stored one.
	SealedState []byte `cbor:"2,keyasint,omitempty"`
	Backup      []byte `cbor:"3,keyasint,omitempty"`
}

func (u Update) checkSize() error {
	if len(u.SealedState) > MaxSealedStateSize || len(u.Backup) > MaxBackupSize {
		return fmt.Errorf("%w: the sealed state has %d bytes (limit %d), and the backup %d (limit %d)",
			ErrTooLarge, len(u.SealedState), MaxSealedStateSize, len(u.Backup), MaxBackupSize)
	}
	return nil
}

// An Ack says what a tower has durably stored, and whether it can act on it.
type Ack struct {
	CoinID   chia.Hash `cbor:"1,keyasint"`
	Sequence uint64    `cbor:"2,keyasint"`
	// Synced says that the tower has checked the chain up to a recent peak, and Funded that its wallet
	// holds one break's fee for each channel.
	Synced bool `cbor:"3,keyasint"`
	Funded bool `cbor:"4,keyasint"`
}

// Counts reports whether a player may rely on the acknowledgement.
func (a Ack) Counts() bool { return a.Synced && a.Funded }

// Stored is all that a tower holds for a channel.
type Stored struct {
	Ack    Ack    `cbor:"1,keyasint"`
	Update Update `cbor:"2,keyasint"`
}

// parameters is the wire and stored form of a Channel and its tower key.
type parameters struct {
	_         struct{} `cbor:",toarray"`
	Version   uint8
	ID        chia.Hash
	Parent    chia.Hash
	Amount    chia.Mojos
	Timeout   uint32
	Side      uint8
	SpendKeys [2]chia.PublicKey
	StateKeys [2]statekey.Public
	// TowerSecret gives the registering player's tower key.
	TowerSecret  [32]byte
	PeerTowerKey chia.PublicKey
}

// puzzleSets has the protocol versions that have a latch.
var puzzleSets = map[uint8]*puzzles.Set{2: puzzles.V2}

func newParameters(channel Channel, key chia.SecretKey) (parameters, error) {
	puzzle := channel.Puzzle
	if channel.Side != 0 && channel.Side != 1 {
		return parameters{}, fmt.Errorf("side %d is neither 0 nor 1", channel.Side)
	}
	for version, set := range puzzleSets {
		if set == puzzle.Set {
			return parameters{
				Version: version, ID: puzzle.ID, Parent: channel.Coin.Parent, Amount: puzzle.Amount, Timeout: puzzle.Timeout,
				Side:        uint8(channel.Side),
				SpendKeys:   [2]chia.PublicKey{puzzle.Players[0].SpendKey, puzzle.Players[1].SpendKey},
				StateKeys:   [2]statekey.Public{puzzle.Players[0].StateKey, puzzle.Players[1].StateKey},
				TowerSecret: key.Export(), PeerTowerKey: puzzle.Players[1-channel.Side].TowerKey,
			}, nil
		}
	}
	return parameters{}, errors.New("the channel's protocol version has no latch")
}

// expand computes the channel coin from p, so a coin with that id on chain proves every parameter,
// including that TowerSecret is the key which the puzzle names.
func (p parameters) expand() (Channel, chia.SecretKey, error) {
	set, isKnown := puzzleSets[p.Version]
	if !isKnown || p.Side > 1 {
		return Channel{}, chia.SecretKey{}, fmt.Errorf("unsupported protocol version %d or side %d", p.Version, p.Side)
	}
	key, err := chia.ImportSecretKey(p.TowerSecret)
	if err != nil {
		return Channel{}, chia.SecretKey{}, err
	}
	puzzle := puzzles.Channel{Set: set, ID: p.ID, Amount: p.Amount, Timeout: p.Timeout}
	for side := range puzzle.Players {
		puzzle.Players[side] = puzzles.Player{SpendKey: p.SpendKeys[side], StateKey: p.StateKeys[side], TowerKey: p.PeerTowerKey}
	}
	puzzle.Players[p.Side].TowerKey = key.Public()
	coin := chia.Coin{Parent: p.Parent, PuzzleHash: puzzle.Output().PuzzleHash, Amount: p.Amount}
	return Channel{Puzzle: puzzle, Coin: coin, Side: int(p.Side)}, key, nil
}

// A registration is the plaintext of a register request.
type registration struct {
	Parameters parameters `cbor:"1,keyasint"`
	Update     Update     `cbor:"2,keyasint"`
}

var decoder, _ = cbor.DecOptions{
	MaxNestedLevels: 4, MaxArrayElements: 16, MaxMapPairs: 16,
	DupMapKey: cbor.DupMapKeyEnforcedAPF, IndefLength: cbor.IndefLengthForbidden, TagsMd: cbor.TagsForbidden,
}.DecMode()

func encode(value any) []byte {
	encoded, err := cbor.Marshal(value)
	if err != nil {
		panic(err) // only this package's own types are encoded
	}
	return encoded
}

func decode[T any](encoded []byte) (value T, err error) {
	if err := decoder.Unmarshal(encoded, &value); err != nil {
		return value, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return value, nil
}
