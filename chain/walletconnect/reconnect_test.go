package walletconnect

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/walletconnect/relaytest"
)

func TestTheRelaysRefusalsAreNamed(t *testing.T) {
	for _, test := range []struct {
		projectID   string
		clockOffset time.Duration
		cause       string
	}{
		{"unknown", 0, "does not know the project id (HTTP 401)"},
		{relaytest.ForbiddenProjectID, 0, "does not allow this project id"},
		{relaytest.ProjectID, -2 * time.Hour, "clock differs from the WalletConnect relay's by 2h"},
		{relaytest.ProjectID, 48 * time.Hour, "clock differs from the WalletConnect relay's by 48h"},
	} {
		relay := relaytest.Start(t)
		relay.SetClockOffset(test.clockOffset)
		config := newConfig(relay)
		config.ProjectID = test.projectID
		_, err := Connect(t.Context(), config)
		require.ErrorContains(t, err, test.cause)
		require.ErrorIs(t, err, chain.ErrRetryLater)
	}
}

func TestTheHandshakeToleratesAFastClockAndATrailingSlashAndNamesTheClient(t *testing.T) {
	relay := relaytest.Start(t)
	relay.SetClockOffset(-10 * time.Minute)
	config := newConfig(relay)
	config.Relay += "/"
	p, err := dialPeer(t.Context(), config, nil)
	require.NoError(t, err)
	p.close(context.Canceled)
	request := relay.Handshakes()[0].Request
	require.Regexp(t, `^HotPotato/\S+$`, request.UserAgent())
	require.Regexp(t, `^wc-2/hotpotato-[^/]+/\w+$`, request.URL.Query().Get("ua"))
	require.Equal(t, "app.hotpotato.client", request.URL.Query().Get("bundleId"))
}

func TestAClosedConnectionIsRedialledAndResubscribed(t *testing.T) {
	for code, cause := range map[int]string{1001: "asked for a new connection", 4010: "asked for a new connection", 4008: "idle"} {
		withFakeWallet(t, "Sage", respondWith(sageBalance), func(t *testing.T, w *Wallet, f *fakeWallet) {
			f.relay.CloseConnections(code)
			require.Contains(t, requireReading(t, w).Problem, cause)
			closedAt := time.Now()
			_, err := w.Balance(t.Context())
			require.NoError(t, err)
			require.Less(t, time.Since(closedAt), 2*time.Second)
			require.Empty(t, requireReading(t, w).Problem)
		})
	}
}

func TestTooManyRequestsBacksOff(t *testing.T) {
	withFakeWallet(t, "Sage", respondWith(sageBalance), func(t *testing.T, w *Wallet, f *fakeWallet) {
		for _, minDelay := range []time.Duration{20 * time.Second, 45 * time.Second, 90 * time.Second} {
			closedAt := time.Now()
			f.relay.CloseConnections(1013)
			require.Contains(t, requireReading(t, w).Problem, "too many requests")
			_, err := w.Pay(t.Context(), chain.PaymentRequest{Amount: 1})
			require.ErrorIs(t, err, chain.ErrNotPaid)
			require.ErrorContains(t, err, "too many requests")
			for w.peer.outage() != nil {
				time.Sleep(time.Second)
				synctest.Wait()
			}
			require.Greater(t, time.Since(closedAt), minDelay)
			require.Less(t, time.Since(closedAt), 2*minDelay)
		}
	})
}

func TestARefusalAfterPairingIsNamedAndRecoveredFrom(t *testing.T) {
	withFakeWallet(t, "Sage", respondWith(sageBalance), func(t *testing.T, w *Wallet, f *fakeWallet) {
		f.relay.SetClockOffset(-3 * time.Hour)
		f.relay.DropConnections()
		time.Sleep(10 * time.Minute)
		require.Contains(t, requireReading(t, w).Problem, "clock differs")
		require.LessOrEqual(t, len(f.relay.Handshakes()), 2*7, "from two clients")

		f.relay.SetClockOffset(0)
		time.Sleep(15 * time.Minute)
		reading := requireReading(t, w)
		require.Empty(t, reading.Problem)
		require.LessOrEqual(t, time.Since(reading.ReadAt), minPollInterval)
	})
}
