package chain

import (
	"context"
	"fmt"

	"hotpotato/engine/chia"
)

// ReadSyncedPeak returns the peak of source, or an error unless source is synced and on network.
func ReadSyncedPeak(ctx context.Context, source Source, network chia.Network) (Peak, error) {
	served, err := source.Network(ctx)
	if err != nil {
		return Peak{}, err
	}
	if served.Genesis != network.Genesis {
		return Peak{}, fmt.Errorf("%w: %s", ErrWrongNetwork, served.Name)
	}
	peak, err := source.Peak(ctx)
	if err == nil && !peak.Synced {
		return Peak{}, fmt.Errorf("%w: it is at height %d", ErrNotSynced, peak.Height)
	}
	return peak, err
}
