package wallet_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chiaroot"
	"hotpotato/chain/chiatest"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
)

type fields = chiatest.Fields

var asked = chain.PaymentRequest{PuzzleHash: chia.Hash{2}, Amount: 500, Fee: 3, Expiry: 100}

func startLocal(t *testing.T) (*sim.Node, *chiatest.Chia, *wallet.Local) {
	simulator, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, simulator.Close()) })
	c := chiatest.Start(t, simulator)
	local := wallet.NewLocal(chiaroot.URL, c.Root.Client(chiaroot.Wallet), simulator)
	_, err = local.Address(t.Context())
	require.NoError(t, err)
	return simulator, c, local
}

func TestLocalBalanceStopsAtTheLargestAmount(t *testing.T) {
	_, c, local := startLocal(t)
	c.Override("get_wallet_balance", fields{"wallet_balance": fields{"spendable_balance": json.Number("21000000000000000000"), "fingerprint": 1}})
	balance, err := local.Balance(t.Context())
	require.NoError(t, err)
	require.Equal(t, chia.Mojos(math.MaxUint64), balance)
}

func TestLocalNamesWhyItCannotPay(t *testing.T) {
	answers := func(method string, reply fields) func(*chiatest.Chia) {
		return func(c *chiatest.Chia) { c.Override(method, reply) }
	}
	for cause, spoil := range map[string]func(*chiatest.Chia){
		"chia start wallet":       func(c *chiatest.Chia) { c.Wallet.Close() },
		"still syncing: it is at": answers("get_sync_status", fields{"synced": false}),
		"at height 0 of":          answers("get_height_info", fields{"height": 0}),
		"choose a key":            answers("get_wallet_balance", fields{"success": false}),
		"holds no balance":        answers("get_wallet_balance", fields{}),
		"from key 1 to key 2":     answers("get_wallet_balance", fields{"wallet_balance": fields{"spendable_balance": 9, "fingerprint": 2}}),
		"too many coins":          answers("create_signed_transaction", fields{"success": false, "error": "too many coins"}),
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			simulator, c, local := startLocal(t)
			require.NoError(t, simulator.Farm(11))
			spoil(c)
			_, err := local.Pay(t.Context(), asked)
			require.ErrorIs(t, err, chain.ErrNotPaid)
			require.ErrorContains(t, err, cause)
		})
	}
}

func TestLocalPassesOnOnlyThePaymentAskedFor(t *testing.T) {
	_, c, local := startLocal(t)
	payment, err := local.Pay(t.Context(), asked)
	require.NoError(t, err)
	require.Equal(t, chia.Coin{Parent: payment.Bundle.Spends[0].Coin.ID(), PuzzleHash: asked.PuzzleHash, Amount: asked.Amount}, payment.Coin)

	for cause, differ := range map[string]func(*chain.PaymentRequest, *chia.SpendBundle){
		"not valid":     func(_ *chain.PaymentRequest, b *chia.SpendBundle) { b.Signature = chia.Signature{} },
		"fee of 3":      func(r *chain.PaymentRequest, _ *chia.SpendBundle) { r.Fee-- },
		"not expire":    func(r *chain.PaymentRequest, _ *chia.SpendBundle) { r.Expiry-- },
		"does not make": func(r *chain.PaymentRequest, _ *chia.SpendBundle) { r.Amount-- },
		"clawback":      func(r *chain.PaymentRequest, _ *chia.SpendBundle) { r.PuzzleHash[0]++ },
	} {
		request, bundle := asked, *payment.Bundle
		differ(&request, &bundle)
		c.Override("create_signed_transaction", fields{"signed_tx": fields{"spend_bundle": bundle}})
		_, err := local.Pay(t.Context(), request)
		require.ErrorIs(t, err, chain.ErrNotPaid)
		require.ErrorContains(t, err, cause)
	}
}

// A bot would otherwise go on to stake whichever key its owner opened next.
func TestLocalKeepsToTheKeyThatItBeganWith(t *testing.T) {
	_, c, local := startLocal(t)
	open := func(key int) {
		c.Override("get_wallet_balance", fields{"wallet_balance": fields{"spendable_balance": 9, "fingerprint": key}})
	}
	open(2)
	_, err := local.Address(t.Context())
	require.ErrorContains(t, err, "from key 1 to key 2")
	_, err = local.Balance(t.Context())
	require.ErrorContains(t, err, "from key 1 to key 2")
	open(1)
	_, err = local.Balance(t.Context())
	require.NoError(t, err)
}

func TestLocalKeepsToTheNetworkThatItBeganOn(t *testing.T) {
	_, c, local := startLocal(t)
	c.Override("get_network_info", fields{"network_name": "mainnet", "network_prefix": "xch", "genesis_challenge": chia.Mainnet.Genesis})
	_, err := local.Network(t.Context())
	require.ErrorContains(t, err, "from simulator to mainnet")
}

func TestLocalFollowsACoinSelection(t *testing.T) {
	simulator, c, local := startLocal(t)
	first, err := local.Pay(t.Context(), asked)
	require.NoError(t, err)
	require.Equal(t, 1, local.CoinCount())
	excludeFirst := wallet.CoinSelection{ExcludedIDs: []chia.Hash{first.Coin.Parent}}
	_, err = local.PayWith(t.Context(), asked, excludeFirst)
	require.ErrorIs(t, err, wallet.ErrCoinsHeld)

	network, err := simulator.Network(t.Context())
	require.NoError(t, err)
	address, err := local.Address(t.Context())
	require.NoError(t, err)
	require.NoError(t, simulator.Faucet(t.Context(), rpc.FaucetRequest{Address: network.Address(address), Amount: 1000}))
	require.NoError(t, simulator.Farm(1))
	second, err := local.PayWith(t.Context(), asked, excludeFirst)
	require.NoError(t, err)
	require.NotEqual(t, first.Coin.Parent, second.Coin.Parent)

	requireSecond := wallet.CoinSelection{RequiredID: second.Coin.Parent}
	repeated, err := local.PayWith(t.Context(), asked, requireSecond)
	require.NoError(t, err)
	require.Equal(t, second, repeated)
	c.Override("create_signed_transaction", fields{"signed_tx": fields{"spend_bundle": first.Bundle}})
	_, err = local.PayWith(t.Context(), asked, requireSecond)
	require.ErrorContains(t, err, "does not spend the required coin")
}
