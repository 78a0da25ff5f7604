package fairqueue

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// newTestQueue answers a body such as "1s 100" after that duration, with that
// many bytes.
func newTestQueue(t *testing.T) *Queue {
	var running sync.Mutex
	return New(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		require.True(t, running.TryLock(), "two calls are being answered at once")
		defer running.Unlock()
		var work string
		var size int
		_, err := fmt.Fscan(r.Body, &work, &size)
		require.NoError(t, err)
		duration, err := time.ParseDuration(work)
		require.NoError(t, err)
		time.Sleep(duration)
		w.WriteHeader(http.StatusAccepted)
		_, err = w.Write(make([]byte, size))
		require.NoError(t, err)
	}), func(r *http.Request) netip.Addr { return netip.MustParseAddrPort(r.RemoteAddr).Addr() })
}

func newRequest(ctx context.Context, from int, body io.Reader) *http.Request {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", body)
	r.RemoteAddr = fmt.Sprintf("127.0.%d.%d:1", from>>8, from&0xff)
	return r
}

func sendRequest(ctx context.Context, queue *Queue, from int, body string) (status int, elapsed time.Duration) {
	w, start := httptest.NewRecorder(), time.Now()
	queue.ServeHTTP(w, newRequest(ctx, from, strings.NewReader(body)))
	return w.Code, time.Since(start)
}

func TestSlowRequestsDelayAnotherAddressByOneRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const slow = 250 * time.Millisecond
		queue := newTestQueue(t)
		ctx, cancel := context.WithCancel(t.Context())
		for range 100 {
			go sendRequest(ctx, queue, 1, fmt.Sprint(slow, " 0"))
		}
		synctest.Wait()
		status, elapsed := sendRequest(ctx, queue, 2, "0s 0")
		require.Equal(t, http.StatusAccepted, status)
		require.Equal(t, slow, elapsed)
		for range cooldownFactor * (slow - slowCallThreshold) / slowCallThreshold {
			_, elapsed = sendRequest(ctx, queue, 2, fmt.Sprint(slowCallThreshold, " 0"))
			require.Equal(t, slowCallThreshold, elapsed, "only the slow address has a cooldown")
		}

		cancel()
		time.Sleep(slow + maxCooldown)
		synctest.Wait()
		require.Empty(t, queue.addresses)
	})
}

// A new block wakes every player at once.
func TestSimultaneousRequestsAllSucceed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newTestQueue(t)
		var statuses [1000]int
		var clients sync.WaitGroup
		for from := range statuses {
			clients.Go(func() {
				statuses[from], _ = sendRequest(t.Context(), queue, from, fmt.Sprintf("%-*s", 10*unbudgetedBytes, "1ms 10000"))
			})
		}
		clients.Wait()
		require.Equal(t, []int{http.StatusAccepted}, slices.Compact(statuses[:]))
	})
}

func TestUnfinishedRequestsBlockOnlyLargeRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newTestQueue(t)
		statusForSize := func(size int) int {
			synctest.Wait()
			status, elapsed := sendRequest(t.Context(), queue, 0, fmt.Sprintf("%-*s", size, "0s 0"))
			require.Zero(t, elapsed)
			return status
		}
		bodyReader, bodyWriter := io.Pipe()
		for from := range mediumBudget / maxRequestBytes {
			go queue.ServeHTTP(httptest.NewRecorder(), newRequest(t.Context(), from+1, bodyReader))
		}
		require.Equal(t, http.StatusAccepted, statusForSize(unbudgetedBytes))
		require.Equal(t, http.StatusServiceUnavailable, statusForSize(unbudgetedBytes+1))
		bodyWriter.CloseWithError(io.ErrUnexpectedEOF)
		require.Equal(t, http.StatusAccepted, statusForSize(unbudgetedBytes+1))
	})
}

// A stalledWriter blocks Write until released is closed.
type stalledWriter struct {
	http.ResponseWriter
	released chan struct{}
}

func (s stalledWriter) Write(p []byte) (int, error) {
	<-s.released
	return len(p), nil
}

func TestUnreadResponsesBlockOnlyLargeResponses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, stuck := newTestQueue(t), stalledWriter{httptest.NewRecorder(), make(chan struct{})}
		statusForSize := func(size int) int {
			synctest.Wait()
			status, _ := sendRequest(t.Context(), queue, 2, fmt.Sprint("0s ", size))
			return status
		}
		go queue.ServeHTTP(stuck, newRequest(t.Context(), 1, strings.NewReader(fmt.Sprint("0s ", largeBudget))))
		require.Equal(t, http.StatusAccepted, statusForSize(maxRequestBytes))
		require.Equal(t, http.StatusServiceUnavailable, statusForSize(maxRequestBytes+1))
		close(stuck.released)
		require.Equal(t, http.StatusAccepted, statusForSize(largeBudget+1))
	})
}

func TestALargeRequestIsRefused(t *testing.T) {
	queue := newTestQueue(t)
	for size, expected := range map[int]int{maxRequestBytes: http.StatusAccepted, maxRequestBytes + 1: http.StatusRequestEntityTooLarge} {
		status, _ := sendRequest(t.Context(), queue, 1, fmt.Sprintf("%-*s", size, "0s 0"))
		require.Equal(t, expected, status)
	}
}
