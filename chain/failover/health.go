package failover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hotpotato/chain"
	"hotpotato/chain/retry"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

const (
	// standbyCheckInterval is how often a member that is not in use is probed.
	standbyCheckInterval = 30 * time.Second
	// probeTimeout is how long one of several members may delay a health check.
	probeTimeout = 8 * time.Second
	// maxLag is how many blocks two healthy nodes may differ by.
	maxLag = 3
	// lastHeightTTL is how long an unhealthy member's last height still counts
	// towards lag. By then a stuck node reports itself as not synced.
	lastHeightTTL = 10 * time.Minute
)

type member struct {
	NamedSource
	memberState
	lastHealthy   memberState // its last state with no problem
	lastHealthyAt time.Time
	distrust      distrust
	retryPolicy   backoff.BackOff // gives the delay after each consecutive failed probe
}

// distrust records the last call of [Source.Distrust] for a member.
type distrust struct {
	rank  uint64 // 0 if never distrusted; the healthy member with the lowest rank is used
	cause error
}

type memberState struct {
	network     chia.Network // zero until it has been probed, and after any failure
	peak        chain.Peak
	problem     error
	nextProbeAt time.Time
}

// checkHealth probes the best member and any other that is due, and returns the
// state of the member that it selects.
func (s *Source) checkHealth(ctx context.Context) (memberState, error) {
	select {
	case s.healthCheckLock <- struct{}{}:
		defer func() { <-s.healthCheckLock }()
	case <-ctx.Done():
		return memberState{}, ctx.Err()
	}
	probed := map[*member]bool{}
	for batch := s.listDueProbes(probed); len(batch) > 0; batch = s.listDueProbes(probed) {
		var probes sync.WaitGroup
		for _, m := range batch {
			probed[m.member] = true
			probes.Go(func() { m.problem = s.probe(ctx, m) })
		}
		probes.Wait()
		if ctx.Err() != nil {
			return memberState{}, ctx.Err()
		}
		s.recordProbes(batch)
	}
	return s.selectMember()
}

// A probeResult is a copy of a member's state, updated outside the lock.
type probeResult struct {
	memberState
	member *member
}

func (s *Source) listDueProbes(probed map[*member]bool) (batch []*probeResult) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, m := range s.members {
		if !probed[m] && (m == s.bestMember() || !time.Now().Before(m.nextProbeAt)) {
			batch = append(batch, &probeResult{m.memberState, m})
		}
	}
	return batch
}

// bestMember returns the first healthy member with the lowest distrust rank, or nil if none is healthy.
func (s *Source) bestMember() (best *member) {
	for _, m := range s.members {
		if m.problem == nil && (best == nil || m.distrust.rank < best.distrust.rank) {
			best = m
		}
	}
	return best
}

func (s *Source) probe(ctx context.Context, f *probeResult) (err error) {
	if len(s.members) > 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, probeTimeout)
		defer cancel()
	}
	if f.network == (chia.Network{}) {
		if f.network, err = f.member.Network(ctx); err != nil {
			return classifyError(err)
		}
	}
	switch wrongGenesis := s.expected.Genesis != (chia.Hash{}) && f.network.Genesis != s.expected.Genesis; {
	case f.network.Genesis == chia.Hash{}:
		return healthError{chain.ErrWrongNetwork, "on an unidentified network (its genesis challenge is zero)"}
	case wrongGenesis && f.network.Name == s.expected.Name:
		return healthError{chain.ErrWrongNetwork, fmt.Sprintf("on another network (a different %s)", s.expected.Name)}
	case wrongGenesis:
		return healthError{chain.ErrWrongNetwork, fmt.Sprintf("on another network (%.40s, not %s)", f.network.Name, s.expected.Name)}
	case f.network.IsInconsistent():
		return healthError{chain.ErrWrongNetwork, "wrong about its network's signing data or addresses"}
	}
	if f.peak, err = f.member.Peak(ctx); err != nil {
		return classifyError(err)
	}
	if !f.peak.Synced {
		return healthError{chain.ErrNotSynced, fmt.Sprintf("behind (still catching up, at height %d)", f.peak.Height)}
	}
	return nil
}

// recordProbes stores results, and marks a member that reports itself synced
// but lags the others by more than maxLag.
func (s *Source) recordProbes(batch []*probeResult) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, f := range batch {
		if f.member.memberState = f.memberState; f.problem == nil {
			f.member.lastHealthy, f.member.lastHealthyAt = f.memberState, time.Now()
		}
	}
	for _, f := range batch {
		m := f.member
		if lag := s.maxRecentHeight(m.network) - m.peak.Height; m.problem == nil && lag > maxLag {
			m.problem = healthError{chain.ErrNotSynced, fmt.Sprintf("behind (by %d blocks)", lag)}
		}
		if m.problem == nil {
			m.retryPolicy.Reset()
			m.nextProbeAt = time.Now().Add(standbyCheckInterval)
		} else {
			m.recordFailure(m.problem, m.retryPolicy.NextBackOff())
		}
	}
}

func (s *Source) maxRecentHeight(network chia.Network) (height uint32) {
	for _, m := range s.members {
		if m.lastHealthy.network.Genesis == network.Genesis && time.Since(m.lastHealthyAt) < lastHeightTTL {
			height = max(height, m.lastHealthy.peak.Height)
		}
	}
	return height
}

func (m *member) recordFailure(problem error, delay time.Duration) {
	m.memberState = memberState{problem: problem, nextProbeAt: time.Now().Add(delay)}
}

// markUnhealthy suspends m, which failed a call with problem, if another member
// is healthy, and reports whether it did.
func (s *Source) markUnhealthy(m *member, problem error) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	hasAlternative := slices.ContainsFunc(s.members, func(other *member) bool { return other != m && other.problem == nil })
	if hasAlternative {
		m.recordFailure(problem, retry.MaxNodeDelay)
	}
	return hasAlternative
}

func (s *Source) selectMember() (best memberState, err error) {
	s.mutex.Lock()
	s.current = s.bestMember()
	var problems errorList
	health := make([]Health, len(s.members))
	for i, m := range s.members {
		health[i] = Health{Name: m.Name, InUse: m == s.current}
		if m.problem != nil {
			health[i].Problem, problems = m.problem.Error(), append(problems, m.wrapError(m.problem))
		} else if m.distrust.rank > 0 && m != s.current {
			health[i].Problem = fmt.Sprintf("distrusted (%v)", m.distrust.cause)
		}
	}
	if err = problems; s.current != nil {
		best, err = s.current.memberState, nil
	}
	changed := !slices.Equal(health, s.reported)
	s.reported = health
	s.mutex.Unlock()
	if changed {
		s.report(health)
	}
	return best, err
}

// A healthError has text that completes "the source is".
type healthError struct {
	cause error
	text  string
}

func (f healthError) Error() string { return f.text }
func (f healthError) Unwrap() error { return f.cause }

func classifyError(err error) error {
	if unreachable, ok := errors.AsType[*rpc.UnreachableError](err); ok {
		return healthError{err, fmt.Sprintf("unreachable (%v)", unreachable)}
	}
	return healthError{err, fmt.Sprintf("failing (%v)", err)}
}

func (m *member) wrapError(problem error) error { return fmt.Errorf("%s is %w", m.Name, problem) }

// errorList formats several errors on one line.
type errorList []error

func (t errorList) Unwrap() []error { return t }

func (t errorList) Error() string {
	return strings.ReplaceAll(fmt.Sprint(errors.Join(t...)), "\n", "; ")
}
