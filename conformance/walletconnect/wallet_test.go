//go:build conformance && linux

// Package walletconnect pairs our player with a wallet made of WalletConnect's own client.
package walletconnect

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/chain/walletconnect"
	"hotpotato/chain/walletconnect/relaytest"
	"hotpotato/conformance/rig"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/memhub"
	"hotpotato/session/wallets"
)

func TestMain(m *testing.M) { rig.Main(m) }

var payout = chia.Hash{'w'}

// A fixture is a relay, a chain and one wallet.
type fixture struct {
	*testing.T
	ctx          context.Context
	relay        *relaytest.Relay
	chain        *sim.Node
	network      chia.Network
	rpc, control string
	hub          *memhub.Hub
	dir          string
	player       *session.Player
	cache        *api.Cache
}

func newFixture(t *testing.T, brand string) *fixture {
	ctx, cancel := context.WithTimeout(t.Context(), rig.StepTimeout)
	t.Cleanup(cancel)
	f := &fixture{T: t, ctx: ctx, relay: relaytest.Start(t), hub: memhub.New(), dir: t.TempDir()}
	var err error
	f.chain, err = sim.Start(sim.Options{BlockTime: 2 * time.Second})
	require.NoError(t, err)
	server := httptest.NewServer(f.chain)
	t.Cleanup(func() {
		require.NoError(t, f.chain.Close())
		server.Close()
	})
	f.rpc = server.URL
	f.network, err = f.chain.Network(ctx)
	require.NoError(t, err)
	wallet := rig.Start(t, []string{"IS_VITEST=true"}, "node", "wallet.js", brand, f.relay.URL, relaytest.ProjectID, f.rpc, f.network.Address(payout))
	f.control = wallet.WaitForLog(t, `control at (\S+)\n`)[1]
	return f
}

type walletReport struct {
	Asked    []string
	Sessions int
	Pairings int
}

// controlWallet sends command to the wallet's control endpoint, which acts as
// its user.
func (f *fixture) controlWallet(command string, fields map[string]any) (answer walletReport) {
	body, err := json.Marshal(fields)
	require.NoError(f, err)
	request, err := http.NewRequestWithContext(f.ctx, http.MethodPost, f.control+"/"+command, bytes.NewReader(body))
	require.NoError(f, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(f, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	require.NoError(f, err)
	require.NoError(f, json.Unmarshal(body, &answer), "%s: %s", command, body)
	return answer
}

func (f *fixture) openPlayer(dir, alias string, wallets ...wallets.Kind) *session.Player {
	player, err := session.Open(session.Options{Dir: dir, DialHub: f.hub.Dial, Wallets: wallets})
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, player.Close()) })
	require.NoError(f, player.Do(f.ctx, api.ConnectHub{Address: memhub.Address, Alias: alias}))
	return player
}

func (f *fixture) launch() {
	f.player = f.openPlayer(f.dir, "Ann")
	f.cache = api.Watch(f.player)
}

// connect launches the player, and chooses WalletConnect.
func (f *fixture) connect() {
	f.launch()
	require.NoError(f, f.player.Do(f.ctx, api.ConnectWallet{Kind: api.WalletConnect, Fields: map[string]string{
		api.ProjectField: relaytest.ProjectID, api.RelayField: f.relay.URL, api.NodeField: f.rpc,
	}}))
}

// approvePairing pairs with the displayed URI, and waits for the first balance.
func (f *fixture) approvePairing() api.Wallet {
	f.controlWallet("approve", map[string]any{"uri": f.waitForNewURI("")})
	return f.waitForWallet(func(v api.Wallet) bool { return isConnected(v) && !v.BalanceReadAt.IsZero() })
}

func (f *fixture) waitForProblem(cause string) {
	f.Helper()
	f.waitForWallet(func(v api.Wallet) bool { return strings.Contains(v.Problem, cause) })
}

func (f *fixture) waitForNoPairing() {
	rig.WaitUntil(f.T, "the wallet to drop the session and the pairing", func() bool {
		held := f.controlWallet("report", nil)
		return held.Sessions == 0 && held.Pairings == 0
	})
}

func (f *fixture) waitForWallet(match func(api.Wallet) bool) api.Wallet {
	f.Helper()
	wallet, err := api.Await(f.ctx, f.cache, match)
	require.NoError(f, err, "%+v", api.All[api.Wallet](f.cache))
	return wallet
}

func (f *fixture) waitForNewURI(previous string) string {
	return f.waitForWallet(func(v api.Wallet) bool { return v.PairingURI != "" && v.PairingURI != previous }).PairingURI
}

func isConnected(v api.Wallet) bool { return v.Link == api.Connected }

