package session_test

import (
	"flag"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/games/catalog"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/store"
)

var soak = flag.Bool("soak", false, "weigh the live state over 10,000 hands of each game")

// sizeRecordingStore is a store that weighs all its records, names included, at every commit.
type sizeRecordingStore struct {
	*store.Store
	weights []int
}

func (s *sizeRecordingStore) Commit(batch store.Batch) error {
	err := s.Store.Commit(batch)
	weight := 0
	for group, records := range s.Load() {
		for name, value := range records {
			weight += len(group) + len(name) + len(value)
		}
	}
	s.weights = append(s.weights, weight)
	return err
}

func TestTheLiveStateStaysSmallAndFlat(t *testing.T) {
	const limit = 16_000
	n := 100
	if *soak {
		n = 10_000
	}
	for _, game := range catalog.Standard() {
		t.Run(game.Info().Name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				disks := [2]*sizeRecordingStore{{Store: store.NewInMemory()}, {Store: store.NewInMemory()}}
				a, b := w.join("Ann", session.Options{Store: disks[0]}), w.join("Bob", session.Options{Store: disks[1]})
				a.challenge(b, api.SessionTerms{MyBuyIn: 1e12}, new(handOf(game)))
				b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
				a.do(api.KeepDealing{Session: a.awaitSessionID(), On: true, Hands: n})
				b.do(api.KeepDealing{Session: b.awaitSessionID(), On: true})
				b.answer(api.TopicProposal, api.Yes)
				play(hasFundsReturned, a, b)
				requireBothSettled(a, b, engine.ResolvedClean, n)
				synctest.Wait()

				for _, disk := range disks {
					half := len(disk.weights) / 2
					early, late := slices.Max(disk.weights[:half]), slices.Max(disk.weights[half:])
					t.Logf("at most %d bytes in the first half of %d hands, and %d in the second", early, n, late)
					require.Less(t, max(early, late), limit)
					require.Less(t, late, early+early/10)
				}
			})
		})
	}
}
