package session_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/transport"
)

// newFaultInjector drops, repeats, delays, reflects, replays and forges the frames of a link.
func newFaultInjector(random *rand.Rand) func(memhub.Packet) []memhub.Packet {
	var past, delayed []memhub.Packet
	return func(parcel memhub.Packet) (out []memhub.Packet) {
		past = append(past, parcel)
		forged := parcel
		forged.Payload = slices.Clone(parcel.Payload)
		forged.Payload[random.IntN(len(forged.Payload))] ^= 1 << random.IntN(8)
		replayed := past[random.IntN(len(past))]
		switch random.IntN(10) {
		case 0:
			return nil
		case 1:
			delayed = append(delayed, parcel)
			return nil
		case 2:
			out = append(out, parcel)
		case 3:
			out = append(out, memhub.Packet{From: parcel.To, To: parcel.From, Payload: parcel.Payload})
		case 4:
			out = append(out, forged)
		case 5:
			out = append(out, memhub.Packet{From: "thief", To: replayed.To, Payload: replayed.Payload})
		}
		out, delayed = slices.Concat(out, []memhub.Packet{parcel}, delayed), nil
		return out
	}
}

func TestPlayGoesOnThroughAMischievousHub(t *testing.T) {
	for seed := range uint64(5) {
		inWorld(t, func(_ *testing.T, w *world) {
			a, b := w.openActiveSession()
			w.hub.SetInterceptor(newFaultInjector(rand.New(rand.NewPCG(seed, 0))))
			keepDealing(a, b, 10)
			requireBothSettled(a, b, engine.ResolvedClean, 10)
		})
	}
}

func TestOpeningSurvivesTheLossOfAnyFrame(t *testing.T) {
	for lost := range 8 {
		inWorld(t, func(_ *testing.T, w *world) {
			a, b := w.joinPair()
			sent := 0
			w.hub.SetInterceptor(func(parcel memhub.Packet) []memhub.Packet {
				if sent++; sent == lost+1 {
					return nil
				}
				return []memhub.Packet{parcel}
			})
			openSession(a, b, nil)
		})
	}
}

func TestGarbageIsNeitherAViolationNorASignOfLife(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		startHand(a, b)
		a.do(chooseMove(a.awaitAsked()))
		release := w.holdFrames()
		garbage := [][]byte{
			nil, {1}, {2, 0, 0, 0, 9}, {3}, {9, 9}, []byte("d"), []byte("du4:typei1ee"), {1, 0, 0, 0, 1, 0xff},
			append([]byte{1, 0, 0, 0, 2}, make([]byte, 2<<20)...), transport.Reject{}.Encode(), transport.Proposal{}.Encode(),
		}
		for range 7 {
			time.Sleep(10 * time.Second)
			for _, payload := range garbage {
				w.hub.Inject(memhub.Packet{From: b.id, To: a.id, Payload: payload})
			}
		}
		dashboard := listObjects[api.Dashboard](a)[0]
		require.Equal(t, engine.Active, dashboard.Phase, "silence alone must not send the channel on chain")
		require.Equal(t, api.PeerDegraded, dashboard.Liveness)
		require.True(t, dashboard.Stalled)
		require.Empty(t, listObjects[api.Notice](a))
		require.Empty(t, listObjects[api.Choice](a))

		release()
		play(hands(1), a, b)
		require.Equal(t, api.PeerConnected, listObjects[api.Dashboard](a)[0].Liveness)
	})
}

func TestKeepalivesHoldAnIdleSessionConnected(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, _ := w.openActiveSession()
		for range 12 {
			time.Sleep(10 * time.Second)
			require.Equal(t, api.PeerConnected, listObjects[api.Dashboard](a)[0].Liveness)
		}
	})
}

func TestPlayersFindEachOtherUnderNewIDs(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		w.join("Bob", session.Options{}) // a namesake
		startHand(a, b)
		a.awaitAsked()
		a.do(api.DisconnectHub{})
		a.answer(api.TopicDisconnect, api.Yes)
		b.do(api.DisconnectHub{Confirmed: true})
		for _, s := range []*testPlayer{a, b} {
			s.do(api.ConnectHub{Address: "localhost:2"})
		}
		play(hands(1), a, b)
		moved := listObjects[api.Hub](b)[0].Me.ID
		require.NotEqual(t, b.id, moved, "each hub must get its own token")
		require.Equal(t, moved, listObjects[api.Dashboard](a)[0].Peer.ID)
	})
}

// A hub limits what each player sends, so every answer to a stranger is taken from the session.
func TestStrangersCannotUseUpWhatWeMaySend(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		logged, sent := len(listObjects[api.LogLine](a)), 0
		w.hub.SetInterceptor(func(parcel memhub.Packet) []memhub.Packet {
			sent++
			return []memhub.Packet{parcel}
		})
		for range 100 {
			for _, payload := range [][]byte{{1, 0, 0, 0, 1, 0xff}, transport.Proposal{ID: "x"}.Encode(), []byte("junk")} {
				w.hub.Inject(memhub.Packet{From: "stranger", To: a.id, Payload: payload})
				synctest.Wait()
			}
		}
		require.Less(t, sent, 20)
		require.Less(t, len(listObjects[api.LogLine](a))-logged, 20)
		startHand(a, b)
		play(hands(1), a, b)
	})
}
