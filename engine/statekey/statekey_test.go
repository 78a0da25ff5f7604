package statekey_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles/puzzlestest"
	"hotpotato/engine/statekey"
)

// The key of the P-256 examples in RFC 6979, A.2.5.
const exampleSecret = "c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721"

func fromHex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(text)
	require.NoError(t, err)
	return data
}

func verifierOf(t testing.TB, signer statekey.Signer) statekey.Verifier {
	verifier, err := statekey.NewVerifier(signer.Public())
	require.NoError(t, err)
	return verifier
}

func passesOnChain(key statekey.Public, digest [32]byte, signature statekey.Signature) bool {
	quote := func(atom []byte) *clvm.Node { return clvm.Cons(clvm.Int(1), clvm.Atom(atom)) }
	secp256r1Verify := clvm.Int(0x1c3a8f00)
	_, _, err := clvm.Run(clvm.List(secp256r1Verify, quote(key[:]), quote(digest[:]), quote(signature[:])), clvm.Nil, chia.MaxBundleCost)
	return err == nil
}

func TestSignaturesMatchRFC6979(t *testing.T) {
	signer := statekey.NewSigner([32]byte(fromHex(t, exampleSecret)))
	require.Equal(t, statekey.Public(fromHex(t, "0360fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6")), signer.Public())

	low := statekey.Signature(fromHex(t, "f1abb023518351cd71d881567b1ea663ed3efcf6c5132b354f28d3b0b7d38367"+
		"019f4113742a2b14bd25926b49c649155f267e60d3814b4c0cc84250e46f0083"))
	require.Equal(t, low, signer.Sign(sha256.Sum256([]byte("test"))))

	high := statekey.Signature(fromHex(t, "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"+
		"f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"))
	require.Equal(t, high, puzzlestest.HighS(signer.Sign(sha256.Sum256([]byte("sample")))))
}

func TestOnlyTheChainAcceptsHighS(t *testing.T) {
	shortR, shortS, parities := 0, 0, map[byte]bool{}
	for i := range 1000 {
		digest := sha256.Sum256(fmt.Append(nil, i))
		signer := statekey.NewSigner(sha256.Sum256(digest[:]))
		key, verifier, signature := signer.Public(), verifierOf(t, signer), signer.Sign(digest)
		require.True(t, verifier.Verify(digest, signature))
		require.True(t, passesOnChain(key, digest, signature))
		require.False(t, verifier.Verify(digest, puzzlestest.HighS(signature)))
		require.True(t, passesOnChain(key, digest, puzzlestest.HighS(signature)))
		parities[key[0]] = true
		if signature[0] == 0 {
			shortR++
		}
		if signature[32] == 0 {
			shortS++
		}
	}
	require.Len(t, parities, 2)
	require.NotZero(t, min(shortR, shortS), "some halves must have needed padding")
}

func TestAnyChangeInvalidatesASignature(t *testing.T) {
	signer, digest := statekey.NewSigner([32]byte{1}), [32]byte{2}
	verifier, signature := verifierOf(t, signer), signer.Sign(digest)
	for i := range signature {
		otherDigest, otherSignature := digest, signature
		otherDigest[i%len(digest)] ^= 1
		otherSignature[i] ^= 1
		require.False(t, verifier.Verify(otherDigest, signature))
		require.False(t, verifier.Verify(digest, otherSignature))
	}
	require.False(t, verifier.Verify(digest, statekey.Signature{}))
	require.False(t, verifier.Verify(digest, statekey.NewSigner([32]byte{3}).Sign(digest)))
}

func TestASeedOutOfRangeStillGivesAKey(t *testing.T) {
	for _, seed := range [][32]byte{{}, [32]byte(bytes.Repeat([]byte{0xff}, 32))} {
		require.True(t, verifierOf(t, statekey.NewSigner(seed)).Verify([32]byte{1}, statekey.NewSigner(seed).Sign([32]byte{1})))
	}
}

func TestKeysOffTheCurveAreRefused(t *testing.T) {
	uncompressed := statekey.NewSigner([32]byte{1}).Public()
	uncompressed[0] = 4
	for name, key := range map[string]statekey.Public{
		"infinity":         {},
		"another prefix":   uncompressed,
		"no such point":    {0: 2, 32: 1},
		"beyond the field": statekey.Public(append([]byte{2}, bytes.Repeat([]byte{0xff}, 32)...)),
	} {
		_, err := statekey.NewVerifier(key)
		require.EqualError(t, err, "not a point of P-256", name)
	}
}

func TestPrintingShowsNoSecret(t *testing.T) {
	secret := fromHex(t, exampleSecret)
	number := new(big.Int).SetBytes(secret)
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
		printed := fmt.Sprintf(verb, statekey.NewSigner([32]byte(secret)))
		for _, form := range []string{exampleSecret, number.String(), fmt.Sprint(number.Bits()[0])} {
			require.NotContains(t, printed, form)
		}
	}
}

// A signature that we accept from a peer is what we unroll with, so the chain must accept it too.
func FuzzVerify(f *testing.F) {
	signer, digest := statekey.NewSigner([32]byte{1}), [32]byte{2}
	key := signer.Public()
	for _, signature := range []statekey.Signature{signer.Sign(digest), puzzlestest.HighS(signer.Sign(digest)), {}} {
		f.Add(key[:], digest[:], signature[:])
	}
	f.Fuzz(func(t *testing.T, someKey, someDigest, someSignature []byte) {
		var (
			key       statekey.Public
			digest    [32]byte
			signature statekey.Signature
		)
		copy(key[:], someKey)
		copy(digest[:], someDigest)
		copy(signature[:], someSignature)
		verifier, err := statekey.NewVerifier(key)
		eitherForm := err == nil && (verifier.Verify(digest, signature) || verifier.Verify(digest, puzzlestest.HighS(signature)))
		if err == nil && verifier.Verify(digest, signature) {
			require.True(t, passesOnChain(key, digest, signature))
		}
		require.True(t, eitherForm || !passesOnChain(key, digest, signature))
	})
}

func BenchmarkSignAndVerify(b *testing.B) {
	signer, digest := statekey.NewSigner([32]byte{1}), [32]byte{2}
	verifier := verifierOf(b, signer)
	for b.Loop() {
		require.True(b, verifier.Verify(digest, signer.Sign(digest)))
	}
}
