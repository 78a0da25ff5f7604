package session_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/store"
)

func TestAPauseIsNotThePeersSilence(t *testing.T) {
	for _, pause := range []time.Duration{25 * time.Second, 20 * time.Minute} {
		t.Run(pause.String(), func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				const beforePause = 10 * time.Second
				disk := &blockingStore{Store: store.NewInMemory()}
				a, b := w.join("Ann", session.Options{Store: disk}), w.join("Bob", session.Options{})
				openSession(a, b, nil)
				a.propose(poker)
				b.awaitChoice(api.TopicProposal)
				synctest.Wait()
				w.hub.SetInterceptor(func(memhub.Packet) []memhub.Packet { return nil })
				time.Sleep(beforePause)
				disk.nap.Store(int64(pause))
				a.do(api.SetUI{Name: "trigger", Value: "a commit"})
				resumedAt := time.Now()

				// The turn that was paused publishes before any tick.
				ctx, cancel := context.WithTimeout(w.ctx, time.Second/2)
				defer cancel()
				_, err := api.Await(ctx, a.mirror, func(d api.Dashboard) bool { return d.Stalled || d.Liveness == api.PeerDegraded })
				require.ErrorIs(t, err, context.DeadlineExceeded)
				require.WithinDuration(t, resumedAt.Add(-beforePause), listObjects[api.Dashboard](a)[0].WaitingSince, time.Second)

				await(a, func(d api.Dashboard) bool { return d.Liveness == api.PeerDegraded })
				require.WithinDuration(t, resumedAt.Add(30*time.Second-beforePause), time.Now(), 2*time.Second)
				await(a, func(d api.Dashboard) bool { return d.Stalled })
				require.WithinDuration(t, resumedAt.Add(time.Minute-beforePause), time.Now(), 2*time.Second)
			})
		})
	}
}
