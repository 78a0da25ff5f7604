package session_test

import (
	"archive/zip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/internal/formattest"
	"hotpotato/session"
	"hotpotato/session/store"
)

// keysPinName is the pin of every stored key, in each format's directory.
const keysPinName = "keys.txt"

// valuesPinPath is the pin of every decoded value of both profiles in a saved archive.
func valuesPinPath(archive string) string { return strings.TrimSuffix(archive, ".zip") + ".txt" }

func readPin(t *testing.T, path string) string {
	pin, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(pin)
}

// writePins pins the keys, and the values of the archives in dir, as this program decodes them.
func writePins(t *testing.T, dir string) {
	keys, err := session.ListStoredKeys()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, keysPinName), []byte(keys.String()), 0o600))
	archives, err := filepath.Glob(filepath.Join(dir, "*.zip"))
	require.NoError(t, err)
	for _, archive := range archives {
		values := listDecodedValues(t, extractArchive(t, archive))
		require.NoError(t, os.WriteFile(valuesPinPath(archive), []byte(values.String()), 0o600))
	}
}

func extractArchive(t *testing.T, archive string) (dir string) {
	saved, err := zip.OpenReader(archive)
	require.NoError(t, err)
	defer saved.Close()
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, saved))
	return dir
}

// listDecodedValues opens, and so migrates, both profiles of an extracted archive.
func listDecodedValues(t *testing.T, dir string) formattest.Listing {
	values := formattest.Listing{}
	for _, alias := range []string{"Ann", "Bob"} {
		opened, err := store.Open(filepath.Join(dir, alias))
		require.NoError(t, err)
		require.NoError(t, session.AddProfileValues(t.Context(), values, alias+"/", opened))
		require.NoError(t, opened.Close())
	}
	return values
}

func TestStoredKeysAreExplicitAndUnchanged(t *testing.T) {
	keys, err := session.ListStoredKeys()
	require.NoError(t, err)
	for format := 1; format <= store.CurrentFormat(); format++ {
		require.NoError(t, formattest.Compare(readPin(t, filepath.Join(formatDir(format), keysPinName)), keys), "format %d", format)
	}
}

// Changing a key in the saved data has the same effect as changing it in a struct tag.
func TestTheValueComparisonFailsWhenAKeyChanges(t *testing.T) {
	archive := filepath.Join(formatDir(1), "active-calpoker.zip")
	dir, pin := extractArchive(t, archive), readPin(t, valuesPinPath(archive))
	values := listDecodedValues(t, dir)
	opened, err := store.Open(filepath.Join(dir, "Ann"))
	require.NoError(t, err)
	defer opened.Close()
	sessionID := strings.Trim(values["Ann/setup.ID"], `"`)
	maps.DeleteFunc(values, func(name, _ string) bool { return strings.HasPrefix(name, "Ann/channel.") })

	type cborMap = map[any]any
	// compareAfter edits the map at path in one of the channel's records.
	compareAfter := func(record string, path []uint64, edit func(cborMap)) error {
		group := "channel/" + sessionID
		records := opened.Load()[group]
		var root cborMap
		require.NoError(t, cbor.Unmarshal(records[record], &root))
		target := root
		for _, key := range path {
			target = target[key].(cborMap)
		}
		edit(target)
		records[record], err = cbor.Marshal(root)
		require.NoError(t, err)
		edited := maps.Clone(values)
		require.NoError(t, session.AddGroupValues(edited, "Ann/", map[string]store.Records{group: records}))
		return formattest.Compare(pin, edited)
	}
	configPath, signedStatePath := []uint64{1}, []uint64{1, 2}
	const reserveLost = "Ann/channel.setup.Config.FeeReserve: expected 5000000000, got none"

	require.NoError(t, compareAfter("setup", configPath, func(cborMap) {}))
	require.EqualError(t, compareAfter("setup", configPath, func(config cborMap) { delete(config, "Reserve") }), reserveLost)
	require.EqualError(t, compareAfter("setup", configPath, func(config cborMap) {
		config["Reserve"], config["Fee"] = config["Fee"], config["Reserve"]
	}), reserveLost)
	for _, key := range []string{"Sequence", "Outputs", "Signature"} {
		require.ErrorContains(t, compareAfter("play", signedStatePath, func(state cborMap) {
			state[fmt.Sprint("Renamed", key)] = state[key]
			delete(state, key)
		}), key)
	}
}
