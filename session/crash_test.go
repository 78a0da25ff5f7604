package session_test

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/chacha20poly1305"

	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/store"
)

func TestARestartAtEachStepOfEachGameShowsTheSame(t *testing.T) {
	for name, plot := range listScenarios() {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				a, b := w.join("Ann", session.Options{Store: newCrashingStore()}), w.join("Bob", session.Options{Store: newCrashingStore()})
				s := w.startScenario(plot, a, b)
				s.run(func() {
					for _, player := range []*testPlayer{a, b} {
						before := listDurableState(player)
						player.restart()
						require.Equal(t, before, listDurableState(player))
					}
				})
				requireBothSettled(a, b, s.end(), s.hands)
			})
		})
	}
}

var errDead = errors.New("the process is dead")

// A crashingStore is a disk whose process can die at a commit. A failed commit lets nothing out, so from
// then on the player is as silent as a dead one.
type crashingStore struct {
	*store.Store
	mu sync.Mutex
	// life counts down to the fatal commit, and stored says that the disk still gets that one.
	life         int
	stored, dead bool
}

func newCrashingStore() *crashingStore { return &crashingStore{Store: store.NewInMemory()} }

func (m *crashingStore) Commit(batch store.Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.dead {
		return errDead
	}
	m.life--
	if m.dead = m.life == 0; m.dead && !m.stored {
		return errDead
	}
	if err := m.Store.Commit(batch); err != nil || !m.dead {
		return err
	}
	return errDead
}

// revive gives the process so many more commits, or with 0 any number.
func (m *crashingStore) revive(life int, stored bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.life, m.stored, m.dead = life, stored, false
}

func (m *crashingStore) isDead() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.dead
}

func (*crashingStore) Close() error { return nil }

// A frameInspector opens one player's frames, to check that each number only ever carries one message.
type frameInspector struct {
	disk *crashingStore
	said map[uint32]string
}

func (w frameInspector) key() []byte {
	w.disk.mu.Lock()
	defer w.disk.mu.Unlock()
	for _, records := range w.disk.Load() {
		if keys := records["link/keys"]; keys != nil {
			return keys[:chacha20poly1305.KeySize]
		}
	}
	return nil
}

func (w frameInspector) check(t *testing.T, frame []byte) {
	const dataTag, nonceAt, bodyAt = 1, 9, 21
	if frame[0] != dataTag {
		return
	}
	number, message := binary.BigEndian.Uint32(frame[1:]), frame[5:]
	if number > 1 { // the hello is in the clear
		opener, err := chacha20poly1305.New(w.key())
		require.NoError(t, err)
		message, err = opener.Open(nil, frame[nonceAt:bodyAt], frame[bodyAt:], frame[:bodyAt])
		require.NoError(t, err)
	}
	if before, repeated := w.said[number]; repeated {
		require.Equal(t, before, string(message), "message %d was sent two ways", number)
	}
	w.said[number] = string(message)
}

// Each life lasts a few commits. It ends having signed but not stored, stored but not sent, or sent
// with no ack heard. Every other time the process lives instead, and its disk comes back.
func TestDeathBetweenSigningStoringSendingAndAcking(t *testing.T) {
	for name, plot := range listScenarios() {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(3) {
				inWorld(t, func(t *testing.T, w *world) { crashRepeatedly(t, w, plot, rand.New(rand.NewPCG(seed, 0))) })
			}
		})
	}
}

func crashRepeatedly(t *testing.T, w *world, plot scenario, random *rand.Rand) {
	type victim struct {
		*testPlayer
		frameInspector
	}
	var victims [2]victim
	for i, alias := range []string{"Ann", "Bob"} {
		disk := newCrashingStore()
		victims[i] = victim{w.join(alias, session.Options{Store: disk}), frameInspector{disk, map[uint32]string{}}}
	}
	s := w.startScenario(plot, victims[0].testPlayer, victims[1].testPlayer)
	doom := func(disk *crashingStore) { disk.revive(1+random.IntN(6), random.IntN(2) == 0) }
	doom(victims[0].disk)
	doom(victims[1].disk)
	deaths := 0
	s.run(func() {
		for _, v := range victims {
			for _, parcel := range s.pending() {
				if parcel.From == v.id {
					v.check(t, parcel.Payload)
				}
			}
			switch {
			case v.disk.isDead() && random.IntN(2) == 0:
				s.requireSilence(v.testPlayer)
				doom(v.disk)
			case v.disk.isDead() || random.IntN(8) == 0:
				deaths++
				require.NoError(t, v.Close())
				s.withdraw(func(p memhub.Packet) bool { return p.To == v.id })
				doom(v.disk)
				v.open()
			}
			synctest.Wait()
		}
	})
	require.Greater(t, deaths, 10)
	for _, v := range victims {
		v.disk.revive(0, false)
		v.restart()
	}
	s.run(func() {})
	requireBothSettled(s.a, s.b, s.end(), s.hands)
}

// requireSilence checks that a player whose disk has failed says so, and sends nothing.
func (s *stepper) requireSilence(player *testPlayer) {
	sent := player.PeerBytes()
	time.Sleep(3 * time.Second)
	require.Contains(s.t, getOldest[api.Safety](player).StorageError, errDead.Error())
	require.Equal(s.t, sent, player.PeerBytes())
}
