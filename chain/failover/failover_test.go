package failover_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/failover"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
)

var errRefused = errors.New("connection refused")

// A faultyTransport calls a node's handler with no socket, so that the clock
// can be simulated.
type faultyTransport struct {
	sync.Mutex
	handler http.Handler
	fault   func(*http.Request) error
	calls   int
}

func (l *faultyTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	l.Lock()
	l.calls++
	to, fault := l.handler, l.fault
	l.Unlock()
	if fault != nil {
		if err := fault(r); err != nil {
			return nil, err
		}
	}
	reply := httptest.NewRecorder()
	to.ServeHTTP(reply, r)
	return reply.Result(), nil
}

func (l *faultyTransport) setFault(fault func(*http.Request) error) {
	l.Lock()
	defer l.Unlock()
	l.fault = fault
}

func refuseConnection(*http.Request) error { return errRefused }

func blockUntilCancelled(r *http.Request) error {
	<-r.Context().Done()
	return r.Context().Err()
}

func failMethod(method string) func(*http.Request) error {
	return func(r *http.Request) error {
		if path.Base(r.URL.Path) == method {
			return errRefused
		}
		return nil
	}
}

// A nodePair is two nodes, each with its own copy of one network.
type nodePair struct {
	*failover.Source
	t          *testing.T
	nodes      [2]*sim.Node
	transports [2]*faultyTransport
	health     []failover.Health
}

func startNode(t *testing.T, dir string) *sim.Node {
	n, err := sim.Start(sim.Options{Dir: dir})
	require.NoError(t, err)
	n.SetAutoFarming(false)
	return n
}

func withNodePair(t *testing.T, test func(*testing.T, *nodePair)) {
	first, second := t.TempDir(), t.TempDir()
	require.NoError(t, startNode(t, first).Close())
	require.NoError(t, os.CopyFS(second, os.DirFS(first)))
	synctest.Test(t, func(t *testing.T) {
		p := &nodePair{t: t}
		var named []failover.NamedSource
		for i, dir := range []string{first, second} {
			p.nodes[i] = startNode(t, dir)
			defer p.nodes[i].Close()
			p.transports[i] = &faultyTransport{handler: p.nodes[i]}
			named = append(named, failover.NamedSource{Name: []string{"one", "two"}[i], Source: node.New("http://node/rpc", &http.Client{Transport: p.transports[i]})})
		}
		p.Source = failover.New(named...)
		network, err := p.nodes[0].Network(t.Context())
		require.NoError(t, err)
		p.SetExpectedNetwork(network, func(health []failover.Health) { p.health = health })
		test(t, p)
	})
}

// requireInUse calls Peak, and checks that member index is in use and that the
// other has problem.
func (p *nodePair) requireInUse(index int, problem string) {
	p.t.Helper()
	_, err := p.Peak(p.t.Context())
	require.NoError(p.t, err)
	require.True(p.t, p.health[index].InUse)
	require.Equal(p.t, failover.Health{Name: p.health[1-index].Name, Problem: problem}, p.health[1-index])
}

func TestItIsASource(t *testing.T) {
	chaintest.TestSource(t, func(*testing.T) chaintest.Backend {
		c := sim.New(chia.Hash{1})
		dead := node.New("http://node", &http.Client{Transport: &faultyTransport{fault: refuseConnection}})
		return chaintest.Backend{
			Source: failover.New(failover.NamedSource{Name: "dead", Source: dead}, failover.NamedSource{Name: "live", Source: c}),
			Farm:   c.Farm, Reorg: c.Reorg,
			Fund: func() chia.Coin {
				defer c.Farm(1)
				return c.Faucet(chaintest.OpenPuzzleHash, 1e12)
			},
		}
	})
}

func TestFailsOverAndBack(t *testing.T) {
	withNodePair(t, func(t *testing.T, p *nodePair) {
		p.requireInUse(0, "")
		p.transports[0].setFault(refuseConnection)
		p.requireInUse(1, "unreachable (connection refused)")
		p.transports[0].setFault(blockUntilCancelled)
		time.Sleep(time.Second)
		start := time.Now()
		p.requireInUse(1, "unreachable (no answer in time)")
		require.Equal(t, 8*time.Second, time.Since(start))
		p.transports[0].setFault(nil)
		time.Sleep(2 * time.Second)
		p.requireInUse(0, "")
	})
}

func TestLaggingNodeIsNotUsed(t *testing.T) {
	withNodePair(t, func(t *testing.T, p *nodePair) {
		require.NoError(t, p.nodes[1].Farm(3))
		p.requireInUse(0, "")
		require.NoError(t, p.nodes[1].Farm(1))
		time.Sleep(30 * time.Second)
		p.requireInUse(1, "behind (by 4 blocks)")

		p.transports[1].setFault(refuseConnection)
		time.Sleep(30 * time.Second)
		_, err := p.Peak(t.Context())
		require.ErrorIs(t, err, chain.ErrNotSynced)
		require.EqualError(t, err, "one is behind (by 4 blocks); two is unreachable (connection refused)")
	})
}

