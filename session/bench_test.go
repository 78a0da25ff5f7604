package session_test

import (
	"testing"
	"time"

	"hotpotato/session/api"
	"hotpotato/session/memhub"
)

// BenchmarkHand is one hand of California Poker for both players, the engine's work included.
func BenchmarkHand(b *testing.B) {
	w := newWorld(b, time.Hour)
	w.hub, w.address = memhub.New(), memhub.Address
	ann, bob := w.openActiveSession()
	for _, s := range []*testPlayer{ann, bob} {
		s.mirror.Close()
		s.mirror = api.Watch(s.Player, api.KindDashboard, api.KindTable, api.KindBetweenHands, api.KindChoice)
		s.do(api.KeepDealing{Session: s.awaitSessionID(), On: true})
	}
	startHand(ann, bob)
	b.ReportAllocs()
	b.ResetTimer()
	play(hands(b.N), ann, bob)
}
