package walletconnect

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gorilla/websocket"

	"hotpotato/chain"
	"hotpotato/chain/retry"
)

// The relay's own WebSocket close codes.
const (
	closeIdle          = 4008
	closeLoadBalancing = 4010
)

// stableConnectionAge is how long a connection must last to reset the back-off.
const stableConnectionAge = time.Minute

var errRateLimited = errors.New("the WalletConnect relay has had too many requests")

// explainHandshakeResponse returns the cause of the relay's refusal to connect, which wraps
// [chain.ErrRetryLater], or nil if response is not a refusal.
func explainHandshakeResponse(response *http.Response) error {
	var cause error
	switch response.StatusCode {
	case http.StatusUnauthorized:
		cause = explainUnauthorized(response.Header.Get("Date"))
	case http.StatusForbidden:
		cause = errors.New("the WalletConnect relay does not allow this project id to be used: check its allowlist and status in the dashboard")
	case http.StatusTooManyRequests:
		cause = errRateLimited
	default:
		return nil
	}
	return fmt.Errorf("%w (HTTP %d); %w", cause, response.StatusCode, chain.ErrRetryLater)
}

// explainUnauthorized tells the two causes of HTTP 401 apart by the response's Date header.
func explainUnauthorized(date string) error {
	relayTime, err := http.ParseTime(date)
	if err != nil {
		return errors.New("the WalletConnect relay does not know the project id, or this computer's clock is wrong")
	}
	if skew := time.Since(relayTime); skew > tokenBackdate || skew < tokenBackdate-tokenTTL {
		return fmt.Errorf("this computer's clock differs from the WalletConnect relay's by %v: correct it", skew.Abs().Round(time.Minute))
	}
	return errors.New("the WalletConnect relay does not know the project id")
}

// explainDisconnect names the cause of the read error err, which ended a connection.
func explainDisconnect(err error) error {
	switch {
	case websocket.IsCloseError(err, websocket.CloseTryAgainLater):
		return fmt.Errorf("%w (close code %d); %w", errRateLimited, websocket.CloseTryAgainLater, chain.ErrRetryLater)
	case websocket.IsCloseError(err, closeIdle):
		return fmt.Errorf("the WalletConnect relay closed an idle connection (close code %d)", closeIdle)
	case websocket.IsCloseError(err, websocket.CloseGoingAway, closeLoadBalancing):
		return fmt.Errorf("the WalletConnect relay asked for a new connection: %w", err)
	}
	return fmt.Errorf("the connection to the WalletConnect relay was lost: %w", err)
}

// reconnectPolicy gives the delay before each redial.
type reconnectPolicy struct{ afterLoss, afterRefusal backoff.BackOff }

func newReconnectPolicy() *reconnectPolicy {
	return &reconnectPolicy{afterLoss: retry.NewReconnectPolicy(), afterRefusal: retry.NewRefusalPolicy()}
}

// nextDelay follows a connection that lasted for connectionAge, which is zero if the dial failed.
func (p *reconnectPolicy) nextDelay(cause error, connectionAge time.Duration) time.Duration {
	if connectionAge >= stableConnectionAge {
		p.afterLoss.Reset()
		p.afterRefusal.Reset()
	}
	if errors.Is(cause, chain.ErrRetryLater) {
		return p.afterRefusal.NextBackOff()
	}
	return p.afterLoss.NextBackOff()
}