func TestANodeOnAnotherNetworkIsNeitherReadNorPushedTo(t *testing.T) {
	withNodePair(t, func(t *testing.T, p *nodePair) {
		other := startNode(t, "")
		defer other.Close()
		p.transports[0].handler = other
		p.requireInUse(1, "on another network (a different simulator)")
		calls := p.transports[0].calls
		bundle, _ := chaintest.SpendToChild(chia.Coin{PuzzleHash: chaintest.OpenPuzzleHash}, 0)
		result, err := p.Push(t.Context(), bundle)
		require.NoError(t, err)
		require.Equal(t, chain.NewRefusal(chain.UnknownCoin), result)
		require.Equal(t, calls, p.transports[0].calls)
	})
}

type misstatedSource struct{ chain.Source }

func (misstatedSource) Network(context.Context) (chia.Network, error) {
	network := chia.Mainnet
	network.AggSigData = chia.Testnet11.AggSigData
	return network, nil
}

func TestANodeCannotChangeAPublicNetworksSigningData(t *testing.T) {
	_, err := failover.New(failover.NamedSource{Name: "odd", Source: misstatedSource{sim.New(chia.Hash{1})}}).Network(t.Context())
	require.ErrorIs(t, err, chain.ErrWrongNetwork)
}

func TestLookupFailsOverOnlyToTheSameHeight(t *testing.T) {
	for ahead, works := range map[int]bool{0: false, 1: true} {
		withNodePair(t, func(t *testing.T, p *nodePair) {
			require.NoError(t, p.nodes[ahead].Farm(1))
			p.requireInUse(0, "")
			p.transports[0].setFault(failMethod("get_coin_records_by_names"))
			_, err := p.CoinsByID(t.Context(), []chia.Hash{{1}})
			require.Equal(t, works, err == nil, err)
			p.requireInUse(1, "unreachable (connection refused)")
		})
	}
}

func TestASpendDoesNotWaitForANodeThatHangs(t *testing.T) {
	withNodePair(t, func(t *testing.T, p *nodePair) {
		network, err := p.Network(t.Context())
		require.NoError(t, err)
		require.NoError(t, p.nodes[1].Faucet(t.Context(), rpc.FaucetRequest{Address: network.Address(chaintest.OpenPuzzleHash), Amount: 5}))
		require.NoError(t, p.nodes[1].Farm(1))
		coins, err := p.nodes[1].CoinsByPuzzleHash(t.Context(), []chia.Hash{chaintest.OpenPuzzleHash})
		require.NoError(t, err)
		bundle, _ := chaintest.SpendToChild(coins[0].Coin, 0)

		p.transports[0].setFault(blockUntilCancelled)
		start := time.Now()
		result, err := p.Push(t.Context(), bundle)
		require.NoError(t, err)
		require.Equal(t, chain.Accepted, result.Status)
		require.Zero(t, time.Since(start))

		p.transports[1].setFault(refuseConnection)
		_, err = p.Push(t.Context(), bundle)
		require.ErrorContains(t, err, "one is unreachable (no answer in time); two is unreachable")
	})
}

func TestFailedAndStandbyNodesAreProbedRarely(t *testing.T) {
	withNodePair(t, func(t *testing.T, p *nodePair) {
		poll := func() (calls [2]int) {
			p.transports[0].calls, p.transports[1].calls = 0, 0
			for range 120 {
				_, _ = p.Peak(t.Context())
				time.Sleep(time.Second)
			}
			return [2]int{p.transports[0].calls, p.transports[1].calls}
		}
		p.requireInUse(0, "")
		require.Equal(t, [2]int{120, 3}, poll())
		p.transports[0].setFault(refuseConnection)
		p.transports[1].setFault(refuseConnection)
		require.Equal(t, [2]int{11, 11}, poll())
	})
}

func TestADistrustedNodeIsUsedOnlyAsALastResort(t *testing.T) {
	withNodePair(t, func(_ *testing.T, p *nodePair) {
		const problem = "distrusted (it omitted a coin)"
		cause := errors.New("it omitted a coin")
		p.requireInUse(0, "")
		p.Distrust(cause)
		p.requireInUse(1, problem)
		time.Sleep(time.Hour)
		p.requireInUse(1, problem)

		p.transports[1].setFault(refuseConnection)
		p.requireInUse(0, "unreachable (connection refused)")
		p.transports[1].setFault(nil)
		time.Sleep(time.Minute)
		p.requireInUse(1, problem)

		for _, index := range []int{0, 1, 0} {
			p.Distrust(cause)
			p.requireInUse(index, problem)
		}
	})
}

func TestAFailedMempoolLookupDoesNotSwitchNodes(t *testing.T) {
	withNodePair(t, func(t *testing.T, p *nodePair) {
		p.requireInUse(0, "")
		p.transports[0].setFault(failMethod(string(rpc.GetMempoolItems)))
		_, err := p.MempoolItems(t.Context(), chia.Hash{1})
		require.ErrorIs(t, err, errRefused)
		p.requireInUse(0, "")
	})
}

func TestAZeroGenesisIsNeverAccepted(t *testing.T) {
	_, err := failover.New(failover.NamedSource{Name: "zero", Source: sim.New(chia.Hash{})}).Network(t.Context())
	require.ErrorIs(t, err, chain.ErrWrongNetwork)
}
