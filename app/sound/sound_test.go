package sound

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryCueIsAudibleShortAndFreeOfClicks(t *testing.T) {
	for _, cue := range []Cue{Deal, Chip, Turn, Win, Challenge, Alarm} {
		samples := cue.Samples()
		peak := max(slices.Max(samples), -slices.Min(samples))
		require.Greater(t, peak, float32(0.05), cue)
		require.Less(t, peak, float32(1), cue)
		require.Less(t, len(samples), 2*SampleRate, cue)
		require.InDelta(t, 0, samples[0], 0.001, cue)
		require.InDelta(t, 0, samples[len(samples)-1], 0.001, cue)
	}
}
