//go:build conformance && linux

package walletconnect

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/conformance/rig"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

const buyIn = 5000

// failOpening starts a session whose payment the wallet is set to refuse, and returns its receipt.
func (f *fixture) failOpening() api.Receipt {
	opponent := f.openPlayer("", "Bob", wallets.Simulator{Source: f.chain})
	require.NoError(f, opponent.Do(f.ctx, api.ConnectWallet{Kind: api.SimulatorWallet}))
	opponentView := api.Watch(opponent)
	defer opponentView.Close()
	bob, err := api.Await(f.ctx, f.cache, func(p api.LobbyPlayer) bool { return p.Alias == "Bob" && p.UnavailableReason == "" })
	require.NoError(f, err)
	_, err = api.Await(f.ctx, f.cache, func(h api.Hub) bool { return h.UnavailableReason == "" })
	require.NoError(f, err)
	require.NoError(f, f.player.Do(f.ctx, api.SendChallenge{Player: bob.ID, Terms: api.SessionTerms{MyBuyIn: buyIn}}))
	challenge, err := api.Await[api.Challenge](f.ctx, opponentView, nil)
	require.NoError(f, err)
	require.NoError(f, opponent.Do(f.ctx, api.AnswerChallenge{ID: challenge.ID, Accept: true}))
	dashboard, err := api.Await(f.ctx, f.cache, func(d api.Dashboard) bool { return d.Receipt != nil })
	require.NoError(f, err)
	return *dashboard.Receipt
}

func TestARefusedPaymentEndsTheOpeningWithItsCause(t *testing.T) {
	t.Parallel()
	failure := func(code int, message string) map[string]any {
		return map[string]any{"paymentError": map[string]any{"code": code, "message": message}}
	}
	declining := map[string]any{"declining": true}
	for name, test := range map[string]struct {
		brand   string
		state   map[string]any
		cause   string
		certain bool
	}{
		"null result":      {"sage-0.13.1", declining, "payment was declined in the wallet", false},
		"rejection":        {"sage-0.14", declining, "payment was declined in the wallet", true},
		"another key":      {"sage-0.14", failure(4100, "Unauthorized"), "key or network is open", true},
		"too many prompts": {"sage-0.14", failure(-32005, "Limit exceeded"), "too many prompts", true},
		"other failure":    {"sage-0.14", failure(4001, "Peer timed out"), "Peer timed out", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, test.brand)
			f.connect()
			f.approvePairing()
			f.controlWallet("set", test.state)
			receipt := f.failOpening()
			require.Equal(t, engine.Failed, receipt.End)
			require.Contains(t, receipt.Cause, test.cause)
			if test.certain {
				require.Contains(t, receipt.Cause, "nothing was paid")
				return
			}
			require.Contains(t, receipt.Cause, "it will be sent back")
			f.controlWallet("sendDeclinedPayment", nil)
			rig.WaitUntil(t, "the late payment to return", func() bool {
				coins, err := f.chain.CoinsByPuzzleHash(f.ctx, []chia.Hash{payout})
				require.NoError(t, err)
				return chain.SumUnspent(coins) >= buyIn+engine.DefaultReserve
			})
		})
	}
}

func TestAPairingThatCannotWorkNamesItsCause(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "sage-0.14")
	f.connect()
	var uri string
	for _, test := range []struct {
		command, field string
		value          any
		cause          string
	}{
		{"approve", "withheldMethod", "chia_send", "did not grant chia_send"},
		{"approve", "chainId", "chia:mainnet", "is on mainnet, but the node is on simulator"},
		{"approve", "chainId", "chia:testnet", "is on testnet11, but the node is on simulator"},
		{"reject", "code", 5000, "connection was declined in the wallet"},
		{"reject", "code", 4001, "is not on simulator, or has another prompt open"},
	} {
		uri = f.waitForNewURI(uri)
		f.controlWallet(test.command, map[string]any{"uri": uri, test.field: test.value})
		f.waitForProblem(test.cause)
		if test.command == "approve" {
			f.waitForNoPairing()
		}
	}

	f.waitForNewURI(uri)
	f.controlWallet("set", map[string]any{"watchOnly": true})
	shown := f.approvePairing()
	require.Zero(t, shown.Balance)
	require.Contains(t, shown.BalanceNote, "watch-only")
}
