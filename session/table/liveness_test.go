package table_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/session/api"
	"hotpotato/session/table"
)

// listTransmissionTicks drops the frames of e for tickCount ticks, and returns the 1-based ticks that had any.
func (f *fixture) listTransmissionTicks(e *endpoint, tickCount int) (ticks []int) {
	for tick := 1; tick <= tickCount; tick++ {
		f.now = f.now.Add(table.TickPeriod)
		if e.Tick(f.now); len(f.flush(e)) > 0 {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

func TestUnansweredHelloIsRetransmittedWithBackoff(t *testing.T) {
	f := newFixture(t)
	f.observeChain(f.alice)
	require.NotEmpty(t, f.flush(f.alice))
	require.Equal(t, []int{2, 5, 10, 19, 34, 49}, f.listTransmissionTicks(f.alice, 50))
	require.Equal(t, api.PeerDegraded, f.alice.PeerLiveness(f.now))
}

func TestLivenessTimers(t *testing.T) {
	f := newActiveFixture(t)
	alice := f.alice
	f.bob.Retransmit(f.now) // acknowledges every message
	f.exchangeFrames()
	require.Equal(t, []int{15}, f.listTransmissionTicks(alice, 29), "keepalives")
	require.Equal(t, api.PeerConnected, alice.PeerLiveness(f.now))
	require.Equal(t, api.PeerDegraded, alice.PeerLiveness(f.now.Add(time.Second)))

	f.proposeHand(alice, pokerTerms)
	require.False(t, alice.IsStalled(f.now.Add(59*time.Second)))
	require.True(t, alice.IsStalled(f.now.Add(time.Minute)))
	require.False(t, f.bob.IsStalled(f.now.Add(time.Minute)), "bob is the one to answer")

	resumedAt := f.now.Add(time.Hour)
	alice.DiscountPause(f.now.Add(10*time.Second), resumedAt)
	require.Equal(t, resumedAt.Add(-10*time.Second), alice.ProgressAt)
	require.Equal(t, api.PeerConnected, alice.PeerLiveness(resumedAt))
}

func TestOnlyAFreshAuthenticFrameUpdatesThePeerID(t *testing.T) {
	f := newActiveFixture(t)
	f.alice.HandleDeliveryFailure()
	f.bob.Retransmit(f.now)
	frame := f.flush(f.bob)[0]
	require.False(t, f.alice.Deliver("other", frame[:len(frame)-1], f.now))
	require.Equal(t, api.PeerDegraded, f.alice.PeerLiveness(f.now))

	require.True(t, f.alice.Deliver("bob-2", frame, f.now))
	require.False(t, f.alice.Deliver("other", frame, f.now), "a replay")
	require.Equal(t, "bob-2", f.alice.Peer.ID)
	require.Equal(t, api.PeerConnected, f.alice.PeerLiveness(f.now))
}
