//go:build conformance

package conformance

import (
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/internal/bencodex"
)

// bencodexTree is how Bencodex's own test suite describes a value.
type bencodexTree struct {
	Type    string
	Value   any
	Decimal string
	Base64  []byte
	Values  []bencodexTree
	Pairs   []struct{ Key, Value bencodexTree }
}

func (tree bencodexTree) value() any {
	switch tree.Type {
	case "integer":
		n, _ := new(big.Int).SetString(tree.Decimal, 10)
		return n
	case "binary":
		return bencodex.Bytes(tree.Base64)
	case "list":
		list := []any{}
		for _, item := range tree.Values {
			list = append(list, item.value())
		}
		return list
	case "dictionary":
		dict := bencodex.Dict{}
		for _, pair := range tree.Pairs {
			dict[pair.Key.value()] = pair.Value.value()
		}
		return dict
	}
	return tree.Value // null, a boolean or text
}

func TestBencodexVectors(t *testing.T) {
	files, err := filepath.Glob(publicVectors + "bencodex/*.dat")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			encoding, err := os.ReadFile(file)
			require.NoError(t, err)
			description, err := os.ReadFile(strings.TrimSuffix(file, ".dat") + ".json")
			require.NoError(t, err)
			var tree bencodexTree
			require.NoError(t, json.Unmarshal(description, &tree))

			decoded, err := bencodex.Decode(encoding)
			require.NoError(t, err)
			require.Equal(t, tree.value(), decoded)
			encoded, err := bencodex.Encode(tree.value())
			require.NoError(t, err)
			require.Equal(t, encoding, encoded)
		})
	}
}
