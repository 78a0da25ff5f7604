package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
	"hotpotato/internal/hubwire"
)

func TestChainAcceptsLargestFundingAndRejectsCostlyBundle(t *testing.T) {
	const maxInputs = 100 // of a practice wallet's payment
	origin, stop := startHubd(t, "--sim")
	defer stop()
	ctx, client := t.Context(), node.New(origin+hubwire.RPCPath, http.DefaultClient)
	network, err := client.Network(ctx)
	require.NoError(t, err)
	var payments []chia.SpendBundle
	for seed := range byte(2) {
		payer := wallet.NewPractice([32]byte{seed}, client)
		address, err := payer.Address(ctx)
		require.NoError(t, err)
		for range maxInputs {
			require.NoError(t, client.Faucet(ctx, rpc.FaucetRequest{Address: network.Address(address), Amount: 1e9}))
		}
		require.NoError(t, client.Farm(ctx, "", 1))
		payment, err := payer.Pay(ctx, chain.PaymentRequest{PuzzleHash: chia.Hash{1}, Amount: maxInputs * 1e9, Expiry: 1000})
		require.NoError(t, err)
		payments = append(payments, *payment.Bundle)
	}
	funding, err := chia.Join(payments...)
	require.NoError(t, err)
	result, err := client.Push(ctx, funding)
	require.NoError(t, err)
	require.Equal(t, chain.Accepted, result.Status)

	_, err = client.Push(ctx, chaintest.UnboundedCostBundle())
	require.ErrorContains(t, err, "may cost at most")
}

func TestOneAddressCannotDrainTheFaucet(t *testing.T) {
	origin, stop := startHubd(t, "--sim", "--trust-proxy")
	defer stop()
	callFaucet := func(from string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, origin+"/rpc/any%2Ffaucet", strings.NewReader("{}"))
		require.NoError(t, err)
		request.Header.Set("X-Forwarded-For", from)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
		require.NoError(t, err)
		return response.StatusCode
	}
	answered := 0
	for ; callFaucet("192.0.2.1") == http.StatusOK; answered++ {
		require.Less(t, answered, 2*faucetGrantsPerMinute)
	}
	require.GreaterOrEqual(t, answered, faucetGrantsPerMinute)
	require.Equal(t, http.StatusOK, callFaucet("192.0.2.2"))
}
