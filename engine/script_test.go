package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
)

func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.script")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		for _, version := range protocol.Versions {
			t.Run(filepath.Base(path)+"/"+filepath.Base(version.Name), func(t *testing.T) {
				t.Parallel()
				text, err := os.ReadFile(path)
				require.NoError(t, err)
				enginetest.RunScript(t, string(text), version, nil)
			})
		}
	}
}
