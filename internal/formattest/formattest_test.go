package formattest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const accountPin = `
	formattest.account.Reserve = "Reserve"
	formattest.account.Fee = 2`

func TestCheckKeysAllowsAnAddedField(t *testing.T) {
	type account struct {
		Reserve int `cbor:"Reserve"`
		Fee     int `cbor:"2,keyasint"`
		Added   int `cbor:"added"`
	}
	require.NoError(t, CheckKeys[account](CBOR, accountPin))
}

func TestCheckKeysRejectsSwappedKeys(t *testing.T) {
	type account struct {
		Reserve int `cbor:"2,keyasint"`
		Fee     int `cbor:"Reserve"`
	}
	require.ErrorContains(t, CheckKeys[account](CBOR, accountPin), `account.Reserve: expected "Reserve", got 2`)
}

func TestCheckKeysRejectsADroppedField(t *testing.T) {
	type account struct {
		Reserve int `cbor:"Reserve"`
	}
	require.ErrorContains(t, CheckKeys[account](CBOR, accountPin), "account.Fee: expected 2, got none")
}

func TestCheckKeysRejectsANestedImplicitKey(t *testing.T) {
	type limits struct {
		Window int `cbor:",omitempty"`
	}
	type account struct {
		Reserve int       `cbor:"Reserve"`
		Fee     []*limits `cbor:"2,keyasint"`
	}
	require.EqualError(t, CheckKeys[account](CBOR, accountPin), "stored field formattest.limits.Window has no explicit cbor key")
}

func TestCheckKeysRejectsAReorderedArray(t *testing.T) {
	type pair struct {
		_             struct{} `cbor:",toarray"`
		Second, First int
	}
	require.ErrorContains(t, CheckKeys[pair](CBOR, "formattest.pair.First = index 0"), "got index 1")
}