// playSession plays two hands against a player with a practice wallet.
func (f *fixture) playSession(opponent string) (receipt api.Receipt, err error) {
	other := f.openPlayer("", opponent, wallets.Simulator{Source: f.chain})
	require.NoError(f, other.Do(f.ctx, api.ConnectWallet{Kind: api.SimulatorWallet}))
	go bot.Bot{Strategy: games.House, Once: true}.Run(f.ctx, other) //nolint:errcheck // our own receipt tells
	order := &bot.Order{Alias: opponent, BuyIn: 5000, Terms: api.HandTerms{Game: "calpoker", Stake: 1000}, Hands: 2}
	err = bot.Bot{Strategy: games.House, Order: order, Report: func(r bot.Result) error { receipt = r.Receipt; return nil }}.Run(f.ctx, f.player)
	return receipt, err
}

func TestWalletPairsPaysAndDisconnects(t *testing.T) {
	for brand, pay := range map[string]string{"gui": "chia_sendTransaction", "sage-0.14": "chia_send"} {
		t.Run(brand, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, brand)
			f.connect()
			paired := f.approvePairing()
			require.Equal(t, []any{payout, chia.Mojos(1<<53 + 1), ""}, []any{paired.PuzzleHash, paired.Balance, paired.PairingURI})

			// The pairing outlasts both a restart and a lost connection.
			require.NoError(t, f.player.Close())
			f.launch()
			require.Empty(t, f.waitForWallet(isConnected).PairingURI)
			f.relay.DropConnections()
			f.controlWallet("ping", nil)

			f.controlWallet("set", map[string]any{"declining": true})
			_, err := f.playSession("Bob")
			require.ErrorContains(t, err, "User rejected the request")
			f.controlWallet("set", map[string]any{"declining": false})
			receipt, err := f.playSession("Cat")
			require.NoError(t, err)
			require.Equal(t, []any{engine.ResolvedClean, 2}, []any{receipt.End, receipt.Hands})
			coins, err := f.chain.CoinsByPuzzleHash(f.ctx, []chia.Hash{payout})
			require.NoError(t, err)
			require.Equal(t, receipt.Payout+engine.DefaultReserve-receipt.Fees, chain.SumUnspent(coins))
			asked := strings.Join(f.controlWallet("report", nil).Asked, " ") + " "
			require.Equal(t, 2, strings.Count(asked, pay+" "), "one payment is asked for in each session: %s", asked)
			require.Equal(t, 1, strings.Count(asked, "Address "), asked)

			// Either side can end it.
			for command, cause := range map[string]string{"disconnect": "has disconnected", "deletePairing": "has deleted the pairing"} {
				f.controlWallet(command, nil)
				f.waitForProblem(cause)
				f.waitForNoPairing()
				f.approvePairing()
			}
			require.NoError(t, f.player.Close())
			f.launch()
			f.waitForWallet(isConnected)
			require.NoError(t, f.player.Do(f.ctx, api.DisconnectWallet{}))
			f.waitForNoPairing()
		})
	}
}

func TestAnOldPairingIsExtendedAndAnExpiredOneReplaced(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "sage-0.14")
	saves, uris := make(chan []byte, 16), make(chan string, 16)
	connect := func(saved []byte) (*walletconnect.Wallet, context.CancelFunc) {
		ctx, disconnect := context.WithCancel(f.ctx)
		made := make(chan *walletconnect.Wallet, 1)
		go func() {
			wallet, _ := walletconnect.Connect(ctx, walletconnect.Config{
				Relay: f.relay.URL, ProjectID: relaytest.ProjectID, Network: f.network, Saved: saved,
				Save: func(memory []byte) { saves <- memory }, Show: func(_, uri string) { uris <- uri },
			})
			made <- wallet
		}()
		for {
			select {
			case wallet := <-made:
				require.NotNil(t, wallet)
				return wallet, disconnect
			case uri := <-uris:
				if uri != "" {
					f.controlWallet("approve", map[string]any{"uri": uri})
				}
			}
		}
	}
	nextSave := func() (pairing map[string]any) {
		for len(pairing) == 0 {
			_ = json.Unmarshal(<-saves, &pairing) // an empty save has no pairing
		}
		return pairing
	}
	expiring := func(pairing map[string]any, in time.Duration) []byte {
		pairing["Expiry"] = time.Now().Add(in)
		saved, err := json.Marshal(pairing)
		require.NoError(t, err)
		return saved
	}

	_, disconnect := connect(nil)
	first := nextSave()
	disconnect()

	wallet, disconnect := connect(expiring(first, time.Hour))
	_, err := wallet.Network(f.ctx)
	require.NoError(t, err)
	extended, err := time.Parse(time.RFC3339, nextSave()["Expiry"].(string))
	require.NoError(t, err)
	require.Greater(t, time.Until(extended), 6*24*time.Hour)
	disconnect()

	wallet, disconnect = connect(expiring(first, -time.Second))
	defer disconnect()
	require.NotEqual(t, first["Key"], nextSave()["Key"])

	// A declined address prompt does not come back at once.
	f.controlWallet("set", map[string]any{"decliningAll": true})
	for range 2 {
		_, err = wallet.Address(f.ctx)
		require.ErrorContains(t, err, "User rejected")
	}
	require.Equal(t, 1, strings.Count(strings.Join(f.controlWallet("report", nil).Asked, " "), "chia_getAddress"))
}
