// Package retry has the back-off policies for nodes and wallets. A policy has state, so each
// sequence of attempts takes a new one.
package retry

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// MaxNodeDelay is the longest delay of [NewNodePolicy]. It is under one block interval.
const MaxNodeDelay = 16 * time.Second

// relayJitter keeps the clients of one relay from reconnecting together.
const relayJitter = 0.2

// NewNodePolicy is for a node that has failed a call.
func NewNodePolicy() backoff.BackOff { return newPolicy(time.Second, MaxNodeDelay, 2, 0) }

// NewBlockPollPolicy is for polling a node until its peak changes.
func NewBlockPollPolicy() backoff.BackOff {
	return newPolicy(250*time.Millisecond, 4*time.Second, 1.5, 0)
}

// NewReconnectPolicy is for a lost connection to a wallet's relay.
func NewReconnectPolicy() backoff.BackOff {
	return newPolicy(time.Second, 30*time.Second, 2, relayJitter)
}

// NewRefusalPolicy is for a wallet's service that has refused the client.
func NewRefusalPolicy() backoff.BackOff {
	return newPolicy(30*time.Second, 5*time.Minute, 2, relayJitter)
}

// NewPromptPolicy is for polling a wallet that may prompt its user at each request.
func NewPromptPolicy() backoff.BackOff { return newPolicy(2*time.Minute, 30*time.Minute, 4, 0) }

func newPolicy(initial, limit time.Duration, multiplier, jitter float64) backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: initial, MaxInterval: limit, Multiplier: multiplier, RandomizationFactor: jitter}
}

// Sleep returns after delay, or with the error of ctx if that ends first.
func Sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
