package identity_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/identity"
)

var (
	seed      = identity.Seed{1}
	channelID = chia.Hash{2}
)

func TestProofBindsTheChannelAndTheSide(t *testing.T) {
	proof := seed.SignProof(channelID, engine.Initiator)
	fingerprint, err := identity.VerifyProof(proof, channelID, engine.Initiator)
	require.NoError(t, err)
	require.Equal(t, seed.ComputeFingerprint(), fingerprint)
	require.True(t, identity.IsFingerprint(fingerprint))
	require.False(t, identity.IsFingerprint(fingerprint[:30]))
	require.False(t, identity.IsFingerprint(fingerprint+"x"))

	_, err = identity.VerifyProof(proof, channelID, engine.Receiver)
	require.ErrorContains(t, err, "invalid identity signature on side 1")
	_, err = identity.VerifyProof(proof, chia.Hash{3}, engine.Initiator)
	require.ErrorContains(t, err, "invalid identity signature on side 0")
	_, err = identity.VerifyProof(proof[1:], channelID, engine.Initiator)
	require.EqualError(t, err, "identity proof has 95 bytes, expected 96")
}

func FuzzVerifyProof(f *testing.F) {
	valid := seed.SignProof(channelID, engine.Initiator)
	f.Add(valid)
	f.Fuzz(func(t *testing.T, proof []byte) {
		if fingerprint, _ := identity.VerifyProof(proof, channelID, engine.Initiator); fingerprint == seed.ComputeFingerprint() {
			require.Equal(t, valid, proof)
		}
	})
}
