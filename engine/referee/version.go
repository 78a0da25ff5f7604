package referee

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// A Version selects a game's validator, rules and word lists. The values are stored.
type Version uint8

// The versions. V1 is zero, since the hands that were stored with it name no version.
const (
	V1 Version = 0
	V2 Version = 2
)

// Versions lists every Version, oldest first.
var Versions = []Version{V1, V2}

// String returns "v1" or "v2".
func (v Version) String() string { return fmt.Sprint("v", max(int(v), 1)) }

// A Scope identifies one game of one channel. From V2 on it is hashed into every commitment, so that
// a commitment cannot be opened in another game. At 20 bytes it leaves room for a 32-byte hash in
// the same SHA-256 block.
type Scope [20]byte

// DeriveScope returns the scope of a game. V1 has none, and gives the zero Scope.
func (v Version) DeriveScope(channelID chia.Hash, gameID uint64) Scope {
	if v == V1 {
		return Scope{}
	}
	preimage := append(append(make([]byte, 0, sha256.BlockSize), "scope"...), channelID[:]...)
	hash := sha256.Sum256(binary.BigEndian.AppendUint64(preimage, gameID))
	return Scope(hash[:len(Scope{})])
}

// WithScope returns s with the state that its validator starts from: from V2 on, (scope . State).
func (s InitialState) WithScope(scope Scope) InitialState {
	if s.Version != V1 {
		s.State = clvm.Cons(clvm.Atom(scope[:]), s.State)
	}
	return s
}

// Commit returns the commitment to the concatenation of parts: its SHA-256, preceded from V2 on by
// the game's scope.
func (h GameState) Commit(parts ...[]byte) chia.Hash {
	preimage := make([]byte, 0, sha256.BlockSize)
	if h.Version != V1 {
		preimage = append(preimage, h.Scope[:]...)
	}
	for _, part := range parts {
		preimage = append(preimage, part...)
	}
	return sha256.Sum256(preimage)
}

// ValidatorHashes returns the tree hash of each game's validator, by the game's name. Two players
// share a game if they have the same hash for it.
func (c Catalog) ValidatorHashes() map[string]chia.Hash {
	hashes := make(map[string]chia.Hash, len(c))
	for name, rules := range c {
		hashes[name] = rules.Validator().Hash()
	}
	return hashes
}
