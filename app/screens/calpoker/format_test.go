package calpoker

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/internal/formattest"
)

func TestStoredKeysAreExplicitAndUnchanged(t *testing.T) {
	require.NoError(t, formattest.CheckKeys[draft](formattest.JSON, `
		calpoker.draft.Order = "Order"
		calpoker.draft.Chosen = "Chosen"`))
}
