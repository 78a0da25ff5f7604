package rpc

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hotpotato/chain/retry"
)

const (
	// maxRetryAfter caps Retry-After, so that a node cannot stop us from reading the chain for a whole timeout.
	maxRetryAfter = 2 * time.Minute

	// allMethods is the scope of an outage that affects every method.
	allMethods = ""
)

// throttle suspends calls to a service that has answered HTTP 429 or 5xx. The zero value is ready to use.
type throttle struct {
	mutex   sync.Mutex
	outages map[string]*outage // by method, or allMethods
}

type outage struct {
	cause   error
	retryAt time.Time
	delays  backoff.BackOff
}

// checkOutage returns the cause of an outage that still suspends method, or nil. It never suspends
// push_tx, because a spend may have a deadline.
func (t *throttle) checkOutage(method string) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, scope := range []string{allMethods, method} {
		if o := t.outages[scope]; o != nil && time.Now().Before(o.retryAt) && method != string(PushTx) {
			return o.cause
		}
	}
	return nil
}

// recordOutage extends the back-off after a failed response. Status 429 and Retry-After suspend all
// methods. Any other 5xx suspends only its own, since a service may fail one that we can do without.
func (t *throttle) recordOutage(method string, response *http.Response, cause error) {
	now, scope := time.Now(), method
	retryAfter := parseRetryAfter(response.Header.Get("Retry-After"), now)
	// A hub limits its faucet separately from its other methods.
	if (response.StatusCode == http.StatusTooManyRequests || retryAfter > 0) && method != string(Faucet) {
		scope = allMethods
	}

	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.outages == nil {
		t.outages = map[string]*outage{}
	}
	o := t.outages[scope]
	if o == nil || now.Sub(o.retryAt) > retry.MaxNodeDelay {
		o = &outage{delays: retry.NewNodePolicy()}
		t.outages[scope] = o
	}
	delay := o.retryAt.Sub(now)
	if delay <= 0 { // concurrent calls that fail together count as one failure
		delay = o.delays.NextBackOff()
	}
	o.cause, o.retryAt = cause, now.Add(max(delay, retryAfter))
}

// parseRetryAfter returns the delay in a Retry-After header, which is a number of seconds or a date,
// limited to maxRetryAfter. It returns 0 if the header is absent or invalid.
func parseRetryAfter(header string, now time.Time) time.Duration {
	var delay time.Duration
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		delay = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		delay = date.Sub(now)
	}
	return min(max(delay, 0), maxRetryAfter)
}
