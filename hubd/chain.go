package main

import (
	"cmp"
	"net/http"
	"net/netip"
	"time"

	"github.com/go-chi/httprate"

	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/hubd/fairqueue"
	"hotpotato/hubd/hub"
	"hotpotato/internal/hubwire"
)

const (
	// While the mempool is not empty, the block interval shrinks by at most this
	// factor.
	busyBlockSpeedup = 5
	// faucetGrantsPerMinute is low enough that one address cannot drain the
	// faucet.
	faucetGrantsPerMinute = 600
	maxWaitRequestBytes   = 1 << 10

	// These are twice what the costliest bundles of a session need.
	maxBundleCost = 2_000_000_000
	maxRunCost    = 50_000_000

	defaultChainBytes = 128 << 20
	// A lookup may return one coin for each chainBytesPerLookupCoin of the
	// chain's size limit: enough for a wallet that was in every session.
	chainBytesPerLookupCoin = 4 << 10
)

func (c *command) serveChain(mux *http.ServeMux) (*sim.Node, error) {
	maxBytes := cmp.Or(c.MaxChainBytes, defaultChainBytes)
	chain, err := sim.Start(sim.Options{
		Dir: c.Data, Rules: c.Rules, Shape: c.NodeShape,
		BlockTime: c.BlockTime, MinBlockInterval: c.BlockTime / busyBlockSpeedup, Log: c.Limits.Log,
		Limits: sim.Limits{MaxBundleCost: maxBundleCost, MaxRunCost: maxRunCost, MaxLookupCoins: maxBytes / chainBytesPerLookupCoin, MaxBytes: maxBytes},
	})
	if err != nil {
		return nil, err
	}
	clientIP := func(r *http.Request) netip.Addr { return hub.ClientIP(r, c.Limits.TrustProxy) }
	// Calls that run puzzles have their own queue, so that a slow one delays no
	// lookup.
	lookups, puzzles := fairqueue.New(chain, clientIP), fairqueue.New(chain, clientIP)
	faucet := httprate.LimitBy(faucetGrantsPerMinute, time.Minute, func(r *http.Request) (string, error) { return clientIP(r).String(), nil })(lookups)
	waits := http.MaxBytesHandler(chain, maxWaitRequestBytes)

	mux.HandleFunc(hubwire.RPCPath+"/", func(w http.ResponseWriter, r *http.Request) {
		switch sim.MethodName(r) {
		case string(rpc.WaitForBlock):
			waits.ServeHTTP(w, r)
		case string(rpc.Faucet):
			faucet.ServeHTTP(w, r)
		case string(rpc.PushTx), string(rpc.GetFeeEstimate):
			puzzles.ServeHTTP(w, r)
		default:
			lookups.ServeHTTP(w, r)
		}
	})
	return chain, nil
}
