package tower

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

// maxScanDepth is the most blocks that are read one by one. After a longer gap or a deeper reorg,
// every channel coin is looked up instead.
const maxScanDepth = 64

var errScanGap = errors.New("no scanned block is within reach of the peak")

// A scanner lists the coins that new blocks spend, with two calls a block.
type scanner struct {
	source Source
	// scanned has the hashes of recent blocks, by height. Every spend up to each one has been seen.
	scanned map[uint32]chia.Hash
}

// scan returns the coins spent between the newest scanned ancestor of peak and peak. After an error,
// the caller must look up every coin and call restart.
func (s *scanner) scan(ctx context.Context, peak chain.Peak) ([]chia.Hash, error) {
	hashes, err := s.listNewBlocks(ctx, peak)
	if err != nil {
		return nil, err
	}
	var spentIDs []chia.Hash
	// A node lists only a block of its main chain, so reading the peak last shows that no reorg has
	// mixed two branches.
	for height := peak.Height + 1 - uint32(len(hashes)); height <= peak.Height; height++ {
		ids, err := s.source.SpentCoinIDs(ctx, hashes[height])
		if err != nil {
			return nil, fmt.Errorf("reading block %d: %w", height, err)
		}
		spentIDs = append(spentIDs, ids...)
	}
	maps.Copy(s.scanned, hashes)
	maps.DeleteFunc(s.scanned, func(height uint32, _ chia.Hash) bool {
		return height > peak.Height || peak.Height-height > maxScanDepth
	})
	return spentIDs, nil
}

// listNewBlocks returns, by height, the hashes of peak and its ancestors that are not scanned.
func (s *scanner) listNewBlocks(ctx context.Context, peak chain.Peak) (map[uint32]chia.Hash, error) {
	lowestHeight := peak.Height + 1
	for height := range s.scanned {
		if height <= peak.Height && peak.Height-height <= maxScanDepth {
			lowestHeight = min(lowestHeight, height)
		}
	}
	hashes := map[uint32]chia.Hash{}
	for height, hash := peak.Height, peak.Hash; height >= lowestHeight; height-- {
		if s.scanned[height] == hash {
			return hashes, nil
		}
		if hashes[height] = hash; height == lowestHeight {
			break
		}
		var err error
		if hash, err = s.source.BlockHash(ctx, height-1); err != nil {
			return nil, err
		}
	}
	return nil, errScanGap
}

// restart records that every coin has been looked up at peak or later.
func (s *scanner) restart(peak chain.Peak) { s.scanned = map[uint32]chia.Hash{peak.Height: peak.Hash} }
