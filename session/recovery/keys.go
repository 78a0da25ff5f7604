// Package recovery finds the session keys of a recovery key on chain, and sweeps what is left under
// them. It needs no record of any session. docs/recovery.md describes the procedure.
package recovery

import (
	"context"
	"maps"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
	"hotpotato/session/keyring"
)

// A Finder looks up the session keys of Key on one network.
type Finder struct {
	Source  chain.Source
	Network chia.Network
	Key     keyring.RecoveryKey
}

// A sessionKey is the spend key of one session index, in the keyed puzzle of one protocol version.
type sessionKey struct {
	index  uint32
	secret chia.SecretKey
	puzzle puzzles.Keyed
}

// deriveKeys returns the keys of the indexes from start up to end, by puzzle hash.
func (f Finder) deriveKeys(start, end uint32) map[chia.Hash]sessionKey {
	keys, versions := map[chia.Hash]sessionKey{}, protocol.Versions
	for index := start; index < end; index++ {
		secret, _ := engine.DeriveSpendKey(f.Key.DeriveSessionSeed(f.Network.Genesis, index), versions[0])
		for _, version := range versions {
			puzzle := puzzles.Keyed{Set: version.Puzzles, Key: secret.Public()}
			keys[puzzle.Hash()] = sessionKey{index: index, secret: secret, puzzle: puzzle}
		}
	}
	return keys
}

// fetchCoins returns the spent and unspent coins of keys, by puzzle hash, in one lookup.
func (f Finder) fetchCoins(ctx context.Context, keys map[chia.Hash]sessionKey) (map[chia.Hash][]chia.CoinRecord, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	records, err := f.Source.CoinsByPuzzleHash(ctx, slices.Collect(maps.Keys(keys)))
	coins := map[chia.Hash][]chia.CoinRecord{}
	for _, record := range records {
		if _, isRequested := keys[record.PuzzleHash]; isRequested {
			coins[record.PuzzleHash] = append(coins[record.PuzzleHash], record)
		}
	}
	return coins, err
}

// FindUsedIndexes returns the indexes from start up to end whose key has ever had a coin.
func (f Finder) FindUsedIndexes(ctx context.Context, start, end uint32) (used []uint32, err error) {
	if _, err := chain.ReadSyncedPeak(ctx, f.Source, f.Network); err != nil {
		return nil, err
	}
	keys := f.deriveKeys(start, end)
	coins, err := f.fetchCoins(ctx, keys)
	for puzzleHash := range coins {
		used = append(used, keys[puzzleHash].index)
	}
	return used, err
}
