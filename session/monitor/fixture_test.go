package monitor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/failover"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
)

var errInjected = errors.New("injected failure")

// A hook runs before each call of a spySource. Its error fails the call.
type hook func(ctx context.Context, method string, keys []chia.Hash) error

// spySource counts the calls to a simulated chain, and injects faults.
type spySource struct {
	mutex      sync.Mutex
	chain      *sim.Chain
	callCounts map[string]int
	keyCount   int
	hook       hook
	omitsCoins bool
}

func newSpySource(c *sim.Chain) *spySource { return &spySource{chain: c, callCounts: map[string]int{}} }

func (s *spySource) update(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
}

func (s *spySource) setHook(h hook) { s.update(func() { s.hook = h }) }

// takeCounts returns the calls by method and the total of their keys, and resets both.
func (s *spySource) takeCounts() (callCounts map[string]int, keyCount int) {
	s.update(func() {
		callCounts, keyCount = maps.Clone(s.callCounts), s.keyCount
		s.callCounts, s.keyCount = map[string]int{}, 0
	})
	return callCounts, keyCount
}

func (s *spySource) takeCallCount() (total int) {
	callCounts, _ := s.takeCounts()
	for _, count := range callCounts {
		total += count
	}
	return total
}

func intercept[T any](ctx context.Context, s *spySource, method string, keys []chia.Hash, call func(*sim.Chain) (T, error)) (zero T, err error) {
	var h hook
	var c *sim.Chain
	s.update(func() {
		s.callCounts[method]++
		s.keyCount += len(keys)
		h, c = s.hook, s.chain
	})
	if h != nil {
		if err := h(ctx, method, keys); err != nil {
			return zero, err
		}
	}
	return call(c)
}

func (s *spySource) Network(ctx context.Context) (chia.Network, error) {
	return intercept(ctx, s, "Network", nil, func(c *sim.Chain) (chia.Network, error) { return c.Network(ctx) })
}

func (s *spySource) Peak(ctx context.Context) (chain.Peak, error) {
	return intercept(ctx, s, "Peak", nil, func(c *sim.Chain) (chain.Peak, error) { return c.Peak(ctx) })
}

func (s *spySource) AwaitBlock(ctx context.Context, last chia.Hash) error {
	_, err := intercept(ctx, s, "AwaitBlock", nil, func(c *sim.Chain) (any, error) { return nil, c.AwaitBlock(ctx, last) })
	return err
}

func (s *spySource) BlockHash(ctx context.Context, height uint32) (chia.Hash, error) {
	return intercept(ctx, s, "BlockHash", nil, func(c *sim.Chain) (chia.Hash, error) { return c.BlockHash(ctx, height) })
}

func (s *spySource) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return intercept(ctx, s, "CoinsByID", ids, func(c *sim.Chain) ([]chia.CoinRecord, error) {
		s.update(func() {
			if s.omitsCoins {
				ids = nil
			}
		})
		return c.CoinsByID(ctx, ids)
	})
}

func (s *spySource) CoinsByParent(ctx context.Context, parents []chia.Hash) ([]chia.CoinRecord, error) {
	return intercept(ctx, s, "CoinsByParent", parents, func(c *sim.Chain) ([]chia.CoinRecord, error) { return c.CoinsByParent(ctx, parents) })
}

func (s *spySource) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	return intercept(ctx, s, "CoinsByPuzzleHash", hashes, func(c *sim.Chain) ([]chia.CoinRecord, error) { return c.CoinsByPuzzleHash(ctx, hashes) })
}

func (s *spySource) Spend(ctx context.Context, id chia.Hash, height uint32) (chia.CoinSpend, error) {
	return intercept(ctx, s, "Spend", []chia.Hash{id}, func(c *sim.Chain) (chia.CoinSpend, error) { return c.Spend(ctx, id, height) })
}

func (s *spySource) MempoolItems(ctx context.Context, id chia.Hash) ([]chia.MempoolItem, error) {
	return intercept(ctx, s, "MempoolItems", []chia.Hash{id}, func(c *sim.Chain) ([]chia.MempoolItem, error) { return c.MempoolItems(ctx, id) })
}

func (s *spySource) FeeRate(ctx context.Context) (float64, error) {
	return intercept(ctx, s, "FeeRate", nil, func(c *sim.Chain) (float64, error) { return c.FeeRate(ctx) })
}

func (s *spySource) Push(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	return intercept(ctx, s, "Push", chaintest.IDs(bundle.Spends[0].Coin), func(c *sim.Chain) (chain.PushResult, error) { return c.Push(ctx, bundle) })
}

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func fail(context.Context) error { return errInjected }

