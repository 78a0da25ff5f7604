package channelbackup

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/chacha20poly1305"

	"hotpotato/engine/puzzles"
	"hotpotato/session/identity"
)

var (
	testKey    = Key{1}
	testMask   = identity.Seed{2}
	testBackup = Backup{SessionID: "session", HandCount: 3, Channel: map[string][]byte{"setup": {4}}}
)

func sealTestBackup(t testing.TB) []byte {
	sealed, err := testKey.SealBackup(testBackup, 7, testMask)
	require.NoError(t, err)
	return sealed
}

func TestBackupOpensOnlyWholeAndUnderItsKey(t *testing.T) {
	sealed := sealTestBackup(t)
	opened, err := testKey.OpenBackup(sealed)
	require.NoError(t, err)
	require.Equal(t, testBackup, opened)
	seedIndex, err := ReadSeedIndex(sealed, testMask)
	require.NoError(t, err)
	require.EqualValues(t, 7, seedIndex)
	require.NotEqual(t, sealed[1:nonceEnd], sealTestBackup(t)[1:nonceEnd], "the nonce is random")

	_, err = Key{2}.OpenBackup(sealed)
	require.ErrorIs(t, err, ErrNotAuthentic)
	_, err = testKey.OpenState(sealed)
	require.EqualError(t, err, "the sealed backup has format 1, expected 2")
	for index := range sealed {
		altered := slices.Clone(sealed)
		altered[index] ^= 1
		_, alteredErr := testKey.OpenBackup(altered)
		_, truncatedErr := testKey.OpenBackup(sealed[:index])
		require.Error(t, alteredErr, index)
		require.Error(t, truncatedErr, index)
	}
}

func TestSealedSizesAreBounded(t *testing.T) {
	_, err := testKey.SealBackup(Backup{Channel: map[string][]byte{"setup": make([]byte, MaxSize)}}, 0, testMask)
	require.ErrorContains(t, err, "limit is 16000")

	state := puzzles.SignedState{Sequence: 1 << 60, Outputs: slices.Repeat([]puzzles.Output{{Amount: 1 << 60}}, 18)}
	sealed, err := testKey.SealState(state)
	require.NoError(t, err)
	require.Less(t, len(sealed), 1024, "a tower keeps 2 kB")
	opened, err := testKey.OpenState(sealed)
	require.NoError(t, err)
	require.Equal(t, state, opened)
}

// FuzzOpenBackup takes data both as a sealed backup and as the plaintext of an authentic one.
func FuzzOpenBackup(f *testing.F) {
	sealed := sealTestBackup(f)
	aead, err := chacha20poly1305.NewX(testKey[:])
	require.NoError(f, err)
	header := sealed[:nonceEnd+indexSize]
	plaintext, err := aead.Open(nil, header[1:nonceEnd], sealed[len(header):], header)
	require.NoError(f, err)
	f.Add(sealed)
	f.Add(plaintext)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, indexErr := ReadSeedIndex(data, testMask)
		if backup, err := testKey.OpenBackup(data); err == nil {
			require.NoError(t, indexErr)
			require.Equal(t, testBackup, backup)
		}
		_, err := testKey.OpenState(data)
		require.Error(t, err)
		_, err = testKey.OpenBackup(slices.Concat(header, aead.Seal(nil, header[1:nonceEnd], data, header)))
		require.NotErrorIs(t, err, ErrNotAuthentic)
	})
}
