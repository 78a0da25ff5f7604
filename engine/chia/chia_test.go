package chia_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

var alice, bob = chia.NewSecretKey([32]byte{1}), chia.NewSecretKey([32]byte{2})

func spendWith(conditions ...*clvm.Node) chia.CoinSpend {
	echo := clvm.Int(1)
	coin := chia.Coin{Parent: chia.Hash{1}, PuzzleHash: echo.Hash(), Amount: 1000}
	return chia.CoinSpend{Coin: coin, Puzzle: echo.Bytes(), Solution: clvm.List(conditions...).Bytes()}
}

func TestBundlesSurviveJSONAndCBOR(t *testing.T) {
	for _, signature := range []chia.Signature{{}, alice.Sign(nil)} {
		bundle := chia.SpendBundle{Spends: []chia.CoinSpend{spendWith()}, Signature: signature}
		var fromJSON, fromCBOR chia.SpendBundle
		text, err := json.Marshal(bundle)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &fromJSON))
		require.Equal(t, bundle, fromJSON)
		packed, err := cbor.Marshal(bundle)
		require.NoError(t, err)
		require.NoError(t, cbor.Unmarshal(packed, &fromCBOR))
		require.Equal(t, bundle, fromCBOR)
		require.Less(t, len(packed), 32+32+96+30)
	}
}

func TestRecordHasTheShapeOfChiasRPC(t *testing.T) {
	text, err := json.Marshal(chia.CoinRecord{Amount: 5, Confirmed: 3, Timestamp: 9})
	require.NoError(t, err)
	require.JSONEq(t, fmt.Sprintf(`{"coin":{"parent_coin_info":"0x%[1]s","puzzle_hash":"0x%[1]s","amount":5},
		"confirmed_block_index":3,"spent_block_index":0,"coinbase":false,"timestamp":9}`, chia.Hash{}), string(text))
}

func TestEmptySignatureIsWrittenAsInfinity(t *testing.T) {
	joined, err := chia.Join(chia.SpendBundle{}, chia.SpendBundle{})
	require.NoError(t, err)
	text, err := joined.Signature.MarshalText()
	require.NoError(t, err)
	require.Equal(t, "0xc0"+strings.Repeat("00", 95), string(text))
	require.True(t, chia.Verify(joined.Signature, nil))
	require.Error(t, joined.Signature.UnmarshalText([]byte(strings.Repeat("00", 96))))
}

func TestAggregateStandsForExactlyItsMessages(t *testing.T) {
	a := chia.SignedMessage{Key: alice.Public(), Message: []byte("a")}
	b := chia.SignedMessage{Key: bob.Public(), Message: []byte("b")}
	joined, err := chia.Join(chia.SpendBundle{Signature: alice.Sign(a.Message)}, chia.SpendBundle{}, chia.SpendBundle{Signature: bob.Sign(b.Message)})
	require.NoError(t, err)
	require.True(t, chia.Verify(joined.Signature, []chia.SignedMessage{b, a}))
	for _, wrong := range [][]chia.SignedMessage{nil, {a}, {a, b, b}, {a, {Key: a.Key, Message: b.Message}}, {a, b, {Key: chia.PublicKey{0xc0}}}} {
		require.False(t, chia.Verify(joined.Signature, wrong))
	}
	require.False(t, chia.Verify(chia.Signature{}, []chia.SignedMessage{a}))
	require.False(t, chia.Verify(chia.Signature{1}, []chia.SignedMessage{a}))
}

func TestPointsOutsideTheGroupsAreRefused(t *testing.T) {
	require.NoError(t, alice.Public().Validate())
	for _, key := range []chia.PublicKey{{}, {0xc0}, {0: 0x80, 47: 4}} {
		require.Error(t, key.Validate())
	}
	for _, signature := range []chia.Signature{{1}, {0: 0x80, 95: 2}} {
		_, err := chia.Aggregate(signature)
		require.Error(t, err)
	}
}

func TestSecretKeyIsNotPrinted(t *testing.T) {
	require.Equal(t, "(secret key) (secret key)", fmt.Sprintf("%#v %x", alice, alice))
}

func TestOnlyAnUnmistakableSimulatorIsPlayMoney(t *testing.T) {
	require.False(t, chia.Simulator.IsRealMoney())
	for _, n := range []chia.Network{
		chia.Mainnet, chia.Testnet11, {}, {Name: "testnet12", Prefix: "txch"},
		{Name: "simulator0", Prefix: "xch"},
		{Name: "simulator0", Prefix: "txch", Genesis: chia.Testnet11.Genesis},
		{Name: "simulator0", Prefix: "txch", AggSigData: chia.Mainnet.AggSigData},
	} {
		require.True(t, n.IsRealMoney(), n)
	}
}

func TestAddresses(t *testing.T) {
	const burn = "xch1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqm6ks6e8mvy" // Chia's well-known burn address
	dead := chia.Hash{30: 0xde, 31: 0xad}
	require.Equal(t, burn, chia.Mainnet.Address(dead))
	for _, typed := range []string{burn, strings.ToUpper(burn), " X" + burn[1:20] + "\r\n" + burn[20:], "\ufeff" + burn[:30] + "\u200b" + burn[30:]} {
		puzzleHash, err := chia.Mainnet.ParseAddress(typed)
		require.NoError(t, err)
		require.Equal(t, dead, puzzleHash)
	}
	for typed, cause := range map[string]string{
		"":                           "not a Chia address",
		burn[:len(burn)-1] + "q":     "typing mistake",
		chia.Testnet11.Address(dead): "another network",
	} {
		_, err := chia.Mainnet.ParseAddress(typed)
		require.ErrorContains(t, err, cause)
	}
}

func TestCostCountsBytesConditionsAndExecution(t *testing.T) {
	spend := spendWith(chia.CreateCoin(chia.Hash{}, 1), chia.Condition(chia.OpAggSigMe))
	cost, err := chia.Cost(spend)
	require.NoError(t, err)
	require.EqualValues(t, (46+len(spend.Solution))*chia.CostPerByte+chia.CostCreateCoin+chia.CostAggSig+44, cost)
	spend.Coin.PuzzleHash = chia.Hash{}
	_, err = chia.Cost(spend)
	require.ErrorIs(t, err, chia.ErrWrongPuzzle)
}
