package table_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/protocol"
	"hotpotato/session/api"
	"hotpotato/session/channelbackup"
	"hotpotato/session/table"
	"hotpotato/session/transport"
)

// newBackupFixture returns active sessions, of which only Alice's makes backups.
func newBackupFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.alice.SeedIndex = new(uint32(3))
	f.farmUntil(func() bool { return f.alice.IsActive() && f.bob.IsActive() })
	return f
}

// takeReturnedBackup has Alice reconnect, and returns what Bob then gives back.
func (f *fixture) takeReturnedBackup() (sealed []byte) {
	f.bob.HandleReconnection(f.now)
	for _, frame := range f.flush(f.bob) {
		if returned, ok := transport.ParseReturnedBackup(frame); ok {
			sealed = returned
		}
	}
	return sealed
}

func (f *fixture) playHand() {
	f.startHand()
	f.finishHand()
}

func TestBackupsAreLimitedInRateAndTheLatestIsKept(t *testing.T) {
	f := newBackupFixture(t)
	first := f.alice.SealedBackup()
	require.NotEmpty(t, first)
	require.Less(t, len(first), channelbackup.MaxSize/4)
	require.Equal(t, first, f.takeReturnedBackup())
	require.Nil(t, f.takeReturnedBackup(), "returns are limited in rate too")

	f.playHand()
	require.Equal(t, first, f.alice.SealedBackup())
	f.now = f.now.Add(table.BackupInterval)
	f.alice.Tick(f.now)
	secondFrames, second := f.flush(f.alice), f.alice.SealedBackup()
	require.NotEqual(t, first, second)

	// Those frames were lost, so the backup is repeated.
	f.alice.Retransmit(f.now)
	f.exchangeFrames()
	f.restart(f.bob)
	require.Equal(t, second, f.takeReturnedBackup())

	f.observeChain(f.bob)
	f.alice.Retransmit(f.now)
	f.now = f.now.Add(table.BackupInterval)
	f.exchangeFrames()
	f.playHand()
	third := f.alice.SealedBackup()
	require.NotEqual(t, second, third)
	for _, frame := range secondFrames {
		f.bob.Deliver("alice", frame, f.now)
	}
	f.now = f.now.Add(table.BackupInterval)
	require.Equal(t, third, f.takeReturnedBackup(), "a replay displaces nothing")
}

func TestContinuousPlayIsBackedUp(t *testing.T) {
	f := newBackupFixture(t)
	f.startHand()
	for _, e := range []*endpoint{f.alice, f.bob} {
		require.NoError(t, e.KeepDealing(api.KeepDealing{On: true}, f.now))
	}
	for range 4 {
		previous := slices.Clone(f.alice.SealedBackup())
		f.now = f.now.Add(table.BackupInterval)
		f.finishHand()
		require.True(t, f.alice.Hands.Current.IsLive())
		require.NotEqual(t, previous, f.alice.SealedBackup())
	}
}

func TestVersion1HasNoBackups(t *testing.T) {
	selectProtocol(t, protocol.V1)
	f := newBackupFixture(t)
	require.Nil(t, f.alice.SealedBackup())
	require.Nil(t, f.takeReturnedBackup())
}
