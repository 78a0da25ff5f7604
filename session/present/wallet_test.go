package present_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/present"
)

func TestWalletShowsItsNetworkOnlyOnceIdentified(t *testing.T) {
	quote := api.FeeQuote{MinReserve: 40, PaymentFee: 10}
	status := accounts.Status{
		Link: api.Connected, Network: chia.Mainnet, Address: chia.Hash{1},
		Peak: chain.Peak{Height: 7, Synced: true}, Balance: chain.BalanceReading{Amount: 900},
	}
	require.Equal(t, api.Wallet{Link: api.Connected, Fees: quote, Overhead: 50}, present.Presenter{}.BuildWallet(status, quote, 96))
	status.Identified = true
	require.Equal(t, api.Wallet{
		Link: api.Connected, Fees: quote, Overhead: 50, Network: "mainnet", RealMoney: true,
		Window: "96 blocks (about 30 minutes)", DefaultTimeout: 192, MinTimeout: 96,
		Address: chia.Mainnet.Address(chia.Hash{1}), PuzzleHash: chia.Hash{1}, Balance: 900, Height: 7, Synced: true,
	}, present.Presenter{}.BuildWallet(status, quote, 96))
}

func TestWalletConvertsItsMinimumTimeoutToADuration(t *testing.T) {
	mainnetRules := chia.Network{Name: chia.MainnetRulesSimulatorName, Prefix: "txch"}
	for _, test := range []struct {
		network    chia.Network
		blockTime  time.Duration
		blockCount uint32
		expected   string
	}{
		{chia.Simulator, time.Second, 30, "Off on a simulator"},
		{mainnetRules, time.Second, 1, "1 block (about 1 second)"},
		{mainnetRules, time.Second, 59, "59 blocks (about 59 seconds)"},
		{mainnetRules, time.Second, 60, "60 blocks (about 1 minute)"},
		{mainnetRules, 0, 30, "30 blocks (about 5 minutes)"},
		// A real network ignores the block time that its source reports.
		{chia.Mainnet, time.Hour, 192, "192 blocks (about 60 minutes)"},
		{chia.Mainnet, time.Hour, 384, "384 blocks (about 2 hours)"},
		{chia.Testnet11, time.Hour, 4608, "4608 blocks (about 24 hours)"},
	} {
		status := accounts.Status{Identified: true, Network: test.network, Peak: chain.Peak{BlockTime: test.blockTime}}
		require.Equal(t, test.expected, present.Presenter{}.BuildWallet(status, api.FeeQuote{}, test.blockCount).Window)
	}
}

func TestPolledBalanceStatesItsAge(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for expected, reading := range map[string]chain.BalanceReading{
		"The wallet has not given its balance yet.":       {},
		"The balance was read less than a minute ago.":    {ReadAt: now.Add(-59 * time.Second)},
		"The balance was read 1 minute ago.":              {ReadAt: now.Add(-time.Minute)},
		"The balance was read 119 minutes ago.":           {ReadAt: now.Add(-119 * time.Minute)},
		"The balance was read 2 hours ago. It is locked.": {ReadAt: now.Add(-2 * time.Hour), Problem: "it is locked"},
	} {
		status := accounts.Status{Identified: true, Network: chia.Mainnet, BalanceIsPolled: true, Balance: reading}
		require.Equal(t, expected, present.Presenter{Now: now}.BuildWallet(status, api.FeeQuote{}, 0).BalanceNote)
	}
}

func TestWalletDelayPrefersThePromptThenTheTaskThenTheError(t *testing.T) {
	for expected, status := range map[string]accounts.Status{
		"":                                {},
		"Scan the code.":                  {Prompt: "Scan the code.", SlowTask: "pay", Problem: "no route"},
		"Waiting for your wallet to pay.": {SlowTask: "pay", Problem: "no route", Identified: true},
		"Waiting for your wallet to pay. If it is asking you, approve it there.": {SlowTask: "pay", Identified: true, SendsPayments: true},
		"Waiting to reach your wallet. No route.":                                {Problem: "no route"},
	} {
		require.Equal(t, expected, present.DescribeWalletDelay(status))
	}
}
