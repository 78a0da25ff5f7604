package practice

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session/api"
)

func newTracker(objects ...api.Object) *demandTracker {
	tracker := &demandTracker{cache: &api.Cache{}}
	tracker.put(objects...)
	return tracker
}

func (t *demandTracker) put(objects ...api.Object) {
	for _, object := range objects {
		t.cache.Apply(api.Update{Patches: []api.Patch{{Op: api.OpUpdate, Key: object.Key(), Object: object}}})
	}
}

const peakHeight = 10

var unrolling = api.Dashboard{Session: "a", Phase: engine.Unrolling, Height: peakHeight, Deadline: &api.Deadline{Height: 25}}

func TestAWaitIsSkippedOnlyIfNoOtherTableIsUsingADeadline(t *testing.T) {
	onChain := api.Dashboard{Session: "b", Phase: engine.ResolvedUnrolled, Height: peakHeight, Deadline: &api.Deadline{Height: 25}}
	ourMove, pushing := onChain, onChain
	ourMove.Awaited, pushing.Busy = engine.AwaitOurMove, true
	for name, test := range map[string]struct {
		others   []api.Object
		expected bool
	}{
		"no other table":       {nil, true},
		"an active table":      {[]api.Object{api.Dashboard{Session: "b", Phase: engine.Active, Height: peakHeight}}, true},
		"a paid table":         {[]api.Object{api.Dashboard{Session: "b", Receipt: &api.Receipt{FundsReturned: true}}}, true},
		"another wait":         {[]api.Object{onChain}, true},
		"a table that lags":    {[]api.Object{api.Dashboard{Session: "b", Phase: engine.Active, Height: peakHeight - 1}}, false},
		"an opening":           {[]api.Object{api.Dashboard{Session: "b", Phase: engine.Handshaking, Height: peakHeight}}, false},
		"a move on chain":      {[]api.Object{ourMove}, false},
		"a push in progress":   {[]api.Object{pushing}, false},
		"a decision on chain":  {[]api.Object{onChain, api.Table{Session: "b", ActionRequired: true, Deadline: onChain.Deadline}}, false},
		"a decision off chain": {[]api.Object{onChain, api.Table{Session: "b", ActionRequired: true}}, true},
	} {
		now := time.Now()
		require.Equal(t, test.expected, newTracker(append(test.others, unrolling)...).computeDemand(now).allowsBlock(peakHeight, now), name)
	}
}

func TestEachOpeningHasItsOwnStallTimeout(t *testing.T) {
	now := time.Now()
	tracker := newTracker(api.Dashboard{Session: "a", Phase: engine.Handshaking, Height: peakHeight})
	allowsBlockAfter := func(delay time.Duration) bool {
		now = now.Add(delay)
		return tracker.computeDemand(now).allowsBlock(peakHeight, now)
	}
	require.False(t, allowsBlockAfter(0))
	require.True(t, allowsBlockAfter(openingStallTimeout+1))
	tracker.put(api.Dashboard{Session: "b", Phase: engine.Handshaking, Height: peakHeight})
	require.False(t, allowsBlockAfter(0))
	require.False(t, allowsBlockAfter(openingStallTimeout-1))
	require.True(t, allowsBlockAfter(2))
}
