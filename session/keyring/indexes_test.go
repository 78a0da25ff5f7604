package keyring_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hotpotato/session/keyring"
)

func TestIndexSetMatchesAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set keyring.IndexSet
		var end uint32
		expected := map[uint32]bool{}
		for _, index := range rapid.SliceOf(rapid.Uint32Range(0, 20)).Draw(t, "indexes") {
			expected[index], end = true, max(end, index+1)
			set.Add(index)
			if index%7 == 0 {
				set.AddBelow(index)
				for lower := range index {
					expected[lower] = true
				}
			}
		}
		for index := range uint32(22) {
			require.Equal(t, expected[index], set.Contains(index), "index %d", index)
		}
		require.Equal(t, end, set.End())
		require.False(t, expected[set.FirstUnused])
		require.Len(t, set.Later, len(expected)-int(set.FirstUnused))
	})
}
