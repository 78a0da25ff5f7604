package chia_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
)

const xch = 1_000_000_000_000

func TestParseAmountAcceptsCommonNotations(t *testing.T) {
	for want, forms := range map[chia.Mojos][]string{
		0:                 {"0", "0.0", "0 xch"},
		1:                 {"0.000 000 000 001", "1 mojo", "1.0 Mojos", "0,0000000000010"},
		1000:              {"1,000 mojos", "1_000 mojos", "0.000_000_001"},
		1000 * xch:        {"1_000"},
		xch / 1000:        {"0,001", "1,000,000,000 mojos", "1.000.000.000mojos", "1\u00a0000\u202f000 000 MOJOS"},
		xch / 2:           {"0.5", ".5", "0,5", "0.5xch", " +0.50 XCH\r\n", "0.5 TXCH", "\u3000+ 0.500\u2009000\t XCH"},
		xch * 1234 / 1000: {"1.234", "1,2340"},
		xch * 2001 / 2:    {"1000.5", "1 000,500", "1,000.5", "1.000,5"},
		math.MaxUint64:    {"18446744.073709551615"},
	} {
		for _, form := range forms {
			got, err := chia.ParseAmount(form, chia.XCH)
			require.NoError(t, err, form)
			require.Equal(t, want, got, form)
		}
	}
}

func TestBadAmountsNameTheirCause(t *testing.T) {
	for cause, forms := range map[string][]string{
		"not an amount":     {"", "xch", ".", "1e3", "0x10", "1 xch 2", "1 x ch"},
		"two ways":          {"1.000", "1.500 mojos", "1,000 xch", "12,345 xch"},
		"finer than a mojo": {"0.5", "0.0000000000001 xch"},
		"negative":          {"-1", "−1 xch"},
		"too large":         {"18446744073709551616", "18446745 xch"},
		"not a unit":        {"5 btc"},
		"out of place":      {"1,00,0", "1.2.3"},
		"misplaced space": {
			"1_0", "_1", "1_", "1__000", "0_5 xch", "0 5 xch", "1 5xch", "1\u00a05 xch", "1\u20095", "1\t5", "0 500 xch", "1 0000", "1000 000", "10 00 000",
			"1. 5 xch", "1 .5 xch", "1, 000", "0.5 000 xch", "0.000 0005 xch", "0.000 00 5 xch", "1,000 000.5 xch",
		},
		"too long": {strings.Repeat("0", 101)},
	} {
		for _, form := range forms {
			_, err := chia.ParseAmount(form, chia.Mojo)
			require.ErrorContains(t, err, cause, form)
		}
	}
}

func TestAmountsAreShownInGroups(t *testing.T) {
	require.Equal(t, "0", chia.Mojos(0).FormatIn(chia.XCH))
	require.Equal(t, "100 000", chia.Mojos(100_000).FormatIn(chia.Mojo))
	require.Equal(t, "1 000", chia.Mojos(1000*xch).FormatIn(chia.XCH))
	require.Equal(t, "0.000 01", chia.Mojos(10_000_000).FormatIn(chia.XCH))
}

func FuzzAmount(f *testing.F) {
	for _, seed := range []string{"0", "1000", "1.234xch", "1,000.5 xch", "123456", "18446744073709551615", "0 5 xch", "1\u00a0000.000 5 xch"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		amount, err := chia.ParseAmount(text, chia.Mojo)
		if err != nil {
			return
		}
		requireGroupsOfThree(t, text)
		for _, unit := range []chia.Unit{chia.Mojo, chia.XCH} {
			again, err := chia.ParseAmount(amount.FormatIn(unit), unit)
			require.NoError(t, err)
			require.Equal(t, amount, again)
		}
	})
}

// requireGroupsOfThree fails if a space in the accepted amount text splits a group of three digits.
func requireGroupsOfThree(t *testing.T, text string) {
	number := strings.TrimFunc(text, func(r rune) bool { return !strings.ContainsRune("0123456789.,", r) })
	whole, fraction, _ := strings.Cut(strings.NewReplacer(",", ".", "_", " ").Replace(number), ".")
	wholeGroups, fractionGroups := strings.Fields(whole), strings.Fields(fraction)
	for i := 1; i < len(wholeGroups); i++ {
		require.Len(t, wholeGroups[i], 3, text)
	}
	for i := range len(fractionGroups) - 1 {
		require.Len(t, fractionGroups[i], 3, text)
	}
}

func FuzzFormattedAmountParses(f *testing.F) {
	for _, seed := range []uint64{0, 1, 1000, 10_000_000, 1_234_500_000_000, 1000 * xch, math.MaxUint64} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, mojos uint64) {
		for _, unit := range []chia.Unit{chia.Mojo, chia.XCH} {
			for _, space := range []string{" ", "\u00a0", "\u202f"} {
				text := strings.ReplaceAll(chia.Mojos(mojos).FormatIn(unit)+" "+unit.String(), " ", space)
				parsed, err := chia.ParseAmount(text, chia.Mojo)
				require.NoError(t, err)
				require.EqualValues(t, mojos, parsed, text)
			}
		}
	})
}
