package chia_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
)

func TestTheSignatureCacheChangesNoResult(t *testing.T) {
	alice, bob := chia.NewSecretKey([32]byte{1}), chia.NewSecretKey([32]byte{2})
	first, second := chia.SignedMessage{Key: alice.Public(), Message: []byte("a")}, chia.SignedMessage{Key: bob.Public(), Message: []byte("b")}
	swapped := chia.SignedMessage{Key: bob.Public(), Message: first.Message}
	listResults := func() (signatures []chia.Signature, verdicts []bool) {
		signatures = []chia.Signature{alice.Sign(first.Message), bob.Sign(second.Message), alice.Sign(first.Message)}
		both, err := chia.Aggregate(signatures[:2]...)
		require.NoError(t, err)
		signatures = append(signatures, both, both.Negate(), chia.Signature{}, chia.Signature{1})
		for _, signature := range signatures {
			for _, messages := range [][]chia.SignedMessage{{first}, {second}, {first, second}, {first, first}, {swapped}, {first, swapped}} {
				verdicts = append(verdicts, chia.Verify(signature, messages))
			}
		}
		return signatures, verdicts
	}
	expectedSignatures, expectedVerdicts := listResults()
	require.Contains(t, expectedVerdicts, true)
	defer chia.EnableSignatureCache()()
	signatures, verdicts := listResults()
	require.Equal(t, expectedSignatures, signatures)
	require.Equal(t, expectedVerdicts, verdicts)
}
