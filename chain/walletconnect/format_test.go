package walletconnect

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/internal/formattest"
)

func TestStoredKeysAreExplicitAndUnchanged(t *testing.T) {
	require.NoError(t, formattest.CheckKeys[pairing](formattest.JSON, `
		walletconnect.pairing.Key = "Key"
		walletconnect.pairing.Name = "Name"
		walletconnect.pairing.Account = "Account"
		walletconnect.pairing.Expiry = "Expiry"
		walletconnect.pairing.Address = "Address"`))
}
