// Package failover combines several chain sources into one. It uses the first
// that answers, is on the right network and is synced, and reports the problem
// of each of the others.
package failover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"hotpotato/chain"
	"hotpotato/chain/retry"
	"hotpotato/engine/chia"
)

// NamedSource is a source and its display name.
type NamedSource struct {
	chain.Source
	Name string
}

// Health is the result of a source's last health check.
type Health struct {
	Name    string
	InUse   bool
	Problem string // such as "unreachable (…)"; empty if healthy
}

// Source is a [chain.Source]. It switches member only in Peak, or to one that
// has reached the same height, so that no coin seems absent because a member
// lags.
type Source struct {
	// healthCheckLock is full for the whole of checkHealth. It is a channel so that a wait for it can be cancelled.
	healthCheckLock chan struct{}

	mutex    sync.Mutex
	members  []*member
	expected chia.Network // zero if any will do
	report   func([]Health)
	reported []Health
	current  *member // nil if none is healthy

	distrustCount uint64 // calls of Distrust so far
}

var _ interface {
	chain.Source
	chain.CoinFinder
	chain.Distruster
} = (*Source)(nil)

// New takes the sources in order of preference.
func New(sources ...NamedSource) *Source {
	s := &Source{healthCheckLock: make(chan struct{}, 1), report: func([]Health) {}}
	for _, source := range sources {
		s.members = append(s.members, &member{NamedSource: source, retryPolicy: retry.NewNodePolicy()})
	}
	return s
}

// SetExpectedNetwork excludes every member that is not on network, and calls report
// whenever the members' health changes.
func (s *Source) SetExpectedNetwork(network chia.Network, report func([]Health)) {
	s.healthCheckLock <- struct{}{}
	defer func() { <-s.healthCheckLock }()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.report, s.reported = report, nil
	if network = network.InferGenesis(); s.expected.Genesis != network.Genesis {
		s.expected, s.current = network, nil
		for _, m := range s.members {
			m.memberState, m.distrust = memberState{}, distrust{}
			m.retryPolicy.Reset()
		}
	}
}

// Peak fails, naming each member's problem, if none is healthy.
func (s *Source) Peak(ctx context.Context) (chain.Peak, error) {
	best, err := s.checkHealth(ctx)
	return best.peak, err
}

// Network implements [chain.Source].
func (s *Source) Network(ctx context.Context) (chia.Network, error) {
	best, err := s.checkHealth(ctx)
	return best.network, err
}

// callWithFailover runs call on the current member, and on others if that one
// fails.
func callWithFailover[T any](ctx context.Context, s *Source, call func(chain.Source) (T, error)) (value T, err error) {
	m, height := s.currentMember()
	if m == nil {
		if _, err := s.checkHealth(ctx); err != nil {
			return value, err
		}
		m, height = s.currentMember()
	}
	err = errors.New("no healthy chain source")
	for reached := height; m != nil && reached >= height; m, reached = s.currentMember() {
		if value, err = call(m.Source); err == nil {
			break
		}
		err = m.wrapError(classifyError(err))
		if ctx.Err() != nil || !s.markUnhealthy(m, errors.Unwrap(err)) {
			break
		}
		if _, checkErr := s.checkHealth(ctx); checkErr != nil {
			break
		}
	}
	return value, err
}

func (s *Source) currentMember() (*member, uint32) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current == nil {
		return nil, 0
	}
	return s.current, s.current.peak.Height
}

// BlockHash implements [chain.Source].
func (s *Source) BlockHash(ctx context.Context, height uint32) (chia.Hash, error) {
	return callWithFailover(ctx, s, func(m chain.Source) (chia.Hash, error) { return m.BlockHash(ctx, height) })
}

// CoinsByID implements [chain.Source].
func (s *Source) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return callWithFailover(ctx, s, func(m chain.Source) ([]chia.CoinRecord, error) { return m.CoinsByID(ctx, ids) })
}

// CoinsByParent implements [chain.Source].
func (s *Source) CoinsByParent(ctx context.Context, parents []chia.Hash) ([]chia.CoinRecord, error) {
	return callWithFailover(ctx, s, func(m chain.Source) ([]chia.CoinRecord, error) { return m.CoinsByParent(ctx, parents) })
}

// CoinsByPuzzleHash implements [chain.Source].
func (s *Source) CoinsByPuzzleHash(ctx context.Context, hashes []chia.Hash) ([]chia.CoinRecord, error) {
	return callWithFailover(ctx, s, func(m chain.Source) ([]chia.CoinRecord, error) { return m.CoinsByPuzzleHash(ctx, hashes) })
}

// FindCoins implements [chain.CoinFinder].
func (s *Source) FindCoins(ctx context.Context, filter chain.CoinFilter) (chain.FoundCoins, error) {
	return callWithFailover(ctx, s, func(m chain.Source) (chain.FoundCoins, error) { return chain.FindCoins(ctx, m, filter) })
}

// Spend implements [chain.Source].
func (s *Source) Spend(ctx context.Context, id chia.Hash, height uint32) (chia.CoinSpend, error) {
	return callWithFailover(ctx, s, func(m chain.Source) (chia.CoinSpend, error) { return m.Spend(ctx, id, height) })
}

// MempoolItems asks the member in use. A failure does not count against that member, since a node
// that does not list its mempool still serves the chain.
func (s *Source) MempoolItems(ctx context.Context, coinID chia.Hash) ([]chia.MempoolItem, error) {
	m, _ := s.currentMember()
	if m == nil {
		return callWithFailover(ctx, s, func(m chain.Source) ([]chia.MempoolItem, error) { return m.MempoolItems(ctx, coinID) })
	}
	items, err := m.MempoolItems(ctx, coinID)
	if err != nil {
		return nil, m.wrapError(classifyError(err))
	}
	return items, nil
}

// Distrust implements [chain.Distruster]. It ranks the member in use below all others, so that
// repeated calls rotate through the healthy members.
func (s *Source) Distrust(cause error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current != nil {
		s.distrustCount++
		s.current.distrust = distrust{rank: s.distrustCount, cause: cause}
	}
}

// FeeRate implements [chain.Source].
func (s *Source) FeeRate(ctx context.Context) (float64, error) {
	return callWithFailover(ctx, s, func(m chain.Source) (float64, error) { return m.FeeRate(ctx) })
}

// Push sends bundle to every member on our network concurrently, since a spend
// with a deadline must not wait on one node. It returns the first acceptance,
// or else the result from the most preferred member that answered.
func (s *Source) Push(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	s.mutex.Lock()
	targets := slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return errors.Is(m.problem, chain.ErrWrongNetwork) })
	s.mutex.Unlock()

	results, failures := make([]chain.PushResult, len(targets)), make([]error, len(targets))
	answered := make(chan int, len(targets))
	for i, m := range targets {
		go func() {
			// The other pushes continue after one is accepted. Each has its own
			// timeout.
			if results[i], failures[i] = m.Push(context.WithoutCancel(ctx), bundle); failures[i] != nil {
				failures[i] = m.wrapError(classifyError(failures[i]))
			}
			answered <- i
		}()
	}
	for range targets {
		select {
		case i := <-answered:
			if results[i].Status == chain.Accepted {
				return results[i], nil
			}
		case <-ctx.Done():
			return chain.PushResult{}, ctx.Err()
		}
	}
	if i := slices.Index(failures, nil); i >= 0 {
		return results[i], nil
	}
	return chain.PushResult{}, fmt.Errorf("push failed on every chain source: %w", errorList(failures))
}
