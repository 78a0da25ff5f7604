// Package towertest runs a real tower for a test, behind an HTTP server in memory.
package towertest

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/tower"
)

// A Tower watches a practice chain, and pays from its faucet.
type Tower struct {
	*tower.Server
	// Transport reaches the tower at any address.
	Transport http.RoundTripper

	source      *source
	interceptor atomic.Pointer[http.HandlerFunc]
}

type source struct {
	*sim.Node
	dropsPushes atomic.Bool
}

func (s *source) Push(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	if s.dropsPushes.Load() {
		return chain.PushResult{Status: chain.Accepted}, nil
	}
	return s.Node.Push(ctx, bundle)
}

// Start runs a tower until the test ends.
func Start(t testing.TB, node *sim.Node) *Tower {
	started := &Tower{source: &source{Node: node}}
	var err error
	started.Server, err = tower.Open(t.Context(), tower.Options{
		Directory: t.TempDir(), Source: started.source, Faucet: node.Faucet, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { started.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		require.NoError(t, started.Close())
	})
	started.Intercept(started.ServeHTTP)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*started.interceptor.Load())(w, r) })
	started.Transport = httptest.NewTestServer(t, handler).Client().Transport
	return started
}

// Intercept has handler answer every request from now on. Pass ServeHTTP to undo it.
func (t *Tower) Intercept(handler http.HandlerFunc) { t.interceptor.Store(&handler) }

// Hang leaves every request from now on unanswered.
func (t *Tower) Hang() {
	t.Intercept(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the server notices a disconnection only after the body
		<-r.Context().Done()
	})
}

// DropPushes makes the tower one that acknowledges everything and breaks nothing.
func (t *Tower) DropPushes() { t.source.dropsPushes.Store(true) }
