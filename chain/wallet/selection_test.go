package wallet

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

func TestExcludedCoinsAreToldFromMissingMoney(t *testing.T) {
	_, w := funded(100, 300)
	selection := CoinSelection{ExcludedIDs: []chia.Hash{pay(t, w, 1, 0).Coin.Parent}}
	payment, err := w.PayWith(t.Context(), request(100, 0), selection)
	require.NoError(t, err)
	require.EqualValues(t, 100, payment.Bundle.Spends[0].Coin.Amount)

	_, err = w.PayWith(t.Context(), request(400, 0), selection)
	require.ErrorIs(t, err, ErrCoinsHeld)
	require.ErrorIs(t, err, chain.ErrNotPaid)
	_, err = w.PayWith(t.Context(), request(401, 0), selection)
	require.ErrorContains(t, err, "the wallet has 0.000 000 000 4")
}

func TestChangeIsSplitOnlyForOtherPayments(t *testing.T) {
	for name, test := range map[string]struct {
		coins                                []chia.Mojos
		otherPaymentCount, expectedCoinCount int
	}{
		"a lone payment":          {[]chia.Mojos{10_000}, 0, 1},
		"one other payment":       {[]chia.Mojos{10_000}, 1, maxChangeOutputs},
		"enough coins":            {[]chia.Mojos{10_000, 200, 300}, 1, 3},
		"dust does not count":     {[]chia.Mojos{10_000, 2, 3}, 1, maxChangeOutputs + 2},
		"change for two payments": {[]chia.Mojos{350}, 9, 2},
		"no change":               {[]chia.Mojos{107}, 9, 0},
	} {
		t.Run(name, func(t *testing.T) {
			c, w := funded(test.coins...)
			before := balance(t, w)
			payment, err := w.PayWith(t.Context(), request(100, 7), CoinSelection{OtherPaymentCount: test.otherPaymentCount})
			require.NoError(t, err)
			require.Equal(t, chain.Accepted, c.Submit(*payment.Bundle).Status)
			c.Farm(1)
			require.Equal(t, before-107, balance(t, w))
			require.Equal(t, test.expectedCoinCount, w.CoinCount())
		})
	}
}

func TestSplitChangeIsExactDistinctAndUsable(t *testing.T) {
	coins := []unspentCoin{{Amount: 1000}}
	for cost := chia.Mojos(1); cost < 1000; cost++ {
		amounts := splitChange(1000-cost, countChangeOutputs(coins, cost, 1000-cost, 1))
		sum := cost
		for _, amount := range amounts {
			sum += amount
		}
		require.EqualValues(t, 1000, sum)
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(amounts))), len(amounts))
		require.True(t, len(amounts) == 1 || slices.Min(amounts) >= cost, "cost %d gives %v", cost, amounts)
	}
}
