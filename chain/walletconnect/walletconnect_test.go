package walletconnect

import (
	"context"
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hotpotato/chain/walletconnect/relaytest"
	"hotpotato/engine/chia"
)

// What needs a wallet at the other end is in conformance/walletconnect, against WalletConnect's own.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAmountParsesEveryFormat(t *testing.T) {
	for text, expected := range map[string]jsonAmount{
		`123`: 123, `"123"`: 123, `"123n"`: 123, `"9007199254740993n"`: 1<<53 + 1, `36893488147419103232`: math.MaxUint64,
	} {
		var actual jsonAmount
		require.NoError(t, json.Unmarshal([]byte(text), &actual))
		require.Equal(t, expected, actual, text)
	}
	for _, text := range []string{`"-5n"`, `1.5`, `1e3`, `""`, `"n"`, `[1]`} {
		require.ErrorContains(t, json.Unmarshal([]byte(text), new(jsonAmount)), "not an amount", text)
	}
}

func TestOnlyTheKeyOpensAnEnvelope(t *testing.T) {
	k := randomKey()
	text, err := k.open(k.seal([]byte("hello")))
	require.NoError(t, err)
	require.Equal(t, "hello", string(text))
	_, err = randomKey().open(k.seal([]byte("hello")))
	require.Error(t, err)
}

func TestConnectingShowsAURIOrNamesWhatIsWrong(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var shown []string
	config := Config{Relay: "https://127.0.0.1:1", ProjectID: "wrong", Network: chia.Simulator, Show: func(_, uri string) {
		shown = append(shown, uri)
		cancel()
	}}
	_, err := Connect(ctx, config)
	require.ErrorContains(t, err, "not a relay's address")
	config.Relay = relaytest.Start(t).URL
	_, err = Connect(ctx, config)
	require.ErrorContains(t, err, "does not know the project id")

	config.ProjectID = relaytest.ProjectID
	_, err = Connect(ctx, config)
	require.ErrorIs(t, err, context.Canceled)
	require.Regexp(t, `^wc:[0-9a-f]{64}@2\?expiryTimestamp=\d+&relay-protocol=irn&symKey=[0-9a-f]{64}$`, shown[0])
	require.Equal(t, []string{""}, shown[1:])
}

func FuzzWalletMessages(f *testing.F) {
	f.Add([]byte(`{"data":{"spendableBalance":"12n"}}`))
	f.Add([]byte(`{"spendable":"7","address":"txch1"}`))
	f.Add([]byte(`{"namespaces":{"chia":{"accounts":["chia:mainnet:1"],"methods":["chia_getAddress","chip0002_getAssetBalance","chia_send"]}},"expiry":9}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := symmetricKey{}.open(string(data))
		require.Error(t, err)
		var r sessionResult
		if json.Unmarshal(data, &r) == nil {
			for _, d := range []dialect{chiaGUI, sage} {
				d.readAddress(r)
				_, _ = d.readBalance(r)
			}
		}
		var g grant
		if json.Unmarshal(data, &g) != nil {
			return
		}
		if account, err := g.selectAccount(sage, chia.Mainnet); err == nil {
			require.Regexp(t, "^chia:mainnet:", account)
		}
	})
}
