package walletconnect

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/walletconnect/relaytest"
	"hotpotato/engine/chia"
)

// A fakeWallet is the far end of a saved pairing. It runs in a synctest bubble, for the tests of
// timing that WalletConnect's own client would take hours over.
type fakeWallet struct {
	t       *testing.T
	relay   *relaytest.Relay
	client  relayClient
	pairing pairing

	mu       sync.Mutex
	respond  func(method string) string // a response's JSON, or "" for none
	requests []receivedRequest
}

type receivedRequest struct {
	method string
	time   time.Time
}

const sageBalance = `{"result":{"confirmed":"7","spendable":"7"}}`

func respondWith(response string) func(string) string { return func(string) string { return response } }

// withFakeWallet runs test with a Wallet that is paired with a fakeWallet of the given name.
func withFakeWallet(t *testing.T, name string, respond func(string) string, test func(*testing.T, *Wallet, *fakeWallet)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fakeWallet{t: t, relay: relaytest.StartInMemory(t), respond: respond}
		f.pairing = pairing{Key: randomKey(), Name: name, Account: "chia:mainnet:1", Expiry: time.Now().Add(sessionTTL)}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f.connect(ctx)
		config := newConfig(f.relay)
		config.Saved = mustMarshal(f.pairing)
		wallet, err := Connect(ctx, config)
		require.NoError(t, err)
		synctest.Wait()
		test(t, wallet, f)
	})
}

func newConfig(relay *relaytest.Relay) Config {
	return Config{
		Relay: relay.URL, NetDial: relay.NetDial, ProjectID: relaytest.ProjectID, Network: chia.Mainnet,
		Save: func([]byte) {}, Show: func(string, string) {},
	}
}

func (f *fakeWallet) connect(ctx context.Context) {
	config := newConfig(f.relay)
	config.Seed = randomKey()
	require.NoError(f.t, f.client.configure(config))
	seen := map[string]bool{}
	f.client.onMessage = func(_, message string) {
		if !seen[message] {
			seen[message] = true
			go f.handleMessage(ctx, message)
		}
	}
	require.NoError(f.t, f.client.connect(ctx, new(sync.WaitGroup)))
	require.NoError(f.t, f.client.subscribe(ctx, f.pairing.Key.topic()))
}

func (f *fakeWallet) handleMessage(ctx context.Context, message string) {
	var request struct {
		ID     json.RawMessage
		Params struct{ Request struct{ Method string } }
	}
	text, err := f.pairing.Key.open(message)
	if err != nil || json.Unmarshal(text, &request) != nil {
		f.t.Errorf("unreadable request %q", text)
		return
	}
	f.mu.Lock()
	f.requests = append(f.requests, receivedRequest{request.Params.Request.Method, time.Now()})
	respond := f.respond
	f.mu.Unlock()
	response := rpcMessage{ID: request.ID, Version: "2.0"}
	if json.Unmarshal([]byte(respond(request.Params.Request.Method)), &response) == nil {
		_ = f.client.publish(ctx, f.pairing.Key.topic(), f.pairing.Key.seal(mustMarshal(response)), 1109, requestTTL) // the test may have ended
	}
}

func (f *fakeWallet) setResponder(respond func(string) string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.respond = respond
}

func (f *fakeWallet) listRequests() []receivedRequest {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}
