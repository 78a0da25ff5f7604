package bencodex

import (
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const sample = "d1:zi-12eu1:aln0:tfeu2:éu3:猫e"

func TestEveryKindRoundTrips(t *testing.T) {
	value := Dict{"é": "猫", "a": []any{nil, Bytes(""), true, false}, Bytes("z"): big.NewInt(-12)}
	encoded, err := Encode(value)
	require.NoError(t, err)
	require.Equal(t, sample, string(encoded))
	decoded, err := Decode(encoded)
	require.NoError(t, err)
	require.Equal(t, value, decoded)
}

var invalidInputs = map[string]string{
	"":                       "ends inside",
	"l":                      "ends inside",
	"u5:ab":                  "ends inside",
	"99999999999999999999:x": "ends inside",
	"nn":                     "after the value",
	"x":                      "unexpected 'x'",
	"ie":                     "unexpected 'e'",
	"i+1e":                   "unexpected '+'",
	"i01e":                   "leading zero",
	"u01:a":                  "leading zero",
	"i-0e":                   "negative zero",
	"u1:\xff":                "not UTF-8",
	"du1:ae":                 "without a value",
	"dlene":                  "neither text nor bytes",
	"du1:anu1:ane":           "repeated or out of order",
	"du1:bnu1:ane":           "repeated or out of order",
	"du1:an1:bne":            "repeated or out of order",

	strings.Repeat("l", MaxDepth+1):              "nested",
	"i" + strings.Repeat("9", MaxDigits+1) + "e": "digits",
}

func TestOnlyTheCanonicalFormDecodes(t *testing.T) {
	for input, cause := range invalidInputs {
		_, err := Decode([]byte(input))
		require.ErrorContains(t, err, cause, "%q", input)
	}
}

func TestEncodeRefusesWhatHasNoEncoding(t *testing.T) {
	loop := Dict{}
	loop["self"] = loop
	for cause, value := range map[string]any{"float64": 1.5, "UTF-8": "\xff", "key": Dict{true: nil}, "nested": loop} {
		_, err := Encode(value)
		require.ErrorContains(t, err, cause)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(strings.Repeat("l", MaxDepth) + strings.Repeat("e", MaxDepth)))
	for input := range invalidInputs {
		f.Add([]byte(input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if value, err := Decode(data); err == nil {
			encoded, err := Encode(value)
			require.NoError(t, err)
			require.Equal(t, data, encoded, "a value has one encoding")
		}
	})
}
