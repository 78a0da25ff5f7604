package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAProgramCarriesTheNoticesOfWhatItLinks(t *testing.T) {
	noticesOf := func(program string) string {
		packages, err := listPackages("linux", program)
		require.NoError(t, err)
		found, err := collectNotices(packages)
		require.NoError(t, err)
		return found.String()
	}
	client, hub := noticesOf("hotpotato"), noticesOf("hotpotato/hubd")
	for _, everywhere := range []string{"\nGo: LICENSE\n", "The Gorilla WebSocket Authors", "supranational/blst"} {
		require.Contains(t, client, everywhere)
		require.Contains(t, hub, everywhere)
	}
	for _, clientOnly := range []string{"glfw/LICENSE.md", "SIL OPEN FONT LICENSE", "Emoji art supplied by EmojiOne", "Kevin Atkinson"} {
		require.Contains(t, client, clientOnly)
		require.NotContains(t, hub, clientOnly)
	}
}

func TestAModuleWithNoLicenceStopsTheRelease(t *testing.T) {
	_, err := collectNotices([]linkedPackage{{Module: &module{Path: "example.com/bare", Version: "v1.0.0", Dir: t.TempDir()}}})
	require.EqualError(t, err, "example.com/bare v1.0.0 has no licence file")
}
