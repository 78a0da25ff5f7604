package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

// handlerTransport calls a handler with no socket, so that the clock can be simulated.
type handlerTransport http.HandlerFunc

func (h handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, r)
	return recorder.Result(), nil
}

func newInProcessClient(handler handlerTransport) *Client {
	return New("http://127.0.0.1", &http.Client{Transport: handler})
}

func TestANetworkWithNoGenesisIsIdentifiedBySigningData(t *testing.T) {
	fetchNetwork := func(name, prefix string, signingData chia.Hash) (chia.Network, error) {
		body := fmt.Sprintf(`{"success":true,"network_name":%q,"network_prefix":%q,"additional_data":"%s"}`, name, prefix, signingData)
		return newFixedReplyClient(t, http.StatusOK, body).Network(t.Context())
	}
	for _, expected := range []chia.Network{chia.Mainnet, chia.Testnet11, chia.Simulator} {
		network, err := fetchNetwork(expected.Name, expected.Prefix, expected.AggSigData)
		require.NoError(t, err)
		require.Equal(t, expected, network)
	}
	for _, inconsistent := range []chia.Network{
		{Name: "mainnet", Prefix: "xch", AggSigData: chia.Testnet11.AggSigData},
		{Name: "mainnet", Prefix: "xch", AggSigData: chia.Hash{1}},
		{Name: "mainnet", Prefix: "txch", AggSigData: chia.Mainnet.AggSigData},
		{Name: "simulator", Prefix: "xch", AggSigData: chia.Mainnet.AggSigData},
	} {
		_, err := fetchNetwork(inconsistent.Name, inconsistent.Prefix, inconsistent.AggSigData)
		require.ErrorIs(t, err, chain.ErrWrongNetwork, inconsistent)
	}
	_, err := fetchNetwork("simulator", "txch", chia.Hash{})
	require.ErrorContains(t, err, "additional_data is missing or zero")
}

// newPagingClient returns a client of a node whose page i holds the coins of amounts i and i+1.
func newPagingClient(t *testing.T, nextPage func(index int) (truncated bool, cursor string)) (client *Client, callCount *int) {
	callCount = new(int)
	return newInProcessClient(func(w http.ResponseWriter, r *http.Request) {
		*callCount++
		var query rpc.CoinQuery
		require.NoError(t, json.NewDecoder(r.Body).Decode(&query))
		require.Equal(t, []chia.Hash{{1}}, query.Names)
		index, _ := strconv.Atoi(query.Cursor) // 0 for the first page
		truncated, cursor := nextPage(index)
		fmt.Fprintf(w, `{"success":true,"truncated":%t,"next_cursor":%q,"coin_records":[{"coin":{"amount":%d}},{"coin":{"amount":%d}}]}`,
			truncated, cursor, index, index+1)
	}), callCount
}

func TestAllPagesAreReadAndOverlapsRemoved(t *testing.T) {
	client, _ := newPagingClient(t, func(index int) (bool, string) { return index < 2, strconv.Itoa(index + 1) })
	records, err := client.CoinsByID(t.Context(), []chia.Hash{{1}})
	require.NoError(t, err)
	require.Equal(t, []chia.CoinRecord{{Amount: 0}, {Amount: 1}, {Amount: 2}, {Amount: 3}}, records)
}

func TestAnUnfinishedPaginationIsAnError(t *testing.T) {
	for cause, test := range map[string]struct {
		nextCursor func(index int) string
		callCount  int
	}{
		"has no next_cursor":               {func(int) string { return "" }, 1},
		"limit is 4096":                    {func(int) string { return strings.Repeat("1", 5000) }, 1},
		"repeats an earlier next_cursor":   {func(index int) string { return strconv.Itoa(index%2 + 1) }, 3},
		"still truncated after 1000 pages": {func(index int) string { return strconv.Itoa(index + 1) }, 1000},
	} {
		client, callCount := newPagingClient(t, func(index int) (bool, string) { return true, test.nextCursor(index) })
		records, err := client.CoinsByID(t.Context(), []chia.Hash{{1}})
		require.ErrorContains(t, err, cause)
		require.Empty(t, records)
		require.Equal(t, test.callCount, *callCount, cause)
	}
}

func TestRefusedPushIsParsedInEveryFailureShape(t *testing.T) {
	const message = `"error":"Failed to include transaction 6e3d, error DOUBLE_SPEND"`
	for _, fields := range []string{
		message,
		message + `,"traceback":null,"structuredError":null`,
		message + `,"traceback":null,"structuredError":{"code":"UNKNOWN","data":{}}`,
		message + `,"structuredError":{"code":7,"data":[]}`,
		`"error":"refused","structuredError":{"data":{"error":"DOUBLE_SPEND"}}`,
	} {
		for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
			result, err := newFixedReplyClient(t, status, `{"success":false,`+fields+`}`).Push(t.Context(), chia.SpendBundle{})
			require.NoError(t, err, fields)
			require.Equal(t, chain.NewRefusal(chain.DoubleSpend), result)
		}
	}
}

