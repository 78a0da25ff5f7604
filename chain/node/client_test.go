package node

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

func newTestClient(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return New(server.URL, server.Client())
}

func newFixedReplyClient(t *testing.T, status int, body string) *Client {
	return newTestClient(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestABadReplyIsNeverTakenForNoCoins(t *testing.T) {
	for _, test := range []struct {
		status      int
		body, cause string
	}{
		{http.StatusBadGateway, "", "HTTP 502 Bad Gateway"},
		{http.StatusOK, "<html>", "unreadable reply"},
		{http.StatusOK, `{"success":true,"coin_records":7}`, "unreadable reply"},
		{http.StatusOK, `{"success":true}`, "no coin_records"},
		{http.StatusOK, `{"success":false,"error":"busy"}`, "busy"},
		{http.StatusOK, `{"success":false,"error":""}`, "no reason was given"},
		{http.StatusOK, strings.Repeat(" ", rpc.MaxReplyBytes+1), "over 64 MiB"},
	} {
		_, err := newFixedReplyClient(t, test.status, test.body).CoinsByID(t.Context(), []chia.Hash{{1}})
		require.ErrorContains(t, err, "get_coin_records_by_names")
		require.ErrorContains(t, err, test.cause)
	}
}

func TestOnlyOutagesAreUnreachable(t *testing.T) {
	cutOff := newTestClient(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") })
	for client, outage := range map[*Client]bool{
		cutOff: true,
		newFixedReplyClient(t, http.StatusBadGateway, ""):         true,
		newFixedReplyClient(t, http.StatusServiceUnavailable, ""): true,
		newFixedReplyClient(t, http.StatusGatewayTimeout, ""):     true,
		newFixedReplyClient(t, http.StatusForbidden, ""):          false,
		newFixedReplyClient(t, http.StatusOK, "<html>"):           false,
	} {
		_, err := client.Peak(t.Context())
		require.Error(t, err)
		_, unreachable := errors.AsType[*rpc.UnreachableError](err)
		require.Equal(t, outage, unreachable, err)
	}
}

func TestPushFailureWithoutCauseIsAnError(t *testing.T) {
	for _, body := range []string{`{"success":false,"error":"busy"}`, `{"success":true,"status":"MAYBE"}`} {
		_, err := newFixedReplyClient(t, http.StatusOK, body).Push(t.Context(), chia.SpendBundle{})
		require.Error(t, err)
	}
}

func TestASpendOfAnotherCoinIsRefused(t *testing.T) {
	_, err := newFixedReplyClient(t, http.StatusOK, `{"success":true,"coin_solution":{}}`).Spend(t.Context(), chia.Hash{1}, 1)
	require.ErrorContains(t, err, "not a spend of coin")
}

func TestLaggingNodeIsNotSynced(t *testing.T) {
	for _, state := range []string{
		`{"peak":null,"sync":{"synced":true}}`,
		`{"peak":{"height":5},"sync":{"synced":false}}`,
		`{"peak":{"height":5},"sync":{"synced":true,"sync_mode":true}}`,
	} {
		peak, err := newFixedReplyClient(t, http.StatusOK, `{"success":true,"blockchain_state":`+state+`}`).Peak(t.Context())
		require.NoError(t, err)
		require.False(t, peak.Synced, state)
	}
}

func TestFullPoolRaisesALowEstimate(t *testing.T) {
	for pool, expected := range map[string]float64{
		`"mempool_cost":0`:           0.5,
		`"mempool_cost":66000000000`: chain.MinFullPoolFeeRate,
		`"mempool_cost":66000000000,"mempool_min_fees":{"cost_5000000":7.5}`: 8,
	} {
		body := `{"success":true,"estimates":[50000000],"blockchain_state":{"mempool_max_total_cost":66000000000,` + pool + `}}`
		rate, err := newFixedReplyClient(t, http.StatusOK, body).FeeRate(t.Context())
		require.NoError(t, err)
		require.Equal(t, expected, rate, pool)
	}
}

func TestARealNodeIsAskedToWaitOnlyOnce(t *testing.T) {
	var calls atomic.Int32
	client := newTestClient(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.NotFound(w, r)
	})
	for range 3 {
		require.Error(t, client.AwaitBlock(t.Context(), chia.Hash{1}))
	}
	require.EqualValues(t, 1, calls.Load())
}

type blockingTransport struct{}

func (blockingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestASilentNodeTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := New("http://127.0.0.1", &http.Client{Transport: blockingTransport{}}).Peak(t.Context())
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.Equal(t, 20*time.Second, time.Since(start))
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	_, err := newTestClient(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/elsewhere" {
			t.Error("the node chose where a call went")
			return
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}).Peak(t.Context())
	require.ErrorContains(t, err, "HTTP 307")
}

// A node's text is saved, logged and written to terminals.
func TestNodeTextIsTruncatedAndPrintable(t *testing.T) {
	for _, text := range []string{strings.Repeat("A", 5000), `\u001b[2J\n`} {
		_, named := newFixedReplyClient(t, http.StatusOK, `{"success":true,"network_prefix":"txch","network_name":"`+text+`"}`).Network(t.Context())
		_, prefixed := newFixedReplyClient(t, http.StatusOK, `{"success":true,"network_name":"a","network_prefix":"`+text+`"}`).Network(t.Context())
		refusal := `{"error":"` + text + `","structuredError":{"data":{"error":"` + text + `"}}}`
		_, refused := newFixedReplyClient(t, http.StatusOK, refusal).Push(t.Context(), chia.SpendBundle{})
		for _, err := range []error{named, prefixed, refused} {
			require.Error(t, err)
			require.Regexp(t, `^[[:print:]]{1,400}$`, err.Error())
		}
	}
}

func TestAnInvalidMempoolReplyIsAnError(t *testing.T) {
	for cause, body := range map[string]string{
		"no mempool_items":    `{"success":true}`,
		"does not spend coin": `{"success":true,"mempool_items":[{"fee":1,"cost":1}]}`,
		"over 8 MiB":          strings.Repeat(" ", 8<<20+1),
	} {
		_, err := newFixedReplyClient(t, http.StatusOK, body).MempoolItems(t.Context(), chia.Hash{1})
		require.ErrorContains(t, err, cause)
	}
}
