//go:build conformance && linux

package realchia

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chiaroot"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
)

// checkCoinSelection has Chia's wallet sign one payment for each of its coins, and confirms them together.
func (n *network) checkCoinSelection(t *testing.T) {
	ctx, before := t.Context(), n.balance(t, n.ann)
	local := wallet.NewLocal(chiaroot.URL, n.ann.root.Client(chiaroot.Wallet), n.node)
	request := chain.PaymentRequest{PuzzleHash: chia.Hash{1}, Amount: 100, Expiry: n.height(t) + 10}
	var selection wallet.CoinSelection
	var payments []chain.Payment
	for {
		payment, err := local.PayWith(ctx, request, selection)
		if err != nil {
			require.ErrorIs(t, err, wallet.ErrCoinsHeld)
			break
		}
		for _, spend := range payment.Bundle.Spends {
			require.NotContains(t, selection.ExcludedIDs, spend.Coin.ID())
			selection.ExcludedIDs = append(selection.ExcludedIDs, spend.Coin.ID())
		}
		payments = append(payments, payment)
	}
	require.Greater(t, len(payments), 1)
	require.Len(t, selection.ExcludedIDs, local.CoinCount())

	requireLast := wallet.CoinSelection{RequiredID: payments[len(payments)-1].Coin.Parent}
	repeated, err := local.PayWith(ctx, request, requireLast)
	require.NoError(t, err)
	require.Equal(t, requireLast.RequiredID, repeated.Coin.Parent)

	for _, payment := range payments {
		_, err := n.node.Push(ctx, *payment.Bundle)
		require.NoError(t, err)
	}
	n.confirmNext(t)
	require.Equal(t, before-100*int64(len(payments)), n.balance(t, n.ann))
	_, err = local.PayWith(ctx, request, requireLast)
	require.NoError(t, err, "a required coin that is spent is ignored")
}