func TestAnOutageSuspendsCalls(t *testing.T) {
	const doubling = "0 1 3 7 15 31 47"
	for name, test := range map[string]struct {
		status      int
		retryAfter  string
		callSeconds string // when the node is called, given an attempt each second for a minute
	}{
		"429":                 {status: http.StatusTooManyRequests, callSeconds: doubling},
		"500":                 {status: http.StatusInternalServerError, callSeconds: doubling},
		"522":                 {status: 522, callSeconds: doubling},
		"Retry-After seconds": {http.StatusTooManyRequests, "25", "0 25 50"},
		"Retry-After date":    {http.StatusServiceUnavailable, "Sat, 01 Jan 2000 00:00:50 GMT", "0 50 51 53 57"},
		"Retry-After invalid": {http.StatusTooManyRequests, "-1", doubling},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var callSeconds []string
			client := newInProcessClient(func(w http.ResponseWriter, _ *http.Request) {
				callSeconds = append(callSeconds, fmt.Sprint(time.Since(start).Seconds()))
				w.Header().Set("Retry-After", test.retryAfter)
				w.WriteHeader(test.status)
			})
			for range 60 {
				_, err := client.Peak(t.Context())
				_, isOutage := errors.AsType[*rpc.UnreachableError](err)
				require.True(t, isOutage, err)
				require.ErrorContains(t, err, fmt.Sprint("HTTP ", test.status))
				time.Sleep(time.Second)
			}
			require.Equal(t, test.callSeconds, strings.Join(callSeconds, " "), name)
		})
	}
}

func TestAnOutageNeverSuspendsAPushAndIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newInProcessClient(func(w http.ResponseWriter, r *http.Request) {
			switch path.Base(r.URL.Path) {
			case string(rpc.GetMempoolItems):
				w.WriteHeader(http.StatusInternalServerError)
			case string(rpc.GetFeeEstimate):
				w.Header().Set("Retry-After", "86400")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			_, _ = io.WriteString(w, `{"success":true,"status":"SUCCESS"}`)
		})
		_, err := client.MempoolItems(t.Context(), chia.Hash{1})
		require.ErrorContains(t, err, "HTTP 500")
		_, err = client.Peak(t.Context())
		require.NoError(t, err, "a 5xx suspends only its own method")

		_, err = client.FeeRate(t.Context())
		require.ErrorContains(t, err, "HTTP 429")
		_, err = client.Peak(t.Context())
		require.ErrorContains(t, err, "HTTP 429")
		_, err = client.Push(t.Context(), chia.SpendBundle{})
		require.NoError(t, err)

		time.Sleep(2 * time.Minute)
		_, err = client.Peak(t.Context())
		require.NoError(t, err)
	})
}

func TestTheMethodJoinsThePathAndErrorsOmitTheKey(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"success":false,"error":"%s denied %s"}`, r.UserAgent(), r.RequestURI)
	}))
	defer server.Close()
	for suffix, expected := range map[string]string{
		"?key=topsecret":      "/get_blockchain_state?key=REDACTED",
		"/rpc/?key=topsecret": "/rpc/get_blockchain_state?key=REDACTED",
		"/topsecret/rpc":      "/REDACTED/rpc/get_blockchain_state",
	} {
		_, err := NewRemote(server.URL + suffix).Peak(t.Context())
		require.EqualError(t, err, "node get_blockchain_state: HotPotato denied "+expected)
	}
	server.Close()
	for _, suffix := range []string{"/rpc?key=topsecret", "/%zz?key=topsecret"} {
		_, err := NewRemote(server.URL + suffix).Peak(t.Context())
		require.Error(t, err)
		require.NotContains(t, err.Error(), "topsecret")
	}
}

func TestCachedRepliesArePolledWithBackoff(t *testing.T) {
	// The node's state stays at block 1, while its long poll at once names the same block or another.
	for _, announced := range []chia.Hash{{1}, {2}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			callCount := 0
			client := newInProcessClient(func(w http.ResponseWriter, _ *http.Request) {
				callCount++
				require.Less(t, callCount, 30)
				fmt.Fprintf(w, `{"success":true,"header_hash":"%s","blockchain_state":{"peak":{"header_hash":"%s"}}}`, announced, chia.Hash{1})
			})
			var err error
			for err == nil {
				var peak chain.Peak
				if peak, err = client.Peak(ctx); err == nil {
					err = chain.WaitForBlock(ctx, client, peak)
				}
			}
			require.ErrorIs(t, err, context.DeadlineExceeded)
		})
	}
}