// onKey returns a hook that applies fault to the calls of method that include key.
func onKey(method string, key chia.Hash, fault func(context.Context) error) hook {
	return func(ctx context.Context, called string, keys []chia.Hash) error {
		if called == method && slices.Contains(keys, key) {
			return fault(ctx)
		}
		return nil
	}
}

// fixture is a monitor on a simulated chain, inside a synctest bubble.
type fixture struct {
	*sim.Chain
	t       require.TestingT
	monitor *Monitor
	spy     *spySource
	source  chain.Source // given to new subscriptions
}

func newFixture(t require.TestingT, c *sim.Chain) *fixture {
	spy := newSpySource(c)
	return &fixture{Chain: c, t: t, monitor: New(), spy: spy, source: spy}
}

func runWithFixture(t *testing.T, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(chia.Hash{1}))
		defer f.monitor.Close()
		test(t, f)
	})
}

// useFailover makes f.spy the preferred member of a failover source, and returns the other member.
func (f *fixture) useFailover() *spySource {
	backup := newSpySource(f.Chain)
	f.source = failover.New(failover.NamedSource{Name: "primary", Source: f.spy}, failover.NamedSource{Name: "backup", Source: backup})
	return backup
}

// advanceTime returns when duration has passed and every goroutine is blocked.
func advanceTime(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

func (f *fixture) farmBlock() {
	f.Farm(1)
	synctest.Wait()
}

// events is what a subscriber's callbacks have received.
type events struct {
	snapshots []chia.Snapshot
	errors    []error
	health    []failover.Health
	pushed    []PushResult
	idleCount int
}

type subscriber struct {
	*Subscription
	coin chia.Coin // set by subscribeMany

	mutex    sync.Mutex
	received events
}

func (s *subscriber) record(change func(*events)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change(&s.received)
}

func (s *subscriber) events() (copied events) {
	s.record(func(e *events) { copied = *e })
	return copied
}

func (s *subscriber) lastSnapshot() chia.Snapshot {
	if snapshots := s.events().snapshots; len(snapshots) > 0 {
		return snapshots[len(snapshots)-1]
	}
	return chia.Snapshot{}
}

func (f *fixture) subscribe() *subscriber {
	s := &subscriber{}
	s.Subscription = f.monitor.Subscribe(Config{
		SourceKey: "node", Source: f.source, Network: f.Net(),
		OnSnapshot: func(snapshot chia.Snapshot, _ chain.Peak) {
			s.record(func(e *events) { e.snapshots = append(e.snapshots, snapshot) })
		},
		OnError:   func(err error) { s.record(func(e *events) { e.errors = append(e.errors, err) }) },
		OnSources: func(health []failover.Health) { s.record(func(e *events) { e.health = health }) },
		OnPushed:  func(result PushResult) { s.record(func(e *events) { e.pushed = append(e.pushed, result) }) },
		OnIdle:    func() { s.record(func(e *events) { e.idleCount++ }) },
	})
	return s
}

// subscribeMany returns subscribers that have each read their own coin's family, and the puzzle hash
// that equals that coin's id. The call counts start from zero.
func (f *fixture) subscribeMany(count int) []*subscriber {
	subscribers := make([]*subscriber, count)
	for i := range subscribers {
		subscribers[i] = f.subscribe()
		subscribers[i].coin = f.Faucet(chaintest.OpenPuzzleHash, chia.Mojos(1e9+i))
	}
	f.Farm(1)
	for _, s := range subscribers {
		s.SetWatch(chia.Watch{Families: chaintest.IDs(s.coin), PuzzleHashes: chaintest.IDs(s.coin)})
	}
	synctest.Wait()
	f.spy.takeCounts()
	return subscribers
}

func (f *fixture) submitSpend(coin chia.Coin) (child chia.Coin) {
	bundle, child := chaintest.SpendToChild(coin, 0)
	require.Equal(f.t, chain.Accepted, f.Submit(bundle).Status)
	return child
}

// requireCurrent checks that each subscriber has had no error, and has its coin at the chain's peak.
func (f *fixture) requireCurrent(subscribers ...*subscriber) {
	for _, s := range subscribers {
		require.Empty(f.t, s.events().errors)
		require.Equal(f.t, f.Tip().Height, s.lastSnapshot().Height)
		require.Contains(f.t, s.lastSnapshot().Coins, s.coin.ID())
	}
}
